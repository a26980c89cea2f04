"""Hourly electricity prices, as the twin and the planner keep them."""

from growtwin.service.hours import HOUR_S
from growtwin.service.store import Store
from growtwin.v1.checkpoints_pb2 import Tariff
from growtwin.v1.greenhouse_pb2 import ElectricityPrices

MAX_TARIFF_HOURS = 400 * 24


def tariff_key(tariff_id: str) -> str:
    return f"tariff/{tariff_id}"


def add_prices(store: Store, prices: ElectricityPrices) -> bool:
    """Returns whether any price is new or different. The earliest hours make room for the rest."""
    key = tariff_key(prices.tariff_id)
    before = dict((store.get(key, Tariff) or Tariff()).eur_kwh)
    start_s = prices.start_time.seconds
    merged = before | {start_s + HOUR_S * index: eur for index, eur in enumerate(prices.eur_kwh)}
    after = dict(sorted(merged.items())[-MAX_TARIFF_HOURS:])
    store.put(key, Tariff(eur_kwh=after))
    return after != before
