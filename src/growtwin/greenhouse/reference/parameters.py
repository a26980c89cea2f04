"""The reference greenhouse's parameters, all per m² of floor.

The defaults are where calibration starts. `presets.calibrated()` has the values that it found.
"""

from typing import NamedTuple


class Building(NamedTuple):
    """The structure and its equipment."""

    air_height_m: float = 6.0
    air_heat_capacity_kj_m2_k: float = 25.0  # with the crop, the gutters and the frame
    floor_heat_capacity_kj_m2_k: float = 150.0
    floor_to_air_w_m2_k: float = 5.0
    floor_to_soil_w_m2_k: float = 1.0
    soil_temp_c: float = 16.0

    air_to_cover_w_m2_k: float = 10.0
    cover_to_outside_w_m2_k: float = 6.0
    cover_to_wind_w_m2_k_per_m_s: float = 2.0
    cover_to_sky_w_m2_k: float = 4.0
    condensation_mm_s: float = 2.0

    # The energy screen is clear; the blackout screen closes only in the dark.
    energy_screen_m2_k_w: float = 0.1
    blackout_screen_m2_k_w: float = 0.1
    energy_screen_s_m: float = 50.0  # resistance to air
    blackout_screen_s_m: float = 50.0
    screen_s_m_for_condensation: float = 300.0
    screen_shade_share: float = 0.3

    leak_mm_s: float = 0.2
    leak_mm_s_per_m_s: float = 0.1
    vent_mm_s: float = 3.0  # wide open, in still air at the outside temperature
    vent_mm_s_per_m_s: float = 2.0
    vent_mm_s_per_root_k: float = 2.0

    sun_to_air_share: float = 0.4
    sun_to_floor_share: float = 0.1
    sun_to_cover_share: float = 0.05
    dull_sun_par_umol_j: float = 0.97
    bright_sun_par_umol_j: float = 1.1  # at 1,000 W/m², as a high sun is reflected less

    lamp_power_w_m2: float = 129.37
    lamp_par_umol_m2_s: float = 185.0
    lamp_reflection_share: float = 0.023
    lamp_to_air_share: float = 0.7

    pipe_supply_max_c: float = 60.0
    supply_to_pipe_w_m2_k: float = 16.0
    pipe_to_air_w_m2_k: float = 2.17
    pipe_heat_capacity_kj_m2_k: float = 12.0
    # Wageningen's simulator runs a second circuit on waste heat, which its accounts leave out.
    waste_heat_w_m2_k: float = 1.2
    waste_heat_from_pipe_c: float = 40.0

    co2_dosing_max_mg_m2_s: float = 4.0
    slab_water_l_m2: float = 8.0  # what the roots can draw from a full slab
    irrigation_max_l_m2_h: float = 2.0


class Computer(NamedTuple):
    """The settings of the climate computer that are not in the season table."""

    heating_gain_k_k: float = 8.0
    heating_integral_h: float = 1.0
    vent_band_c: float = 6.0
    co2_response_s: float = 400.0

    # The vents also open against humidity. That setpoint moves with the crop's age and the
    # weather; the values are for 10 °C outside and no sun.
    young_rh_setpoint_pct: float = 78.0
    mature_rh_setpoint_pct: float = 64.0
    late_rh_setpoint_pct: float = 69.0
    mature_from_day: float = 41.0
    late_from_day: float = 112.0
    rh_setpoint_pct_per_k: float = 2.0
    rh_setpoint_drop_pct_per_100_w_m2: float = 2.4
    young_rh_band_pct: float = 10.0
    rh_band_pct: float = 15.0

    energy_screen_below_c: float = 10.0
    energy_screen_below_w_m2: float = 50.0
    blackout_screen_below_c: float = 12.0
    blackout_screen_below_w_m2: float = 20.0
    screen_gap_share: float = 0.3  # of the screens' resistance to air, lost while vents are open


class Crop(NamedTuple):
    """A cherry tomato. Masses are of sugar (CH2O) unless they say fresh."""

    planting_lai: float = 0.2
    light_extinction: float = 0.7
    quantum_yield_mol_mol: float = 0.09
    max_photosynthesis_umol_m2_s: float = 80.0
    co2_half_saturation_ppm: float = 400.0
    best_photosynthesis_temp_c: float = 26.0
    photosynthesis_temp_width_c: float = 20.0
    leaf_respiration_g_m2_day: float = 0.8  # per unit of LAI, at 20 °C
    fruit_respiration_g_kg_day: float = 5.0
    respiration_q10: float = 2.0

    leaf_boundary_s_m: float = 200.0
    lit_stomata_s_m: float = 200.0
    dark_stomata_s_m: float = 1000.0
    stomata_half_open_umol_m2_s: float = 100.0
    sun_to_leaves_share: float = 0.4
    lamp_to_leaves_share: float = 0.4
    pipe_to_leaves_share: float = 0.2
    transpiring_lai_max: float = 6.0

    truss_base_temp_c: float = 4.0
    first_truss_c_day: float = 180.0
    truss_interval_c_day: float = 97.0
    ripening_base_temp_c: float = 4.0
    ripening_c_day: float = 860.0
    fastest_development_temp_c: float = 26.0
    fruits_per_truss: float = 17.0
    # The head is cut so that the last trusses ripen by the end of a 166-day season. If the
    # season goes on, a side shoot takes over.
    topping_day: float = 124.0
    regrowth_day: float = 166.0

    # What one fruit would gain early, midway and late in its life, given all the sugar it wants.
    early_fruit_demand_g: float = 0.6
    middle_fruit_demand_g: float = 1.8
    late_fruit_demand_g: float = 0.6
    fruit_demand_drop_per_k: float = 0.02
    fresh_fruit_g_g: float = 6.5
    shoot_demand_g_stem_day: float = 3.0  # at 20 °C
    # The store of sugar, in days of the whole crop's demand, at which an organ grows at half speed.
    fruit_half_fed_days: float = 1.0
    shoot_half_fed_days: float = 1.0
    sugar_keeps_days: float = 10.0

    leaf_area_m2_g: float = 0.03
    leaf_area_halved_umol_m2_s: float = 400.0  # leaves made in bright weeks are thicker
    leaf_area_halved_day: float = 100.0  # an older plant puts more into stem and roots
    pruned_to_lai: float = 2.5
    pruning_days: float = 6.0


class Harm(NamedTuple):
    """Where the crop starts to suffer, and where the loss is complete.

    The Wageningen runs hardly reach these, so they are a grower's rules of thumb and not fitted.
    """

    # Fruit set, by the last day's mean.
    set_cold_from_c: float = 13.0
    set_cold_full_c: float = 7.0
    set_heat_from_c: float = 25.0
    set_heat_full_c: float = 33.0
    set_humid_from_pct: float = 90.0
    set_humid_full_pct: float = 105.0
    set_hungry_from_share: float = 0.25  # of the fruits' demand for sugar that is met

    # Injury to the leaves, which builds up and heals over days.
    chill_from_c: float = 10.0
    chill_full_c: float = 2.0
    scorch_from_c: float = 34.0
    scorch_full_c: float = 45.0
    long_day_from_h: float = 18.0
    long_day_full_h: float = 26.0
    injury_days: float = 5.0

    drought_from_share: float = 0.5  # of a full slab
    frost_below_c: float = 0.0
    dieback_days: float = 10.0  # of leaves and fruit that are frozen, dry or starved


class Parameters(NamedTuple):
    building: Building = Building()
    computer: Computer = Computer()
    crop: Crop = Crop()
    harm: Harm = Harm()
