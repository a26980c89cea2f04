"""Wires the metrics service together. A Faust agent takes the topics in."""

import asyncio
from functools import partial

from prometheus_client import REGISTRY

from growtwin.service import kafka, topics
from growtwin.service.faust_input import FaustInput
from growtwin.service.inbox import Record
from growtwin.service.router import INPUT_LAG
from growtwin.service.runtime import Service
from growtwin.v1.metrics_pb2_grpc import add_MetricsServiceServicer_to_server
from growtwin_metrics.fields import FieldMetrics
from growtwin_metrics.greenhouses import GreenhouseMetrics
from growtwin_metrics.latest import SNAPSHOTS
from growtwin_metrics.view import View

_LAG_INTERVAL_S = 5.0


def assemble(service: Service) -> None:
    settings = service.settings
    view = View(settings)
    latest = service.follow(view.latest)
    service.topics.append(SNAPSHOTS)

    async def read_topics() -> None:
        await latest.ready.wait()
        async with kafka.producer(settings) as producer:

            async def take(records: list[Record]) -> None:
                view.take(records)
                await latest.save(producer)

            reader = FaustInput(service.name, list(view.topics), settings, take)
            watching = asyncio.create_task(kafka.retrying("lag", partial(_export_lag, reader)))
            try:
                await reader.run()
            finally:
                watching.cancel()

    service.add_job("topics", read_topics)
    REGISTRY.register(
        GreenhouseMetrics(
            latest.of(topics.GREENHOUSES),
            latest.of(topics.TWIN_STATES),
            latest.of(topics.SETPOINTS),
            latest.of(topics.WEATHER_FORECASTS),
        )
    )
    REGISTRY.register(FieldMetrics(latest.of(topics.FIELD_STATES)))
    service.add_rpcs("MetricsService", add_MetricsServiceServicer_to_server, view)


async def _export_lag(reader: FaustInput) -> None:
    while True:
        await asyncio.sleep(_LAG_INTERVAL_S)
        if (lag := await reader.lag()) is not None:
            INPUT_LAG.set(lag)
