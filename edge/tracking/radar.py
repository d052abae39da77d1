"""Radar targets become tracks, or join the tracks that AIS or another radar has made of the same vessels."""

import cmath
import math
import statistics
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import islice

from edge.geo import KNOT_M_S, Plane, bearing_deg, east_north
from edge.site.model import Radar
from edge.tracking.ais import AisTracks
from edge.tracking.association import Expected, Gate, Round, is_settled
from edge.tracking.contact import Alignment, Contact
from edge.tracking.fixes import make_fix
from edge.tracking.hull import hull_of
from edge.tracking.table import TrackTable, Update
from edge.tracking.track import Fix, Track, Vessel
from firmware_bridge.reports import OwnPosition, RadarTarget

MAX_CONTACTS = 3000  # of one radar; TTD numbers go to 1023
_ROUND_S = 2.5  # one turn of a usual antenna
_SETTLED_ROUNDS = 4  # a settled contact is judged in one round of these
_STEP_CONTACTS = 100  # weighed for one report, since an alert may be waiting behind it
_CONTACT_LIFETIME_S = 60.0
_MIN_AGE_S = 6.0  # clutter seldom lasts three turns
_MAX_WAIT_S = 20.0  # for a new contact to be matched, before it gets a track of its own
_AIS_OVERDUE_S = 23.0  # then radar carries the track; over one lost report, AIS is still the more exact
_AIS_GONE_S = 45.0
_MAX_COAST_S = 200.0
_MIN_BEARING_SAMPLES = 30


@dataclass
class _Radar:
    contacts: dict[int, Contact] = field(default_factory=dict)
    steps: Iterator[None] = field(default_factory=lambda: iter(()))  # what is left of the present round
    round_s: float = -math.inf
    rounds: int = 0
    bearing_errors_deg: deque[float] = field(default_factory=lambda: deque(maxlen=500))

    def bearing_error_deg(self) -> float | None:
        enough = len(self.bearing_errors_deg) >= _MIN_BEARING_SAMPLES
        return statistics.median(self.bearing_errors_deg) if enough else None


