"""Gathering samples of any cadence into the hours that have not closed."""

from collections.abc import Iterator, Set
from dataclasses import dataclass, field
from typing import Self

from growtwin.service.hours import DAY_S, HOUR_S, given, hour_of, possible
from growtwin.service.store import Store
from growtwin.v1.checkpoints_pb2 import HourClock, HourInputs
from growtwin.v1.quantities_pb2 import Actions

# No open hour lies further than this after the first. It is as long as the longest season.
MAX_OPEN_S = 366 * DAY_S

_ALL_SECONDS = (1 << HOUR_S) - 1


@dataclass(slots=True)
class OpenHour:
    """`HourInputs` as plain objects, since most hours close before any checkpoint holds them."""

    # By quantity: its sum over the seconds covered, how many those are, and which as a bit mask.
    sums: dict[str, tuple[float, int, int]] = field(default_factory=dict)
    changes: dict[int, dict[str, float]] = field(default_factory=dict)
    filled: bool = False

    def add(self, values: dict[str, float], first: int, count: int) -> None:
        """A second that a quantity already has keeps its value, so repeats change nothing."""
        seconds = _ALL_SECONDS if count == HOUR_S else ((1 << count) - 1) << first
        for name, value in values.items():
            if name in self.sums:
                total, before, covered = self.sums[name]
                after = (covered := covered | seconds).bit_count()
                self.sums[name] = total + value * (after - before), after, covered
            else:
                self.sums[name] = value * count, count, seconds

    def means(self) -> dict[str, float]:
        return {name: possible(name, total / n) for name, (total, n, _) in self.sums.items()}

    def is_whole(self, needed: Set[str]) -> bool:
        """Whether it has all that is `needed`, and all that it has covers every second."""
        return needed <= self.sums.keys() and all(n == HOUR_S for _, n, _ in self.sums.values())

    def SerializeToString(self, *, deterministic: bool) -> bytes:
        changes = {second: Actions(**change) for second, change in self.changes.items()}
        inputs = HourInputs(changes=changes, filled=self.filled)
        for name, (total, count, covered) in self.sums.items():
            mean = inputs.means[name]
            mean.sum, mean.count = total, count
            if count < HOUR_S:
                mean.seconds = covered.to_bytes(HOUR_S // 8, "little")
        return inputs.SerializeToString(deterministic=deterministic)

    @classmethod
    def FromString(cls, record: bytes, /) -> Self:
        inputs = HourInputs.FromString(record)
        sums = {
            name: (mean.sum, mean.count, int.from_bytes(mean.seconds, "little") or _ALL_SECONDS)
            for name, mean in inputs.means.items()
        }
        changes = {second: given(actions) for second, actions in inputs.changes.items()}
        return cls(sums, changes, inputs.filled)


class OpenHours:
    """One subject's."""

    def __init__(self, store: Store, subject_id: str) -> None:
        self._store = store
        self._prefix = f"inputs/{subject_id}/"

    def get(self, hour_s: int) -> OpenHour | None:
        return self._store.get(f"{self._prefix}{hour_s}", OpenHour)

    def edit(self, hour_s: int) -> OpenHour:
        key = f"{self._prefix}{hour_s}"
        hour = self._store.get(key, OpenHour) or OpenHour()
        self._store.put(key, hour)
        return hour

    def pop(self, hour_s: int) -> OpenHour:
        key = f"{self._prefix}{hour_s}"
        hour = self._store.get(key, OpenHour) or OpenHour()
        self._store.delete(key)
        return hour

    def clear(self, clock: HourClock) -> None:
        for hour_s in self.starts(clock):
            self.pop(hour_s)

    def starts(self, clock: HourClock) -> Iterator[int]:
        """In order."""
        last_s = min(clock.newest_s, clock.next_s + MAX_OPEN_S)
        return (hour_s for hour_s in range(clock.next_s, last_s + 1, HOUR_S) if self.get(hour_s))

    def add(
        self, values: dict[str, float], time_s: int, duration_s: int, first_open_s: int
    ) -> None:
        end_s = time_s + max(duration_s, 1)
        for hour_s in range(hour_of(time_s), end_s, HOUR_S):
            if hour_s >= first_open_s:
                start_s = max(time_s, hour_s)
                count = min(end_s, hour_s + HOUR_S) - start_s
                self.edit(hour_s).add(values, start_s - hour_s, count)
