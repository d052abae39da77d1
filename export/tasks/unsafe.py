"""Examples for `unsafe`: a manoeuvre is labelled from its start, which the rules can only confirm later."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np

from edge.conditions import Conditions
from edge.geo import Floats
from edge.hazards.base import Situation
from edge.hazards.registry import HAZARDS
from edge.models.manifest import Card
from edge.models.model import Calibration, Window
from edge.models.unsafe import BREACHES, MODEL, NORMAL, allowed_at
from edge.simulator.cases import CASES, WORKING
from edge.site.model import Site
from edge.tracking.track import COG_DEG, DOWNSTREAM_DEG, REPAIRED, SOG_KN, TIME_S, Fix, Track
from export.archives.recording import Recording, Span
from export.prepared import Columns, Part
from export.tasks.rivers import SIMULATED, VERNON_CREDIT, simulated_recordings, vernon_recordings
from export.tasks.task import Example, Task

_CASES = [
    *(case for case in CASES if case not in ("shared_mmsi", "at_berth", "ferry", "turn_outside_zone")),
    *WORKING,
    "giving_way",
    *["overspeed", "u_turn", "crossing"] * 3,
    "anchoring",
    "near_limit",
]
_RIVERS = 2000
_RIVERS_FOR_A_STATION = 250
_PER_MANOEUVRE, _PER_SIMULATED_PASSAGE = 14, 14
_RECORDED_EVERY_S = 4.0
_AT_REST_EVERY_S = 300.0
_BEFORE_THE_RULE_S = 30.0  # a recorded manoeuvre is taken to begin this long before the rule proves it
_LONGEST_LABELLED_S = 480.0  # the rest of a long stop teaches nothing more
# A turn that is over stays in the window for a time, and is then neither one thing nor the other.
_AFTERMATH_S = 150.0
_VISIBLE_AFTER_S = 20.0  # two reports; before them a ship has hardly answered its helm or engine


class UnsafeTask(Task):
    model = MODEL
    paper = "AIS data-based detection of unsafe ship behaviors in bridge waterways"
    paper_scores = {"macro_f1": 0.9149, "accuracy": 0.9127, "precision": 0.9090, "recall": 0.9208}  # noqa: RUF012
    card = Card(
        purpose="Names overspeed, a U-turn, a crossing or anchoring in a bridge zone as it begins.",
        data=f"Simulated passages on {_RIVERS} invented rivers, labelled by the simulator from the start of "
        "each manoeuvre, and three recorded days at Vernon, labelled by the rules.",
        credit=VERNON_CREDIT,
        limits="Nearly every breach that it learned from is simulated. It needs a site and 25 s of track. A "
        "U-turn and a crossing look alike as they start. It raises only cautions.",
    )

    def examples(self, recording: Recording, random: np.random.Generator) -> Iterator[Example]:
        if (site := recording.site) is None:
            return
        simulated = recording.source == SIMULATED
        for fixes in recording.tracks:
            spans = [*(() if simulated else _spans_by_rule(fixes, site)), *recording.spans]
            manoeuvres = [span for span in spans if span.label != NORMAL]
            labelled = replace(recording, spans=spans)
            for row in _simulated_rows(fixes, manoeuvres, random) if simulated else _recorded_rows(fixes):
                fix = Fix._make(fixes[row].tolist())
                label, allowed = labelled.label_at(fix.time_s) or NORMAL, allowed_at(site, fix)
                if label in allowed or (allowed and label == NORMAL) or _in_aftermath(fix.time_s, manoeuvres):
                    continue  # where a site allows it, the station does not ask the network
                began_s = max((span.start_s for span in manoeuvres if span.start_s <= fix.time_s), default=0)
                since_s = np.inf if label == NORMAL else fix.time_s - began_s
                seen = fixes[
                    max(np.searchsorted(fixes[:, TIME_S], fix.time_s - MODEL.history_s) - 1, 0) : row + 1
                ]
                if recording.split == "train" and random.random() < 0.1:  # a vessel just come into range
                    seen = seen[random.integers(len(seen)) :]
                targets = {"since_s": min(since_s, 1e6), "simulated": simulated}
                yield Example(Window(seen, site, recording.vessel), label, targets)

    def shipped_recordings(self, data: Path, seed: int) -> Iterable[Recording]:
        return chain(vernon_recordings(data), simulated_recordings(_RIVERS, _CASES, seed))

    def station_recordings(self, logged: Iterable[Recording], site: Site, seed: int) -> Iterable[Recording]:
        """A station's logs hold too few breaches, so they are simulated there as well."""
        at_home = simulated_recordings(_RIVERS_FOR_A_STATION // 2, _CASES, seed + 1, site)
        return chain(logged, at_home, simulated_recordings(_RIVERS_FOR_A_STATION, _CASES, seed))

    def scores(self, outputs: Columns, part: Part, calibration: Calibration) -> dict[str, float]:
        """On simulated rivers, if there are any: recordings are nearly all normal, and would flatter it."""
        rows = part["simulated"] == part["simulated"].max()

        def of(chosen: np.ndarray) -> dict[str, float]:
            return Task.scores(self, {"logits": outputs["logits"][chosen]}, part.select(chosen), calibration)

        visible = rows & (part["since_s"] >= _VISIBLE_AFTER_S)
        return of(visible if visible.any() else rows) | {"macro_f1_from_first_second": of(rows)["macro_f1"]}


def _simulated_rows(fixes: Floats, manoeuvres: list[Span], random: np.random.Generator) -> list[int]:
    times_s, measured = fixes[:, TIME_S], fixes[:, REPAIRED] == 0
    # Most of a passage is steady, and what is worth learning is where it is not.
    stir = 0.15 + np.minimum(np.abs(fixes[:, SOG_KN] - np.interp(times_s - 40, times_s, fixes[:, SOG_KN])), 1)
    off_course = np.abs(np.sin(np.radians(fixes[:, COG_DEG] - fixes[:, DOWNSTREAM_DEG])))
    chances = (stir + np.minimum(4 * off_course, 1) * (fixes[:, SOG_KN] > 1)) * measured
    rows = random.choice(len(fixes), _PER_SIMULATED_PASSAGE, p=chances / chances.sum()).tolist()
    for span in manoeuvres:
        during = (
            measured
            & (times_s >= span.start_s)
            & (times_s <= min(span.end_s, span.start_s + _LONGEST_LABELLED_S))
        )
        rows += random.permutation(np.flatnonzero(during))[:_PER_MANOEUVRE].tolist()
    return sorted(set(rows))


def _recorded_rows(fixes: Floats) -> list[int]:
    every_s = np.where(fixes[:, SOG_KN] < 0.5, _AT_REST_EVERY_S, _RECORDED_EVERY_S)
    due = np.diff(fixes[:, TIME_S] // every_s, prepend=-1) != 0
    return [int(row) for row in np.flatnonzero(due & (fixes[:, REPAIRED] == 0))]


def _in_aftermath(time_s: float, manoeuvres: list[Span]) -> bool:
    turns = (span for span in manoeuvres if span.label in ("u_turn", "crossing"))
    return any(0 < time_s - span.end_s < _AFTERMATH_S for span in turns)


def _spans_by_rule(fixes: Floats, site: Site) -> list[Span]:
    first, *later = map(Fix._make, fixes.tolist())
    track = Track("", None, first)
    situation = Situation(site, Conditions(), track)
    hazards = [hazard(situation) for hazard in HAZARDS if hazard.kind and hazard.kind.name in BREACHES]
    spans: dict[tuple[str, float], Span] = {}
    began_s: dict[str, float] = {}
    for fix in later:
        track.append(fix)
        if fix.repaired:
            continue
        situation.move_to(fix)
        for hazard in hazards:
            was_found, hazard.finding = hazard.finding, hazard.on_fix(fix)
            if finding := hazard.finding:
                if not was_found:
                    proof_s = finding.evidence.get("duration_s", 0) if finding.kind == "anchoring" else 0
                    began_s[finding.kind] = fix.time_s - proof_s - _BEFORE_THE_RULE_S
                spans[finding.kind, began_s[finding.kind]] = Span(
                    began_s[finding.kind], fix.time_s, finding.kind
                )
    return list(spans.values())


TASK = UnsafeTask()
