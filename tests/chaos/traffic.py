"""Devices that repeat, shuffle, delay and lose their messages."""

import asyncio
import math
import random
from dataclasses import dataclass

from growtwin.service import topics
from growtwin.v1.greenhouse_pb2 import METHOD_RULE, MODE_AUTONOMOUS, Greenhouse
from growtwin.v1.weather_pb2 import Site

PLANTED_S = 1_580_515_200  # 2020-02-01
_SITE_SIZE = 5
_YEAR_S = 365 * 86_400
# Tidy senders repeat and shuffle but lose nothing, so nothing need ever be guessed for them.
_PATIENT = {"settle_s": 86_400, "grace_s": 86_400}
_BRISK = {"settle_s": 1, "grace_s": 5}


@dataclass(frozen=True)
class Estate:
    """Even sites are tidy, odd ones lossy, and the last has one greenhouse and falls silent."""

    greenhouse_count: int
    days: int

    @property
    def sites(self):
        names = dict.fromkeys(each.site_id for each in self.greenhouses)
        place = {"latitude_deg": 52, "longitude_deg": 4, "start_time": {"seconds": PLANTED_S}}
        return [Site(site_id=name, patience=_patience(name), **place) for name in names]

    @property
    def greenhouses(self):
        size = min(_SITE_SIZE, self.greenhouse_count // 2)
        sites = [
            f"{('tidy', 'lossy')[n // size % 2]}-{n // size}" for n in range(self.greenhouse_count)
        ]
        return [
            Greenhouse(
                greenhouse_id=f"{site}.{number}",
                site_id=site,
                area_m2=96,
                time_zone="Europe/Amsterdam",
                planting_time={"seconds": PLANTED_S},
                season_days=self.days,
                mode=MODE_AUTONOMOUS,
                replanning={"interval_h": 12 * self.days, "search": {"method": METHOD_RULE}},
                patience=_patience(site),
            )
            for number, site in enumerate([*sites, "silent"])
        ]

    def day(self, number):
        """What the devices measure on one day, as (topic, message), in order."""
        sites, greenhouses = self.sites, self.greenhouses
        for hour in range(24 * number, 24 * number + 24):
            when = {"time": {"seconds": PLANTED_S + 3600 * hour}, "duration_s": 3600}
            sun = max(math.sin(math.tau * (hour - 6) / 24), 0)
            weather = {"radiation_w_m2": 300 * sun, "outside_temp_c": 4 + 5 * sun + number % 5}
            weather |= {"outside_rh_pct": 85 - 20 * sun, "wind_m_s": 2 + hour % 5}
            for site in sites:
                if number < 1 or site.site_id != "silent":
                    yield _pair(
                        topics.WEATHER_SAMPLES, site_id=site.site_id, weather=weather, **when
                    )
            for index, greenhouse in enumerate(greenhouses):
                if number < 1 or greenhouse.site_id != "silent":
                    ours = {"greenhouse_id": greenhouse.greenhouse_id, **when}
                    climate = {"air_temp_c": 18 + 3 * sun + (hour + index) % 7 / 10}
                    actions = {"temp_setpoint_c": 17 + index % 4, "co2_setpoint_ppm": 600}
                    actions["lamps"] = hour % 24 < 10
                    yield _pair(topics.SENSOR_READINGS, climate=climate, **ours)
                    yield _pair(topics.APPLIED_SETPOINTS, actions=actions, **ours)


def _patience(site_id):
    return _PATIENT if site_id.startswith("tidy") else _BRISK


def _pair(topic, **fields):
    return topic, topic.message(**fields)


def _mangled(estate, chance):
    """For each day, the (topic, bytes) that get sent on it."""
    delayed = [[] for _ in range(estate.days + 3)]
    for number in range(estate.days):
        for topic, message in estate.day(number):
            last_hour = message.time.seconds == PLANTED_S + estate.days * 86_400 - 3600
            lossy = topic.key(message).startswith("lossy") and not last_hour
            if lossy and chance.random() < 0.02:
                continue
            for _ in range(1 + (chance.random() < 0.05)):
                late_days = chance.randint(1, 3) * (chance.random() < 0.01)
                delayed[number + late_days].append((topic, message.SerializeToString()))
        message.time.seconds += 30 * _YEAR_S
        today = [*delayed[number], (topic, message.SerializeToString()), (topic, b"\x0a\xff junk")]
        delayed[number] = None
        chance.shuffle(today)
        yield today
    yield [each for day in delayed[estate.days :] for each in day]


async def send_season(estate, producer, settings, seed, progress):
    """Keep pace with `progress()`, the share of the faults that is done."""
    chance = random.Random(seed)
    for number, messages in enumerate(_mangled(estate, chance)):
        while number / estate.days > progress():
            await asyncio.sleep(0.1)
        sent = {
            await producer.send(
                topic.name(settings.topic_prefix),
                payload,
                partition=chance.randrange(settings.partitions),
            )
            for topic, payload in messages
        }
        await asyncio.gather(*sent)
