"""The units that stations and climate computers use, and their conversion to the table's."""

import pandas as pd

from growtwin.errors import InputError
from growtwin.files.sheet import column_key

# By the ending of a column's name: each unit's factor and offset. The table's own unit is first.
# A resource is an amount within the hour, so a rate converts to what it adds up to in an hour.
_UNITS: dict[tuple[str, ...], dict[str, tuple[float, float]]] = {
    ("_c",): {"°C": (1, 0), "°F": (5 / 9, -160 / 9), "K": (1, -273.15)},
    ("_pct",): {"%": (1, 0), "fraction": (100, 0)},
    ("_m_s",): {
        "m/s": (1, 0),
        "km/h": (1 / 3.6, 0),
        "mph": (0.44704, 0),
        "mp/h": (0.44704, 0),
        "kn": (1852 / 3600, 0),
        "knots": (1852 / 3600, 0),
    },
    ("_w_m2",): {"W/m²": (1, 0), "kW/m²": (1000, 0), "J/cm²/h": (10_000 / 3600, 0)},
    ("_ppm",): {"ppm": (1, 0)},
    ("_umol_m2_s",): {"umol/m²/s": (1, 0), "µmol/m²/s": (1, 0)},
    ("lamps", "irrigation"): {"fraction": (1, 0), "%": (0.01, 0)},
    ("_kwh_m2",): {"kW/m²": (1, 0), "W/m²": (0.001, 0), "MJ/m²/h": (1 / 3.6, 0)},
    ("co2_kg_m2",): {"kg/m²/h": (1, 0), "kg/ha/h": (1e-4, 0), "mg/m²/s": (0.0036, 0)},
}


def in_table_unit(column: str, values: pd.Series, unit: str, source: str) -> pd.Series:
    """Convert values of the season table's `column` from `unit`, however that is typed."""
    if f"_{column}".endswith(f"_{column_key(unit)}"):
        return values
    units = next((units for endings, units in _UNITS.items() if column.endswith(endings)), {})
    for name, (factor, offset) in units.items():
        if _letters(name) == _letters(unit):
            return values * factor + offset
    known = ", ".join(units) or "none but the table's own"
    raise InputError(f"{source}: unknown unit {unit!r} for {column} (known: {known})")


def _letters(unit: str) -> str:
    return column_key(unit).replace("_", "").removeprefix("deg")
