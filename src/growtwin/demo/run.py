"""The demo from start to stop."""

import asyncio
import os
import uuid
from collections.abc import Callable, Coroutine, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any, TypeVar

import grpc

from growtwin.demo.scenario import Scenario
from growtwin.demo.season import Run, register, run_seasons
from growtwin.local.embedded_broker import embedded_broker
from growtwin.local.stack import Stack
from growtwin.service.kafka import TRANSIENT_ERRORS

_T = TypeVar("_T")
_SERVICES = ("planner", "weather", "twin", "metrics")


@contextmanager
def demo_stack(kafka: str | None, logs: Path) -> Iterator[Stack]:
    """The services, just started, on topics that no other run uses."""
    with (
        nullcontext(kafka) if kafka else embedded_broker() as address,
        Stack(
            logs,
            kafka=address,
            embedded_broker=not kafka,
            topic_prefix=f"growtwin-demo-{uuid.uuid4().hex[:8]}",
            partitions=1,
            planner_workers=2,
            **(_kafka_access() if kafka else {}),
        ) as stack,
    ):
        for name in _SERVICES:
            stack.add(name)
        yield stack


def _kafka_access() -> dict[str, str]:
    """Of the settings in this shell, those that say how to get into a broker."""
    return {
        name.removeprefix("GROWTWIN_").lower(): value
        for name, value in os.environ.items()
        if name.startswith(("GROWTWIN_KAFKA_", "GROWTWIN_REPLICATION_FACTOR"))
    }


def run_demo(
    stack: Stack, scenarios: Sequence[Scenario], seed: int, on_progress: Callable[[float], None]
) -> list[Run]:
    async def grow() -> list[Run]:
        async with (
            grpc.aio.insecure_channel(stack["weather"].address) as weather,
            grpc.aio.insecure_channel(stack["twin"].address) as twin,
        ):
            for scenario in scenarios:
                await register(scenario, weather, twin)
        return await run_seasons(scenarios, stack.settings, seed, on_progress)

    for process in stack.processes:
        process.wait_ready()
    return asyncio.run(_while_services_run(stack, grow()))


async def _while_services_run(stack: Stack, work: Coroutine[Any, Any, _T]) -> _T:
    task = asyncio.create_task(work)
    while not (await asyncio.wait([task], timeout=0.5))[0]:
        for process in stack.processes:
            process.check_running()
    try:
        return task.result()
    except* (grpc.RpcError, *TRANSIENT_ERRORS) as errors:
        raise OSError(f"the demo failed: {errors.exceptions[0]!r}") from errors
