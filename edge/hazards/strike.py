"""The hull is forecast to touch a pier. `threat` measures, `odds` weighs, and this decides how loudly."""

import cmath
import math

import numpy as np

from edge.alerts.events import Finding, Level
from edge.alerts.kind import Kind, Text
from edge.geo import KNOT_M_S
from edge.hazards.base import Hazard, Situation
from edge.hazards.odds import log_odds
from edge.hazards.signs import Wake
from edge.hazards.threat import LOOK_AHEAD_S, Threat, threats_of
from edge.tracking.hull import hull_of
from edge.tracking.track import Fix

# The log odds that a warning needs, by the seconds that will be left at the next report. An early one must
# be surer, since there is still time to find out. docs/strike.md has the curve.
NEEDED_BY_SECONDS = ((38.0, 56.0, 66.0, 110.0), (1.0, 2.0, 3.6, 5.0))
# An echo's odds rise late, so asking for more only costs lead; and they are noisy, so less is too little.
_NEEDED_BY_RADAR = (1.4, 2.5)
_ALARM_BY_SECONDS = ((15.0, 31.0, 38.0, 50.0), (1.5, 3.0, 5.0, 7.0))
_CAUTION_EASE = 0.5
_SURE_IN_SILENCE = 2.5
_CORRECTED = -1.0
# The odds rise no faster, so that neither one odd report nor a shuffle at a berth raises a warning.
_RISE_PER_S, _RISE_PER_M = 0.2, 0.05
_FORECAST_WEIGHT = 0.5

# Seconds before contact.
_COUNT_DOWN_S = 160.0  # further out the odds know little, and the geometry must be plain
_CAUTION_S = 140.0
_WARN_S = 115.0
_ALARM_S = _ALARM_BY_SECONDS[0][-1]
_LAST_CHANCE_S = 25.0
_LONGEST_WAIT_S = 15.0  # for the next report; a rarer one is no reason to be less sure still

_NEAR_MISS_ERRORS = 1.6  # no odds can raise an alert for a path that passes wider than this
_SLOWED_LOOK_AHEAD_S = 900.0  # a vessel that loses way on its way to a pier has not corrected
_BERTHING_KN = 3.5  # a vessel at a berth swings and slides at such speeds
_UNAVOIDED_S, _UNAVOIDED_DOUBTED_S = 8.0, 40.0
_AFTER_CONTACT_S = 120.0  # a vessel that fell silent or stopped at the pier may have hit it
_SILENT_S = 25.0
_LONG_SILENT_S = 45.0  # three or four reports in a row are often lost


