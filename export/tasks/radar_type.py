"""Examples for `radar-type`. Any moving track with a known ship type is one."""

from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

import numpy as np

from edge.models.manifest import Card
from edge.models.radar_type import MODEL
from edge.tracking.matched import type_label
from export.archives.recording import Recording
from export.tasks.task import Example
from export.tasks.vessel_task import VesselTask, aside, labelled_pieces, public
from export.tasks.windows import Cut, cut, degraded, moving_share

_MOST_WINDOWS = 32  # of one vessel
_MOST_OVERLAPPING = 10  # of those; more teach next to nothing


class RadarTypeTask(VesselTask):
    model = MODEL
    paper = "Zhao, Ma and Li's ship type recognition from radar tracks with a multilayer perceptron"
    paper_scores = {}  # noqa: RUF012
    card = Card(
        purpose="Says whether a target is a cargo, passenger or fishing vessel, from its times and positions "
        "alone, with how far out to sea those lie. Top speed marks high_speed (over 40 kn) and stationary "
        "(under 1 kn) targets first.",
        data="Real AIS positions from the US, California and Denmark, labelled by the ship type that each "
        "vessel states. No real radar tracks: a radar's scatter is simulated.",
        credit="NOAA and BOEM MarineCadastre; Santa Barbara Amateur Radio Club via the Benioff Ocean "
        "Initiative; Danish Maritime Authority; coastline from Natural Earth.",
        limits="`passenger` includes pleasure boats and `cargo` tankers. It knows no tugs or river barges, "
        "and gives them one of its three labels. It uses the local time of day, learnt mostly from one "
        "winter day.",
    )

    def examples(self, recording: Recording, random: np.random.Generator) -> Iterator[Example]:
        stated = type_label(recording.vessel.ship_type)
        pieces = labelled_pieces(recording) if recording.spans or not stated else [(recording, stated)]
        for piece, label in pieces:
            drawn = enumerate(moving_windows(piece, label, random))
            windows = [window for index, window in drawn if window.standard or index < _MOST_OVERLAPPING]
            for window in windows:
                # A vessel that sailed all day is still one vessel.
                typical = moving_share(window.trail) >= 0.8
                weight = (1 if typical else 0.4) / len(windows) ** 0.5
                yield self.example(recording, window.trail, label, weight, not (window.standard and typical))
                for _ in range(1 if len(windows) > 4 else 3):
                    yield self.example(recording, degraded(window.trail, random), label, weight / 2, True)

    def shipped_recordings(self, data: Path, seed: int) -> Iterable[Recording]:
        # The Danish tracks were interpolated, which gives their class away.
        return chain(public(data, "us-waters"), aside(public(data, "california", "denmark-fishing")))


def moving_windows(recording: Recording, label: str, random: np.random.Generator) -> list[Cut]:
    return cut(recording, lambda rows: label if moving_share(rows) >= 0.5 else None, _MOST_WINDOWS, random)


TASK = RadarTypeTask()
