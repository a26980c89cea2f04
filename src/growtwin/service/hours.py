"""The services' hours, and deciding when one is over.

An hour closes at once when intervals have covered it. Otherwise it closes on a tick: a short while
after every source has passed it, or a long while after it must have ended. Hours close in order.
"""

from datetime import UTC, datetime

from google.protobuf.message import Message

from growtwin.errors import InputError
from growtwin.greenhouse.columns import POSSIBLE_RANGES
from growtwin.v1.checkpoints_pb2 import HourClock, Wait
from growtwin.v1.quantities_pb2 import Patience

HOUR_S = 3600
DAY_S = 24 * HOUR_S
YEAR_2200_S = 7_258_118_400

_SETTLE_S = 60
_GRACE_S = 900
_MAX_CLOCK_ERROR_S = 600


def hour_of(time_s: float) -> int:
    return int(time_s) // HOUR_S * HOUR_S


def iso(time_s: float) -> str:
    return f"{datetime.fromtimestamp(time_s, UTC):%Y-%m-%dT%H:%M:%SZ}"


def given(message: Message) -> dict[str, float]:
    """The quantities that are present."""
    return {field.name: value for field, value in message.ListFields()}


def refuse_future(time_s: int, now_s: float, field: str = "time") -> None:
    if time_s > now_s + _MAX_CLOCK_ERROR_S:
        raise InputError(
            f"{field} is {iso(time_s)}, which is in the future: check the sender's clock"
        )


def possible(name: str, value: float) -> float:
    """Rounding can carry a mean of valid values past their range, and readers would refuse it."""
    low, high = POSSIBLE_RANGES[name]
    return low if value < low else high if value > high else value


def note_input(clock: HourClock, reached_s: int, now_s: float) -> None:
    if reached_s > clock.newest_s:
        clock.newest_s, clock.newest_arrival_s = reached_s, now_s


def note_completed(clock: HourClock) -> None:
    """An hour closed without waiting, so whatever comes after it has not been waited for."""
    clock.ClearField("settling")
    clock.ClearField("overdue")


def waited_out(clock: HourClock, passed_s: int, patience: Patience, now_s: float) -> int:
    """On a tick: the time up to which hours must close. Every source has reached `passed_s`."""
    settle_s = patience.settle_s if patience.HasField("settle_s") else _SETTLE_S
    if until_s := _wait(clock, "settling", min(passed_s, now_s), settle_s, now_s):
        clock.ClearField("overdue")
        return until_s
    # A silent subject's time runs on from its last input, whether that was live or replayed.
    over_s = clock.newest_s + now_s - clock.newest_arrival_s
    return _wait(clock, "overdue", min(over_s, now_s), patience.grace_s or _GRACE_S, now_s)


def quiet_until_s(clock: HourClock, passed_s: int) -> float:
    """Without new input, `waited_out` has nothing to do before this time."""
    if max(clock.settling.until_s, clock.overdue.until_s) > clock.next_s:
        return 0.0
    end_s = clock.next_s + HOUR_S
    if passed_s >= end_s:
        return end_s
    return max(end_s, end_s - clock.newest_s + clock.newest_arrival_s - 1)  # A second for rounding.


def _wait(clock: HourClock, kind: str, reached_s: float, patience_s: int, now_s: float) -> int:
    wait: Wait = getattr(clock, kind)
    if wait.until_s <= clock.next_s:
        if hour_of(reached_s) <= clock.next_s:
            return 0
        wait.since_s, wait.until_s = now_s, hour_of(reached_s)
    return wait.until_s if now_s - wait.since_s >= patience_s else 0
