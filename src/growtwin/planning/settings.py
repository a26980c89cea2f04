"""Prices and limits from TOML files, whose keys are the fields of `Prices` and `Limits`."""

import tomllib
from dataclasses import fields, replace
from datetime import tzinfo
from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypeVar

from growtwin.errors import InputError
from growtwin.files.times import DateOrder
from growtwin.greenhouse.economics import Prices
from growtwin.greenhouse.price_files import read_electricity_prices, read_fruit_prices
from growtwin.planning.limits import Limits

_MAX_BYTES = 100_000
_FROM_SHEETS = ("fruit_by_date", "electricity_by_hour")

_Settings = TypeVar("_Settings", Prices, Limits)


def read_limits(path: Path | None) -> Limits:
    """The default limits, changed by what the file sets."""
    return _read(path, Limits)


def read_prices(
    path: Path | None,
    electricity: Path | None = None,
    fruit: Path | None = None,
    timezone: str | tzinfo | None = None,
    date_order: DateOrder | None = None,
) -> Prices:
    """The default prices, changed by a TOML file and by sheets of hourly and dated prices."""
    prices = _read(path, Prices)
    if electricity:
        by_hour = read_electricity_prices(electricity, timezone, date_order)
        prices = replace(prices, electricity_by_hour=by_hour)
    if fruit:
        prices = replace(prices, fruit_by_date=read_fruit_prices(fruit, date_order))
    return prices


def _read(path: Path | None, kind: type[_Settings]) -> _Settings:
    if path is None:
        return kind()
    if path.stat().st_size > _MAX_BYTES:
        raise InputError(f"{path}: larger than the limit of {_MAX_BYTES // 1000} kB for settings")
    known = [each.name for each in fields(kind) if each.name not in _FROM_SHEETS]
    try:
        settings = tomllib.loads(path.read_text("utf-8-sig"))
        return kind(**_checked(settings, known))
    except (ValueError, OverflowError, RecursionError) as error:
        raise InputError(f"{path}: {error}") from error


def _checked(settings: dict[str, Any], known: list[str]) -> dict[str, Any]:
    checked = {}
    for written, value in settings.items():
        name = written.lower()
        if name not in known:
            meant = get_close_matches(name, known, n=1)
            hint = f"did you mean {meant[0]}?" if meant else f"choose from {', '.join(known)}"
            raise InputError(f"unknown setting {written}: {hint}")
        if name in checked:
            raise InputError(f"{name} is set twice")
        if type(value) not in (int, float):
            raise InputError(f"{written} is {value!r}: give a number, without quotes or a unit")
        checked[name] = value
    return checked
