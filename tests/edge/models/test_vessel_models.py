"""The features of the four vessel classifiers, and what the shipped files say of made-up tracks."""

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.geo import KNOT_M_S, Plane
from edge.models.advisor import load_advisor
from edge.models.behaviour import present_spell
from edge.models.bundle import SHIPPED, load_bundle
from edge.models.coast import COASTLINE_VARIABLE, coast_distance_km, offshore_km
from edge.models.model import Window
from edge.models.motion import Path, latest_fixes
from edge.models.radar_type import by_top_speed
from edge.models.voyage_points import paper_points
from edge.tracking.track import Vessel
from edge.tracking.tracker import Tracker
from export.augment import jittered, turned
from firmware_bridge.errors import InputError
from firmware_bridge.reports import Position

START_S = 1_750_000_020
VESSEL_MODELS = ("behaviour", "radar-type", "fishing", "gear")


def sailed(speeds_kn, step_s=60, turns_deg=0.0, place=(30.0, 123.0)):
    """A trail with a fix for each speed."""
    speeds_kn = np.asarray(speeds_kn, float)
    courses_deg = 80 + np.cumsum(np.broadcast_to(turns_deg, speeds_kn.shape))
    path_m = np.cumsum(speeds_kn * KNOT_M_S * step_s * np.exp(1j * np.radians(courses_deg)))
    lat, lon = Plane(*place).to_degrees(path_m.imag, path_m.real)
    times_s = START_S + step_s * np.arange(len(speeds_kn))
    return np.column_stack([times_s, lat, lon, speeds_kn, courses_deg % 360, np.full(len(lat), np.nan)])


def wandering(count, step_s, place=(30.0, 123.0)):
    random = np.random.default_rng(1)
    return sailed(random.uniform(2, 9, count), step_s, random.normal(0, 20, count), place)


def trawling(days, place=(30.0, 123.0)):
    """Three hours' towing to and fro, half an hour's hauling, and an hour's steaming to the next tow."""
    random = np.random.default_rng(2)
    speeds_kn = np.resize([3.2] * 12 + [1.0] * 2 + [3.2] * 12 + [1.0] * 2 + [9.0] * 3, days * 96)
    turns_deg = np.where(speeds_kn == 1, 90, 0) + random.normal(0, 8, len(speeds_kn))
    return sailed(speeds_kn + random.normal(0, 0.2, len(speeds_kn)), 900, turns_deg, place)


@pytest.fixture(scope="module")
def answer():
    models = load_bundle(SHIPPED)

    def answer(name, trail):
        model, runtime, _ = models[name]
        return model.answer(Window(model.memory.thinned(trail), None, Vessel()), runtime)

    return answer


@given(angle_deg=st.floats(0, 360), mirror=st.booleans(), place=st.sampled_from([(-40, 179.99), (55, -3)]))
def test_motion_does_not_depend_on_place_course_or_hand(angle_deg, mirror, place):
    moved = turned(wandering(64, 70, place), angle_deg, mirror)
    assert Path(moved).summary() == pytest.approx(Path(wandering(64, 70)).summary(), abs=0.15)


