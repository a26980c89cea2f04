"""Gradient descent on free runs. Training from nothing and fitting to a log both use it."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import torch
from numpy.lib.stride_tricks import sliding_window_view
from torch import Tensor
from torch.nn.functional import huber_loss, pad

from growtwin.greenhouse.columns import CROP, DRIVERS, OUTPUTS
from growtwin.greenhouse.twin import equations
from growtwin.greenhouse.twin.network import TorchBackend, TwinNetwork

_HOURLY = tuple(name for name in OUTPUTS if name not in CROP)
_HOURLY_ROWS = [OUTPUTS.index(name) for name in _HOURLY]
_CROP_ROWS = slice(OUTPUTS.index(CROP[0]), OUTPUTS.index(CROP[-1]) + 1)
# Errors that count as equally bad. Those of resources are hourly; sums count besides.
_TOLERANCES = {
    "air_temp_c": 0.5,
    "air_rh_pct": 1.8,
    "air_co2_ppm": 30.0,
    "par_umol_m2_s": 20.0,
    "heat_kwh_m2": 0.012,
    "electricity_kwh_m2": 0.005,
    "co2_kg_m2": 0.0015,
    "lai": 0.3,
    "plant_load_per_m2": 30.0,
    "net_growth_kg_m2": 0.06,
    "fruit_kg_m2": 0.2,
}
_GROWTH_TOLERANCE_KG_M2_H = 2e-4
_WINDOW_H = 48
_WINDOWS = 64
_SEASONS = 6
_DAILY_SEASONS = 32
_STEPS_PER_REFRESH = 10_000
_STEPS_PER_LONGER_RUN = 8


@dataclass(frozen=True)
class Runs:
    """Seasons from planting as (column, run, hour), and how often each is drawn. NaN is unknown."""

    drivers: Tensor
    outputs: Tensor
    weights: Tensor

    @classmethod
    def of(cls, tables: Iterable[pd.DataFrame]) -> "Runs":
        """From tables with complete drivers. Short ones are padded with hours that teach nothing."""
        arrays = [t.reindex(columns=[*DRIVERS, *OUTPUTS]).to_numpy(np.float32).T for t in tables]
        hours = max(_WINDOW_H, *(array.shape[1] for array in arrays))
        values = np.full((len(DRIVERS) + len(OUTPUTS), len(arrays), hours), np.nan, np.float32)
        for run, array in enumerate(arrays):
            values[: len(DRIVERS), run] = array[: len(DRIVERS), -1:]
            values[:, run, : array.shape[1]] = array
        drivers, outputs = torch.from_numpy(values).split([len(DRIVERS), len(OUTPUTS)])
        return cls(drivers, outputs, torch.ones(len(arrays)))

    @classmethod
    def joined(cls, *parts: tuple["Runs", float]) -> "Runs":
        """All runs of the parts, each part drawn with the given share."""
        hours = max(runs.drivers.shape[2] for runs, _ in parts)
        drivers, outputs = [], []
        for runs, _ in parts:
            missing = (0, hours - runs.drivers.shape[2])
            drivers.append(pad(runs.drivers, missing, "replicate"))
            outputs.append(pad(runs.outputs, missing, value=math.nan))
        weights = [runs.weights * share / runs.weights.sum() for runs, share in parts]
        return cls(torch.cat(drivers, dim=1), torch.cat(outputs, dim=1), torch.cat(weights))

    def knows(self, *names: str) -> bool:
        return any(bool(self.outputs[OUTPUTS.index(name)].isfinite().any()) for name in names)

    def ranges(self) -> dict[str, tuple[float, float]]:
        """The span of each driver, rounded outwards."""
        return {
            name: (math.floor(values.min() * 10) / 10, math.ceil(values.max() * 10) / 10)
            for name, values in zip(DRIVERS, self.drivers, strict=True)
        }


@dataclass(frozen=True)
class Effort:
    steps: int
    learning_rate: float
    # How hard each weight is pulled back to its value at the start, per step and learning rate.
    anchor: float = 0.0


def train_climate(
    network: TwinNetwork, runs: Runs, effort: Effort, on_step: Callable[[], None]
) -> None:
    """Fits the climate module on two-day windows, from the memories of a free run."""
    known = torch.stack([runs.outputs[row].isfinite() for row in _HOURLY_ROWS]).any(0)
    useful = known.unfold(1, _WINDOW_H, 24).any(-1)
    choices, odds = useful.nonzero(), (useful * runs.weights[:, None])[useful].double().cumsum(0)
    drivers, outputs = (
        sliding_window_view(x.numpy(), _WINDOW_H, axis=2)[:, :, ::24]
        for x in (runs.drivers, runs.outputs)
    )
    states = torch.empty(0)

    def loss(step: int) -> Tensor:
        nonlocal states
        if step % _STEPS_PER_REFRESH == 0:
            states = _daily_climate_states(network, runs)
        run, day = choices[torch.searchsorted(odds, torch.rand(_WINDOWS).double() * odds[-1])].T
        ops = TorchBackend(network, _WINDOWS, states[run, day])
        given, truth = (
            torch.from_numpy(np.ascontiguousarray(x[:, run.numpy(), day.numpy()]))
            for x in (drivers, outputs)
        )
        air = equations.climate(ops, given.unbind())
        errors = _errors(_HOURLY, air[: len(_HOURLY)], truth[_HOURLY_ROWS])
        # Costs are sums, in which a small bias outweighs much noise.
        bias = errors[-3:].mean(-1)
        return _penalty(errors) + 4 * _penalty(bias) + _roughness(network, "climate.regime")

    _descend(network.parameters_of("climate"), loss, effort, on_step)


def train_growth(
    network: TwinNetwork, runs: Runs, effort: Effort, on_step: Callable[[], None]
) -> None:
    """Fits growth and production on whole seasons, in the climate that the twin itself makes."""
    with torch.no_grad():
        parts = runs.drivers.split(8, dim=1)
        climates = torch.cat([torch.stack(_climate(network, part)[0]) for part in parts], dim=1)

    def loss(_: int) -> Tensor:
        run = torch.multinomial(runs.weights, _SEASONS, replacement=True)
        ops = TorchBackend(network, _SEASONS)
        hours = equations.growth(ops, equations.Climate(*climates[:, run]))
        return _crop_loss(network, equations.production(ops, hours), runs.outputs[_CROP_ROWS, run])

    _descend(network.parameters_of("growth", "production"), loss, effort, on_step)


def train_production(
    network: TwinNetwork,
    runs: Runs,
    effort: Effort,
    on_step: Callable[[], None],
    longer_runs: Runs | None = None,
) -> None:
    """Fits production alone. It can run on daily means, which is 24 times less work."""
    usual = _by_day(network, runs)
    rare = _by_day(network, longer_runs) if longer_runs else usual

    def loss(step: int) -> Tensor:
        is_rare = step % _STEPS_PER_LONGER_RUN == _STEPS_PER_LONGER_RUN - 1
        days, truth, weights = rare if is_rare else usual
        run = torch.multinomial(weights, _DAILY_SEASONS, replacement=True)
        ops = TorchBackend(network, _DAILY_SEASONS, step_h=24)
        crop = equations.production(ops, equations.Growth(*days[:, run]))
        # Errors pile up over a longer run, and must not drown out those of the usual ones.
        return _crop_loss(network, crop, truth[:, run], step_h=24) * (0.2 if is_rare else 1.0)

    _descend(network.parameters_of("production"), loss, effort, on_step)


@torch.no_grad()
def _by_day(network: TwinNetwork, runs: Runs) -> tuple[Tensor, Tensor, Tensor]:
    means = []
    for part in runs.drivers.split(8, dim=1):
        air, ops = _climate(network, part)
        means.append(torch.stack(equations.growth(ops, air)).unfold(2, 24, 24).mean(-1))
    return torch.cat(means, dim=1), _day_ends(runs.outputs[_CROP_ROWS]), runs.weights


def _day_ends(values: Tensor) -> Tensor:
    """The last known value of each day: a crop is seldom measured every hour."""
    days = values.unfold(-1, 24, 24)
    return days.gather(-1, (days.isfinite() * torch.arange(1, 25)).argmax(-1, keepdim=True))[..., 0]


def train_together(
    network: TwinNetwork, runs: Runs, effort: Effort, on_step: Callable[[], None]
) -> None:
    """Fits all modules on whole seasons, so that yield can correct what the climate passes on."""

    def loss(_: int) -> Tensor:
        run = torch.multinomial(runs.weights, _SEASONS, replacement=True)
        ops, truth = TorchBackend(network, _SEASONS), runs.outputs[:, run]
        air = equations.climate(ops, runs.drivers[:, run].unbind())
        errors = _errors(_HOURLY, air[: len(_HOURLY)], truth[_HOURLY_ROWS])
        crop = equations.production(ops, equations.growth(ops, air))
        return (
            _penalty(errors)
            + 20 * _penalty(errors[-3:].mean(-1))
            + _roughness(network, "climate.regime")
            + 0.3 * _crop_loss(network, crop, truth[_CROP_ROWS])
        )

    _descend(list(network.parameters()), loss, effort, on_step)


def _climate(network: TwinNetwork, drivers: Tensor) -> tuple[equations.Climate, TorchBackend]:
    ops = TorchBackend(network, drivers.shape[1])
    return equations.climate(ops, drivers.unbind()), ops


@torch.no_grad()
def _daily_climate_states(network: TwinNetwork, runs: Runs) -> Tensor:
    """The climate module's memories at the start of each day, shaped (run, day, memory)."""
    states = []
    for part in runs.drivers.split(8, dim=1):
        remembered = _climate(network, part)[1].remembered
        states.append(torch.cat([held[..., ::24] for held in remembered.values()]))
    return torch.cat(states, dim=1).permute(1, 2, 0)


