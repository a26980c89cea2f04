"""How weeds grow and how fast robots work. Units are seconds, metres and inches."""

import math
from dataclasses import dataclass, fields

from growtwin.errors import InputError

DAY_S = 86_400.0
TYPICAL_SEEDS_PER_CELL = 1080.0

_RANGES = {
    "growth_in_day": (0.01, 100.0),
    "emergence_per_day": (1e-6, 1.0),
    "head_start_days": (0.0, 365.0),
    "escape_height_in": (0.1, 1000.0),
    "speed_m_s": (0.001, 20.0),
    "kill_s": (0.01, 3600.0),
    "max_stay_s": (0.01, 3600.0),
    "discount_per_hour": (0.01, 1.0),
    "sight_rows": (0, 10),
}


def check_range(name: str, value: float, low: float, high: float) -> None:
    """Refuse a value outside low..high. NaN is outside every range."""
    if not low <= value <= high:
        raise InputError(f"{name} is {value:g}; it must be from {low:g} to {high:g}")


@dataclass(frozen=True)
class Parameters:
    """What a planner may know. The defaults are the reference world of docs/weeding.md."""

    growth_in_day: float = 1.0
    emergence_per_day: float = 0.9 / 60  # share of the seeds left that sprout in a day
    head_start_days: float = 1.0  # growth before the robots start
    escape_height_in: float = 5.0  # a weed this tall can no longer be killed
    speed_m_s: float = 0.3048
    kill_s: float = 60.0  # for one weed
    max_stay_s: float = 120.0  # in one cell, however many weeds it holds
    discount_per_hour: float = 0.99
    sight_rows: int = 1  # rows that a robot sees on each side of its own

    def __post_init__(self) -> None:
        for field in fields(self):
            value = getattr(self, field.name)
            check_range(field.name, value, *_RANGES[field.name])
            # An int where a float belongs would make numba compile every kernel again.
            kind = math.floor if field.type is int else float
            object.__setattr__(self, field.name, kind(value))

    @property
    def growth_in_s(self) -> float:
        return self.growth_in_day / DAY_S

    @property
    def emergence_per_s(self) -> float:
        return self.emergence_per_day / DAY_S

    @property
    def head_start_s(self) -> float:
        return self.head_start_days * DAY_S
