"""Gathers the commands, and turns bad input into one message and exit status 2."""

import sys

import typer

from growtwin.cli import (
    dead_letters,
    demo,
    fields,
    follow,
    forecast,
    greenhouses,
    logs,
    plan,
    plans,
    publish,
    reference,
    register,
    sac,
    serve,
    simulate,
    status,
    twin,
    up,
    weather,
    weed,
)
from growtwin.errors import InputError

app = typer.Typer(
    help="Digital twins, setpoint planning and robot weeding for growers.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for _commands in (demo, up, serve, simulate, forecast, plan, register, status, follow):
    app.add_typer(_commands.app)
for _name, _group in {
    "weather": weather.app,
    "logs": logs.app,
    "twin": twin.app,
    "reference": reference.app,
    "sac": sac.app,
    "weed": weed.app,
    "greenhouses": greenhouses.app,
    "plans": plans.app,
    "fields": fields.app,
    "prices": publish.prices_app,
    "dead-letters": dead_letters.app,
}.items():
    app.add_typer(_group, name=_name)


def main() -> None:
    try:
        app()
    except (InputError, OSError) as error:
        print(f"growtwin: {error}", file=sys.stderr)
        sys.exit(2)
