"""Over the zone's limit for its direction, by both reported speed and distance run."""

import math

from edge.alerts.events import Finding
from edge.alerts.kind import Kind, Text
from edge.geo import KNOT_M_S
from edge.hazards.base import Hazard
from edge.tracking.track import Fix

_PROOF_S = 20.0
_TOLERANCE_KN, _RADAR_TOLERANCE_KN = 0.2, 0.4  # of the measured speed, in the vessel's favour
_POSITION_ERROR_M = 8.0


class Overspeed(Hazard):
    kind = Kind(
        "overspeed",
        Text("Overspeed", "超速"),
        Text(
            "{who} is making {sog_kn} kn {direction}; the limit is {limit_kn} kn",
            "{who} {direction}航速 {sog_kn} 节，限速 {limit_kn} 节",
        ),
        Text("Call the vessel and tell it to slow down.", "呼叫该船，要求减速。"),
        {"model": Text("{who} may be about to exceed the speed limit", "{who} 可能即将超速")},
        hold_s=90,
        highest="warning",
    )
    _start: Fix | None = None  # of the run of fixes over the limit
    _speed_sum_kn = 0.0
    _count = 0

    def on_fix(self, fix: Fix) -> Finding | None:
        situation = self.situation
        zone = situation.zone
        limit_kn = None
        if zone is not None and "overspeed" not in situation.excused:
            limit_kn = zone.limits.up_max_kn if situation.direction == "up" else zone.limits.down_max_kn
        if limit_kn is None or fix.sog_kn <= limit_kn:
            self._start = None
            still_close = limit_kn is not None and fix.sog_kn > limit_kn - 2 * _TOLERANCE_KN
            return self.finding if still_close else None
        if self._start is None:
            self._start, self._speed_sum_kn, self._count = fix, 0.0, 0
        self._speed_sum_kn += fix.sog_kn
        self._count += 1
        start = self._start
        duration_s = fix.time_s - start.time_s
        if duration_s < _PROOF_S or zone is None:
            return self.finding
        mean_kn = self._speed_sum_kn / self._count
        run_m = math.hypot(fix.east_m - start.east_m, fix.north_m - start.north_m)
        # The stamps are whole seconds, so the run may have taken a second less.
        could_be_kn = (run_m + _POSITION_ERROR_M) / (duration_s - 1) / KNOT_M_S
        tolerance_kn = _RADAR_TOLERANCE_KN if situation.track.radar_error_m else _TOLERANCE_KN
        proved = mean_kn > limit_kn + tolerance_kn and could_be_kn > max(limit_kn, 0.85 * mean_kn)
        if not proved:
            if duration_s > 3 * _PROOF_S:  # a long stretch just over the limit must not dilute a later burst
                self._start = None
            return self.finding
        return self.found(
            "warning",
            sog_kn=round(fix.sog_kn, 1),
            limit_kn=limit_kn,
            direction=situation.direction,
            mean_kn=round(mean_kn, 1),
            distance_m=round(run_m),
            duration_s=round(duration_s),
            zone=zone.name,
        )
