"""Our own planner: price every hour's options with costates, and take those that pay.

It starts from the best of a few variants of the rule. Each round then works out what a step of
each setpoint, or a switch of lamps or irrigation, would earn in each hour (see `costates`). Those
gains hold only while the rest of the season stays the same, so the round proposes bold and timid
seasons, simulates them as one batch, and keeps the best.
"""

from dataclasses import replace
from itertools import product

import numpy as np

from growtwin.greenhouse.engine import Floats
from growtwin.planning import costates
from growtwin.planning.lamp_runs import best_runs
from growtwin.planning.limits import CO2, IRRIGATION, LAMPS, TEMP, VENT
from growtwin.planning.objective import VENT_OFFSETS_C, Objective
from growtwin.planning.rule import TUNED
from growtwin.planning.search import Search

DEFAULT_SEASONS = 4_000

_DIALS = [TEMP, CO2, VENT]
_FIRST_STEPS = np.array([1.5, 100.0, 1.5])
_BOLDNESS = (1.0, 0.5, 0.2, 0.05)
_MIN_HOURLY_GAIN_EUR_M2 = 1e-6
_LAMP_START_EUR_M2 = 2e-4
_MIN_GAIN_EUR_M2 = 1e-3


def run(search: Search) -> None:
    objective = search.objective
    search.evaluate(_first_guesses(objective))
    scales = np.ones((objective.hours, len(_DIALS)))
    before = np.zeros_like(scales)
    stalls = 0
    while not search.done and stalls < 4:
        current = search.best
        co2_eur_kg = objective.marginal_co2_price(current)
        states = costates.path_states(objective, current.actions)
        worth = costates.costates(objective, states, current.actions, co2_eur_kg)
        options = _options(objective, current.actions, scales * _FIRST_STEPS)
        gains = costates.gains(objective, states, worth, options, co2_eur_kg)
        search.seasons_evaluated += 2 + states.shape[1] + options.shape[1]
        down, up = gains[:, :3], gains[:, 3:6]
        direction = np.where(up > down, 1, -1) * (np.maximum(up, down) > _MIN_HOURLY_GAIN_EUR_M2)
        search.evaluate(
            _proposals(objective, current.actions, direction * scales * _FIRST_STEPS, gains[:, 6:])
        )
        turned = (direction * before < 0) | (direction == 0)
        scales = (scales * np.where(turned, 0.5, 1.3)).clip(0.1, 2.0)
        before = direction
        stalls = stalls + 1 if search.best.score < current.score + _MIN_GAIN_EUR_M2 else 0


def _first_guesses(objective: Objective) -> Floats:
    guesses = [objective.start()]
    for warmer_c, lamp_hours in product((-3.0, 0.0, 3.0), (0, TUNED.lamp_hours)):
        schedule = replace(
            TUNED,
            dark_temp_c=TUNED.dark_temp_c + warmer_c,
            light_temp_c=TUNED.light_temp_c + warmer_c,
            lamp_hours=lamp_hours,
        )
        guesses.append(schedule.actions(objective.table))
    return np.stack(guesses, axis=1)


def _moved(objective: Objective, actions: Floats, changes: Floats) -> Floats:
    limits = objective.problem.limits
    moved = actions.copy()
    moved[:, VENT] -= moved[:, TEMP]
    moved[:, _DIALS] = (moved[:, _DIALS] + changes).clip(
        [limits.temp_setpoint_min_c, limits.co2_setpoint_min_ppm, VENT_OFFSETS_C[0]],
        [limits.temp_setpoint_max_c, limits.co2_setpoint_max_ppm, VENT_OFFSETS_C[1]],
    )
    moved[:, VENT] += moved[:, TEMP]
    return moved


def _options(objective: Objective, actions: Floats, steps: Floats) -> Floats:
    options = [actions]
    for sign, only in product((-1, 1), np.eye(len(_DIALS))):
        options.append(_moved(objective, actions, sign * only * steps))
    for which in (LAMPS, IRRIGATION):
        switched = actions.copy()
        switched[:, which] = actions[:, which] < 0.5
        options.append(switched)
    return np.stack(options, axis=1)


def _proposals(objective: Objective, actions: Floats, changes: Floats, gains: Floats) -> Floats:
    lamp_gains, irrigation_gains = gains.T
    proposals = []
    for boldness in _BOLDNESS:
        moved = _moved(objective, actions, boldness * changes)
        switched = actions.copy()
        lit = actions[:, LAMPS] > 0
        bar = _bar(lamp_gains, boldness)
        switched[:, LAMPS] = best_runs(
            np.where(lit, -1, 1) * (lamp_gains - bar),
            objective.guard.dark,
            objective.problem.limits.lamp_min_run_hours,
            _LAMP_START_EUR_M2,
        )
        flips = irrigation_gains > max(_bar(irrigation_gains, boldness), 1e-5)
        switched[flips, IRRIGATION] = actions[flips, IRRIGATION] < 0.5
        both = moved.copy()
        both[:, [LAMPS, IRRIGATION]] = switched[:, [LAMPS, IRRIGATION]]
        proposals += [moved, switched, both]
    return np.stack(proposals, axis=1)


def _bar(gains: Floats, boldness: float) -> float:
    paying = gains[gains > 0]
    return float(np.quantile(paying, 1 - boldness)) * 0.99 if len(paying) and boldness < 1 else 0.0
