"""All that the coordinator remembers about a field, and how it is stored.

A field is stored as many small parts, so that a report rewrites only those that it changed.
"""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field

import numpy as np
from numpy.typing import NDArray

from growtwin.errors import InputError
from growtwin.weeding.beliefs import CELL, ROW, TOTALS, Beliefs
from growtwin.weeding.layout import Place
from growtwin.weeding.messages import Field

_VERSION = b"\x01"  # the first byte of every part


@dataclass
class Lease:
    fence: int
    row: int
    headland: int
    expire_s: float
    stall_s: float  # it is withdrawn unless the robot clears a cell by then
    withdrawn: str = ""  # the name of a Wait; such a lease is never renewed


@dataclass
class Robot:
    report_s: float = 0.0  # of its newest report, by its own clock
    promised_s: float = 0.0  # how long that report lets it hold a row, also by its own clock
    absent_s: float = 0.0  # when it counts as gone, by the coordinator's clock
    resting: bool = False
    row: int = 0
    headland: int = 0
    empty_s: float | None = None  # when its battery would run out under full load
    lease: Lease | None = None
    waiting: str = "ABSENT"  # the name of the Wait that it was last told
    # A row that it gave up or stalled in is left to others for a while.
    avoid_row: int = 0
    avoid_until_s: float = 0.0

    @property
    def place(self) -> Place:
        return Place(self.row, self.headland)


@dataclass
class Ledger:
    started_s: float
    last_fence: int
    paused: bool = False
    blocked: list[int] = field(default_factory=list)
    # Rows that were begun and have no holder now.
    unfinished: list[int] = field(default_factory=list)
    # The heights cleared so far in each row that is held or unfinished, by row as text.
    reward_in: dict[str, float] = field(default_factory=dict)
    finished_count: int = 0
    expiry_count: int = 0


class FieldState:
    """Whoever changes a part names it with `touch`, and `take_changes` then returns it."""

    def __init__(self, field: Field, now_s: float) -> None:
        self.field = field
        self.beliefs = Beliefs(field.layout, field.parameters)
        # Fences count on from the clock, so that none repeats when a field is made anew.
        self.ledger = Ledger(started_s=now_s, last_fence=int(1000 * now_s))
        self.robots: dict[str, Robot] = {}
        self._touched = {"ledger"}

    def field_time_s(self, unix_s: float) -> float:
        """The planner's time, which starts with the field."""
        return (unix_s - self.ledger.started_s) * self.field.time_scale

    def cells_left(self, row: int) -> NDArray[np.bool_]:
        """For each cell of a row: has it not been cleared since the row was last begun?"""
        cleared_s = self.beliefs.cells["cleared_s"][self.field.layout.cells_of(row)]
        return cleared_s <= self.beliefs.rows["handed_out_s"][row]

    def cells_to_clear(self, row: int) -> NDArray[np.int64]:
        """The numbers in the field of the cells left in a row, less those that have escaped."""
        cells = self.field.layout.cells_of(row)
        return cells.start + np.flatnonzero(self.cells_left(row) & ~self.beliefs.escaped(cells))

    def touch(self, *parts: str) -> None:
        """Parts are `ledger`, `planner`, `row/<number>` and `robot/<id>`."""
        self._touched.update(parts)

    def take_changes(self) -> dict[str, bytes | None]:
        """The parts changed since the last call. None stands for one to delete."""
        changes = {part: self._encode(part) for part in sorted(self._touched)}
        self._touched.clear()
        return changes

    @classmethod
    def restore(cls, field: Field, parts: Mapping[str, bytes]) -> "FieldState":
        """Rebuild a state from the newest copy of each part."""
        state = cls(field, 0.0)
        state._touched.clear()
        for part, stored in parts.items():
            if stored[:1] != _VERSION:
                raise InputError(f"the stored {part} is of a version that this release cannot read")
            state._decode(part, stored[1:])
        return state

    def _encode(self, part: str) -> bytes | None:
        match part.partition("/"):
            case "ledger", _, _:
                content = json.dumps(vars(self.ledger), sort_keys=True).encode()
            case "planner", _, _:
                content = self.beliefs.totals.tobytes() + self.beliefs.rows.tobytes()
            case "row", _, row:
                content = self.beliefs.cells[self.field.layout.cells_of(int(row))].tobytes()
            case "robot", _, robot_id if robot_id in self.robots:
                content = json.dumps(asdict(self.robots[robot_id])).encode()
            case _:
                return None
        return _VERSION + content

    def _decode(self, part: str, content: bytes) -> None:
        match part.partition("/"):
            case "ledger", _, _:
                self.ledger = Ledger(**json.loads(content))
            case "planner", _, _:
                self.beliefs.totals[:] = np.frombuffer(content, TOTALS, count=1)
                self.beliefs.rows[:] = np.frombuffer(content, ROW, offset=TOTALS.itemsize)
            case "row", _, row:
                cells = self.field.layout.cells_of(int(row))
                self.beliefs.cells[cells] = np.frombuffer(content, CELL)
            case "robot", _, robot_id:
                values = json.loads(content)
                lease = values.pop("lease")
                self.robots[robot_id] = Robot(**values, lease=lease and Lease(**lease))
