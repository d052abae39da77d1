"""The signs of whether a vessel will correct: how it lies to a pier now, and how it has for three minutes.

A helmsman's aim sweeps over a pier and moves on. The aim of a vessel that will hit it settles there.
Each sign is of the order of one. None depends on where the river is, or on which side the pier lies.
"""

import math

import numpy as np

from edge.geo import Floats
from edge.hazards.base import Situation
from edge.hazards.motion import YAW_DEG_S
from edge.hazards.threat import Threat
from edge.tracking.track import ALONG_M, COG_DEG, DOWNSTREAM_DEG, EAST_M, NORTH_M, OFFSET_M, TIME_S

_AGES_S = np.arange(0.0, 181, 5)
# The past is averaged over periods that lengthen with age.
_PERIODS = np.digitize(_AGES_S, (10, 25, 45, 70, 105, 145))[:, None] == np.arange(7)
_MEANS = _PERIODS / _PERIODS.sum(axis=0)
_LAST_MINUTE = _AGES_S <= 60
_WIDEST_ROOM_M = 80.0  # in a wide span, the nearest 80 m is what matters


class Wake:
    """A vessel's track at each of `_AGES_S`: a row for the site's plane, and one for the river's."""

    def __init__(self, situation: Situation) -> None:
        self._situation = situation
        fixes = situation.track.history(_AGES_S[-1]).T
        self._known_s = min(situation.fix.time_s - fixes[TIME_S, 0], _AGES_S[-1])
        course, downstream = np.exp(1j * np.radians(fixes[[COG_DEG, DOWNSTREAM_DEG]]))
        series = (
            fixes[EAST_M] + 1j * fixes[NORTH_M],
            fixes[OFFSET_M] + 1j * fixes[ALONG_M],
            course,
            course / downstream,
        )
        times_s = situation.fix.time_s - _AGES_S
        evenly = np.array([np.interp(times_s, fixes[TIME_S], each) for each in series])
        self._places_m, self._courses = evenly[:2], evenly[2:]

    def held(self, threat: Threat) -> float:
        """The share of the last minute for which one of its paths has met the pier."""
        return float((np.abs(self._aims(threat)[:, _LAST_MINUTE]) < 1).mean(axis=1).max())

    def signs(self, threat: Threat) -> Floats:
        situation, towards = self._situation, threat.towards
        to_starboard = towards if situation.direction == "down" else -towards  # is the pier, from the line
        room_m = max(5.0, abs(threat.pier.offset_m - threat.line_m) - _reach_m(threat))
        offsets_m = self._places_m[1].real
        return np.concatenate(
            (
                _present(situation, threat, to_starboard, room_m),
                (self._known_s / _AGES_S[-1],),
                (np.arcsinh(to_starboard * self._aims(threat)) @ _MEANS).ravel() / 1.5,
                np.arcsinh(towards / 20 * (offsets_m[0] - offsets_m @ _MEANS[:, 1:])),
                np.arcsinh(towards * 20 * self._courses[1].imag) @ _MEANS,
                np.arcsinh(to_starboard / 6 * self._bends_deg(threat)),
            )
        )

    def _aims(self, threat: Threat) -> Floats:
        """How far to starboard of each path the pier lay. Within 1 either way, the hull met it."""
        pier, swath = threat.pier, threat.swath
        apart_m = np.array([[pier.centre_m], [pier.river_centre_m]]) - self._places_m
        aside_m = (apart_m * self._courses).real - (swath.starboard_m - swath.port_m) / 2
        aims: Floats = aside_m / (_reach_m(threat) + 0.01 * np.abs(apart_m))
        return aims

    def _bends_deg(self, threat: Threat) -> Floats:
        """Of the river: half way to the pier and all the way, and over the last 40 s and 100 s."""
        here_m, pier_m = self._situation.fix.along_m, threat.pier.river_centre_m.imag
        along_m = np.array([here_m, (here_m + pier_m) / 2, pier_m, *self._places_m[1, [8, 20]].imag])
        downstream_deg = self._situation.site.fairway.downstream_deg(along_m)
        bends_deg: Floats = downstream_deg[1:] - downstream_deg[0]
        return bends_deg


def _present(situation: Situation, threat: Threat, to_starboard: float, whole_room_m: float) -> list[float]:
    motion, track, towards, error_m = situation.motion, situation.track, threat.towards, threat.error_m
    room_m = min(whole_room_m, _WIDEST_ROOM_M)
    departure_m = towards * (situation.fix.offset_m - threat.line_m)
    leaving_m_s = towards * motion.speed_m_s * math.sin(math.radians(motion.course_off_deg))
    side_gaps_m = [path.side_gap_m(to_starboard) for path in (threat.straight, threat.river)]
    return [
        min(threat.seconds, 200.0) / 60 - 1,
        math.log(threat.straight.antenna_run_m / 400 + 0.05),
        *(math.exp(-2 * max(gap_m, 0.0) / error_m) for gap_m in threat.gaps_m),
        # Where each path arrives: 1 on the traffic's line, 0 grazing the pier, below 0 on or beyond it.
        *(_within(gap_m / room_m, -1.5, 1.5) for gap_m in side_gaps_m),
        *(_within(gap_m / error_m, -2, 2) for gap_m in side_gaps_m),
        # Where it is: 0 on the traffic's line, 1 in line with the pier.
        _within(1 - (whole_room_m - departure_m) / room_m, -1.5, 2.5),
        math.asinh(departure_m / whole_room_m),
        _within(100 * leaving_m_s / room_m, -2, 2),
        _within((90 - abs(90 - abs(motion.course_off_deg))) / 15, 0, 2),
        # Below 0 where its turning fits going straight on better than following the river.
        math.tanh((motion.turn_deg_s**2 - motion.turn_off_deg_s**2) / (4 * YAW_DEG_S**2)),
        _within(to_starboard * motion.turn_deg_s / (2 * YAW_DEG_S), -3, 3),
        _within(to_starboard * motion.turn_off_deg_s / (2 * YAW_DEG_S), -3, 3),
        _within(math.log(motion.speed_m_s / 3), -2, 1),
        float(threat.stopping),
        # The opening and the hull.
        _within(math.log(room_m / error_m), -1, 2.5),
        _within(math.log(whole_room_m / 40), -2, 1.5),
        _within(math.asinh(towards * threat.line_m / whole_room_m), -2, 2),
        _within(math.log(_reach_m(threat) / 10), -1, 1.2),
        min(threat.swath.ahead_m / motion.speed_m_s / 30, 3),
        # How far the track can be trusted.
        min(motion.jitter_deg, 3),
        min(track.interval_s, 30) / 15,
        float(track.sensors == "radar"),
        min(track.radar_error_m / 4, 3),
        min(4 * track.radar_error_m / room_m, 3),
    ]


def _reach_m(threat: Threat) -> float:
    """Half the width of hull and pier together."""
    return (threat.river.far_m - threat.river.near_m) / 2


def _within(value: float, least: float, most: float) -> float:
    return least if value < least else most if value > most else value
