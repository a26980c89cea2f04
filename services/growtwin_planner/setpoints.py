"""Choosing each hour's setpoint. Every setpoint that leaves the service is made here."""

from datetime import datetime

from growtwin.greenhouse.columns import ACTIONS
from growtwin.planning.limits import Action, Limits, enforce
from growtwin.planning.rule import rule_action
from growtwin.service.conversions import limits_of, zone_of
from growtwin.service.hours import HOUR_S, given
from growtwin.v1.checkpoints_pb2 import SentSetpoint, Steering
from growtwin.v1.greenhouse_pb2 import MODE_ADVISORY
from growtwin.v1.planner_pb2 import FALLBACK_NO_PLAN, Plan, Setpoint
from growtwin.v1.weather_pb2 import WeatherForecast

RULE = "rule"


def update_setpoints(
    steering: Steering, plan: Plan | None, forecast: WeatherForecast | None, hours: range
) -> list[Setpoint]:
    """Make the setpoints for `hours`, note them as sent, and return those that are new or changed.

    `hours` must reach at least as far as what has been sent, since each hour limits the next.
    """
    limits, zone = limits_of(steering.greenhouse), zone_of(steering.greenhouse)
    sent = {each.setpoint.time.seconds: each for each in steering.sent}
    coming = forecast.hours if forecast else ()
    steering.revision += 1
    changed = []
    for hour_s in hours:
        start, old = datetime.fromtimestamp(hour_s, zone), sent.get(hour_s)
        setpoint, wanted = _planned(steering, plan, hour_s)
        if wanted is None:
            sun = (each.weather.radiation_w_m2 for each in coming if each.time.seconds == hour_s)
            wanted = rule_action(start, next(sun, None))
        overrides = {n: o.value for n, o in steering.overrides.items() if hour_s < o.expire_s}
        wanted = wanted._replace(**overrides)
        before = sent.get(hour_s - HOUR_S)
        running = old if hour_s == steering.running_s else None
        action = _allowed(limits, wanted, start, before, running)
        setpoint.MergeFrom(
            Setpoint(
                actions=action._asdict(),
                overridden=sorted(overrides),
                limited=action != wanted,
                revision=old.setpoint.revision if old else 0,
            )
        )
        if old is None or setpoint != old.setpoint:
            setpoint.revision = steering.revision
            changed.append(setpoint)
        # Lamps that come on in mid-hour start a new run, even if they burnt in the hour before.
        burnt_h = max(running.lamp_run_h - 1, 0) if running else before.lamp_run_h if before else 0
        lamp_run_h = burnt_h + 1 if action.lamps else 0
        sent[hour_s] = SentSetpoint(setpoint=setpoint, lamp_run_h=lamp_run_h)
    kept = [sent[hour_s] for hour_s in sorted(sent) if hour_s >= steering.running_s - HOUR_S]
    steering.ClearField("sent")
    steering.sent.extend(kept)
    return changed


def _planned(steering: Steering, plan: Plan | None, hour_s: int) -> tuple[Setpoint, Action | None]:
    """A setpoint without its actions, and what the plan wants, if it is to be followed."""
    setpoint = Setpoint(
        greenhouse_id=steering.greenhouse.greenhouse_id,
        time={"seconds": hour_s},
        expire_time={"seconds": hour_s + HOUR_S},
        mode=steering.greenhouse.mode or MODE_ADVISORY,
        plan_id=RULE,
        model_digest="none",
        fallback=steering.fallback or FALLBACK_NO_PLAN,
    )
    if plan is None or steering.fallback:
        return setpoint, None
    index = (hour_s - plan.schedule.start_time.seconds) // HOUR_S
    if not 0 <= index < len(plan.schedule.lamps):
        return setpoint, None
    setpoint.plan_id, setpoint.model_digest = plan.plan_id, plan.model_digest
    setpoint.ClearField("fallback")
    # A schedule holds float32, whose 18.3 would leave here as 18.299999.
    return setpoint, Action(*(round(getattr(plan.schedule, name)[index], 3) for name in ACTIONS))


def _allowed(
    limits: Limits,
    wanted: Action,
    start: datetime,
    before: SentSetpoint | None,
    running: SentSetpoint | None,
) -> Action:
    previous, lamp_run_h = (_action(before), before.lamp_run_h) if before else (None, 0)
    action = enforce(limits, wanted, start, previous, lamp_run_h)
    if running is None:
        return action
    # The device has already acted on this hour, so the step from there is limited too, and
    # lamps that it lit have not yet burnt for the whole of it.
    unfinished = 0 < running.lamp_run_h <= limits.lamp_min_run_hours > 1
    lamps = 1.0 if unfinished and not limits.is_dark(start) else action.lamps
    if not running.lamp_run_h and not limits.may_start_lamps(start):
        lamps = 0.0
    return enforce(limits, action, start, _action(running))._replace(lamps=lamps)


def _action(sent: SentSetpoint) -> Action:
    return Action(**given(sent.setpoint.actions))