class RadarTracks:
    def __init__(self, table: TrackTable, ais: AisTracks) -> None:
        self._table, self._ais = table, ais
        self._radars: dict[str, _Radar] = {}
        self._own: Radar | None = None
        self._plane: Plane | None = None
        self.merged: list[tuple[Track, Track]] = []  # gone and kept; whoever reads it empties it

    def bearing_errors(self) -> dict[str, tuple[float, int]]:
        """By feed: the degrees to add to `bearing_offset_deg` to agree with AIS, and by how many fixes."""
        return {
            feed: (round(error_deg, 2), len(radar.bearing_errors_deg))
            for feed, radar in self._radars.items()
            if (error_deg := radar.bearing_error_deg()) is not None
        }

    def contact_of(self, report: RadarTarget) -> Contact | None:
        radar = self._radars.get(report.feed)
        return radar.contacts.get(report.number) if radar else None

    def lat_lon(self, at_m: complex) -> tuple[float, float]:
        assert self._plane is not None
        return self._plane.to_degrees(at_m.real, at_m.imag)

    def reset(self) -> None:
        self._radars, self._plane = {}, None

    def locate_own(self, report: OwnPosition) -> None:
        if report.lat is not None and report.lon is not None:
            self._own = Radar("", report.lat, report.lon, 0.0)

    def hear(self, report: RadarTarget) -> Sequence[Update]:
        if report.time_s is None:
            return ()
        radar = self._radars.get(report.feed) or self._radars.setdefault(report.feed, _Radar())
        if report.status == "lost":
            radar.contacts.pop(report.number, None)
            return ()
        if not 0 <= report.time_s - radar.round_s < _ROUND_S:
            radar.round_s = report.time_s
            for _ in radar.steps:
                pass
            radar.steps = self._associate(radar, report.time_s)
        next(radar.steps, None)
        contact = self._update(radar, report, report.time_s)
        return self._feed_track(radar, contact) if contact else ()

    def _update(self, radar: _Radar, report: RadarTarget, time_s: float) -> Contact | None:
        antenna = self._antenna(report.feed)
        antenna_m = self._metres(antenna.lat, antenna.lon) if antenna else None
        offset_deg = antenna.bearing_offset_deg if antenna else 0.0
        if report.lat is not None and report.lon is not None:
            at_m = self._metres(report.lat, report.lon)
        elif report.range_m is None or report.bearing_deg is None:
            return None
        elif antenna is None:
            self._table.dropped["radar antenna not in the site"] += 1
            return None
        else:
            seen_m = east_north(report.range_m, report.bearing_deg + offset_deg)
            at_m = self._metres(*Plane(antenna.lat, antenna.lon).to_degrees(*seen_m))
        contact = radar.contacts.get(report.number)
        # A radar that sends both forms gives the finer position as latitude and longitude.
        coarser = contact is not None and report.lat is None and time_s - contact.latlon_time_s < 10
        if contact is not None and not coarser and not contact.could_be_at(at_m, time_s):
            contact.strays += 1
            if contact.strays < 2:
                self._table.dropped["jump"] += 1
                return None
            del radar.contacts[report.number]
            contact = None  # its number has gone to another target
        if contact is None:
            if len(radar.contacts) >= MAX_CONTACTS:
                self._table.dropped["too many tracks"] += 1
                return None
            contact = radar.contacts[report.number] = Contact(time_s, at_m, antenna_m)
        else:
            contact.advance(time_s)
            contact.antenna_m = antenna_m
            if not coarser:
                contact.see_echo(at_m)
        if report.lat is not None:
            contact.latlon_time_s = time_s
        if report.status == "tracking" and report.sog_kn is not None and report.cog_deg is not None:
            contact.see_velocity(complex(*east_north(report.sog_kn * KNOT_M_S, report.cog_deg + offset_deg)))
        return contact

    def _feed_track(self, radar: _Radar, contact: Contact) -> Sequence[Update]:
        track, time_s = contact.track, contact.time_s
        if track is None or track.ended:
            age_s = time_s - contact.started_s
            settled = age_s > _MIN_AGE_S and contact.velocity_error_m_s < 1
            if not settled or (contact.undecided and age_s < _MAX_WAIT_S):
                return ()
            track = contact.track = self._table.start(None, self._fix(contact), Vessel())
            contact.owns_track, track.radar_time_s = True, time_s
            track.echo_error_m = contact.position_error_m
            return [(track, track.last)]
        track.radar_time_s = time_s
        if track.ais_time_s != contact.alignment.time_s:
            self._align(radar, contact)
        ais_is_fresh = track.ais_time_s is not None and time_s - track.ais_time_s < _AIS_OVERDUE_S
        if ais_is_fresh or time_s - track.last.time_s < 1.5 or contact.velocity_error_m_s > 1:
            return ()
        if track.ais_time_s is None or time_s - track.ais_time_s > _AIS_GONE_S:
            track.heading_deg = None
        track.echo_error_m = contact.position_error_m
        return self._table.extend(track, self._fix(contact))

    def _associate(self, radar: _Radar, now_s: float) -> Iterator[None]:
        """One round. That of a busy radar pauses between its steps, and goes on at the next report."""
        radar.rounds += 1
        error_deg = radar.bearing_error_deg()
        places_m, taken = _due_contacts(radar, now_s, error_deg or 0.0)
        if not places_m or self._plane is None:
            return
        free = [
            track
            for track in self._table.tracks.values()
            if track not in taken and (now_s - track.last.time_s < _MAX_COAST_S or track.last.sog_kn < 1)
        ]
        gate, weighing = Gate(free, self._plane, now_s), Round(aligned=error_deg is not None)
        expected, waiting = cache(lambda track: self._expected(track, now_s)), iter(places_m.items())
        while some := list(islice(waiting, _STEP_CONTACTS)):
            for (contact, at_m), tracks in zip(some, gate.nearest(some), strict=True):
                weighing.weigh(contact, at_m, list(map(expected, tracks)))
            if len(some) == _STEP_CONTACTS:
                yield
        assigned, living = weighing.assign(), set(radar.contacts.values())
        for contact in filter(living.__contains__, places_m):
            if (track := assigned.get(contact)) is not None and not track.ended:
                self._join(contact, track)
            elif not contact.owns_track:
                contact.track, contact.alignment = None, Alignment()

    def _join(self, contact: Contact, track: Track) -> None:
        own = contact.track if contact.owns_track else None
        if own is not None and not own.ended:
            gone, track = (own, track) if track.started_s <= own.started_s else (track, own)
            if gone.mmsi is not None:
                self._ais.hand_over(gone, track)
            self._table.end(gone)
            self.merged.append((gone, track))
        if contact.track is not track:
            contact.alignment = Alignment()
        # It takes over a track that no other sensor is keeping up.
        orphan = track.mmsi is None and (track is own or contact.time_s - track.last.time_s > 2 * _ROUND_S)
        contact.track, contact.owns_track = track, orphan

    def _align(self, radar: _Radar, contact: Contact) -> None:
        """Measures the echo against a fresh AIS position, so that either can carry the track on."""
        point = self._ais.last_point(contact.track) if contact.track else None
        if (
            point is None
            or point.time_s == contact.alignment.time_s
            or abs(contact.time_s - point.time_s) > 10
        ):
            return
        assert contact.track is not None
        echo_m = contact.at_m + contact.velocity_m_s * (point.time_s - contact.time_s)
        reported_m = self._metres(point.lat, point.lon)
        contact.alignment.measure(
            point.time_s, reported_m - echo_m, point.velocity_m_s, hull_of(contact.track)
        )
        if contact.antenna_m is not None and contact.range_m > 500 and point.sog_kn > 1:
            middle_m = reported_m + _to_middle_m(contact.track, point.cog_deg)
            error_rad = cmath.phase((echo_m - contact.antenna_m) / (middle_m - contact.antenna_m or 1))
            radar.bearing_errors_deg.append(math.degrees(error_rad))

    def _expected(self, track: Track, now_s: float) -> Expected:
        # Checked against what AIS says, not against fixes that this very radar may have added.
        point = self._ais.last_point(track)
        known = point if point is not None and now_s - point.time_s <= _AIS_GONE_S else track.last
        velocity_m_s = complex(*east_north(known.sog_kn * KNOT_M_S, known.cog_deg))
        at_m = self._metres(known.lat, known.lon) + velocity_m_s * (now_s - known.time_s)
        hull = hull_of(track)
        if known.sog_kn > 1:
            at_m += 0.75 * _to_middle_m(track, known.cog_deg)  # some radars track the superstructure
        return Expected(track, at_m, velocity_m_s, hull.to_bow_m + hull.to_stern_m, abs(now_s - known.time_s))

    def _fix(self, contact: Contact) -> Fix:
        velocity_m_s = contact.velocity_m_s
        lat, lon = self.lat_lon(contact.at_m + contact.alignment.to_antenna_m(velocity_m_s))
        course_deg = bearing_deg(velocity_m_s.real, velocity_m_s.imag)
        return make_fix(self._table.site, contact.time_s, lat, lon, abs(velocity_m_s) / KNOT_M_S, course_deg)

    def _antenna(self, feed: str) -> Radar | None:
        """The site's radar of the feed's name, or its only one, or else the station's GNSS position."""
        radars = self._table.site.radars if self._table.site else ()
        if len(radars) > 1:
            return next((radar for radar in radars if radar.name.casefold() == feed.casefold()), None)
        return radars[0] if radars else self._own

    def _metres(self, lat: float, lon: float) -> complex:
        if self._plane is None:
            self._plane = self._table.site.plane if self._table.site else Plane(lat, lon)
        return complex(*self._plane.to_metres(lat, lon))


