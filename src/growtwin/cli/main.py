"""Gathers the commands, and turns bad input into one message and exit status 2."""

import sys

import typer

from growtwin.errors import InputError

app = typer.Typer(
    help="Digital twins, setpoint planning and robot weeding for growers.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


@app.callback()
def _group() -> None:
    pass


def main() -> None:
    try:
        app()
    except (InputError, OSError) as error:
        print(f"growtwin: {error}", file=sys.stderr)
        sys.exit(2)
