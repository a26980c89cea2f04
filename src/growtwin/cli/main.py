"""Gathers the commands, and turns bad input into one message and exit status 2."""

import sys
from importlib import import_module
from importlib.util import find_spec

import typer

from growtwin.errors import InputError

app = typer.Typer(
    help="Digital twins, setpoint planning and robot weeding for growers.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for _name in ("demo", "serve", "simulate", "forecast", "plan"):
    if find_spec(f"growtwin.cli.{_name}"):
        app.add_typer(import_module(f"growtwin.cli.{_name}").app)
for _name in ("weather", "logs", "twin", "reference", "sac", "weed"):
    if find_spec(f"growtwin.cli.{_name}"):
        app.add_typer(import_module(f"growtwin.cli.{_name}").app, name=_name)


def main() -> None:
    try:
        app()
    except (InputError, OSError) as error:
        print(f"growtwin: {error}", file=sys.stderr)
        sys.exit(2)
