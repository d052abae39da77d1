"""One vessel's cleaned path, and what is known of the vessel."""

import struct
from array import array
from bisect import bisect_left
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from edge.alerts.events import Whereabouts
from edge.geo import Floats

HISTORY_FIXES = 400  # 13 minutes at the fastest AIS rate, and 35 kB


class Fix(NamedTuple):
    """A cleaned position. Speed and course come from the positions where the report has none."""

    time_s: float
    lat: float
    lon: float
    sog_kn: float
    cog_deg: float
    # On the site's plane and fairway; NaN without a site.
    east_m: float
    north_m: float
    along_m: float
    offset_m: float
    downstream_deg: float
    repaired: float = 0.0  # 1 where it was interpolated into a gap


_WIDTH = len(Fix._fields)
TIME_S, LAT, LON, SOG_KN, COG_DEG, EAST_M, NORTH_M, ALONG_M, OFFSET_M, DOWNSTREAM_DEG, REPAIRED = range(
    _WIDTH
)
_FIX = struct.Struct(f"{_WIDTH}d")
pack_fix, _pack_fix_into = _FIX.pack, _FIX.pack_into
_FEWEST_SPARE_BYTES, _MOST_SPARE_BYTES = 8 * _FIX.size, 40 * _FIX.size


@dataclass(slots=True)
class Vessel:
    """What a vessel says of itself. It comes over the air, so none of it is to be trusted."""

    name: str | None = None
    callsign: str | None = None
    imo: int | None = None
    eni: str | None = None
    ship_type: int | None = None
    length_m: float | None = None
    beam_m: float | None = None
    to_bow_m: float | None = None
    to_stern_m: float | None = None
    to_port_m: float | None = None
    to_starboard_m: float | None = None
    draught_m: float | None = None
    destination: str | None = None
    convoy_sized: bool = False  # length and beam are a whole convoy's, from the inland message


class Label(NamedTuple):
    """A classifier's answer."""

    label: str
    confidence: float
    time_s: float


class ForecastPoint(NamedTuple):
    horizon_s: float
    lat: float
    lon: float
    radius_m: float  # 90 % of outcomes fall inside
    sog_kn: float
    cog_deg: float


class Forecast(NamedTuple):
    time_s: float  # of the fix from which the horizons count
    points: tuple[ForecastPoint, ...]


@dataclass(slots=True, eq=False)
class Track:
    id: str
    mmsi: int | None
    last: Fix
    vessel: Vessel = field(default_factory=Vessel)
    span_m: float = 0.0  # of its site: it tells how large a vessel may be
    heading_deg: float | None = None
    status: int | None = None  # the navigational status that the crew set; often stale
    class_b: bool = False
    ais_time_s: float | None = None  # when each sensor last saw it
    radar_time_s: float | None = None
    echo_error_m: float = 0.0  # of the last fix that a radar gave
    interval_s: float = 10.0  # its usual time between fixes, of late
    # By model name. A model that is absent here has not had enough track yet.
    labels: dict[str, Label] = field(default_factory=dict)
    forecast: Forecast | None = None
    superseded: bool = False  # its MMSI has gone on elsewhere, so its silence means nothing
    ended: bool = False
    started_s: float = field(init=False)
    fix_count: int = field(init=False, default=0)
    _rows: "array[float]" = field(init=False, repr=False, default_factory=lambda: array("d"))
    _filled: int = field(init=False, repr=False, default=0)  # values of `_rows`; the rest is room for more

    def __post_init__(self) -> None:
        self.started_s = self.last.time_s
        self.append(self.last)

    @property
    def sensors(self) -> str:
        """`ais`, `radar` or `both`: which have seen it of late."""
        now_s = self.last.time_s
        radar = self.radar_time_s is not None and now_s - self.radar_time_s < 30
        ais = self.ais_time_s is not None and now_s - self.ais_time_s < 200
        return "both" if radar and ais else "radar" if radar else "ais"

    @property
    def radar_error_m(self) -> float:
        """How far off the last fix may be, where it is a radar's. 0 where it came by AIS."""
        return self.echo_error_m if self.last.time_s > (self.ais_time_s or 0.0) else 0.0

    def whereabouts(self) -> Whereabouts:
        return Whereabouts(
            self.id, self.mmsi, self.vessel.name, round(self.last.lat, 6), round(self.last.lon, 6)
        )

    def append(self, fix: Fix, most_fixes: int = HISTORY_FIXES) -> None:
        self.last = fix
        self.fix_count += 1
        rows, filled = self._rows, self._filled
        if filled == len(rows):  # left to itself, a short array moves to a new place for every fix
            rows.frombytes(bytes(min(max(8 * filled, _FEWEST_SPARE_BYTES), _MOST_SPARE_BYTES)))
        _pack_fix_into(rows, 8 * filled, *fix)
        self._filled = filled = filled + _WIDTH
        if filled > most_fixes * _WIDTH:
            self._filled = most_fixes * 9 // 10 * _WIDTH
            del rows[: filled - self._filled]

    def rewrite(self, fixes: list[Fix]) -> None:
        self.last = fixes[-1]
        self._rows = array("d", [value for fix in fixes for value in fix])
        self._filled = len(self._rows)

    def history(self, span_s: float = float("inf")) -> Floats:
        """The fixes of the last `span_s` and the one before them, a row each, oldest first."""
        start = max(self._index_at(self.last.time_s - span_s) - 1, 0)
        return np.frombuffer(self._rows[start * _WIDTH : self._filled]).reshape(-1, _WIDTH)

    def fix_before(self, time_s: float) -> Fix:
        """The newest fix before that time, or else the oldest one kept."""
        start = max(self._index_at(time_s) - 1, 0) * _WIDTH
        return Fix._make(self._rows[start : start + _WIDTH])

    def _index_at(self, time_s: float) -> int:
        return bisect_left(range(0, self._filled, _WIDTH), time_s, key=self._rows.__getitem__)
