"""Reading what weeding_robot.py processes have logged."""

import json
from collections import defaultdict
from itertools import pairwise
from pathlib import Path

ROBOT = Path(__file__).with_name("weeding_robot.py")


def events(robots, kind=None):
    lines = [line for robot in robots for line in robot.log.read_text().splitlines(keepends=True)]
    entries = [json.loads(line) for line in lines if line.startswith("{") and line.endswith("\n")]
    return sorted((e for e in entries if kind in (None, e["event"])), key=lambda e: e["time"])


def stays(robots):
    """By row, each lease's (from, until, fence): when its robot may have been there."""
    by_lease = defaultdict(list)
    for event in events(robots):
        by_lease[event["row"], event["fence"], event["robot"]].append(event)
    by_row = defaultdict(list)
    for (row, fence, _), seen in by_lease.items():
        left = [e["time"] for e in seen if e["event"] == "leaves"]
        until = left[0] if left else max(e["until"] for e in seen if e["event"] == "holds")
        by_row[row].append((seen[0]["time"], until, fence))
    return by_row


def overlaps(robots):
    """Pairs of one field's leases that put two robots in a row, or whose fences go backwards."""
    pairs = (pair for leases in stays(robots).values() for pair in pairwise(sorted(leases)))
    return [(old, new) for old, new in pairs if old[1] > new[0] or old[2] >= new[2]]
