"""The seasons that the bundled twin learns from, made by the reference greenhouse."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import torch

from growtwin.greenhouse.climates import random_weather
from growtwin.greenhouse.columns import OUTPUTS, WEATHER
from growtwin.greenhouse.engine import Floats
from growtwin.greenhouse.reference.model import ReferenceGreenhouse
from growtwin.greenhouse.strategies import with_strategy
from growtwin.greenhouse.twin.training import Runs

SEASON_H = 184 * 24
YEAR_H = 366 * 24


def replayed(seasons: Sequence[Floats]) -> Runs:
    """What the reference greenhouse makes of drivers, each shaped (hours, 12) and equally long."""
    reference = ReferenceGreenhouse()
    drivers = np.stack([season.T for season in seasons], axis=1, dtype=np.float32)
    outputs = np.empty((len(OUTPUTS), *drivers.shape[1:]), np.float32)
    for run, season in enumerate(seasons):
        outputs[:, run] = reference.run(reference.initial_state(), season[:, None])[1][:, 0].T
    contiguous = torch.from_numpy(np.ascontiguousarray(drivers))
    return Runs(contiguous, torch.from_numpy(outputs), torch.ones(len(seasons)))


def varied_runs(
    years: Sequence[pd.DataFrame], count: int, hours: int, rng: np.random.Generator
) -> Runs:
    """Random strategies in random weather."""
    seasons = (with_strategy(random_weather(years, hours, rng), rng) for _ in range(count))
    return replayed([season.astype(np.float32) for season in seasons])


def runs_in_weather(table: pd.DataFrame, count: int, rng: np.random.Generator) -> Runs:
    """Random strategies in one table's weather."""
    weather = table[list(WEATHER)].to_numpy()
    return replayed([with_strategy(weather, rng) for _ in range(count)])
