"""Sorts AIS reports into tracks. An MMSI may be shared, so each can have several."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields

from edge.tracking.cleaning import Path, Point, consistent_run, point_of, step_to_m
from edge.tracking.fixes import make_fix
from edge.tracking.table import MAX_TRACKS, SHORTEST_LIFETIME_S, TrackTable, Update
from edge.tracking.track import Track, Vessel
from firmware_bridge.reports import Position, Static

_MAX_TRACKS_PER_MMSI = 8
_MAX_STRAYS = 12
_MAX_IDLE_SENDERS = 5_000  # whose name and size are remembered for their next visit
_SAME_VESSEL_M = 400.0  # a jump shorter than this is one vessel's GNSS, not a second vessel
_CLASS_B_TYPES = (18, 19)
_VESSEL_FIELDS = [vessel_field.name for vessel_field in fields(Vessel)]


@dataclass(slots=True)
class _Sender:
    """All that was heard under one MMSI."""

    mmsi: int
    vessel: Vessel = field(default_factory=Vessel)
    paths: list[Path] = field(default_factory=list)
    strays: Sequence[Point] = ()  # recent points that fit no track


class AisTracks:
    def __init__(self, table: TrackTable) -> None:
        self._table = table
        self._senders: dict[int, _Sender] = {}
        table.on_end = self._forget

    def describe(self, report: Static) -> None:
        vessel = (self._senders.get(report.mmsi) or self._new_sender(report.mmsi)).vessel
        # The inland message gives the whole convoy's size, which message 5 must not shrink again.
        convoy_known = vessel.convoy_sized and report.message_type != 8
        vessel.convoy_sized |= report.message_type == 8 and report.length_m is not None
        for name in _VESSEL_FIELDS:
            value = getattr(report, name, None)
            if value is not None and not (convoy_known and name in ("length_m", "beam_m")):
                setattr(vessel, name, value)

    def hear(self, report: Position) -> Sequence[Update]:
        time_s, lat, lon = report.time_s, report.lat, report.lon
        if lat is None or lon is None or time_s is None or report.own:
            return ()
        if not abs(lat) < 89.0 or (lat == 0.0 and lon == 0.0):  # what a receiver says with no fix
            return self._drop("no fix")
        point = point_of(report, time_s, lat, lon)
        sender = self._senders.get(report.mmsi) or self._new_sender(report.mmsi)
        best, best_misfit = None, 1.0
        for path in sender.paths:
            if time_s - path.last.time_s > SHORTEST_LIFETIME_S and self._table.has_lapsed(path.track, time_s):
                self._table.end(path.track)
                return self.hear(report)
            if path.repeats(point):
                return self._drop("duplicate")
            if (misfit := path.misfit(point)) <= best_misfit:
                best, best_misfit = path, misfit
        if best is None:
            return self._stray(sender, point) if sender.paths else self._start(sender, Path(point), [point])
        if time_s - best.last.time_s < 0.5:
            return self._drop("duplicate")
        best.extend(point, sender.vessel)
        return self._add(best.track, point)

    def last_point(self, track: Track) -> Point | None:
        path = self._path_of(track)
        return path.last if path else None

    def hand_over(self, gone: Track, kept: Track) -> None:
        """Radar saw this vessel first: its track takes the AIS identity and the reports to come."""
        if path := self._path_of(gone):
            path.track = kept
        kept.mmsi, kept.vessel, kept.ais_time_s = gone.mmsi, gone.vessel, gone.ais_time_s
        kept.heading_deg, kept.status, kept.class_b = gone.heading_deg, gone.status, gone.class_b

    def _path_of(self, track: Track) -> Path | None:
        sender = None if track.mmsi is None else self._senders.get(track.mmsi)
        for path in sender.paths if sender else ():
            if path.track is track:
                return path
        return None

    def _forget(self, track: Track) -> None:
        if track.mmsi is not None and (path := self._path_of(track)):
            self._senders[track.mmsi].paths.remove(path)

    def _new_sender(self, mmsi: int) -> _Sender:
        if len(self._senders) >= MAX_TRACKS + 2 * _MAX_IDLE_SENDERS:
            idle = [idle_mmsi for idle_mmsi, sender in self._senders.items() if not sender.paths]
            for idle_mmsi in idle[:-_MAX_IDLE_SENDERS]:
                del self._senders[idle_mmsi]
        self._senders[mmsi] = sender = _Sender(mmsi)
        return sender

    def _stray(self, sender: _Sender, point: Point) -> Sequence[Update]:
        """One wild point is a glitch. Three that agree are a vessel."""
        strays = [
            stray for stray in sender.strays[1 - _MAX_STRAYS :] if _could_be_a_run(sender, stray, point)
        ]
        near = sorted(strays, key=lambda stray: abs(step_to_m(stray.lat, stray.lon, point)))[:2]
        if near and Path(near[0]).repeats(point):
            return self._drop("duplicate")
        run = (
            consistent_run([*sorted(near, key=lambda stray: stray.time_s), point]) if len(near) == 2 else None
        )
        if run is None:
            sender.strays = [*strays, point]
            return self._drop("jump")
        sender.strays = [stray for stray in strays if stray not in near]
        run_path, members = run
        first = members[0]
        for path in list(sender.paths):
            track, last = path.track, path.last
            if last.time_s > first.time_s:
                continue  # still heard, so another vessel
            reach_m = _SAME_VESSEL_M + last.sog_kn * (first.time_s - last.time_s)
            if track.fix_count == 1:  # the wild point was the first one
                self._table.end(track)
            elif abs(step_to_m(last.lat, last.lon, first)) < reach_m:
                sender.paths[sender.paths.index(path)], run_path.track = run_path, track
                return [update for member in members for update in self._add(track, member)]
            else:
                track.superseded = True
        if len(sender.paths) >= _MAX_TRACKS_PER_MMSI:
            self._table.end(min((path.track for path in sender.paths), key=lambda track: track.last.time_s))
        return self._start(sender, run_path, members)

    def _start(self, sender: _Sender, path: Path, points: list[Point]) -> list[Update]:
        first = points[0]
        fix = make_fix(self._table.site, first.time_s, first.lat, first.lon, first.sog_kn, first.cog_deg)
        track = path.track = self._table.start(sender.mmsi, fix, sender.vessel)
        sender.paths.append(path)
        updates = [(track, fix)]
        for point in points:
            updates += self._add(track, point)
        return updates

    def _add(self, track: Track, point: Point) -> list[Update]:
        time_s, table = point.time_s, self._table
        track.ais_time_s, track.heading_deg, track.status = time_s, point.heading_deg, point.status
        track.class_b, track.superseded = point.message_type in _CLASS_B_TYPES, False
        if time_s <= track.last.time_s:  # its first fix, or radar has already carried it this far
            return []
        return table.extend(
            track, make_fix(table.site, time_s, point.lat, point.lon, point.sog_kn, point.cog_deg)
        )

    def _drop(self, cause: str) -> Sequence[Update]:
        self._table.dropped[cause] += 1
        return ()


def _could_be_a_run(sender: _Sender, stray: Point, point: Point) -> bool:
    """A second vessel reports at a vessel's rate. A receiver's glitch comes back only now and then."""
    heard_since = [path.track for path in sender.paths if path.last.time_s > stray.time_s]
    if not heard_since:
        return True
    usual_s = 180.0 if point.sog_kn <= 3 else 30.0 if point.message_type in _CLASS_B_TYPES else 12.0
    return point.time_s - stray.time_s < 4.5 * max(usual_s, *(track.interval_s for track in heard_since))
