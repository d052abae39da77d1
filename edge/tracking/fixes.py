"""Makes fixes: places a position on the site, and fills a short gap between two."""

from math import nan

from edge.geo import KNOT_M_S, Plane, east_north, wrap_deg
from edge.site.model import Site
from edge.tracking.track import Fix

MAX_REPAIR_S = 180.0
_new = tuple.__new__  # three times as fast as calling Fix


def make_fix(
    site: Site | None,
    time_s: float,
    lat: float,
    lon: float,
    sog_kn: float,
    cog_deg: float,
    repaired: float = 0.0,
) -> Fix:
    if site is None:
        return _new(Fix, (time_s, lat, lon, sog_kn, cog_deg, nan, nan, nan, nan, nan, repaired))
    east_m, north_m = site.plane.to_metres(lat, lon)
    along_m, offset_m, downstream_deg = site.fairway.locate(east_m, north_m)
    fields = time_s, lat, lon, sog_kn, cog_deg, east_m, north_m, along_m, offset_m, downstream_deg, repaired
    return _new(Fix, fields)


def repair_gap(site: Site | None, start: Fix, end: Fix, interval_s: float) -> list[Fix]:
    """Fixes at the usual interval on the cubic that leaves and arrives at the reported velocities."""
    gap_s = end.time_s - start.time_s
    step_s = max(interval_s, 10.0)
    if not 2.5 * step_s < gap_s <= MAX_REPAIR_S or min(start.sog_kn, end.sog_kn) < 1:
        return []
    turn_deg = wrap_deg(end.cog_deg - start.cog_deg)
    if abs(turn_deg) > 90:  # which way it went round is a guess
        return []
    plane = Plane(start.lat, start.lon)
    chord_m = complex(*plane.to_metres(end.lat, end.lon))
    leave_m = complex(*east_north(start.sog_kn * KNOT_M_S * gap_s, start.cog_deg))
    arrive_m = complex(*east_north(end.sog_kn * KNOT_M_S * gap_s, end.cog_deg))
    count = round(gap_s / step_s)
    fixes = []
    for index in range(1, count):
        done = index / count
        left = 1 - done
        at_m = done * left * (left * leave_m - done * arrive_m) + done * done * (3 - 2 * done) * chord_m
        lat, lon = plane.to_degrees(at_m.real, at_m.imag)
        sog_kn, cog_deg = left * start.sog_kn + done * end.sog_kn, (start.cog_deg + done * turn_deg) % 360
        fixes.append(make_fix(site, start.time_s + done * gap_s, lat, lon, sog_kn, cog_deg, repaired=1.0))
    return fixes
