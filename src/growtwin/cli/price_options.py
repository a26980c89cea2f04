"""Options of the commands that keep accounts."""

from pathlib import Path
from typing import Annotated

import typer

PricesOption = Annotated[Path | None, typer.Option(help="TOML file of prices.")]
ElectricityPricesOption = Annotated[
    Path | None, typer.Option(help="Sheet of time and electricity_eur_kwh (or _mwh).")
]
FruitPricesOption = Annotated[Path | None, typer.Option(help="Sheet of date and fruit_eur_kg.")]
