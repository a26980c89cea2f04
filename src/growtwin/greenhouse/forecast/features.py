"""What the learner knows about an hour. Nothing here depends on a later hour."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from growtwin.weather.sky import saturation_pressure_hpa

# Temperature, humidity and CO2 are learnt as departures from these values, in these units.
USUAL = np.array([21.0, 78.0, 650.0])
UNIT = np.array([1.0, 4.0, 80.0])


def features(drivers: pd.DataFrame, modelled: NDArray) -> pd.DataFrame:
    """Columns of size about one. Their scales are fixed, since a table's own would look ahead."""
    angle = 2 * np.pi * pd.DatetimeIndex(drivers.index).tz_convert("UTC").hour / 24
    sun, lamps = drivers["radiation_w_m2"] / 300, drivers["lamps"]
    outside_c = drivers["outside_temp_c"]
    vapour_hpa = drivers["outside_rh_pct"] / 100 * saturation_pressure_hpa(outside_c)
    # Beyond these limits a setpoint only says "off" or "wide open".
    heating_c = drivers["temp_setpoint_c"].clip(lower=12)
    vent_c = drivers["vent_setpoint_c"].clip(15, 34)
    dosing = (drivers["co2_setpoint_ppm"].clip(400, 2000) - 400) / 200

    # A crude thermostat: how warm the closed house would get, and what heating and vents leave.
    closed_c = outside_c + 8 + 12 * _recent(sun, 1.7) + 5 * lamps
    held_c = np.maximum(np.minimum(closed_c, vent_c), heating_c)
    vents_open = 1 - 1 / (1 + np.logaddexp(0, (closed_c - vent_c) / 3))

    now = {
        "sun": sun,
        "lamps": lamps,
        "heating": (heating_c - 20) / 2.5,
        "venting": (vent_c - 22) / 2.5,
        "dosing": dosing - 1.25,
        "thermostat": (held_c - 21) / 2.5,
    }
    columns = {
        **now,
        **{f"recent_{name}": _recent(values, 3) for name, values in now.items()},
        **{
            f"rise_in_{name}": now[name].diff().fillna(0) * 1.5
            for name in ("lamps", "heating", "dosing")
        },
        "daylight": np.sqrt(sun),
        "sun_of_the_day": 2 * _recent(sun, 12),
        "outside": (outside_c - 12) / 6,
        "outside_of_the_day": (_recent(outside_c, 24) - 12) / 6,
        "outside_vapour": (vapour_hpa - 11) / 4,
        "outside_air_once_warmed": 5 * vapour_hpa / saturation_pressure_hpa(held_c) - 2,
        "wind": np.sqrt(drivers["wind_m_s"]) - 1.7,
        "cloud": (drivers["sky_temp_c"] - outside_c + 9) / 8,
        "vents_open": 2 * vents_open,
        "dosing_into_open_vents": dosing * vents_open,
        "hour_cosine": np.cos(angle),
        "hour_sine": np.sin(angle),
    }
    twin = (modelled[:, : len(USUAL)] - USUAL) / (2.5 * UNIT)
    columns |= dict(zip(("twin_temp", "twin_rh", "twin_co2"), twin.T, strict=True))
    return pd.DataFrame(columns, drivers.index)


def _recent(values: pd.Series, hours: float) -> pd.Series:
    return values.ewm(alpha=1 / hours, adjust=False).mean()
