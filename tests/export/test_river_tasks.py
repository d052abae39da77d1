from dataclasses import replace

import numpy as np
import pytest

from edge.geo import KNOT_M_S, Plane
from edge.models.holding import HORIZONS_S
from edge.site.load import load_site
from edge.tracking.fixes import make_fix
from edge.tracking.track import TIME_S
from export.archives.recording import Recording, Span
from export.assess import Candidate
from export.networks.network import networks_for
from export.prepare import prepare
from export.tasks import forecast, unsafe
from export.tasks.kalman import kalman_forecast_m
from export.tasks.rivers import simulated_recordings
from export.tasks.task import task_named
from export.training.run import train
from tests.support import VERNON, WUHAN


def as_logged(case, count=1, site_path=WUHAN):
    """Simulated passages as a station's own logs: unlabelled, and each a vessel of its own."""
    recordings = simulated_recordings(count, [case], 7, load_site(site_path))
    return [replace(each, source="log", spans=(), window_id=None) for each in recordings]


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    cases = ["normal", "u_turn"]
    return {
        task.model.name: prepare(
            task, simulated_recordings(16, cases, 0), tmp_path_factory.mktemp("examples")
        )
        for task in (forecast.TASK, unsafe.TASK)
    }


@pytest.mark.parametrize(
    ("model", "network"),
    [
        *(("forecast", name) for name in ("residual", "cnn-bilstm", "bp", "cnn", "bilstm")),
        *(("unsafe", name) for name in ("perceptron", "pso-lstm", "pso-lstm-fairway")),
    ],
)
def test_each_network_trains_and_its_int8_file_scores_as_the_float_one(prepared, tmp_path, model, network):
    run = train(prepared[model], tmp_path, networks_for(model)[network], {"epochs": 2})
    exact, int8 = (next(iter(Candidate(run, int8).scores("validation").values())) for int8 in (False, True))
    assert int8 == pytest.approx(exact, rel=0.1)


def test_a_fit_learns_where_a_rivers_traffic_speeds_up(tmp_path):
    recordings = as_logged("normal", 24, VERNON)  # one bridge, so that every passage covers the same water
    site = recordings[0].site
    for recording in recordings:
        reports = recording.reports
        along_m = [site.fairway.locate(*site.plane.to_metres(lat, lon))[0] for lat, lon in reports[:, 1:3]]
        reports[:, 3] += 0.5 * np.sin(np.array(along_m) / 300)
    examples = prepare(forecast.TASK, recordings, tmp_path).part("train")
    lanes = (
        networks_for("forecast")["residual"]
        .build(examples, forecast.MODEL.inputs[:3], {"members": 1, "hidden": 8, "noise": 0, "dropout": 0})
        .lanes
    )
    along_m = np.arange(3000, 5000, 10)
    learned_m_s = np.diff(lanes.table[lanes.reach_bins + along_m // 10, 2].numpy())
    assert np.corrcoef(learned_m_s, np.diff(np.sin(along_m / 300)))[0, 1] > 0.9


def test_logged_breaches_take_the_rules_label_unless_the_user_gave_one():
    (recording,) = as_logged("overspeed")

    def labels(recording):
        return {example.label for example in unsafe.TASK.examples(recording, np.random.default_rng(0))}

    assert labels(recording) == {"normal", "overspeed"}
    marked_false = Span(*recording.reports[[0, -1], TIME_S], "normal")
    assert labels(replace(recording, spans=[marked_false])) == {"normal"}


def test_the_kalman_filter_averages_out_noise():
    plane, random = Plane(30, 114), np.random.default_rng(0)
    misses_m = []
    for _ in range(50):
        places = (
            (t, plane.to_degrees(random.normal(0, 3), 4 * t + random.normal(0, 3))) for t in range(-40, 1, 2)
        )
        fixes = np.array([make_fix(None, t, *place, 4 / KNOT_M_S, 0) for t, place in places])
        misses_m.append(abs(kalman_forecast_m(fixes, plane)[0][0] - 4 * HORIZONS_S[0]))
    assert np.mean(misses_m) < 2  # the last fix alone is 3.8 m out


@pytest.mark.parametrize(("fleet", "least", "most"), [(1, 550, 600), (10_000, 50, 64)])
def test_a_large_archive_gives_a_few_forecasts_from_each_vessel(fleet, least, most):
    reports = np.full((600, 7), np.nan)
    minutes = np.arange(600)
    reports[:, :5] = np.column_stack(
        [1.7e9 + 60 * minutes, 50 + minutes / 360, *np.tile([[0], [10], [0]], 600)]
    )
    recording = Recording(244_000_001, reports, fleet=fleet)
    assert least < len(list(task_named("forecast").examples(recording, recording.random(0)))) <= most
