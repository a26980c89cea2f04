"""Hourly means of samples taken at any cadence."""

from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Stamp = Literal["start", "end"]

_MIN_COVERED_S = 1800 - 1
_HOUR_S = 3600.0


def hourly_means(
    samples: pd.DataFrame,
    stamp: Stamp = "start",
    held: frozenset[str] = frozenset(),
    held_until: pd.Timestamp | None = None,
) -> pd.DataFrame:
    """Means weighted by time, of samples in order of time. Under half an hour's worth is unknown.

    A sample stands for the interval that starts or ends at its time, as `stamp` says. The `held`
    columns are logged only when they change, so their values stand until the next or `held_until`.
    """
    times = pd.DatetimeIndex(samples.index)
    first = times[0] - pd.Timedelta(minutes=60 + times[0].minute, seconds=times[0].second)
    hours = pd.date_range(first, held_until or times[-1], freq="h", name="time", unit="us")
    at_s = (times - first).total_seconds().to_numpy()
    edges_s = np.arange(len(hours) + 1) * _HOUR_S
    means = {}
    for name in samples:
        values = samples[name].to_numpy()
        known = ~np.isnan(values)
        if not known.any():
            means[name] = np.full(len(hours), np.nan)
        elif name in held:
            ends_s = np.append(at_s[known][1:], edges_s[-1])
            means[name] = _means(at_s[known], ends_s, values[known], edges_s)
        else:
            means[name] = _means(*_intervals(at_s[known], stamp), values[known], edges_s)
    table = pd.DataFrame(means, hours)
    return table.loc[table.first_valid_index() : table.last_valid_index()]


def _intervals(at_s: NDArray, stamp: Stamp) -> tuple[NDArray, NDArray]:
    """Each sample reaches to its neighbour, unless that is so far off that some are missing."""
    if len(at_s) == 1:
        return at_s, at_s
    steps_s = np.diff(at_s)
    steps_s = np.pad(steps_s, (0, 1) if stamp == "start" else (1, 0), mode="reflect")
    # The cadence is a local one, because loggers get set to another in mid-season.
    cadence_s = pd.Series(steps_s).rolling(9, center=True, min_periods=1).median().to_numpy()
    lengths_s = np.minimum(np.where(steps_s <= 1.5 * cadence_s, steps_s, cadence_s), 3 * _HOUR_S)
    return (at_s, at_s + lengths_s) if stamp == "start" else (at_s - lengths_s, at_s)


def _means(starts_s: NDArray, ends_s: NDArray, values: NDArray, edges_s: NDArray) -> NDArray:
    knots_s = np.column_stack([starts_s, ends_s]).ravel()

    def per_hour(amounts: NDArray) -> NDArray:
        total = np.cumsum(np.column_stack([np.zeros_like(amounts), amounts]).ravel())
        return np.diff(np.interp(edges_s, knots_s, total))

    covered_s = per_hour(ends_s - starts_s)
    covered_s[covered_s < _MIN_COVERED_S] = np.nan
    return (per_hour(values * (ends_s - starts_s)) / covered_s).round(6) + 0.0