def _errors(names: Sequence[str], predicted: Sequence[Tensor], truth: Tensor) -> Tensor:
    """Errors in tolerances, and zero where the truth is unknown."""
    tolerances = torch.tensor([_TOLERANCES[name] for name in names])[:, None, None]
    return _difference(torch.stack(tuple(predicted)), truth) / tolerances


def _difference(predicted: Tensor, truth: Tensor) -> Tensor:
    return (predicted - truth).nan_to_num(0.0)


def _penalty(errors: Tensor) -> Tensor:
    """Squares small errors; large ones, such as a faulty sensor's, count by their size."""
    return huber_loss(errors, torch.zeros_like(errors), delta=2.0) * len(errors)


def _crop_loss(
    network: TwinNetwork, crop: Sequence[Tensor], truth: Tensor, step_h: int = 1
) -> Tensor:
    errors = _errors(CROP, crop, truth)
    growth, fruit = CROP.index("net_growth_kg_m2"), CROP.index("fruit_kg_m2")
    # The rate of growth tells which hours' light and CO2 paid, which a running sum blurs.
    rate = _difference(crop[growth].diff(), truth[growth].diff()) / step_h
    return (
        _penalty(errors)
        + _penalty(rate[None] / _GROWTH_TOLERANCE_KG_M2_H)
        # Plans are paid by the harvest.
        + 2 * _penalty(errors[None, fruit])
        + _roughness(network, "production.pruning")
    )


def _roughness(network: TwinNetwork, table: str) -> Tensor:
    return network.value(table).diff().square().mean()


def _descend(
    parameters: Sequence[Tensor],
    loss: Callable[[int], Tensor],
    effort: Effort,
    on_step: Callable[[], None],
) -> None:
    """Adam, with a learning rate that warms up and then falls to zero."""
    optimiser = torch.optim.Adam(parameters, betas=(0.9, 0.99), fused=True)
    starts = [parameter.detach().clone() for parameter in parameters]
    for step in range(effort.steps):
        done = (step + 1) / (effort.steps + 1)
        rate = effort.learning_rate * min(done / 0.03, 1.0, (1 - done) / 0.8)
        optimiser.param_groups[0]["lr"] = rate
        optimiser.zero_grad()
        loss(step).backward(inputs=list(parameters))
        torch.nn.utils.clip_grad_norm_(parameters, 1.0, foreach=True)
        optimiser.step()
        if effort.anchor:
            for parameter, start in zip(parameters, starts, strict=True):
                parameter.data.lerp_(start, rate * effort.anchor)
        on_step()
