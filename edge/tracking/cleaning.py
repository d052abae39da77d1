"""Which of one vessel's AIS positions to believe.

The tests are those of Yang, Han, Liu and Gong (multi-task CNN-BiLSTM, section on data cleaning),
made causal: each report is judged as it arrives, by those before it.
"""

import struct
from cmath import rect
from copy import copy
from functools import cache
from math import floor, nan, radians

from msgspec import Struct

from edge.geo import KNOT_M_S, bearing_deg, degree_lengths_m, wrap_deg
from edge.tracking.track import Track, Vessel
from firmware_bridge.reports import Position

MAX_SPEED_KN = 60.0  # above the fastest ferries
_MAX_SPEED_M_S = MAX_SPEED_KN * KNOT_M_S
_DESIGN_SPEED_M_S = 25 * KNOT_M_S  # Vmax of the acceleration limit, for all but faster craft
_UNKNOWN_LENGTH_M = 30.0
_GNSS_ERROR_M = 25.0
_SPEED_ERROR_M_S = 0.75
_POINTS_KEPT = 12
_STAMP_ERROR_S = 2.5  # a fix is stamped when it is heard, to the second
_SWERVE_M_S2 = 0.3
_BASELINE_S = 20.0  # over less, speed from positions is mostly noise

# What is kept of a past point: latitude, longitude, time and the vessel's own second. As objects, a harbour's
# points outgrow the processor's cache, and each report waits for memory.
_PAST = struct.Struct("4d")
_PAST_BYTES = _POINTS_KEPT * _PAST.size
_pack_past, _pack_place = _PAST.pack, struct.Struct("2d").pack
_BANDS_A_DEGREE = 20.0  # of latitude, in each of which a degree is taken to have one length


class Point(Struct, gc=False, eq=False):
    """A position, with the speed and course that we settled on, and what else is needed of its report."""

    time_s: float
    lat: float
    lon: float
    sog_kn: float
    cog_deg: float
    velocity_m_s: complex  # east + i north
    moves_known: bool
    stated_kn: float | None
    stated_deg: float | None
    heading_deg: float | None
    status: int | None
    second: int | None
    message_type: int
    feed: str

    def settle(self, sog_kn: float, cog_deg: float) -> None:
        self.sog_kn, self.cog_deg = sog_kn, cog_deg
        self.velocity_m_s = rect(sog_kn * KNOT_M_S, radians(90.0 - cog_deg))


def point_of(report: Position, time_s: float, lat: float, lon: float) -> Point:
    sog_kn, cog_deg, known = report.sog_kn, report.cog_deg, True
    if sog_kn is None or not 0.0 <= sog_kn <= MAX_SPEED_KN:
        sog_kn, known = 0.0, False
    if cog_deg is None:
        cog_deg, known = 0.0, False
    return Point(
        time_s,
        lat,
        lon,
        sog_kn,
        cog_deg,
        rect(sog_kn * KNOT_M_S, radians(90.0 - cog_deg)),
        known,
        report.sog_kn,
        report.cog_deg,
        report.heading_deg,
        report.status,
        report.second,
        report.message_type,
        report.feed,
    )


@cache
def _degree_steps_m(band: int) -> tuple[complex, complex]:
    east_m, north_m = degree_lengths_m((band + 0.5) / _BANDS_A_DEGREE)
    return complex(east_m, 0), complex(0, north_m)


def step_to_m(lat: float, lon: float, end: Point) -> complex:
    """From that place to the point."""
    east_m, north_m = _degree_steps_m(floor(end.lat * _BANDS_A_DEGREE))
    east_deg = end.lon - lon
    if not -180.0 < east_deg < 180.0:
        east_deg = wrap_deg(east_deg)
    return east_m * east_deg + north_m * (end.lat - lat)


