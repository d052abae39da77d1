"""One unbroken turn of 120 degrees or more, which leaves the vessel going the other way.

Courses count from the local downstream direction, so following a bend is no turn at all.
"""

from collections import deque

from edge.alerts.events import Finding
from edge.alerts.kind import Kind, Text
from edge.geo import wrap_deg
from edge.hazards.base import Hazard, Situation
from edge.tracking.track import Fix

_TURN_DEG = 120.0
_STEERAGE_KN, _RADAR_STEERAGE_KN = 0.8, 1.3  # below it, course over the ground is noise
_LONGEST_TURN_S = 480.0
_SHOWN_S = 60.0
_STEP_DEG = 5.0


class UTurn(Hazard):
    kind = Kind(
        "u_turn",
        Text("U-turn", "掉头"),
        Text(
            "{who} has turned {turn_deg}° in {zone} and is now {direction}",
            "{who} 在{zone}内转向 {turn_deg}°，现为{direction}",
        ),
        Text(
            "Call the vessel: turning is forbidden here. Warn others nearby.",
            "呼叫该船：此处禁止掉头。提醒附近船舶避让。",
        ),
        {"model": Text("{who} may be starting a U-turn", "{who} 可能开始掉头")},
        hold_s=60,
        highest="warning",
    )

    def __init__(self, situation: Situation) -> None:
        super().__init__(situation)
        self._courses: deque[tuple[float, float]] = deque(maxlen=100)  # time, and course with no wrap
        self._turned_s = 0.0

    def on_fix(self, fix: Fix) -> Finding | None:
        situation, courses = self.situation, self._courses
        standing = self.finding if fix.time_s - self._turned_s < _SHOWN_S else None
        if "u_turn" in situation.excused:
            courses.clear()
            return None
        if fix.sog_kn < (_RADAR_STEERAGE_KN if situation.track.radar_error_m else _STEERAGE_KN):
            return standing
        while courses and fix.time_s - courses[0][0] > _LONGEST_TURN_S:
            courses.popleft()
        course_deg = situation.course_off_deg
        if courses:
            step_deg = wrap_deg(course_deg - courses[-1][1])
            if abs(step_deg) < _STEP_DEG:
                courses[-1] = (fix.time_s, courses[-1][1])
                return standing
            course_deg = courses[-1][1] + step_deg
            if abs(step_deg) > _TURN_DEG and not self._swung_round(fix):
                courses.clear()
        courses.append((fix.time_s, course_deg))
        _, start_deg = max(courses, key=lambda course: abs(course_deg - course[1]))
        turn_deg = abs(course_deg - start_deg)
        was_down = abs(wrap_deg(start_deg)) <= 90
        if turn_deg < _TURN_DEG or was_down == (situation.direction == "down") or situation.zone is None:
            return standing
        start_s = max(time_s for time_s, each_deg in courses if abs(each_deg - start_deg) < 3 * _STEP_DEG)
        self._turned_s = fix.time_s
        courses.clear()  # the rest of this turn is not another one
        return self.found(
            "warning",
            turn_deg=round(turn_deg),
            duration_s=round(fix.time_s - start_s),
            direction=situation.direction,
            sog_kn=round(fix.sog_kn, 1),
            zone=situation.zone.name,
        )

    def _swung_round(self, fix: Fix) -> bool:
        """A course that flips at once is a vessel going astern, unless its bow came round."""
        heading_deg = self.situation.track.heading_deg
        if heading_deg is not None:
            return abs(wrap_deg(heading_deg - fix.cog_deg)) < 45
        before = self.situation.track.fix_before(fix.time_s)
        return min(before.sog_kn, fix.sog_kn) > 3 and fix.time_s - before.time_s > 20
