"""Examples for `forecast`: a track so far, and how the vessel then departed from holding on."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from edge.geo import KNOT_M_S, Floats
from edge.models import behaviour
from edge.models.forecast import MODEL
from edge.models.holding import HORIZONS_S, holding
from edge.models.manifest import Card
from edge.models.model import Calibration, Window
from edge.site.model import Site
from edge.tracking.track import COG_DEG, LAT, LON, REPAIRED, SOG_KN, TIME_S, Fix, Vessel
from export.archives.read import read_recordings
from export.archives.recording import Recording
from export.augment import jittered, slowed
from export.prepared import Columns, Part
from export.tasks import forecast_scores
from export.tasks.kalman import kalman_forecast_m
from export.tasks.rivers import SIMULATED, VERNON_CREDIT, placed_in, simulated_recordings, vernon_recordings
from export.tasks.task import Example, Task

_CASES = [
    *["normal", "normal", "normal", "normal", "overtaking", "late_correction", "reception_gap"],
    *["changing_pace", "giving_way", "easing_off", "berthing", "berthing", "casting_off", "casting_off"],
]
# Few, as on a real river; but without them the forecast would always promise a safe passage.
_RARE_CASES = [
    "u_turn",
    "crossing",
    "anchoring",
    "overspeed",
    "ferry",
    "steering_failure",
    "power_loss",
    "sheer",
]
_RIVERS = 240
# Not California's: its stamps are seconds out, which would teach the network to mistrust good ones.
_SEA_FILES = ("denmark-ships", "behaviour-derived")
_PER_WINDOW = 4
_PER_SIMULATED_PASSAGE = 24
_EVERY_S, _AT_SEA_EVERY_S, _AT_REST_EVERY_S = 5.0, 30.0, 900.0
# With no site, all vessels share so many reports: a few from each of many teach more than all from a few.
_REPORTS_AT_SEA, _FEWEST_REPORTS_AT_SEA, _MOST_REPORTS_AT_SEA = 200_000, 64, 3000
_LONGEST_GAP_S = 100.0  # across a longer one, where the vessel was is not known
_NEAR_BRIDGE_M = 2000.0


class ForecastTask(Task):
    model = MODEL
    paper = "Yang, Han, Liu and Gong: multi-task CNN-BiLSTM"
    paper_scores = {"next_rmse_m": 14.554, "next_rmse_kn": 0.2916, "next_rmse_deg": 2.59}  # noqa: RUF012
    card = Card(
        purpose="Position, speed and course 10 to 180 s ahead, and a radius that holds 90 % of outcomes.",
        data="Three recorded days at Vernon, recorded traffic in Danish and US waters, and simulated "
        f"passages on {_RIVERS} invented rivers. It knows the usual lanes and speeds at Vernon alone. "
        "The labels of its second task, the behaviour, are derived by rule.",
        credit=f"{VERNON_CREDIT} Denmark: Danish Maritime Authority. US: NOAA and BOEM MarineCadastre.",
        limits="It cannot foresee an order to helm or engine, and it learned mostly from safe passages, so "
        "it tends to expect one. Fit it to a station's own logs to teach it that river's lanes.",
    )

    def examples(self, recording: Recording, random: np.random.Generator) -> Iterator[Example]:
        recorded_here = recording.site is not None and recording.source != SIMULATED
        share = min(max(_REPORTS_AT_SEA // recording.fleet, _FEWEST_REPORTS_AT_SEA), _MOST_REPORTS_AT_SEA)
        if recording.site is None and recording.window_id is None and len(recording.reports) > share:
            recording = _liveliest(recording, share)
        yield from _examples(recording, random, varied=False)
        if recorded_here and recording.split == "train":
            yield from _examples(_varied(recording, random), random, varied=True)

    def shipped_recordings(self, data: Path, seed: int) -> Iterable[Recording]:
        # Vernon has few vessels. Its validation vessels helped to choose the settings, and now train too.
        vernon = (
            each if each.split == "test" else placed_in("train", each) for each in vernon_recordings(data)
        )
        return chain(vernon, recordings_without_vernon(data, seed))

    def station_recordings(self, logged: Iterable[Recording], site: Site, seed: int) -> Iterable[Recording]:
        return chain(logged, _simulated(seed))

    def calibrate(self, outputs: Columns, part: Part) -> dict[str, list[float]]:
        return forecast_scores.calibrate(outputs, part)

    def scores(self, outputs: Columns, part: Part, calibration: Calibration) -> dict[str, float]:
        return forecast_scores.scores(outputs, part, calibration)

    def reference_scores(self, part: Part) -> dict[str, dict[str, float]]:
        return forecast_scores.reference_scores(part)


def recordings_without_vernon(data: Path, seed: int) -> Iterable[Recording]:
    return chain(
        *(read_recordings([data / f"tracks/{name}.parquet"]) for name in _SEA_FILES), _simulated(seed)
    )


def _simulated(seed: int) -> Iterable[Recording]:
    return chain(
        simulated_recordings(_RIVERS, _CASES, seed), simulated_recordings(_RIVERS // 6, _RARE_CASES, seed)
    )


def _liveliest(recording: Recording, reports: int) -> Recording:
    """The stretch with the most reports at the speeds of river and harbour."""
    sog_kn = recording.reports[:, SOG_KN]
    counts = np.cumsum((sog_kn > 1) & (sog_kn < 12))
    start = int((counts[reports:] - counts[:-reports]).argmax())
    return recording.select(slice(start, start + reports))


def _varied(recording: Recording, random: np.random.Generator) -> Recording:
    """The same paths at another speed, heard less often and less well."""
    reports, pace = recording.reports.copy(), random.uniform(0.78, 1.28)
    reports[:, TIME_S] = reports[0, TIME_S] + (reports[:, TIME_S] - reports[0, TIME_S]) / pace
    reports[:, SOG_KN] = (reports[:, SOG_KN] * pace).round(1)
    reports = slowed(reports, random.choice([3, 5, 10, 10, 30]), random)
    return replace(recording, reports=jittered(reports, random.uniform(0, 1), random))


def _examples(recording: Recording, random: np.random.Generator, varied: bool) -> Iterator[Example]:
    simulated, training = recording.source == SIMULATED, recording.split == "train"
    for fixes in recording.tracks:
        measured = fixes[fixes[:, REPAIRED] == 0]
        for row in _rows(fixes, recording, random):
            site, vessel, history_s = recording.site, recording.vessel, MODEL.history_s
            if training:  # a station may have no site, no static report yet, or a new track
                site = None if random.random() < 0.06 else site
                vessel = Vessel() if random.random() < 0.25 else vessel
                history_s *= random.random() ** 2 if random.random() < 0.2 else 1
            fix = Fix._make(fixes[row].tolist())
            start = int(np.searchsorted(fixes[:, TIME_S], fix.time_s - history_s))
            window = Window(fixes[max(start - (history_s == MODEL.history_s), 0) : row + 1], site, vessel)
            if targets := _targets(window, fix, measured, references=not training):
                bridge = site.bridge_nearest(fix.along_m) if site else None
                near = (
                    bridge is not None
                    and np.hypot(bridge.along_m - fix.along_m, fix.offset_m) < _NEAR_BRIDGE_M
                )
                about = {
                    "simulated": simulated,
                    "altered": varied,
                    "has_site": site is not None,
                    "near_bridge": near,
                }
                label = recording.label_at(fix.time_s)
                yield Example(window, label if label in behaviour.MODEL.labels else None, targets | about)


def _rows(fixes: Floats, recording: Recording, random: np.random.Generator) -> list[int]:
    times_s, usable = fixes[:, TIME_S], fixes[:, REPAIRED] == 0
    if recording.window_id is not None:
        count = _PER_SIMULATED_PASSAGE if recording.source == SIMULATED else _PER_WINDOW
        return [int(row) for row in random.permutation(np.flatnonzero(usable))[:count]]
    moving_every_s = _EVERY_S if recording.site else _AT_SEA_EVERY_S
    due = [np.diff(times_s // every_s, prepend=-1) != 0 for every_s in (moving_every_s, _AT_REST_EVERY_S)]
    return [int(row) for row in np.flatnonzero(usable & np.where(fixes[:, SOG_KN] > 0.5, *due))]


def _targets(window: Window, fix: Fix, measured: Floats, references: bool) -> dict[str, ArrayLike]:
    """Each outcome is a row a horizon: metres ahead and to starboard of holding on, then metres a second."""
    times_s, later_s = measured[:, TIME_S], fix.time_s + HORIZONS_S
    after = np.minimum(np.searchsorted(times_s, later_s), len(times_s) - 1)
    known = (later_s <= times_s[-1]) & (
        times_s[after] - times_s[after - 1] <= np.minimum(_LONGEST_GAP_S, 25 + HORIZONS_S)
    )
    if not known.any():
        return {}
    held, near = holding(fix, window.site), measured[max(after[0] - 1, 0) : after[-1] + 1]
    east_m, north_m = held.plane.to_metres(near[:, LAT], near[:, LON])
    velocities_m_s = near[:, SOG_KN] * KNOT_M_S * np.exp(1j * np.radians(near[:, COG_DEG]))
    turn_ahead = np.exp(-1j * held.courses_rad)

    def departure(places_m: np.ndarray, velocities_m_s: np.ndarray | complex) -> Floats:
        places_m = (places_m - held.path_m) * turn_ahead
        velocities_m_s = velocities_m_s * turn_ahead - fix.sog_kn * KNOT_M_S
        return np.column_stack([places_m, velocities_m_s]).view(float)

    now_m_s = fix.sog_kn * KNOT_M_S * np.exp(1j * np.radians(fix.cog_deg))
    reckoned = departure(held.start_m + now_m_s * HORIZONS_S, now_m_s)
    return {
        "outcome": departure(
            *(np.interp(later_s, near[:, TIME_S], each) for each in (north_m + 1j * east_m, velocities_m_s))
        ),
        "known": known,
        "sog_kn": fix.sog_kn,
        "dead_reckoning": reckoned,
        # Only scores use it, and it is slow.
        "kalman": departure(*kalman_forecast_m(window.fixes, held.plane)) if references else reckoned,
    }


TASK = ForecastTask()
