"""`growtwin register`: tell the services of sites, greenhouses and fields."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from growtwin.cli.common import stderr
from growtwin.errors import InputError

if TYPE_CHECKING:
    from growtwin.client.rpc import Client
    from growtwin.v1.greenhouse_pb2 import Greenhouse

app = typer.Typer()


@app.command()
def register(
    file: Annotated[Path, typer.Argument(help="TOML with site, greenhouse and field tables.")],
    check: Annotated[
        bool, typer.Option("--check", help="Only print what would be registered, as JSON.")
    ] = False,
    new_crop: Annotated[
        bool, typer.Option("--new-crop", help="Let another planting time end the growing crop.")
    ] = False,
) -> None:
    """Add what a file describes, or replace its settings. Repeating it is harmless."""
    from growtwin.client.registrations import read_registrations
    from growtwin.client.rpc import Client
    from growtwin.client.streams import as_json

    found = read_registrations(file)
    if check:
        print(json.dumps({kind: [*map(as_json, each)] for kind, each in found._asdict().items()}))
        return
    with Client() as client:
        for greenhouse in () if new_crop else found.greenhouses:
            _refuse_new_crop(client, greenhouse, file)
        for site in found.sites:
            client.register_site(site)
            stderr.print(f"registered the site {site.site_id}")
        for greenhouse in found.greenhouses:
            client.register_greenhouse(greenhouse)
            stderr.print(f"registered the greenhouse {greenhouse.greenhouse_id}")
        for field in found.fields:
            client.register_field(field)
            stderr.print(f"registered the field {field.field_id}")


def _refuse_new_crop(client: "Client", greenhouse: "Greenhouse", file: Path) -> None:
    """A slip in the date, or in the time zone that it is read in, would discard a twin's state."""
    import grpc

    from growtwin.client.connection import ServiceError

    try:
        known = client.get_greenhouse(greenhouse.greenhouse_id)
    except ServiceError as error:
        if error.code == grpc.StatusCode.NOT_FOUND:
            return
        raise
    planted, wanted = known.greenhouse.planting_time, greenhouse.planting_time
    if known.HasField("state") and planted != wanted:
        raise InputError(
            f"{file}: planting_time is {wanted.ToJsonString()}, but {greenhouse.greenhouse_id} "
            f"was planted at {planted.ToJsonString()}: pass --new-crop to start its twin again"
        )
