"""The process that searches, so that the service's event loop never does.

It reads jobs from standard input and writes plans to standard output, each as a line of base64.
An empty line cancels the search in hand. It ends when its input does.
"""

import base64
import logging
import os
import queue
import sys
import threading
import time

from growtwin.errors import InputError
from growtwin.service.logs import start_logging
from growtwin.service.models import Models
from growtwin.service.settings import load_settings
from growtwin.v1.checkpoints_pb2 import PlanJob
from growtwin.v1.planner_pb2 import Plan
from growtwin_planner.plan_book import failed, has_ended
from growtwin_planner.search import search

log = logging.getLogger(__name__)

_PROGRESS_INTERVAL_S = 0.5


class _Worker:
    def __init__(self, models: Models) -> None:
        self._models = models
        self._jobs: queue.SimpleQueue[PlanJob] = queue.SimpleQueue()
        self._cancelled = threading.Event()
        self._report_due_s = 0.0

    def listen(self) -> None:
        try:
            for line in sys.stdin.buffer:
                self._take(line)
        finally:
            # The service has gone, perhaps in mid-line, and nobody waits for the search.
            os._exit(0)

    def _take(self, line: bytes) -> None:
        if not line.strip():
            self._cancelled.set()
            return
        job = PlanJob.FromString(base64.b64decode(line))
        if job.cancelled:
            self._cancelled.set()
        else:
            self._cancelled.clear()
        self._jobs.put(job)

    def work(self) -> None:
        while True:
            job = self._jobs.get()
            try:
                model = self._models.get(job.greenhouse.model)
                self._report(search(job, model, self._report, self._cancelled.is_set))
            except InputError as error:
                self._report(failed(job.plan, str(error)))
            except Exception as error:
                log.exception("the search for %s failed", job.plan.plan_id)
                self._report(failed(job.plan, repr(error)))

    def _report(self, plan: Plan) -> None:
        if has_ended(plan) or time.monotonic() >= self._report_due_s:
            self._report_due_s = time.monotonic() + _PROGRESS_INTERVAL_S
            print(base64.b64encode(plan.SerializeToString()).decode(), flush=True)


if __name__ == "__main__":
    _settings = load_settings()
    start_logging("planner-worker", _settings.log_level)
    _worker = _Worker(Models(_settings.models_dir))
    threading.Thread(target=_worker.listen, daemon=True).start()
    _worker.work()