class Path:
    """The last few believed points of one vessel, against which the next is judged."""

    __slots__ = ("_past", "last", "track")
    track: Track  # set once it has earned one

    def __init__(self, first: Point) -> None:
        self._past = b""  # newest first
        self._remember(first)
        self._past *= _POINTS_KEPT  # one size for life, so that its memory is used again

    def repeats(self, point: Point) -> bool:
        """Whether this is a report that we already have, or one overtaken by a newer one."""
        last = self.last
        if point.message_type == 27 and last.message_type != 27:
            return True  # the same vessel's position, rounded to 185 m
        # `find` looks out for the last byte, which most doubles share, and takes four times as long.
        if self._past.rfind(_pack_place(point.lat, point.lon)) >= 0:
            moving = point.sog_kn > 2.0
            for lat, lon, time_s, second in _PAST.iter_unpack(self._past):
                if (age_s := point.time_s - time_s) >= (600.0 if moving else 50.0):
                    break
                same_fix = moving or second == point.second or age_s < 1.0
                if same_fix and lat == point.lat and lon == point.lon:
                    return True
        if point.feed != last.feed and point.second is not None and last.second is not None:
            # One feed lags the other: the vessel's own clock tells which fix is the older.
            lag_s = (last.second - point.second) % 60 + point.time_s - last.time_s
            return lag_s < 45 and abs(step_to_m(last.lat, last.lon, point)) < 500
        return False

    def misfit(self, point: Point) -> float:
        """How far the point is from where the vessel could be. Up to 1 is possible."""
        last = self.last
        elapsed_s = abs(point.time_s - last.time_s)
        step_m = step_to_m(last.lat, last.lon, point)
        miss_m = abs(step_m - last.velocity_m_s * elapsed_s)
        if miss_m < _GNSS_ERROR_M:  # nearly every report
            return 0.25 * miss_m / _GNSS_ERROR_M
        too_far = abs(step_m) / (_MAX_SPEED_M_S * elapsed_s + 2 * _GNSS_ERROR_M)
        if too_far > 1 or (self._has_one_point() and not (last.moves_known and point.moves_known)):
            return too_far
        speed_m_s = last.sog_kn * KNOT_M_S
        swerve_m_s2 = max(_SWERVE_M_S2, speed_m_s / 15)
        # Over a long silence the most that a vessel can do is turn round and open up.
        leeway_m = min(swerve_m_s2 * elapsed_s / 2, 2 * speed_m_s + min(elapsed_s / 30, 15)) * elapsed_s
        if point.moves_known:
            # Turning right round between two reports is far rarer than a second vessel on the same MMSI.
            if min(speed_m_s, abs(point.velocity_m_s)) > 1.5 and elapsed_s < 25 and _opposed(last, point):
                return 2.0
            miss_m = min(miss_m, abs(step_m - (last.velocity_m_s + point.velocity_m_s) * elapsed_s / 2))
        return 0.25 + 0.75 * miss_m / (_GNSS_ERROR_M + speed_m_s * _STAMP_ERROR_S + leeway_m)

    def extend(self, point: Point, vessel: Vessel) -> None:
        """Takes the point in, and mends a speed or course that is missing or cannot be true."""
        last = self.last
        if not point.moves_known:
            self._complete(point)
        elif (change_m_s := abs(point.velocity_m_s - last.velocity_m_s)) > _SPEED_ERROR_M_S:
            top_m_s = max(_DESIGN_SPEED_M_S, last.sog_kn * KNOT_M_S)
            most_m_s2 = top_m_s**2 / (20 * min(vessel.length_m or _UNKNOWN_LENGTH_M, 400))
            abrupt = change_m_s > _SPEED_ERROR_M_S + most_m_s2 * (point.time_s - last.time_s)
            if (abrupt or change_m_s > 2) and self._positions_deny(point):
                point.settle(last.sog_kn, last.cog_deg)
        self._remember(point)

    def _has_one_point(self) -> bool:
        return self._past.endswith(self._past[: _PAST.size])

    def _remember(self, point: Point) -> None:
        self.last, second = point, point.second
        newest = _pack_past(point.lat, point.lon, point.time_s, nan if second is None else second)
        self._past = (newest + self._past)[:_PAST_BYTES]

    def _complete(self, point: Point) -> None:
        for lat, lon, start_s, _ in _PAST.iter_unpack(self._past):  # noqa: B007
            if point.time_s - start_s >= _BASELINE_S:
                break
        step_m = step_to_m(lat, lon, point)
        sog_kn = abs(step_m) / max(point.time_s - start_s, 1.0) / KNOT_M_S
        cog_deg = bearing_deg(step_m.real, step_m.imag) if abs(step_m) > 3 else self.last.cog_deg
        point.settle(
            point.sog_kn if point.stated_kn == point.sog_kn else sog_kn,
            cog_deg if point.stated_deg is None else point.stated_deg,
        )

    def _positions_deny(self, point: Point) -> bool:
        """Whether the vessel went on as before, though its report says that it has changed."""
        last = self.last
        elapsed_s, step_m = point.time_s - last.time_s, step_to_m(last.lat, last.lon, point)
        if elapsed_s > 120:  # the straight line says little about the speed at its end
            return False
        as_before_m = abs(step_m - last.velocity_m_s * elapsed_s)
        as_reported_m = abs(step_m - (last.velocity_m_s + point.velocity_m_s) * elapsed_s / 2)
        return as_before_m < as_reported_m / 2 or as_before_m < min(as_reported_m, _GNSS_ERROR_M / 4)


def _opposed(first: Point, second: Point) -> bool:
    return abs(wrap_deg(first.cog_deg - second.cog_deg)) > 135


def consistent_run(points: list[Point]) -> tuple[Path, list[Point]] | None:
    """A path through three points that fit no track, and those points as mended, if they fit each other."""
    first, second, third = points
    if not first.time_s < second.time_s < third.time_s:
        return None
    for trust_reports in (True, False):
        if not trust_reports:  # some transponders send true positions with a false speed or course
            points = [copy(point) for point in points]
            step_m = step_to_m(first.lat, first.lon, third)
            sog_kn = abs(step_m) / (third.time_s - first.time_s) / KNOT_M_S
            for point in points:
                point.settle(sog_kn, bearing_deg(step_m.real, step_m.imag))
        path = Path(points[0])
        for point in points[1:]:
            if path.misfit(point) > 1:
                break
            path.extend(point, Vessel())
        else:
            return path, points
    return None
