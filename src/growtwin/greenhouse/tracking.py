"""Keeping a model in step with a live greenhouse's sensors."""

from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from growtwin.greenhouse.bias import (
    TERMS,
    Bias,
    an_hour_later,
    conditions,
    corrected,
    expected_error,
    first_bias,
)
from growtwin.greenhouse.columns import CLIMATE
from growtwin.greenhouse.engine import Engine, Floats
from growtwin.greenhouse.sensors import (
    HIGHEST,
    LOWEST,
    SensorMemory,
    SensorStatus,
    check_sensors,
    first_memory,
)

__all__ = ["Estimate", "SensorStatus", "Tracker", "track_log"]

_SENSORS = len(CLIMATE)
_DRIFT_HOURS = 72
_UPPER = np.triu_indices(TERMS)
_WIDTHS = (TERMS, len(_UPPER[0]), 1, 1, len(SensorMemory._fields))
_OWN_SIZE = _SENSORS * sum(_WIDTHS)


class _SteppingEngine(Engine, Protocol):
    def step(self, state: Floats, drivers: Floats) -> tuple[Floats, Floats]: ...


class Estimate(NamedTuple):
    """One hour of a batch. `outputs` has the columns OUTPUTS, and the rest have CLIMATE."""

    outputs: Floats  # The best estimate, after taking in the readings.
    predicted: Floats  # Before seeing them.
    low: Floats  # The 90 % band around `predicted`.
    high: Floats
    drift: Floats  # Measured minus the uncorrected model, as a mean over about three days.
    sensor_status: NDArray[np.integer]  # Of SensorStatus. Only a reading that is OK is used.


class Tracker:
    """A model, a filter that learns its errors, and a watch on the sensors.

    A state is one row of float32: the model's, then the tracker's own. A row's results do not
    depend on the rest of the batch, so a replay after a crash gives the same bits.
    """

    def __init__(self, model: _SteppingEngine) -> None:
        self._model = model

    def initial_state(self, count: int = 1) -> Floats:
        drift = np.zeros((count, _SENSORS))
        return _pack(
            self._model.initial_state(count), first_bias(count), drift, first_memory(count)
        )

    def model_state(self, state: Floats) -> Floats:
        return np.ascontiguousarray(state[:, :-_OWN_SIZE])

    def advance(
        self, state: Floats, drivers: Floats, measured: Floats, hour_of_day: NDArray[np.integer]
    ) -> tuple[Floats, Estimate]:
        """One hour. `measured` is NaN where there is no reading; `hour_of_day` is in UTC."""
        drivers = np.asarray(drivers, np.float32)
        model_state, outputs = self._model.step(self.model_state(state), drivers)
        modelled = outputs[:, :_SENSORS].astype(float)
        bias, drift, memory = _unpack(state)

        terms = conditions(drivers.astype(float), modelled, np.asarray(hour_of_day, int))
        hour = _take_in(bias, memory, terms, modelled, _as_stored(measured))
        bias, memory, predicted, half_band, status = hour
        error = np.where(status == SensorStatus.OK, measured - modelled - drift, 0.0)
        drift = drift + error / _DRIFT_HOURS

        best = _possible(modelled + expected_error(bias, terms)[0])
        estimate = Estimate(
            np.hstack([best, outputs[:, _SENSORS:]]),
            predicted,
            _possible(predicted - half_band),
            _possible(predicted + half_band),
            drift.astype(np.float32),
            status,
        )
        return _pack(model_state, bias, drift, memory), estimate

    def forecast(
        self, state: Floats, drivers: Floats, first_hour_of_day: int
    ) -> tuple[Floats, Floats, Floats]:
        """One greenhouse's outputs for each row of `drivers`, and its climate's 90 % band."""
        drivers = np.asarray(drivers, np.float32)
        outputs = self._model.run(self.model_state(state), drivers[:, None])[1][:, 0]
        modelled = outputs[:, :_SENSORS].astype(float)
        hours_of_day = (first_hour_of_day + np.arange(len(drivers))) % 24
        bias = _unpack(state)[0]
        error, half_band = np.empty((2, *modelled.shape))
        for hour, terms in enumerate(conditions(drivers.astype(float), modelled, hours_of_day)):
            bias = an_hour_later(bias)
            (error[hour],), (half_band[hour],) = expected_error(bias, terms)
        climate = _possible(modelled + error)
        outputs = np.hstack([climate, outputs[:, _SENSORS:]])
        return outputs, _possible(climate - half_band), _possible(climate + half_band)


def track_log(
    drivers: NDArray, modelled: NDArray, measured: NDArray, hour_of_day: NDArray
) -> tuple[NDArray, NDArray, NDArray]:
    """Track one greenhouse through hours for which the model's climate is already at hand.

    Returns each hour's prediction before its reading, half its band, and the sensors' status.
    """
    modelled, measured = modelled.astype(float), _as_stored(measured)
    bias, memory, hours = first_bias(1), first_memory(1), []
    for hour in zip(conditions(drivers, modelled, hour_of_day), modelled, measured, strict=True):
        bias, memory, *results = _take_in(bias, memory, *hour)
        hours.append(results)
    predicted, half_band, status = (np.concatenate(part) for part in zip(*hours, strict=True))
    return predicted.astype(float), half_band, status


def _take_in(
    bias: Bias, memory: SensorMemory, terms: NDArray, modelled: NDArray, measured: NDArray
) -> tuple[Bias, SensorMemory, NDArray, NDArray, NDArray]:
    """The new bias and memory, then the prediction, half its band and the sensors' status."""
    bias = an_hour_later(bias)
    error, half_band = expected_error(bias, terms)
    predicted = _possible(modelled + error)
    memory, status, seen = check_sensors(memory, measured, modelled, predicted, half_band)
    surprise = np.where(seen, measured - modelled - error, 0.0)
    return corrected(bias, terms, surprise, half_band, seen), memory, predicted, half_band, status


def _as_stored(measured: Floats) -> NDArray:
    """Rounded as the state rounds it, so that a repeated reading compares equal."""
    with np.errstate(over="ignore"):
        return np.asarray(measured, np.float32).astype(float)


def _possible(climate: NDArray) -> Floats:
    return np.clip(climate, LOWEST, HIGHEST).astype(np.float32)


def _pack(model_state: Floats, bias: Bias, drift: NDArray, memory: SensorMemory) -> Floats:
    scalars = np.stack([bias.band_width, drift, *memory], axis=-1)
    own = np.concatenate([bias.coefficients, bias.covariance[..., *_UPPER], scalars], axis=-1)
    return np.hstack([model_state, own.reshape(len(own), _OWN_SIZE)]).astype(np.float32)


def _unpack(state: Floats) -> tuple[Bias, NDArray, SensorMemory]:
    own = state[:, -_OWN_SIZE:].astype(float).reshape(len(state), _SENSORS, sum(_WIDTHS))
    coefficients, upper, width, drift, memory = np.split(own, np.cumsum(_WIDTHS[:-1]), axis=-1)
    covariance = np.empty((*coefficients.shape, TERMS))
    covariance[..., *_UPPER] = covariance[..., *_UPPER[::-1]] = upper
    bias = Bias(coefficients, covariance, width[..., 0])
    return bias, drift[..., 0], SensorMemory(*np.moveaxis(memory, -1, 0))
