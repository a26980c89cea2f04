"""Handing checkpointed jobs to worker processes. A job stays stored until its result is."""

import asyncio
import base64
import sys
from asyncio.subprocess import PIPE, Process
from contextlib import suppress
from functools import partial

from prometheus_client import Gauge, Histogram

from growtwin.service import kafka
from growtwin.service.replica import Replica
from growtwin.service.topics import MAX_RECORD_BYTES
from growtwin.v1.checkpoints_pb2 import PlanJob
from growtwin.v1.planner_pb2 import Plan
from growtwin_planner.plan_book import JOB_PREFIX, failed, has_ended

_WAITING = Gauge("growtwin_plans_waiting", "Searches on this replica that have not ended.")
_DURATION = Histogram(
    "growtwin_plan_duration_seconds", "How long searches took.", buckets=(1, 2, 5, 15, 60, 600)
)
_POLL_S = 0.05
_MAX_ATTEMPTS = 3


class Dispatcher:
    def __init__(self, replica: Replica) -> None:
        self._replica = replica
        self._jobs: dict[str, tuple[int, PlanJob]] = {}  # By key, with the partition.
        self._taken: set[str] = set()
        self._crashes: dict[str, int] = {}
        replica.checkpoints.listeners.append(self._on_checkpoint)

    async def run_worker(self) -> None:
        while True:
            worker = await asyncio.create_subprocess_exec(
                *(sys.executable, "-m", "growtwin_planner.worker"),
                stdin=PIPE,
                stdout=PIPE,
                limit=MAX_RECORD_BYTES,
            )
            try:
                while await self._run_job(worker, await self._next_key()):
                    pass
            finally:
                with suppress(ProcessLookupError):
                    worker.kill()
                await worker.wait()

    def _on_checkpoint(self, partition: int, changes: dict[str, bytes | None]) -> None:
        for key, record in changes.items():
            if key.startswith(JOB_PREFIX):
                if record is None:
                    self._jobs.pop(key, None)
                    self._crashes.pop(key, None)
                else:
                    self._jobs[key] = partition, PlanJob.FromString(record)

    async def _next_key(self) -> str:
        """The oldest job in a partition that this replica owns."""
        while True:
            owned = self._replica.partitions.owned
            ours = {key: job for key, (part, job) in self._jobs.items() if part in owned}
            _WAITING.set(len(ours))
            if free := ours.keys() - self._taken:
                return min(free, key=lambda key: ours[key].queued_s)
            await asyncio.sleep(_POLL_S)

    async def _run_job(self, worker: Process, key: str) -> bool:
        """False if the worker died. The job is then tried again, but not for ever."""
        job = self._jobs[key][1]
        self._taken.add(key)
        try:
            with _DURATION.time():
                plan = await self._search(worker, key, job)
            alive = plan is not None
            if plan is None:
                self._crashes[key] = self._crashes.get(key, 0) + 1
                if self._crashes[key] < _MAX_ATTEMPTS:
                    return False
                plan = failed(job.plan, f"the worker process died {_MAX_ATTEMPTS} times")
            await kafka.retrying("a plan", partial(self._replica.ask, plan.greenhouse_id, plan))
            return alive
        finally:
            self._taken.remove(key)

    async def _search(self, worker: Process, key: str, job: PlanJob) -> Plan | None:
        assert worker.stdin
        assert worker.stdout
        worker.stdin.write(base64.b64encode(job.SerializeToString()) + b"\n")
        cancelling = asyncio.create_task(self._cancel_when_asked(key, worker.stdin))
        try:
            while (line := await worker.stdout.readline()).endswith(b"\n"):
                plan = Plan.FromString(base64.b64decode(line))
                if has_ended(plan):
                    return plan
                with suppress(*kafka.TRANSIENT_ERRORS):  # The next report replaces it anyway.
                    await self._replica.tell(plan.greenhouse_id, plan)
            return None
        finally:
            cancelling.cancel()

    async def _cancel_when_asked(self, key: str, jobs: asyncio.StreamWriter) -> None:
        await self._replica.checkpoints.until(
            lambda: key not in self._jobs or self._jobs[key][1].cancelled
        )
        jobs.write(b"\n")
