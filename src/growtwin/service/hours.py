"""Gathering samples of any cadence into hours, and deciding when an hour is over.

An hour closes at once when intervals have covered it. Otherwise it closes on a tick: a short while
after every source has passed it, or a long while after it must have ended. Hours close in order.
"""

from collections.abc import Iterable, Iterator
from datetime import UTC, datetime

from google.protobuf.message import Message

from growtwin.errors import InputError
from growtwin.greenhouse.columns import POSSIBLE_RANGES
from growtwin.service.store import Store
from growtwin.v1.checkpoints_pb2 import HourClock, HourInputs, Mean, Wait
from growtwin.v1.quantities_pb2 import Patience

HOUR_S = 3600
DAY_S = 24 * HOUR_S
YEAR_2200_S = 7_258_118_400
# No open hour lies further than this after the first. It is as long as the longest season.
MAX_OPEN_S = 366 * DAY_S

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


class OpenHours:
    """One subject's inputs for the hours that have not closed."""

    def __init__(self, store: Store, subject_id: str) -> None:
        self._store = store
        self._prefix = f"inputs/{subject_id}/"

    def get(self, hour_s: int) -> HourInputs | None:
        return self._store.get(f"{self._prefix}{hour_s}", HourInputs)

    def edit(self, hour_s: int) -> HourInputs:
        inputs = self.get(hour_s) or HourInputs()
        self._store.put(f"{self._prefix}{hour_s}", inputs)
        return inputs

    def pop(self, hour_s: int) -> HourInputs:
        inputs = self.get(hour_s) or HourInputs()
        self._store.delete(f"{self._prefix}{hour_s}")
        return inputs

    def starts(self, clock: HourClock) -> Iterator[int]:
        """In order."""
        last_s = min(clock.newest_s, clock.next_s + MAX_OPEN_S)
        return (hour_s for hour_s in range(clock.next_s, last_s + 1, HOUR_S) if self.get(hour_s))

    def add(
        self, values: dict[str, float], time_s: int, duration_s: int, first_open_s: int
    ) -> None:
        """A second that a quantity already has keeps its value, so repeats change nothing."""
        for hour_s, first, count in _pieces(time_s, max(duration_s, 1)):
            if hour_s >= first_open_s:
                means = self.edit(hour_s).means
                for name, value in values.items():
                    _cover(means[name], value, first, count)


def _pieces(time_s: int, duration_s: int) -> Iterator[tuple[int, int, int]]:
    """For each hour that the interval touches: its start, the first second, and how many."""
    end_s = time_s + duration_s
    for hour_s in range(hour_of(time_s), end_s, HOUR_S):
        start_s = max(time_s, hour_s)
        yield hour_s, start_s - hour_s, min(end_s, hour_s + HOUR_S) - start_s


def _cover(mean: Mean, value: float, first: int, count: int) -> None:
    if mean.count == HOUR_S:
        return
    if count < HOUR_S:
        before = int.from_bytes(mean.seconds, "little")
        after = before | ((1 << count) - 1) << first
        mean.seconds = after.to_bytes(HOUR_S // 8, "little")
        count = after.bit_count()
    mean.sum += value * (count - mean.count)
    mean.count = count
    if count == HOUR_S:
        mean.seconds = b""


def means_of(inputs: HourInputs) -> dict[str, float]:
    return {name: possible(name, mean.sum / mean.count) for name, mean in inputs.means.items()}


def possible(name: str, value: float) -> float:
    """Rounding can carry a mean of valid values past their range, and readers would refuse it."""
    low, high = POSSIBLE_RANGES[name]
    return low if value < low else high if value > high else value


def covers(inputs: HourInputs, names: Iterable[str]) -> bool:
    means = inputs.means
    return all(name in means and means[name].count == HOUR_S for name in names)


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


def _wait(clock: HourClock, kind: str, reached_s: float, patience_s: int, now_s: float) -> int:
    wait: Wait = getattr(clock, kind)
    if wait.until_s <= clock.next_s:
        if hour_of(reached_s) <= clock.next_s:
            return 0
        wait.since_s, wait.until_s = now_s, hour_of(reached_s)
    return wait.until_s if now_s - wait.since_s >= patience_s else 0
