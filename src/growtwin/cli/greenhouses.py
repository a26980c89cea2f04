"""`growtwin greenhouses`: what `register` cannot do to a greenhouse."""

from typing import Annotated

import typer

from growtwin.cli.common import stderr

app = typer.Typer(help="Remove a registered greenhouse.", no_args_is_help=True)


@app.command()
def remove(greenhouse: Annotated[str, typer.Argument(help="A registered greenhouse.")]) -> None:
    """Forget a greenhouse, its twin's crop and its plans. It must be in advisory mode."""
    from growtwin.client.rpc import Client

    with Client() as client:
        client.remove_greenhouse(greenhouse)
    stderr.print(f"removed the greenhouse {greenhouse}")
