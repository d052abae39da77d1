"""One vessel's reports from an archive, and the tracks that the station would have made of them."""

import struct
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import nan
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from edge.geo import Floats
from edge.models.memory import HEADING_DEG, WIDTH
from edge.models.model import Model, Window
from edge.site.model import Site
from edge.tracking.track import HISTORY_FIXES, REPAIRED, TIME_S, Fix, Track, Vessel, pack_fix
from edge.tracking.tracker import Tracker
from export.split import Split, split_of, vessel_hash
from firmware_bridge.reports import Position, Static

# A report's columns are a trail's and then the status. NaN is not available.
STATUS = WIDTH
_STAND_IN_MMSI = 200_000_000  # lets a radar track, or a row with a name for an id, be cleaned
_pack_pair = struct.Struct("2d").pack


class Span(NamedTuple):
    start_s: float
    end_s: float  # inclusive
    label: str


@dataclass(eq=False)
class Recording:
    """Cleaning is the slow step and waits until `tracks`, `fixes` or `trail` is read: cut first."""

    id: int | str  # the MMSI, or the name of a track that has none
    reports: Floats  # uncleaned, oldest first
    vessel: Vessel = field(default_factory=Vessel)
    site: Site | None = None
    spans: Sequence[Span] = ()  # where two overlap, the later in the list holds
    source: str = ""  # the file's name, less its suffixes
    window_id: str | None = None  # in a file that is already cut into windows
    fleet: int = 1  # how many vessels its archive holds

    @property
    def split(self) -> Split:
        return split_of(self.id)

    @property
    def label(self) -> str | None:
        """The label of the whole recording, if it has just one."""
        labels = {span.label for span in self.spans}
        return labels.pop() if len(labels) == 1 else None

    def label_at(self, time_s: float) -> str | None:
        return next(
            (span.label for span in reversed(self.spans) if span.start_s <= time_s <= span.end_s), None
        )

    def select(self, rows: slice | NDArray[np.bool_] | NDArray[np.intp]) -> Self:
        return replace(self, reports=self.reports[rows])

    def between(self, start_s: float, end_s: float) -> Self:
        times_s = self.reports[:, TIME_S]
        return self.select(slice(np.searchsorted(times_s, start_s), np.searchsorted(times_s, end_s, "right")))

    @property
    def tracks(self) -> list[Floats]:
        """Each track's fixes, with the columns of `Fix`. The one that ends last comes last."""
        return self._cleaned[0]

    @property
    def fixes(self) -> Floats:
        """Those of the last track."""
        return self.tracks[-1] if self.tracks else np.empty((0, len(Fix._fields)))

    @property
    def trail(self) -> Floats:
        """The measured fixes of all its tracks with their headings, as a `Memory` takes them."""
        return self._cleaned[1]

    def window(self, model: Model, end_s: float = float("inf")) -> Window | None:
        """What the station would have shown the model at that time; None before the first fix."""
        if model.memory is not None:
            fixes = model.memory.thinned(_until(self.trail, end_s))
        else:
            begun = (_until(track, end_s) for track in self.tracks if track[0, TIME_S] <= end_s)
            fixes = max(begun, key=lambda track: track[-1, TIME_S], default=self.fixes[:0])[-HISTORY_FIXES:]
            if len(fixes):
                start = int(np.searchsorted(fixes[:, TIME_S], fixes[-1, TIME_S] - model.history_s))
                fixes = fixes[max(start - 1, 0) :]
        return Window(fixes, self.site, self.vessel) if len(fixes) else None

    def random(self, seed: int) -> np.random.Generator:
        """Its own stream, so that its examples do not depend on what else was in the archive."""
        return np.random.default_rng([seed, vessel_hash(f"{self.id} {self.window_id} {self.source}")])

    @cached_property
    def _cleaned(self) -> tuple[list[Floats], Floats]:
        tracker = Tracker(self.site)
        mmsi = self.id if isinstance(self.id, int) else _STAND_IN_MMSI
        tracker.hear(Static(mmsi=mmsi, length_m=self.vessel.length_m))  # it bounds the acceleration
        numbers: dict[Track, int] = {}
        packed = bytearray()
        values = self.reports[:, :WIDTH].astype(object)
        values[np.isnan(self.reports[:, :WIDTH])] = None
        for time_s, lat, lon, sog_kn, cog_deg, heading_deg in values.tolist():
            report = Position(
                time_s=time_s,
                mmsi=mmsi,
                lat=lat,
                lon=lon,
                sog_kn=sog_kn,
                cog_deg=cog_deg,
                heading_deg=heading_deg,
            )
            for track, fix in tracker.hear(report):
                packed += pack_fix(*fix)
                heading_deg = nan if track.heading_deg is None else track.heading_deg
                packed += _pack_pair(heading_deg, numbers.setdefault(track, len(numbers)))
        rows = np.frombuffer(packed).reshape(-1, len(Fix._fields) + 2)
        fixes, headings_deg, track_numbers = rows[:, :-2], rows[:, -2], rows[:, -1]
        ends = np.bincount(track_numbers.astype(int)).cumsum()
        tracks = np.split(fixes[track_numbers.argsort(kind="stable")], ends)[:-1]
        trail = np.column_stack((fixes[:, :HEADING_DEG], headings_deg))[fixes[:, REPAIRED] == 0]
        return (
            sorted(tracks, key=lambda track: track[-1, TIME_S]),
            trail[trail[:, TIME_S].argsort(kind="stable")],
        )


def _until(rows: Floats, end_s: float) -> Floats:
    return rows[: np.searchsorted(rows[:, TIME_S], end_s, "right")]
