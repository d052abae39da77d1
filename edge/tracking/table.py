"""The living tracks, whichever sensor feeds them."""

import math
from collections import Counter, deque
from collections.abc import Callable
from itertools import count

from edge.site.model import Site
from edge.tracking.fixes import repair_gap
from edge.tracking.track import HISTORY_FIXES, Fix, Track, Vessel

MAX_TRACKS = 10_000
_MOVING_LIFETIME_S = 600.0
_RESTING_LIFETIME_S = 1800.0  # a vessel at rest reports only every three minutes
SHORTEST_LIFETIME_S = _RADAR_LIFETIME_S = 300.0
SWEEP_S = 10
_LIST_QUIET_S = 120.0
_MAX_FIXES = 600_000  # in all the tracks together: 53 MB

Update = tuple[Track, Fix]


class TrackTable:
    def __init__(self, site: Site | None) -> None:
        self.site = site
        self.tracks: dict[str, Track] = {}
        self.dropped: Counter[str] = Counter()  # reports that were not believed, by cause
        self.ended: deque[Track] = deque(maxlen=2 * MAX_TRACKS)  # since the last `expire`
        self.on_end: Callable[[Track], None] = lambda track: None
        self._swept_s = self._listed_s = -math.inf
        self._quiet: list[Track] = []  # those that could lapse before the list is made again
        self._history_fixes = HISTORY_FIXES
        self._radar_numbers = count(1)

    def start(self, mmsi: int | None, fix: Fix, vessel: Vessel) -> Track:
        if len(self.tracks) >= MAX_TRACKS:
            self._make_room()
        # Made of what was heard, so that a replay names its tracks as the station did.
        name = f"{mmsi:09d}" if mmsi is not None else f"radar{next(self._radar_numbers)}"
        track_id = f"{name}-{int(fix.time_s)}"
        while track_id in self.tracks:
            track_id += "x"
        span_m = self.site.span_m if self.site else 0.0
        self.tracks[track_id] = track = Track(track_id, mmsi, fix, vessel, span_m)
        return track

    def extend(self, track: Track, fix: Fix) -> list[Update]:
        gap_s, usual_s = fix.time_s - track.last.time_s, track.interval_s
        updates = [(track, fix)]
        if track.fix_count == 1:
            usual_s = gap_s
        elif gap_s > 2.5 * usual_s:
            for repaired in repair_gap(self.site, track.last, fix, usual_s):
                track.append(repaired, self._history_fixes)
                updates.insert(-1, (track, repaired))
            gap_s = min(gap_s, 3 * usual_s + 2)  # one long gap must not pass for the new normal
        track.interval_s = usual_s + 0.25 * (gap_s - usual_s)
        track.append(fix, self._history_fixes)
        return updates

    def end(self, track: Track) -> None:
        del self.tracks[track.id]
        track.ended = True
        self.on_end(track)
        self.ended.append(track)

    def has_lapsed(self, track: Track, now_s: float) -> bool:
        silent_s = now_s - track.last.time_s
        if track.mmsi is None:
            return silent_s > _RADAR_LIFETIME_S
        return silent_s > (_MOVING_LIFETIME_S if track.last.sog_kn > 2 else _RESTING_LIFETIME_S)

    def expire(self, now_s: float) -> list[Track]:
        if abs(now_s - self._swept_s) >= SWEEP_S:
            self._sweep(now_s)
        if not self.ended:
            return []
        ended = list(self.ended)
        self.ended.clear()
        return ended

    def _sweep(self, now_s: float) -> None:
        self._swept_s = now_s
        if not 0 <= now_s - self._listed_s < _LIST_QUIET_S:
            self._listed_s, since_s = now_s, now_s + _LIST_QUIET_S - SHORTEST_LIFETIME_S
            self._quiet = [track for track in self.tracks.values() if track.last.time_s < since_s]
        for track in self._quiet:
            if not track.ended and self.has_lapsed(track, now_s):
                self.end(track)
        self._history_fixes = min(HISTORY_FIXES, _MAX_FIXES // max(len(self.tracks), 1))

    def _make_room(self) -> None:
        """Invented MMSIs are heard once or twice, so the shortest tracks go, a tenth of them at a time."""
        by_worth = sorted(
            self.tracks.values(), key=lambda track: (min(track.fix_count, 10), track.last.time_s)
        )
        for track in by_worth[: MAX_TRACKS // 10]:
            self.end(track)
            self.dropped["too many tracks"] += 1
