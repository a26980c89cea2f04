"""Polling Open-Meteo for each site's forecast."""

import asyncio
import json
import logging
import time

import aiohttp
from prometheus_client import Counter

from growtwin.errors import InputError
from growtwin.service import kafka
from growtwin.service.hours import hour_of
from growtwin.service.settings import Settings
from growtwin.service.topics import MAX_MESSAGE_BYTES, WEATHER_FORECASTS
from growtwin.service.validation import check
from growtwin.service.views import Registry
from growtwin.service.weather_messages import forecast_message
from growtwin.v1.weather_pb2 import Site, WeatherForecast
from growtwin.weather.gaps import fill_short_gaps
from growtwin.weather.open_meteo import forecast_query, parse_open_meteo

log = logging.getLogger(__name__)

_POLLS = Counter("growtwin_forecast_polls", "Requests to Open-Meteo.", ["outcome"])
_DAYS = 8
_TIMEOUT_S = 30
_RETRY_S = 300


async def poll(
    settings: Settings, sites: Registry[Site], published: Registry[WeatherForecast]
) -> None:
    """A forecast that says nothing new is not published, since each one sets off a re-plan."""
    due_s: dict[str, float] = {}
    timeout = aiohttp.ClientTimeout(total=_TIMEOUT_S)
    async with aiohttp.ClientSession(timeout=timeout) as http, kafka.producer(settings) as producer:
        await published.catch_up()
        while True:
            for name, site in list(sites.latest.items()):
                if time.monotonic() < due_s.get(name, 0):
                    continue
                forecast = await _fetch(http, str(settings.open_meteo_url), site)
                interval_s = settings.open_meteo_interval_s
                due_s[name] = time.monotonic() + (
                    interval_s if forecast else min(interval_s, _RETRY_S)
                )
                if forecast and _is_news(forecast, published.latest.get(name, WeatherForecast())):
                    await kafka.publish(producer, settings, WEATHER_FORECASTS, forecast)
            await asyncio.sleep(1)


async def _fetch(http: aiohttp.ClientSession, url: str, site: Site) -> WeatherForecast | None:
    query = forecast_query(site.latitude_deg, site.longitude_deg, _DAYS)
    try:
        async with http.get(url, params=query, allow_redirects=False) as response:
            if response.status != 200:
                raise InputError(f"status {response.status}")
            body = b""
            async for chunk in response.content.iter_any():
                if len(body := body + chunk) > MAX_MESSAGE_BYTES:
                    raise InputError(f"the reply is over {MAX_MESSAGE_BYTES} bytes")
        weather = fill_short_gaps(parse_open_meteo(json.loads(body)))
        forecast = forecast_message(site.site_id, int(time.time()), weather)
        check(forecast)
    except (aiohttp.ClientError, TimeoutError, ValueError) as error:
        # A client error's text has the URL, which may hold an API key.
        cause = error if isinstance(error, ValueError) else type(error).__name__
        log.warning("no forecast for %s: %s", site.site_id, cause)
        _POLLS.labels("failed").inc()
        return None
    _POLLS.labels("succeeded").inc()
    return forecast


def _is_news(forecast: WeatherForecast, last: WeatherForecast) -> bool:
    known = {hour.time.seconds: hour.weather for hour in last.hours}
    now_s = hour_of(forecast.issue_time.seconds)
    coming = (hour for hour in forecast.hours if hour.time.seconds >= now_s)
    return any(known.get(hour.time.seconds) != hour.weather for hour in coming)
