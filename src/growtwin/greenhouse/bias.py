"""A Kalman filter for what a model gets wrong about one greenhouse, an hour at a time.

The error in each climate variable is a regression on that hour's conditions. Its coefficients
drift slowly; the first is instead a passing disturbance that fades within hours. Arrays are shaped
(count, CLIMATE, ...). Only elementwise arithmetic is used, so rows do not affect each other's bits.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from growtwin.greenhouse.columns import DRIVERS

TERMS = 9

# The filter works in these units, which make the four variables' errors about equally large.
_UNIT = np.array([1.0, 4.0, 80.0, 30.0])
_KEPT_PER_HOUR = np.array([0.7] + [0.9995] * (TERMS - 1))
_FIRST_VARIANCE = np.array([0.5, 4.0] + [0.5] * (TERMS - 2))
_HOURLY_VARIANCE = np.array([0.15, 2e-3] + [5e-4] * (TERMS - 2))
_SENSOR_VARIANCE = 0.02
_OUTLIER_SIGMAS = 3.0
_SIGMAS_90 = 1.645
_WIDTH_STEP = 0.05
_WIDTH_RANGE = (0.1, 10.0)

_ANGLES = 2 * np.pi * np.arange(24) / 24
_DAILY_WAVE = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])


class Bias(NamedTuple):
    coefficients: NDArray
    covariance: NDArray
    band_width: NDArray  # A factor on the filter's own band, learnt from how often that misses.


def first_bias(count: int) -> Bias:
    shape = (count, len(_UNIT))
    covariance = np.broadcast_to(np.diag(_FIRST_VARIANCE), (*shape, TERMS, TERMS))
    return Bias(np.zeros((*shape, TERMS)), covariance, np.ones(shape))


def conditions(drivers: NDArray, modelled: NDArray, hour_of_day: NDArray) -> NDArray:
    """The regression's terms, of size about one, shaped (count, CLIMATE, TERMS)."""
    driver = dict(zip(DRIVERS, drivers.T, strict=True))
    temp_c, rh_pct, co2_ppm, _ = modelled.T
    sun, lamps = driver["radiation_w_m2"] / 300, driver["lamps"]
    one, none = np.ones_like(sun), np.zeros_like(sun)
    # Air is harder to predict under the sun, when the vents move.
    shared = [1 + 0.5 * sun, one, sun, lamps, *_DAILY_WAVE[hour_of_day].T]
    below_heating = (driver["temp_setpoint_c"] - temp_c) / 2
    below_vents = (np.minimum(driver["vent_setpoint_c"], temp_c + 8) - temp_c) / 4
    outside = (driver["outside_temp_c"] - temp_c + 10) / 8
    dosing = (np.maximum(driver["co2_setpoint_ppm"], 400) - co2_ppm) / 150
    terms = [
        [*shared, below_heating, below_vents, outside],
        [*shared, (80 - rh_pct) / 8, below_vents, (driver["outside_rh_pct"] - 80) / 20],
        [*shared, dosing, (700 - co2_ppm) / 150, outside],
        [
            0.1 + sun + 0.2 * lamps,
            0.05 * one,
            3 * sun,
            2 * lamps,
            *sun * _DAILY_WAVE[hour_of_day].T,
            none,
            none,
            none,
        ],
    ]
    return np.ascontiguousarray(np.transpose(terms, (2, 0, 1)))


def an_hour_later(bias: Bias) -> Bias:
    covariance = bias.covariance * np.outer(_KEPT_PER_HOUR, _KEPT_PER_HOUR)
    return Bias(
        bias.coefficients * _KEPT_PER_HOUR, covariance + np.diag(_HOURLY_VARIANCE), bias.band_width
    )


def expected_error(bias: Bias, terms: NDArray) -> tuple[NDArray, NDArray]:
    """What to add to the model, and half the width of the 90 % band around the sum."""
    variance = _dot(_dot(bias.covariance, terms[..., None, :]), terms) + _SENSOR_VARIANCE
    half_band = _SIGMAS_90 * np.sqrt(variance) * bias.band_width
    return _dot(bias.coefficients, terms) * _UNIT, half_band * _UNIT


def corrected(
    bias: Bias, terms: NDArray, surprise: NDArray, half_band: NDArray, seen: NDArray
) -> Bias:
    """Learn from the `surprise`, measured minus predicted, where a reading was `seen`."""
    # A great surprise is put down to the disturbance, so that one odd day spoils no coefficient.
    sigmas = _SIGMAS_90 * surprise / half_band
    covariance = bias.covariance.copy()
    covariance[..., 0, 0] *= np.maximum((sigmas / _OUTLIER_SIGMAS) ** 2, 1.0)

    leverage = _dot(covariance, terms[..., None, :])
    gain = leverage / (_dot(leverage, terms) + _SENSOR_VARIANCE)[..., None] * seen[..., None]
    # The width settles where one reading in ten falls outside the band.
    missed = np.abs(surprise) > half_band
    return Bias(
        bias.coefficients + gain * (surprise / _UNIT)[..., None],
        covariance - gain[..., :, None] * leverage[..., None, :],
        np.clip(bias.band_width * (1 + _WIDTH_STEP * (missed - 0.1) * seen), *_WIDTH_RANGE),
    )


def _dot(left: NDArray, right: NDArray) -> NDArray:
    # A running sum has one order of additions whatever the batch; `sum` and `@` do not.
    return np.cumsum(left * right, axis=-1)[..., -1]
