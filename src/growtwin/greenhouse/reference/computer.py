"""The climate computer: from setpoints to screens, vents, pipe temperature and dosing."""

from numba import njit

from growtwin.greenhouse.reference.parameters import Computer
from growtwin.greenhouse.reference.physics import clip, ramp, smooth_ramp
from growtwin.greenhouse.reference.state import Record

_RH_SETPOINT_RANGE_PCT = (40.0, 88.0)
# Radiation and temperature cross a screen's threshold somewhere within the hour, so on hourly
# means a screen closes gradually.
_SCREEN_BAND_C = 0.5


@njit
def screen_closure(hour: Record, below_c: float, below_w_m2: float) -> float:
    """The share of the hour for which a screen is drawn: when it is both cold and dark."""
    cold = smooth_ramp(hour.outside_temp_c, below_c + _SCREEN_BAND_C, below_c - _SCREEN_BAND_C)
    return cold * smooth_ramp(hour.radiation_w_m2, 2.0 * below_w_m2, 0.0)


@njit
def humidity_control(computer: Computer, hour: Record, age_days: float) -> tuple[float, float]:
    """The humidity at which the vents are half open, and the band over which they open."""
    mature = ramp(age_days, computer.mature_from_day - 2.0, computer.mature_from_day + 2.0)
    late = ramp(age_days, computer.late_from_day - 2.0, computer.late_from_day + 2.0)
    setpoint_pct = (
        computer.young_rh_setpoint_pct
        + mature * (computer.mature_rh_setpoint_pct - computer.young_rh_setpoint_pct)
        + late * (computer.late_rh_setpoint_pct - computer.mature_rh_setpoint_pct)
        + computer.rh_setpoint_pct_per_k * (hour.outside_temp_c - 10.0)
        - computer.rh_setpoint_drop_pct_per_100_w_m2 * hour.radiation_w_m2 / 100.0
    )
    band_pct = computer.young_rh_band_pct * (1.0 - mature) + computer.rh_band_pct * mature
    return clip(setpoint_pct, *_RH_SETPOINT_RANGE_PCT), band_pct


@njit
def vent_demand(
    computer: Computer, too_warm_k: float, too_humid_pct: float, rh_band_pct: float
) -> float:
    """The vent opening, 0 to 1, that cooling or drying asks for."""
    for_cooling = ramp(too_warm_k, 0.0, computer.vent_band_c)
    for_drying = smooth_ramp(too_humid_pct, -rh_band_pct / 2.0, rh_band_pct / 2.0)
    return 1.0 - (1.0 - for_cooling) * (1.0 - for_drying)


@njit
def pipe_supply_temp_c(
    computer: Computer, state: Record, setpoint_c: float, supply_max_c: float, step_h: float
) -> float:
    """One step of proportional-integral control. The integral stops where the boiler does."""
    proportional_k = computer.heating_gain_k_k * (setpoint_c - state.air_temp_c)
    integral_k = state.heating_integral_k + proportional_k * step_h / computer.heating_integral_h
    state.heating_integral_k = clip(integral_k, 0.0, max(supply_max_c - state.air_temp_c, 0.0))
    return min(state.air_temp_c + proportional_k + state.heating_integral_k, supply_max_c)