class Strike(Hazard):
    kind = Kind(
        "strike",
        Text("Strike", "撞桥风险"),
        Text(
            "{who} may hit {pier} of {bridge} in {seconds} s",
            "{who} 可能在 {seconds} 秒后撞上{bridge}的 {pier}",
        ),
        Text(
            "Call the vessel now. At alarm, stop the traffic on the bridge.",
            "立即呼叫该船。升级为紧急警报时，封闭桥面交通。",
        ),
        {
            "silent": Text(
                "{who} fell silent {silent_s} s ago on course to hit {pier} of {bridge} in {seconds} s",
                "{who} 已失去信号 {silent_s} 秒，按原航向将在 {seconds} 秒后撞上{bridge}的 {pier}",
            ),
            "contact": Text("{who} may have hit {pier} of {bridge}", "{who} 可能已撞上{bridge}的 {pier}"),
        },
        hold_s=30,
        relearn_s=45,
    )

    def __init__(self, situation: Situation) -> None:
        super().__init__(situation)
        self._threat: Threat | None = None  # the gravest
        self._odds = 0.0
        self._seen = situation.fix  # the fix that it was judged at
        self._warned_s = -math.inf
        self._unavoided_since_s: float | None = None

    @property
    def _warned(self) -> bool:
        return self.finding is not None and self.finding.level != "caution"

    def on_fix(self, fix: Fix) -> Finding | None:
        if self._warned:
            self._warned_s = fix.time_s
        recently_warned = fix.time_s - self._warned_s < _AFTER_CONTACT_S
        threats = threats_of(self.situation, _SLOWED_LOOK_AHEAD_S if recently_warned else LOOK_AHEAD_S)
        if threats or not self._stopped_at_pier(fix):
            odds, self._threat = _gravest(threats, self.situation) if threats else (0.0, None)
            rise_per_s = min(_RISE_PER_S, _RISE_PER_M * fix.sog_kn * KNOT_M_S)
            self._odds = min(odds, max(self._odds, 0.0) + rise_per_s * (fix.time_s - self._seen.time_s))
            self._seen = fix
            unavoided = self._threat is not None and self._threat.unavoided
            self._unavoided_since_s = (self._unavoided_since_s or fix.time_s) if unavoided else None
        self.wake_s = (
            fix.time_s if self._threat and (self._odds > _CORRECTED or self._threat.unavoided) else math.inf
        )
        return self.on_timer(fix.time_s)

    def on_timer(self, now_s: float) -> Finding | None:
        threat, seen, track = self._threat, self._seen, self.situation.track
        if threat is None or track.superseded:
            return None
        silent_s = now_s - seen.time_s
        seconds = threat.seconds - silent_s
        silent = silent_s > max(_SILENT_S, 2.5 * track.interval_s)
        level = self._level(threat, seconds, silent)
        if level is None or seconds < -_AFTER_CONTACT_S:
            return None
        evidence = {
            "pier": threat.pier.name,
            "seconds": max(0, round(seconds)),
            "distance_m": round(max(0.0, threat.straight.run_m)),
            "gap_m": round(threat.gap_m, 1),
            "path": threat.path,
            "off_traffic_line_m": round(threat.towards * (seen.offset_m - threat.line_m)),
            "log_odds": round(self._odds, 1),
            "sog_kn": round(seen.sog_kn, 1),
            "cog_deg": round(seen.cog_deg, 1),
            "hull_known": hull_of(track).known,
            "silent_s": round(silent_s),
        }
        if seconds < -10:
            evidence["cause"] = "contact"
        elif silent:
            evidence["cause"] = "silent"
        return Finding("strike", level, evidence, bridge=threat.bridge.name)

    def _level(self, threat: Threat, seconds: float, silent: bool) -> Level | None:
        odds, seen, track = self._odds, self._seen, self.situation.track
        # Whatever the odds say, a hull that holds its way on to a pier is warned of.
        unavoided_s = seen.time_s - (self._unavoided_since_s or seen.time_s)
        proof_s = _UNAVOIDED_DOUBTED_S if seen.sog_kn < _BERTHING_KN or odds < _CORRECTED else _UNAVOIDED_S
        if threat.seconds <= _LAST_CHANCE_S and unavoided_s >= proof_s:
            return "alarm"
        in_the_way = threat.gap_m < _NEAR_MISS_ERRORS * threat.error_m
        if not self._warned and (seconds > _CAUTION_S or not (in_the_way or self.finding)):
            return None
        needed = _needed(threat.seconds - min(track.interval_s, _LONGEST_WAIT_S))
        if track.sensors == "radar" and seen.sog_kn >= _BERTHING_KN and not self.situation.motion.slowing:
            needed = min(max(needed, _NEEDED_BY_RADAR[0]), _NEEDED_BY_RADAR[1])
        # Time passing is no evidence, until the silence itself is.
        was_bound_for_it = odds >= 0 and (threat.seconds <= _COUNT_DOWN_S or unavoided_s >= proof_s)
        long_silent = silent and (odds >= _SURE_IN_SILENCE or threat.seconds - seconds >= _LONG_SILENT_S)
        ominous = long_silent and seconds <= _ALARM_S and was_bound_for_it
        believed = in_the_way and (odds >= needed or ominous)
        if (believed and seconds <= _WARN_S) or (self._warned and odds > _CORRECTED):
            sure = ominous or odds >= np.interp(seconds, *_ALARM_BY_SECONDS, right=math.inf)
            return "alarm" if sure else "warning"
        ease = _CAUTION_EASE if self.finding is None else needed
        return "caution" if odds >= needed - ease else None

    def _stopped_at_pier(self, fix: Fix) -> bool:
        if self._threat is None or self.finding is None or self.finding.level != "alarm":
            return False
        return fix.sog_kn < 1 and self._threat.seconds - (fix.time_s - self._seen.time_s) < 10


def _needed(seconds: float) -> float:
    return float(np.interp(seconds, *NEEDED_BY_SECONDS))


def _gravest(threats: list[Threat], situation: Situation) -> tuple[float, Threat]:
    """Its log odds, and the threat."""
    wake = Wake(situation)
    graded = [(log_odds(wake.signs(each)) + _forecast_vote(each, situation, wake), each) for each in threats]
    return max(graded, key=_urgency)


def _urgency(graded: tuple[float, Threat]) -> float:
    odds, threat = graded
    last_chance = threat.unavoided and threat.seconds <= _LAST_CHANCE_S
    return odds - _needed(threat.seconds) - max(0, threat.seconds - _WARN_S) / 10 + 100 * last_chance


def _forecast_vote(threat: Threat, situation: Situation, wake: Wake) -> float:
    """Up to half a unit of log odds either way, by how the forecast's circle lies to the pier."""
    forecast = situation.track.forecast
    if forecast is None or situation.fix.time_s - forecast.time_s > _SILENT_S:
        return 0.0
    pier_m = threat.pier.centre_m
    path = [
        (complex(*situation.site.plane.to_metres(point.lat, point.lon)), point) for point in forecast.points
    ]
    at_m, point = min(path, key=lambda each: abs(each[0] - pier_m))
    seen_m = (pier_m - at_m) * cmath.rect(1.0, math.radians(point.cog_deg))
    hull = hull_of(situation.track)
    gap_m = abs(seen_m.real) - threat.pier.radius_m - max(hull.to_port_m, hull.to_starboard_m)
    vote = _FORECAST_WEIGHT * max(-1.0, min(1.0, 1 - gap_m / max(point.radius_m, 1.0)))
    # It learned from safe traffic, so it may not talk down a vessel that has long held its course.
    return vote if vote > 0 else vote * (1 - wake.held(threat)) ** 2
