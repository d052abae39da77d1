"""Passages to learn from, each with the threats that it posed.

Harmless ones are recorded and simulated. Strikes are all simulated: on invented rivers, and by bending
harmless passages on to a pier.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from itertools import chain
from multiprocessing import get_context
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray
from tqdm import tqdm

from edge.conditions import Conditions
from edge.hazards.base import Situation
from edge.hazards.signs import Wake
from edge.hazards.threat import Threat, threats_of
from edge.simulator.bent import RunUp, bends, cut_short, passed_at_m, run_ups
from edge.simulator.plan import DoesNotFit
from edge.simulator.rivers import random_river
from edge.simulator.sensors import Reception
from edge.simulator.traffic import Simulator
from edge.simulator.voyage import Sensors, Voyage
from edge.site.load import parse_site
from edge.site.model import Site
from edge.tracking.track import Track
from edge.tracking.tracker import Tracker
from export.strike_odds.moved import with_bridges_moved
from firmware_bridge.reports import Position, Report, Static

_TRAINING_RIVERS = range(1000, 2200)
_CASES = {
    "normal": 12,
    "late_correction": 5,
    "giving_way": 3,
    "sheer": 3,
    "steering_failure": 3,
    "silent_on_collision_course": 1,
    **dict.fromkeys(("overtaking", "changing_pace", "reception_gap", "position_glitch", "berthing"), 1),
    **dict.fromkeys(("u_turn", "crossing", "anchoring", "wrong_span", "power_loss"), 1),
}
_SENSORS: tuple[Sensors, ...] = ("ais", "radar", "both")
_RUN_UP_S = 480.0  # nothing earlier bears on a strike
_BENT_WEIGHT = 0.5  # each passage is bent in several ways
# The share of reports kept, whether sizes are, and how far aside the bridge is put.
_RECEPTIONS = [(1.0, True, 0), (0.6, False, 0), (0.3, True, 0), (1.0, True, 5), (0.7, True, -5)]
_OTHER_PLACES = 30
_CLEAR_PASS_M = 18.0  # from antenna to pier; nobody was steering for a bridge that was not there


class Row(NamedTuple):
    time_s: float
    threat: Threat
    signs: NDArray[np.float64]


class Episode(NamedTuple):
    signs: NDArray[np.float32]  # a row a threat
    weights: NDArray[np.float32]
    struck: bool


def simulated_rivers() -> list[Episode]:
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        rivers = pool.map(simulated_episodes, _TRAINING_RIVERS, chunksize=10)
        return list(
            chain.from_iterable(tqdm(rivers, total=len(_TRAINING_RIVERS), unit="river", disable=None))
        )


def simulated_episodes(seed: int) -> list[Episode]:
    rng, document = np.random.default_rng(seed), random_river(seed)
    thickness = rng.choice([1, 1, rng.uniform(0.5, 2.5)])
    for feature in document["features"]:
        if "radius_m" in feature["properties"]:
            feature["properties"]["radius_m"] *= float(thickness)
    site = parse_site(document)
    simulator = Simulator(site, seed, Reception.random(rng))
    episodes, to_bend = list[Episode](), list[Report]()
    for case in (case for case, count in _CASES.items() for _ in range(count)):
        with suppress(DoesNotFit):
            sensors = _SENSORS[rng.choice(3, p=[0.56, 0.35, 0.09])]
            voyage = simulator.voyage(case, sensors=sensors, class_b=rng.random() < 0.15)
            if "strike" not in voyage.may:
                reports = _near_the_bridge(site, voyage, [sample.report for sample in simulator.hear(voyage)])
                onsets_s = [voyage.start_s + due.earliest_s for due in voyage.must if due.kind == "strike"]
                episodes += _episodes(site, reports, 1.0, min(onsets_s, default=None))
                if (case, sensors) == ("normal", "ais") and rng.random() < 0.25:
                    to_bend += reports
    for run_up in run_ups(site, sorted(to_bend, key=lambda report: report.time_s or 0.0)):
        episodes += _changed_episodes(site, run_up, rng, _BENT_WEIGHT)
    return episodes


def recorded_episodes(site: Site, reports: list[Report]) -> list[Episode]:
    """As heard, and as they would be with fewer reports, with no size given, or a few metres aside."""
    rng, episodes = np.random.default_rng(0), list[Episode]()
    for kept, sized, aside_m in _RECEPTIONS:
        moved, heard = with_bridges_moved(site, 0, aside_m), _thinned(reports, rng, kept, sized)
        episodes += _episodes(moved, heard, 1.0)
        for run_up in () if aside_m else run_ups(moved, heard):
            episodes += _changed_episodes(moved, run_up, rng, _BENT_WEIGHT / 3)
    return episodes


def elsewhere_episodes(site: Site, reports: list[Report]) -> list[Episode]:
    """The same helmsmen, with the bridge put at other places on their river."""
    rng, episodes = np.random.default_rng(len(reports)), list[Episode]()
    moving = [report for report in reports if not isinstance(report, Position) or (report.sog_kn or 0) > 2]
    for _ in range(_OTHER_PLACES):
        moved = with_bridges_moved(
            site, rng.uniform(-2200, 2200), rng.uniform(-10, 10), rng.uniform(0.75, 1.5)
        )
        piers = [pier for bridge in moved.bridges for pier in bridge.piers]
        for run_up in run_ups(moved, _thinned(moving, rng, rng.choice([1, 1, 0.7, 0.4]), rng.random() < 0.8)):
            under_m = passed_at_m(moved, run_up)
            clear = all(abs(pier.centre_m - under_m) - pier.radius_m > _CLEAR_PASS_M for pier in piers)
            if clear and run_up.passage.span is not None:
                episodes += _episodes(moved, [*run_up.statics, *run_up.positions], 1.0)
                if rng.random() < 0.3:
                    episodes += _changed_episodes(moved, run_up, rng, _BENT_WEIGHT / 1.5)
    return episodes


def _changed_episodes(
    site: Site, run_up: RunUp, rng: np.random.Generator, weight: float
) -> Iterator[Episode]:
    for bent in bends(site, run_up, rng):
        yield from _episodes(site, bent.reports, weight, bent.from_s)
    yield from _episodes(site, cut_short(site, run_up, rng), weight)


def _thinned(reports: list[Report], rng: np.random.Generator, kept: float, sized: bool) -> list[Report]:
    return [report for report in reports if (rng.random() < kept if isinstance(report, Position) else sized)]


def _near_the_bridge(site: Site, voyage: Voyage, reports: list[Report]) -> list[Report]:
    path = shapely.points(voyage.motion.east_m[::10], voyage.motion.north_m[::10])
    apart_m = np.min([shapely.distance(bridge.line, path) for bridge in site.bridges], axis=0)
    there_s = voyage.start_s + 10 * apart_m.argmin()
    return [
        report
        for report in reports
        if -_RUN_UP_S < (after_s := (report.time_s or 0.0) - there_s) < 60
        or (after_s < 0 and isinstance(report, Static))
    ]


def _episodes(
    site: Site, reports: Iterable[Report], weight: float, wrong_from_s: float | None = None
) -> Iterator[Episode]:
    for track, rows in _rows_by_track(site, reports).items():
        if wrong_from_s is not None:
            struck = min(rows, key=lambda row: (-row.time_s, row.threat.gap_m)).threat.pier
            rows = [row for row in rows if row.time_s >= wrong_from_s and row.threat.pier is struck]
        if rows:
            # By the time that each stands for, so that a vessel that reports often counts no more.
            times_s, which = np.unique([row.time_s for row in rows], return_inverse=True)
            stands_s = np.minimum(np.diff(times_s, prepend=times_s[0] - track.interval_s), 15)[which]
            signs = np.array([row.signs for row in rows], np.float32)
            yield Episode(signs, (weight * stands_s).astype(np.float32), wrong_from_s is not None)


def _rows_by_track(site: Site, reports: Iterable[Report]) -> dict[Track, list[Row]]:
    tracker = Tracker(site)
    situations: dict[Track, Situation] = {}
    rows: dict[Track, list[Row]] = defaultdict(list)
    for report in reports:
        for track, fix in tracker.hear(report)[-1:]:
            if track not in situations:
                situations[track] = Situation(site, Conditions(), track)
            situations[track].move_to(fix)
            if threats := threats_of(situations[track]):
                wake = Wake(situations[track])
                rows[track] += [Row(fix.time_s, threat, wake.signs(threat)) for threat in threats]
    return rows
