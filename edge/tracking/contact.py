"""One numbered radar target: where it is, and how it stands to the tracks around it."""

import math

from msgspec import Struct

from edge.tracking.echo_filter import EchoFilter
from edge.tracking.hull import Hull
from edge.tracking.track import Track

_RANGE_ERROR_M = 8.0
_BEARING_ERROR_RAD = math.radians(0.3)
_JUMP_M = 80.0
_ALIGNMENT_SAMPLES = 8  # over fewer, the filter's passing error would be taken for the radar's
_STEERAGE_M_S = 0.5  # below it, the course says nothing of how the hull lies


class Fit(Struct, gc=False):
    """How well a contact has fitted one track of late."""

    cost: float = 0.0
    rounds: int = 0


class Alignment(Struct, gc=False):
    """From an echo to the AIS position of the same vessel."""

    time_s: float | None = None  # of the AIS fix from which it was last measured
    samples: int = 0
    along_hull_m: complex = 0j  # turns with the vessel
    rest_m: complex = 0j  # the radar's own error, which does not

    def measure(self, time_s: float, to_antenna_m: complex, velocity_m_s: complex, hull: Hull) -> None:
        along_hull_m = 0j
        if abs(velocity_m_s) > _STEERAGE_M_S:
            ahead = velocity_m_s / abs(velocity_m_s)
            along_hull_m = ahead * min(max((to_antenna_m / ahead).real, -hull.to_bow_m), hull.to_stern_m)
        self.samples += 1
        share = 1 / min(self.samples, _ALIGNMENT_SAMPLES)
        self._turn_to(velocity_m_s)
        self.time_s = time_s
        self.along_hull_m += share * (along_hull_m - self.along_hull_m)
        self.rest_m += share * (to_antenna_m - along_hull_m - self.rest_m)

    def to_antenna_m(self, velocity_m_s: complex) -> complex:
        self._turn_to(velocity_m_s)
        return self.along_hull_m + self.rest_m

    def _turn_to(self, velocity_m_s: complex) -> None:
        """By the shorter way, since a hull that goes astern has not turned round."""
        if self.along_hull_m and abs(velocity_m_s) > _STEERAGE_M_S:
            ahead = velocity_m_s / abs(velocity_m_s)
            self.along_hull_m = ahead * math.copysign(
                abs(self.along_hull_m), (self.along_hull_m / ahead).real
            )


class Contact(EchoFilter):
    def __init__(self, time_s: float, at_m: complex, antenna_m: complex | None) -> None:
        self.time_s = self.started_s = time_s
        self.at_m, self.antenna_m = at_m, antenna_m
        super().__init__(at_m, self.error_m)
        self.track: Track | None = None
        self.owns_track = False  # it alone makes this track, which has no AIS
        self.fits: dict[str, Fit] = {}  # by the id of each track in its gate
        self.contested = False  # it fits two tracks, or shares one with a rival
        self.undecided = False  # a track fits it, but not yet for long enough
        self.alignment = Alignment()
        self.latlon_time_s = -math.inf  # when the radar last gave latitude and longitude
        self.samples = 1
        self.strays = 0

    @property
    def range_m(self) -> float:
        return 1000.0 if self.antenna_m is None else abs(self.at_m - self.antenna_m)

    @property
    def error_m(self) -> float:
        """Of one echo."""
        return math.hypot(_RANGE_ERROR_M, self.range_m * _BEARING_ERROR_RAD)

    def could_be_at(self, at_m: complex, time_s: float) -> bool:
        elapsed_s = time_s - self.time_s
        leeway_m = _JUMP_M + 4 * self.error_m + (3 * self.velocity_error_m_s + 0.1 * elapsed_s) * elapsed_s
        return abs(at_m - self.at_m - self.velocity_m_s * elapsed_s) < leeway_m

    def advance(self, time_s: float) -> None:
        if time_s > self.time_s:
            self.predict(time_s - self.time_s)
            self.time_s = time_s

    def see_echo(self, at_m: complex) -> None:
        self.see_position(at_m, self.error_m)
        self.samples, self.strays = self.samples + 1, 0
