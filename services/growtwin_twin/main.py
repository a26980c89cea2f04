"""Wires the twin service together."""

from functools import partial

from growtwin.service import topics
from growtwin.service.inbox import Route
from growtwin.service.models import Models
from growtwin.service.replica import Replica
from growtwin.service.runtime import Service
from growtwin.service.views import Feed, Registry
from growtwin.v1.twin_pb2_grpc import add_TwinServiceServicer_to_server
from growtwin_twin.machine import TwinMachine
from growtwin_twin.servicer import TwinServicer

ROUTES = (
    Route(topics.SENSOR_READINGS),
    Route(topics.APPLIED_SETPOINTS),
    Route(topics.WEATHER_HOURS, shared=True),
    Route(topics.ELECTRICITY_PRICES, shared=True),
)


def assemble(service: Service) -> None:
    settings = service.settings
    models = Models(settings.models_dir)
    servicer = TwinServicer(
        Replica(service, partial(TwinMachine, models=models), ROUTES),
        models,
        sites=service.follow(Registry(topics.SITES, settings)),
        forecasts=service.follow(Registry(topics.WEATHER_FORECASTS, settings)),
        states=service.follow(Feed(topics.TWIN_STATES, settings)),
    )
    service.add_rpcs("TwinService", add_TwinServiceServicer_to_server, servicer)