def _due_contacts(
    radar: _Radar, now_s: float, error_deg: float
) -> tuple[dict[Contact, complex], set[Track | None]]:
    """The contacts to judge in this round, each with its place now; and the tracks that are spoken for."""
    turn = cmath.rect(1.0, -math.radians(error_deg))
    places_m: dict[Contact, complex] = {}
    taken: set[Track | None] = set()
    for number in list(radar.contacts):
        contact = radar.contacts[number]
        track = contact.track = None if contact.track is None or contact.track.ended else contact.track
        contact.owns_track &= track is not None
        age_s = abs(now_s - contact.time_s)
        if age_s > 4 * _ROUND_S:  # its vessel may be back under another number
            if age_s > _CONTACT_LIFETIME_S:
                del radar.contacts[number]
            continue
        # With its AIS gone there is nothing to check a pair against, so it stands.
        unchecked = track is not None and now_s - (track.ais_time_s or now_s) > _AIS_GONE_S
        if unchecked or ((radar.rounds + number) % _SETTLED_ROUNDS and is_settled(contact)):
            taken.add(track)
            continue
        if contact.owns_track:
            taken.add(track)
        origin_m = contact.at_m if contact.antenna_m is None else contact.antenna_m
        places_m[contact] = origin_m + (contact.at_m + contact.velocity_m_s * age_s - origin_m) * turn
    return places_m, taken


def _to_middle_m(track: Track, course_deg: float) -> complex:
    hull = hull_of(track)
    return complex(*east_north((hull.to_bow_m - hull.to_stern_m) / 2, course_deg))
