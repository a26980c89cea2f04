import numpy as np
import pytest
from scipy import optimize, special, stats

from growtwin.weeding import indices, planners
from growtwin.weeding.beliefs import Beliefs
from growtwin.weeding.layout import Place, grid
from growtwin.weeding.parameters import DAY_S, Parameters
from growtwin.weeding.readings import READING


def readings(cells, time_s, count, height_in, cleared=True):
    return np.array([(cell, time_s, count, height_in, cleared) for cell in cells], READING)


def turn(now_s, rows, row=0):
    return planners.Turn(now_s, Place(row), np.ones(rows, bool), np.zeros(rows, bool))


@pytest.mark.parametrize("divergence", [1e-4, 0.01, 0.5])
def test_evar_agrees_with_a_general_minimiser(divergence):
    rewards = np.random.default_rng(0).gamma(9, 10, 85)

    def bound(log_eta):
        eta = np.exp(log_eta)
        return (special.logsumexp(eta * rewards, b=1 / 85) + divergence) / eta

    evar = optimize.minimize_scalar(bound, bounds=(-15, 3)).fun
    assert indices.evar_excess(rewards, divergence) == pytest.approx(
        evar - rewards.mean(), rel=1e-4
    )


def test_evar_lies_between_the_mean_and_the_greatest_reward():
    rewards = np.array([1.0, 2.0, 6.0])
    assert indices.evar_excess(rewards, 0.0) == 0
    assert indices.evar_excess(rewards, 50.0) == pytest.approx(3)
    assert indices.evar_excess(np.full(4, 7.0), 1.0) == 0


@pytest.mark.parametrize("kill_s", [2, 50, 60, 120, 500])
def test_expected_stay_agrees_with_the_poisson_sum(kill_s):
    means, counts = np.array([0.01, 1, 7, 90]), np.arange(400)
    summed = stats.poisson.pmf(counts, means[:, None]) @ np.minimum(120, kill_s * counts)
    assert indices.expected_stay_s(means, Parameters(kill_s=kill_s)) == pytest.approx(summed)


def test_gittins_index_is_discounted_reward_over_discounted_time():
    rewards, durations, g = np.array([5.0, 80.0]), np.array([300.0, 9000.0]), 0.9 ** (1 / 3600)
    direct = [
        g**t * r / (g ** np.arange(t + 1)).sum() for r, t in zip(rewards, durations, strict=True)
    ]
    logged = indices.log_gittins(rewards, durations, 0.9)
    assert logged[1] - logged[0] == pytest.approx(np.log(direct[1] / direct[0]))


def test_an_older_reading_never_replaces_a_newer_one():
    beliefs = Beliefs(grid(1, 0.75), Parameters())
    beliefs.observe(readings([0], 500, 2, 0.1, cleared=False))
    assert beliefs.observe(readings([0], 100, 9, 0.9)) == 0.9
    assert beliefs.cells[["read_s", "count", "cleared_s"]].tolist() == [(500, 2, 100)]


def test_a_false_sighting_of_an_escape_is_undone():
    beliefs = Beliefs(grid(1, 0.75), Parameters())
    beliefs.observe(readings([0], 100, 2, 40, cleared=False))
    assert beliefs.escaped().all()
    beliefs.observe(readings([0], 200, 2, 1, cleared=False))
    assert not beliefs.escaped().any()


def test_the_guard_returns_to_a_row_that_a_faulty_camera_called_clean():
    layout = grid(2)
    beliefs = Beliefs(layout, Parameters())
    for row, day, count in ((0, 0, 0), (1, 0, 20), (1, 2, 20)):
        beliefs.hand_out(row, day * DAY_S)
        beliefs.finish_job(
            row, beliefs.observe(readings(layout.route(row, 0), day * DAY_S, count, 0))
        )
    beliefs.cells["rate_per_s"][layout.cells_of(0)] = 1e-10
    assert planners.choose("whittle", beliefs, turn(3.1 * DAY_S, 2)).row == 1
    assert planners.choose(planners.DEFAULT, beliefs, turn(2.9 * DAY_S, 2)).row == 1
    assert planners.choose(planners.DEFAULT, beliefs, turn(3.1 * DAY_S, 2)).row == 0


@pytest.mark.parametrize("planner", planners.LIVE_PLANNERS)
def test_a_planner_picks_only_allowed_rows_and_keeps_the_pace(planner):
    beliefs = Beliefs(grid(4), Parameters())
    beliefs.hand_out(3, 10.0)
    only_last = turn(20.0, 4)._replace(allowed=np.arange(4) == 3)
    assert planners.choose(planner, beliefs, only_last) == (3, 20)
    assert planners.choose(planner, beliefs, only_last, pace_s=100) == (3, 110)
