"""What kind of vessel a target is, from its times and positions alone."""

import math
from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray

from edge.geo import Floats
from edge.models.coast import offshore_km
from edge.models.model import Answer, Arrays, Model, Trained, Window
from edge.models.motion import MIN_FIXES, RECENT, Path, latest_fixes, places_m
from edge.models.summaries import joined, mean
from edge.site.model import Site
from edge.tracking.track import LAT, LON, TIME_S, Label, Track

HIGH_SPEED_KN = 40.0  # fast ferries and pleasure boats often make 35 kn
STATIONARY_KN = 1.0
_STATIONARY_OVER_S = 300.0  # over less, a radar's scatter alone makes a knot
_PAPER_POINTS = 20
_INLAND_KM = 15.0  # the coastline is coarse, and leaves out harbours and estuaries


class RadarType(Model):
    name = "radar-type"
    feature_version = 1
    inputs = ("summary", "offshore", "series")
    labels = ("cargo", "passenger", "fishing")
    memory = RECENT

    def every_s(self, track: Track, site: Site | None) -> float:
        """Each time that the track has doubled; and at least every three minutes where there is no AIS."""
        if self.name not in track.labels:
            return 60.0
        doubling_s = max((track.last.time_s - track.started_s) / 2, 60.0)
        return min(doubling_s, 180.0) if track.mmsi is None else min(max(doubling_s, 600.0), 3600.0)

    def features(self, window: Window, names: Collection[str]) -> Arrays | None:
        fixes = latest_fixes(window.fixes)
        return {name: _INPUTS[name](fixes) for name in names} if len(fixes) >= MIN_FIXES else None

    def answer(self, window: Window, trained: Trained) -> Answer:
        gated = by_top_speed(window.fixes)
        return Label(gated, 1.0, window.time_s) if gated else super().answer(window, trained)


def by_top_speed(trail: Floats) -> str | None:
    """Zhao, Ma and Li's gates. They are measurements, and come before the network."""
    fixes = latest_fixes(trail)
    if len(fixes) < MIN_FIXES:
        return None
    path = Path(fixes)
    # Held over two legs in a row, since one misplaced fix makes a fast leg out and back.
    legs_kn = path.velocities_kn(2)
    if np.minimum(np.abs(legs_kn[2:] + legs_kn[:-2]) / 2, np.abs(legs_kn[2:])).max() > HIGH_SPEED_KN:
        return "high_speed"
    steps = min(int(_STATIONARY_OVER_S / path.step_s), len(path.places_m) - 1)
    return "stationary" if np.abs(path.velocities_kn(steps)).max() < STATIONARY_KN else None


def _summary(fixes: Floats) -> NDArray[np.float32]:
    solar_rad = 2 * math.pi * (mean(fixes[:, TIME_S]) / 86_400 + fixes[-1, LON] / 360)
    return joined(Path(fixes).summary(), [math.cos(solar_rad), math.sin(solar_rad)])


def _offshore(fixes: Floats) -> NDArray[np.float32]:
    """Whether it is at sea or near it, and how far out. Every river and lake is the same, all zeros."""
    out_km = offshore_km(fixes.item(-1, LAT), fixes.item(-1, LON))
    return joined([1.0, math.asinh(out_km / 2)] if out_km > -_INLAND_KM else [0.0, 0.0])


def _points(fixes: Floats) -> NDArray[np.float32]:
    """The paper's input: time, east and north of 20 evenly spaced points, from the first."""
    places = places_m(fixes)
    rows = np.column_stack((fixes[:, TIME_S], places.imag, places.real))
    chosen = np.linspace(0, len(rows) - 1, _PAPER_POINTS).round().astype(int)
    return np.asarray(rows[chosen] - rows[0], np.float32)


_INPUTS = {"offshore": _offshore, "series": _points, "summary": _summary}

MODEL = RadarType()
