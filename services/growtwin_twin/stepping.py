"""Stepping many greenhouses through one hour each, in a single batch."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from growtwin.greenhouse.columns import ACTIONS, CLIMATE, CROP, DRIVERS, OUTPUTS, RESOURCES, WEATHER
from growtwin.greenhouse.economics import Prices, hour_accounts
from growtwin.greenhouse.engine import Floats
from growtwin.greenhouse.tracking import SensorStatus, Tracker
from growtwin.greenhouse.twin.model import TwinModel
from growtwin.service.conversions import accounts_message, accounts_of, stems_of
from growtwin.service.hours import HOUR_S, possible
from growtwin.v1 import twin_pb2
from growtwin.v1.checkpoints_pb2 import TwinCheckpoint
from growtwin.v1.greenhouse_pb2 import Greenhouse
from growtwin_twin.intake import ClosedHour

_FAULTS = {
    SensorStatus.SILENT: twin_pb2.SENSOR_FAULT_SILENT,
    SensorStatus.STUCK: twin_pb2.SENSOR_FAULT_STUCK,
    SensorStatus.SPIKE: twin_pb2.SENSOR_FAULT_SPIKE,
}


class Step(NamedTuple):
    greenhouse: Greenhouse
    checkpoint: TwinCheckpoint
    prices: Prices
    hour: ClosedHour


class _Result(NamedTuple):
    """One row of an Estimate, and what else the model says of that row."""

    outputs: list[float]
    predicted: list[float]
    low: list[float]
    high: list[float]
    drift: list[float]
    sensor_status: list[SensorStatus]
    out_of_range: list[bool]
    model_state: list[float]


def tracker_states(model: TwinModel, checkpoints: Sequence[TwinCheckpoint]) -> Floats:
    """A checkpoint without a part of the state, as at planting, gets the initial one."""
    states = Tracker(model).initial_state(len(checkpoints))
    size = model.initial_state().shape[1]
    for state, checkpoint in zip(states, checkpoints, strict=True):
        if checkpoint.HasField("state"):
            state[:size] = checkpoint.state.model_state[:]
        # What was learnt of one model's errors says nothing of another's.
        if checkpoint.state.model_digest == model.digest:
            state[size:] = np.frombuffer(checkpoint.tracker_state, "<f4")
    return states


def step_all(model: TwinModel, steps: Sequence[Step]) -> None:
    """Advance each step's checkpoint, whose `state` then describes the hour."""
    tracker = Tracker(model)
    hours = [step.hour for step in steps]
    drivers = np.array([[*s.hour.weather, *s.hour.actions, stems_of(s.greenhouse)] for s in steps])
    states, estimate = tracker.advance(
        tracker_states(model, [step.checkpoint for step in steps]),
        drivers,
        np.array([[hour.measured.get(name, np.nan) for name in CLIMATE] for hour in hours]),
        np.array([int(hour.start.timestamp()) // HOUR_S % 24 for hour in hours]),
    )
    model_states = tracker.model_state(states)
    own_states = states[:, model_states.shape[1] :].astype("<f4")
    columns = (*estimate, model.out_of_range(drivers), model_states)
    rows = zip(*(column.tolist() for column in columns), strict=True)
    for step, row, own in zip(steps, rows, own_states, strict=True):
        step.checkpoint.state.CopyFrom(_described(step, _Result(*row), model.digest))
        step.checkpoint.tracker_state = own.tobytes()


def named(names: Sequence[str], values: Sequence[float]) -> dict[str, float]:
    return dict(zip(names, values, strict=True))


def _described(step: Step, result: _Result, digest: str) -> twin_pb2.TwinState:
    hour, before = step.hour, step.checkpoint.state
    outputs = named(OUTPUTS, result.outputs)
    actions = named(ACTIONS, hour.actions)
    resources = {name: hour.measured.get(name, possible(name, outputs[name])) for name in RESOURCES}
    accounts = accounts_of(before.accounts) + hour_accounts(
        step.prices,
        hour.start,
        harvest_kg_m2=max(outputs["fruit_kg_m2"] - before.crop.fruit_kg_m2, 0.0),
        co2_before_kg_m2=before.co2_used_kg_m2,
        stems_per_m2=stems_of(step.greenhouse),
        irrigation=actions["irrigation"],
        **resources,
    )
    return twin_pb2.TwinState(
        greenhouse_id=step.greenhouse.greenhouse_id,
        time={"seconds": int(hour.start.timestamp())},
        age_h=before.age_h + 1,
        model_digest=digest,
        weather=named(WEATHER, hour.weather),
        actions=actions,
        measured={name: hour.measured[name] for name in CLIMATE if name in hour.measured},
        predicted={
            "mean": named(CLIMATE, result.predicted),
            "low": named(CLIMATE, result.low),
            "high": named(CLIMATE, result.high),
        },
        climate={name: outputs[name] for name in CLIMATE},
        crop={name: outputs[name] for name in CROP},
        resources=resources,
        accounts=accounts_message(accounts),
        co2_used_kg_m2=before.co2_used_kg_m2 + resources["co2_kg_m2"],
        quality=_quality(hour, result, before.quality.stale_h),
        model_state=result.model_state,
    )


def _quality(hour: ClosedHour, result: _Result, stale_h: int) -> dict[str, object]:
    faults = {
        name: _FAULTS[status]
        for name, status in zip(CLIMATE, result.sensor_status, strict=True)
        if status != SensorStatus.OK and name in hour.sensors
    }
    return {
        "weather_imputed": hour.weather_imputed,
        "actions_imputed": hour.actions_imputed,
        "sensor_faults": faults,
        "out_of_range": [n for n, out in zip(DRIVERS, result.out_of_range, strict=True) if out],
        "drift": named(CLIMATE, result.drift),
        "stale_h": stale_h + 1 if hour.weather_imputed or "air_temp_c" in faults else 0,
    }
