"""Robots with wrong clocks, a network that loses, repeats and reorders, and crashes."""

from collections import Counter
from dataclasses import dataclass, field

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from growtwin.weeding.coordinator import Coordinator
from growtwin.weeding.field_state import FieldState
from growtwin.weeding.layout import grid
from growtwin.weeding.messages import Assignment, Availability, Field, Outcome, Reading, Report
from growtwin.weeding.planners import LIVE_PLANNERS

ROWS, CELLS, LEASE_S = 3, 3, 30
CLOCK_ERRORS_S = {"a": 0, "b": 45, "c": -45, "d": 3}
ROBOTS = st.sampled_from(sorted(CLOCK_ERRORS_S))
RECENT = st.integers(1, 12)
DELAYED = st.sampled_from([False, False, True])


@dataclass
class Robot:
    """Works in a row for as long as the last assignment that reached it allows."""

    order: object = None
    left_fences: set = field(default_factory=set)


def comparable(commands):
    return [(command.robot_id, repr(command.order)) for command in commands]


class Fleet(RuleBasedStateMachine):
    @initialize(planner=st.sampled_from(LIVE_PLANNERS))
    def start(self, planner):
        self.now_s = 1_800_000_000.0
        self.field = Field(grid(ROWS, CELLS, 1), planner=planner, lease_s=LEASE_S)
        self.crashing = Coordinator(FieldState(self.field, self.now_s))
        self.unbroken = Coordinator(FieldState(self.field, self.now_s))
        self.stored = self.crashing.state.take_changes()
        self.robots = {name: Robot() for name in CLOCK_ERRORS_S}
        self.reports, self.commands, self.grants = [], [], {}
        self.blocked, self.paused = set(), False

    def apply(self, method, *arguments, delayed=False):
        self.now_s += 0.01
        commands = getattr(self.crashing, method)(*arguments, self.now_s)
        expected = getattr(self.unbroken, method)(*arguments, self.now_s)
        assert comparable(commands) == comparable(expected)
        self.stored |= self.crashing.state.take_changes()
        for command in commands:
            if isinstance(command.order, Assignment):
                self.check_grant(command.robot_id, command.order)
            if not delayed:
                self.robots[command.robot_id].order = command.order
        self.commands += commands

    def check_grant(self, robot_id, job):
        assert not self.paused
        assert job.row not in self.blocked
        if job.fence not in self.grants:
            assert job.fence > max(self.grants, default=0)
            empty_s = self.crashing.state.robots[robot_id].empty_s
            assert empty_s is None or empty_s - self.now_s > 120 * len(job.cells)
        assert self.grants.setdefault(job.fence, (robot_id, job.row)) == (robot_id, job.row)

    def job_of(self, name):
        robot, clock_s = self.robots[name], self.now_s + CLOCK_ERRORS_S[name]
        job = robot.order
        if isinstance(job, Assignment) and job.fence not in robot.left_fences:
            return job if clock_s < job.expire_s else None
        return None

    @rule(
        name=ROBOTS,
        cells=st.integers(0, CELLS),
        outcome=st.sampled_from([Outcome.WORKING, *Outcome]),
        availability=st.sampled_from([Availability.READY] * 6 + [*Availability]),
        battery_s=st.sampled_from([None, None, 9000, 9000, 300, 50]),
        height_in=st.sampled_from([0.0, 1.0, 30.0]),
        report_delayed=DELAYED,
        answer_delayed=DELAYED,
    )
    def report(
        self,
        name,
        cells,
        outcome,
        availability,
        battery_s,
        height_in,
        report_delayed,
        answer_delayed,
    ):
        self.now_s += 0.01
        clock_s, job = self.now_s + CLOCK_ERRORS_S[name], self.job_of(name)
        readings = ()
        if job:
            readings = tuple(
                Reading(row, int(cell), 2, height_in, row == job.row, clock_s)
                for cell in job.cells[:cells]
                for row in (job.row, (job.row + 1) % ROWS)
            )
            if outcome is not Outcome.WORKING:
                self.robots[name].left_fences.add(job.fence)
        fence = job.fence if job else 0
        self.reports.append(
            Report(name, clock_s, fence, outcome, availability, None, battery_s, readings)
        )
        if not report_delayed:
            self.apply("report", self.reports[-1], delayed=answer_delayed)

    @rule(delayed=DELAYED)
    def all_send_heartbeats(self, delayed):
        for name, error_s in CLOCK_ERRORS_S.items():
            self.apply("report", Report(name, self.now_s + error_s), delayed=delayed)

    @precondition(lambda self: self.reports)
    @rule(back=RECENT)
    def an_old_report_arrives(self, back):
        self.apply("report", self.reports[-back:][0])

    @precondition(lambda self: self.commands)
    @rule(back=RECENT)
    def an_old_command_arrives(self, back):
        command = self.commands[-back:][0]
        self.robots[command.robot_id].order = command.order

    @rule(seconds=st.sampled_from([1, 12, 20, 29, 34, 100_000]), delayed=DELAYED)
    def time_passes(self, seconds, delayed):
        self.now_s += seconds
        self.apply("tick", delayed=delayed)

    @rule(row=st.integers(0, ROWS - 1), blocked=st.booleans(), delayed=DELAYED)
    def operator_blocks(self, row, blocked, delayed):
        self.blocked = self.blocked | {row} if blocked else self.blocked - {row}
        self.apply("block", row, blocked, delayed=delayed)

    @rule(paused=st.sampled_from([False, False, True]), delayed=DELAYED)
    def operator_pauses(self, paused, delayed):
        self.paused = paused
        self.apply("pause", paused, delayed=delayed)

    @rule()
    def coordinator_crashes(self):
        parts = {part: content for part, content in self.stored.items() if content is not None}
        self.crashing = Coordinator(FieldState.restore(self.field, parts))

    @invariant()
    def no_two_robots_work_in_one_row(self):
        holders = Counter(job.row for job in map(self.job_of, self.robots) if job)
        assert max(holders.values(), default=0) <= 1

    @invariant()
    def crashes_lose_nothing(self):
        crashed, unbroken = self.crashing.state, self.unbroken.state
        assert (crashed.ledger, crashed.robots) == (unbroken.ledger, unbroken.robots)
        for name in ("cells", "rows", "totals"):
            assert (
                getattr(crashed.beliefs, name).tobytes()
                == getattr(unbroken.beliefs, name).tobytes()
            )

    def teardown(self):
        """Whatever happened, every row can be given out again."""
        self.blocked, self.paused = set(), True
        self.apply("pause", True)
        for row in range(ROWS):
            self.apply("block", row, False)
        self.now_s += 10_000
        self.paused = False
        self.apply("pause", False)
        for name, error_s in CLOCK_ERRORS_S.items():
            self.apply("report", Report(name, self.now_s + error_s, battery_s=9000))
        assert sorted(job.row for job in map(self.job_of, self.robots) if job) == list(range(ROWS))


TestFleet = Fleet.TestCase
TestFleet.settings = settings(max_examples=120, stateful_step_count=40)