@pytest.mark.parametrize("step_s", [2, 10, 30, 180, 900])
def test_a_ship_on_passage_at_any_interval(answer, step_s):
    trail = jittered(sailed(np.full(max(20, 3600 // step_s), 13.0), step_s), 1, np.random.default_rng(0))
    assert answer("behaviour", trail).label == "under_way"
    assert answer("radar-type", trail).label == "cargo"


def test_lying_still_is_moored_and_swinging_is_at_anchor(answer):
    random = np.random.default_rng(0)
    still = jittered(sailed(np.zeros(64), 180), 1, random)
    still[:, 5] = 57
    assert answer("behaviour", still).label == "moored"
    swinging = jittered(sailed(np.full(64, 0.1), 180, turns_deg=3), 3, random)
    swinging[:, 5] = (swinging[:, 4] + 90).round() % 360
    assert answer("behaviour", swinging).label == "at_anchor"


def test_a_trawler_and_a_freighter(answer):
    assert answer("fishing", trawling(10)).label == "fishing"
    assert answer("gear", trawling(10)).label == "trawler"
    freighter = sailed(np.random.default_rng(0).normal(15, 0.2, 600), 900)
    assert answer("fishing", freighter).label == "other"


@pytest.mark.parametrize("hours", [0, 5, 12])
@pytest.mark.parametrize("place", [(-45, 179.9), (0, -30), (78, 10)])
def test_a_trawler_is_one_in_any_sea_and_by_a_wrong_clock(answer, place, hours):
    trail = trawling(10, place)
    trail[:, 0] += 3600 * hours
    assert answer("gear", trail).label == "trawler"


def test_too_little_track_is_no_answer(answer):
    assert [answer(name, wandering(5, 60)) for name in VESSEL_MODELS] == [None] * 4
    dense_but_brief = wandering(1000, 20)
    assert answer("behaviour", dense_but_brief)
    assert answer("fishing", dense_but_brief) is answer("gear", dense_but_brief) is None


@pytest.mark.parametrize(
    ("speeds_kn", "kept"),
    [
        ([8] * 40 + [0] * 20, 20),  # came to rest
        ([0] * 40 + [8] * 20, 20),  # got under way
        ([8] * 30 + [0] * 10 + [8] * 20, 60),  # a ferry's call
        ([0] * 55 + [2] * 5, 60),  # a sheer at anchor
        ([8] * 10 + [0] * 20 + [2] + [0] * 29, 50),
    ],
)
def test_behaviour_is_judged_on_the_present_spell(speeds_kn, kept):
    assert len(present_spell(sailed(speeds_kn))) == kept


@pytest.mark.parametrize(("column", "shift"), [(0, 7200), (1, 2.0)])
def test_a_window_ends_at_a_gap_or_a_jump(column, shift):
    trail = sailed(np.full(50, 8.0))
    trail[30:, column] += shift
    assert np.array_equal(latest_fixes(trail), trail[30:], equal_nan=True)


@pytest.mark.parametrize("step_s", [15, 60, 180])
@pytest.mark.parametrize(("speed_kn", "gate"), [(0, "stationary"), (2, None), (35, None), (45, "high_speed")])
def test_speed_gates_hold_through_a_radars_scatter(step_s, speed_kn, gate):
    trail = jittered(sailed(np.full(40, speed_kn), step_s), 15, np.random.default_rng(0))
    assert by_top_speed(trail) == gate


def test_radar_type_reads_only_times_and_positions(answer):
    trail = wandering(64, 70)
    blind = np.column_stack([trail[:, :3], np.zeros((64, 3))])
    assert answer("radar-type", blind) == answer("radar-type", trail)


def test_a_station_names_gear_only_for_a_fishing_vessel_and_remembers_it_over_a_restart():
    def labels_after(advisor, trail):
        tracker = Tracker()
        for time_s, lat, lon, sog_kn, cog_deg, _ in trail.tolist():
            report = Position(time_s=time_s, mmsi=412000001, lat=lat, lon=lon, sog_kn=sog_kn, cog_deg=cog_deg)
            for track, _ in tracker.hear(report)[-1:]:
                advisor.advise(track)
        return {name: label.label for name, label in track.labels.items()}

    before, after, trail = load_advisor(None), load_advisor(None), trawling(4)
    labels_after(before, trail[:-4])
    after.restore_memory(before.dump_memory())
    assert labels_after(after, trail[-4:])["gear"] == "trawler"
    freighter = labels_after(load_advisor(None), sailed(np.full(200, 15.0), 900))
    assert freighter["fishing"] == "other"
    assert "gear" not in freighter


def test_paper_4s_cleaning_and_features():
    trail = sailed([5] * 12 + [16] + [5] * 9, 300, place=(0.0, -150.0))
    trail[-5:, 0] += 2 * 86_400  # a run of its own, and too short
    points = paper_points(trail)
    assert points.shape == (16, 17)
    month, _, lon, _, _, course, speed, step, minutes, *_, to_180 = points[1]
    assert (month, lon, course) == pytest.approx((0, 210 / 18, 80 / 180), abs=0.01)
    assert np.expm1([speed, step, minutes, to_180]) == pytest.approx([5, 0.772, 5, 3337], rel=0.01)


def test_distance_to_the_packaged_coast():
    dover_strait, mid_atlantic = coast_distance_km(np.array([51.0, 25.0]), np.array([1.5, -40.0]))
    assert 10 < dover_strait < 20
    assert 1400 < mid_atlantic < 1900


@pytest.mark.parametrize(
    ("lat", "lon", "least_km", "most_km"),
    [
        (51.0, 1.5, 10, 20),  # the Strait of Dover
        (30.55, 114.28, -700, -500),  # the Yangtze at Wuhan
        (43.0, -87.0, -1200, -800),  # Lake Michigan
        (-40.0, 180.0, 100, 300),
        (67.0, -179.9, -200, -15),
        (-34.0, 151.0, -30, -2),
        (88.0, 0.0, 400, 1000),
    ],
)
def test_the_sea_is_told_from_the_land(lat, lon, least_km, most_km):
    assert least_km < offshore_km(lat, lon) < most_km


def test_radar_type_answers_alike_on_any_river(answer):
    yangtze, ingoda = (answer("radar-type", wandering(64, 70, (lat, 114.28))) for lat in (30.55, 52.0))
    assert yangtze.label == ingoda.label
    assert yangtze.confidence == pytest.approx(ingoda.confidence, abs=0.02)


def test_the_users_own_coastline(tmp_path, monkeypatch):
    island = {"type": "Polygon", "coordinates": [[[10, 0], [11, 0], [11, 1], [10, 1], [10, 0]]]}
    features = [{"type": "Feature", "properties": {}, "geometry": island}]
    good, bad = tmp_path / "island.geojson", tmp_path / "metres.geojson"
    good.write_text(json.dumps({"type": "FeatureCollection", "features": features}), encoding="utf-8-sig")
    bad.write_text(json.dumps({"type": "LineString", "coordinates": [[5e5, 4e6], [6e5, 4e6]]}))
    monkeypatch.setenv(COASTLINE_VARIABLE, str(good))
    assert coast_distance_km(np.array([0.5]), np.array([9.0])) == pytest.approx([111.2], abs=0.2)
    for path, cause in ((bad, "in degrees"), (tmp_path / "missing.geojson", "cannot read")):
        monkeypatch.setenv(COASTLINE_VARIABLE, str(path))
        with pytest.raises(InputError, match=cause):
            coast_distance_km(np.array([0.5]), np.array([9.0]))
