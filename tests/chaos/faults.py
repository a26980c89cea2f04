"""Killing, freezing and rescaling the services, and restarting their broker."""

import asyncio
import itertools
import random
import signal
import time
from collections import Counter

from growtwin.service.settings import SERVICES

REPLICATED = ("twin", "planner", "weeding")


class Faults:
    def __init__(self, stack, broker, seed, kills, rounds):
        """`rounds` is how often each of the other faults happens."""
        self.done = Counter()
        self._stack = stack
        self._broker = broker
        self._chance = random.Random(seed)
        victims = itertools.islice(itertools.cycle(SERVICES), kills)
        others = itertools.islice(itertools.cycle(REPLICATED), rounds)
        self._agenda = [(self._kill, name) for name in victims]
        for name in others:
            self._agenda += [
                (self._freeze, name),
                (self._rescale, name),
                (self._restart_broker, ""),
            ]
        self._chance.shuffle(self._agenda)
        self._position = 0

    def progress(self):
        return self._position / len(self._agenda)

    async def run(self):
        for fault, name in self._agenda:
            # Lets a burst of input go, so that the fault lands among work in progress.
            self._position += 1
            await asyncio.sleep(self._chance.uniform(0.2, 1.5))
            print(f"{time.strftime('%X')} {fault.__name__.lstrip('_')} {name}", flush=True)
            await fault(name)
            for process in self._stack.processes:
                process.check_running()

    async def _kill(self, name):
        process = self._stack[name]
        process.kill()
        process.start()
        await _ready(process)
        await self._working(process)
        self.done["kill -9"] += 1

    async def _freeze(self, name):
        """Past the group's timeout, so that it wakes up believing that it still owns its share."""
        frozen, heir = self._stack[name], self._stack.add(name)
        await _ready(heir)
        await self._working(heir)
        frozen.signal(signal.SIGSTOP)
        try:
            await _until(lambda: owned(heir) == self._stack.settings.partitions, heir)
            await asyncio.sleep(1)
        finally:
            frozen.signal(signal.SIGCONT)
        await self._working(frozen)
        await self._retire(heir)
        self.done["freezes"] += 1

    async def _rescale(self, name):
        added = [self._stack.add(name) for _ in range(2)]
        for process in added:
            await _ready(process)
            await self._working(process)
        for process in added:
            await self._retire(process)
        self.done["1-3-1 rescalings"] += 1

    async def _restart_broker(self, _):
        if self._chance.random() < 0.5:
            await asyncio.to_thread(self._broker.stop)
        else:
            self._broker.kill()
        # From this thread, since a child dies with the thread that started it.
        self._broker.start()
        self.done["broker restarts"] += 1

    async def _working(self, process):
        if process.name != "metrics":
            await _until(lambda: owned(process), process)

    async def _retire(self, process):
        await asyncio.to_thread(process.stop)
        assert process.wait() == 0, f"{process.log} did not stop cleanly"
        self._stack.processes.remove(process)


def owned(process):
    lines = process.metrics().splitlines()
    return next(float(x.split()[1]) for x in lines if x.startswith("growtwin_owned_partitions"))


async def _ready(process):
    await _until(process.is_ready, process)


async def _until(holds, process):
    await asyncio.to_thread(process.wait_until, holds, 180)
