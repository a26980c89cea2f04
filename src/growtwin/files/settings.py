"""What all settings files share: TOML of a bounded size, with keys in any letter case."""

import tomllib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from growtwin.errors import InputError

MAX_BYTES = 1 << 20


@contextmanager
def faults_at(place: object) -> Iterator[None]:
    """Begin the text of whatever goes wrong in the block with a file's or a key's name."""
    try:
        yield
    except (ValueError, OverflowError, RecursionError) as error:
        raise InputError(f"{place}: {error}") from None


def read_toml(path: Path) -> dict[str, Any]:
    return tomllib.loads(read_text(path))


def read_text(path: Path) -> str:
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"larger than the limit of {MAX_BYTES >> 20} MiB")
    return path.read_text("utf-8-sig")


def known_keys(table: Any, names: Collection[str]) -> dict[str, Any]:
    """The table with its keys in lower case. Any but `names` is refused."""
    if not isinstance(table, dict):
        raise InputError(f"is {table!r}; give a table")
    lower = {}
    for written, value in table.items():
        if (name := written.lower()) not in names:
            meant = get_close_matches(name, list(names), n=1, cutoff=0.7)
            hint = f"did you mean {meant[0]}?" if meant else f"choose from {', '.join(names)}"
            raise InputError(f"unknown key {written}: {hint}")
        if name in lower:
            raise InputError(f"{name} is set twice")
        lower[name] = value
    return lower


def number(given: Any) -> float:
    if type(given) not in (int, float):
        raise InputError(f"is {given!r}; give a number, without quotes or a unit")
    return given
