"""A site as the rules see it. Every shape is in metres on the site's plane."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal
from zoneinfo import ZoneInfo

import shapely
from shapely import LineString, MultiPolygon, Point, Polygon

from edge.geo import Plane
from edge.site.fairway import Fairway

Direction = Literal["up", "down"]
SpanDirection = Literal["up", "down", "both", "closed"]


@dataclass(frozen=True)
class Limits:
    """A limit that the site does not give is not enforced."""

    up_min_kn: float | None = None
    up_max_kn: float | None = None
    down_max_kn: float | None = None


@dataclass(eq=False)
class Area:
    name: str
    shape: Polygon | MultiPolygon

    def __post_init__(self) -> None:
        shapely.prepare(self.shape)
        self._bounds_m = self.shape.bounds

    def contains(self, east_m: float, north_m: float) -> bool:
        west_m, south_m, far_east_m, far_north_m = self._bounds_m
        in_box = west_m <= east_m <= far_east_m and south_m <= north_m <= far_north_m
        return in_box and bool(shapely.intersects_xy(self.shape, east_m, north_m))


@dataclass(eq=False)
class Zone(Area):
    limits: Limits


@dataclass(eq=False)
class Exempt(Area):
    alerts: frozenset[str]


@dataclass(frozen=True, eq=False)
class Pier:
    name: str
    shape: Point | Polygon | MultiPolygon
    radius_m: float  # around the shape
    # The point, or the corners of a rectangle around the shape, as east + i north and as offset + i along.
    corners_m: tuple[complex, ...]
    river_corners_m: tuple[complex, ...]

    @cached_property
    def centre_m(self) -> complex:
        return sum(self.corners_m) / len(self.corners_m)

    @cached_property
    def river_centre_m(self) -> complex:
        return sum(self.river_corners_m) / len(self.river_corners_m)

    @cached_property
    def offset_m(self) -> float:
        return self.river_centre_m.real


@dataclass(frozen=True, eq=False)
class Span:
    name: str
    line: LineString
    direction: SpanDirection
    clearance_m: float | None  # at a water level of zero
    plans: Mapping[str, SpanDirection]
    offsets_m: tuple[float, float]  # of its two ends from the fairway, the lower first

    def direction_under(self, plan: str | None) -> SpanDirection:
        return self.plans.get(plan or "", self.direction)

    def admits(self, direction: Direction, plan: str | None) -> bool:
        return self.direction_under(plan) in (direction, "both")


@dataclass(frozen=True, eq=False)
class Bridge:
    name: str
    line: LineString
    along_m: float  # where it meets the fairway
    piers: tuple[Pier, ...]
    spans: tuple[Span, ...]
    offsets_m: tuple[float, float]  # of its two ends from the fairway, the lower first
    skew: float  # metres downstream for each metre of offset

    def along_at(self, offset_m: float) -> float:
        return self.along_m + self.skew * offset_m

    def covers(self, offset_m: float) -> bool:
        return self.offsets_m[0] <= offset_m <= self.offsets_m[1]

    def span_at(self, offset_m: float) -> Span | None:
        for span in self.spans:
            if span.offsets_m[0] <= offset_m <= span.offsets_m[1]:
                return span
        return None


@dataclass(frozen=True)
class Radar:
    name: str
    lat: float
    lon: float
    bearing_offset_deg: float  # added to every bearing


@dataclass(frozen=True, eq=False)
class Site:
    name: str
    note: str
    timezone: ZoneInfo
    plane: Plane
    fairway: Fairway
    limits: Limits
    zones: tuple[Zone, ...]
    bridges: tuple[Bridge, ...]  # in downstream order
    exempt: tuple[Exempt, ...]
    water: tuple[Area, ...]
    radars: tuple[Radar, ...]
    document: Mapping[str, Any] = field(repr=False)  # the GeoJSON as it was read

    @property
    def plans(self) -> set[str]:
        return {plan for bridge in self.bridges for span in bridge.spans for plan in span.plans}

    @cached_property
    def span_m(self) -> float:
        """The width that limits through traffic: the widest open span of the tightest bridge."""
        widths_m = (
            [span.offsets_m[1] - span.offsets_m[0] for span in bridge.spans if span.direction != "closed"]
            for bridge in self.bridges
        )
        return min((max(each) for each in widths_m if each), default=0.0)

    def bridge_nearest(self, along_m: float) -> Bridge | None:
        nearest = None
        for bridge in self.bridges:
            if nearest is None or abs(bridge.along_m - along_m) < abs(nearest.along_m - along_m):
                nearest = bridge
        return nearest

    def zone_at(self, east_m: float, north_m: float) -> Zone | None:
        for zone in self.zones:
            if zone.contains(east_m, north_m):
                return zone
        return None

    def exempt_at(self, east_m: float, north_m: float) -> frozenset[str]:
        """The kinds of alert that are not raised there."""
        kinds: frozenset[str] = frozenset()
        for area in self.exempt:
            if area.contains(east_m, north_m):
                kinds |= area.alerts
        return kinds
