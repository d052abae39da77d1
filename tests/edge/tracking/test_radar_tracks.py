import csv
import io
import math

import numpy as np
import pytest
from msgspec.structs import replace

from edge.core import Core
from edge.geo import KNOT_M_S
from edge.site.load import load_site
from edge.tracking.matched import MatchedTracks
from edge.tracking.track import OFFSET_M, TIME_S
from edge.tracking.tracker import Tracker
from firmware_bridge.reports import OwnPosition, RadarTarget
from tests.benchmarks.bench_radar import dense_share_right
from tests.river import ANTENNA, MMSI, RIVER, START_S, River, merged, story
from tests.support import WUHAN

FAST = RIVER.sail(0, -1450, 0, 14.5, (380, 14.5, 0))


def between(reports, from_s, to_s):
    return [report for report in reports if from_s <= report.time_s - START_S < to_s]


def ais(rows, **more):
    return RIVER.ais(rows, to_bow_m=10, **more)


@pytest.mark.parametrize(
    ("ais_spans", "radar_spans"),
    [
        ([(0, 380)], [(0, 380)]),
        ([(0, 100)], [(0, 380)]),
        ([(150, 380)], [(0, 380)]),
        ([(0, 380)], [(100, 200)]),
        ([(0, 100), (250, 380)], [(50, 300)]),
        ([], [(0, 150), (170, 380)]),
    ],
)
def test_one_vessel_is_one_track_and_one_alert_as_sensors_come_and_go(ais_spans, radar_spans):
    streams = [between(ais(FAST), *span) for span in ais_spans]
    streams += [between(RIVER.radar(FAST, number), *span) for number, span in enumerate(radar_spans)]
    core = Core(RIVER.site)
    events = RIVER.events(*streams, core=core, kind="overspeed")
    assert story(events) == ["raised warning"]
    (track,) = core.tracks.values()
    assert track.mmsi == (MMSI if ais_spans else None) and track.last.time_s > START_S + 365
    assert abs(track.history()[:, OFFSET_M]).max() < 12


@pytest.mark.parametrize("lat", [-45.0, 0.0, 70.0])
def test_a_vessel_stays_one_track_as_it_crosses_the_antimeridian(lat):
    river = River(lat=lat, lon=179.9995)
    rows, tracker = river.sail(-400, -500, 90, 8, (200, 8, 90)), Tracker(river.site)
    for report in merged(river.ais(rows, every_s=30, to_bow_m=10), river.radar(rows)):
        tracker.hear(report)
    (track,) = tracker.tracks.values()
    assert not tracker.dropped and track.sensors == "both" and -180 < track.last.lon < -179.9
    history = track.history()
    assert history[:, OFFSET_M] == pytest.approx(-400 + 8 * KNOT_M_S * (history[:, TIME_S] - START_S), abs=15)


def test_two_radars_see_one_vessel():
    core = Core(RIVER.site)
    events = RIVER.events(RIVER.radar(FAST), RIVER.radar(FAST, 7, feed="other"), core=core, kind="overspeed")
    assert len(core.tracks) == len(events) == 1


@pytest.mark.parametrize(("along_m", "course_deg", "knots"), [(-1700, 0, 11), (400, 180, 8)])
def test_vessels_that_pass_close_do_not_swap(along_m, course_deg, knots):
    rows = [
        RIVER.sail(10, -1400, 0, 8, (400, 8, 0)),
        RIVER.sail(-10, along_m, course_deg, knots, (400, knots, course_deg)),
    ]
    tracker, matched = Tracker(RIVER.site), set()
    for report in merged(ais(rows[0], every_s=30), RIVER.radar(rows[0], 0), RIVER.radar(rows[1], 1)):
        tracker.hear(report)
        if isinstance(report, RadarTarget) and (track := tracker.radar.contact_of(report).track):
            matched.add((report.number, track.mmsi))
    assert matched == {(0, MMSI), (1, None)}


def test_a_round_that_takes_several_steps_matches_every_target_and_passes_over_a_lost_one(monkeypatch):
    monkeypatch.setattr("edge.tracking.radar._STEP_CONTACTS", 2)
    rows = [RIVER.sail(0, -1400 + 150 * number, 0, 8, (60, 8, 0)) for number in range(9)]
    streams = [ais(each, mmsi=MMSI + number) for number, each in enumerate(rows)]
    streams += [RIVER.radar(each, number) for number, each in enumerate(rows)]
    lost = RadarTarget(time_s=START_S + 30.5, feed="radar", number=0, status="lost")
    tracker, reports = Tracker(RIVER.site), merged(*streams[:12], [lost], *streams[12:])
    for report in reports:
        tracker.hear(report)
    assert [tracker.radar.contact_of(each).track.mmsi - MMSI for each in reports[-9:]] == [*range(9)]
    assert len(tracker.tracks) == 9


@pytest.mark.parametrize("lost_first", [True, False])
def test_a_reused_number_is_a_new_track(lost_first):
    other = between(RIVER.radar(RIVER.sail(-100, 1000, 180, 6, (200, 6, 180))), 100, 200)
    lost = [RadarTarget(time_s=START_S + 100, feed="radar", number=1, status="lost")] * lost_first
    core = Core(RIVER.site)
    RIVER.events(between(RIVER.radar(FAST), 0, 100), lost, other, core=core)
    assert [round(track.history()[:, OFFSET_M].mean(), -2) for track in core.tracks.values()] == [0, -100]


def test_no_ais_is_raised_for_a_vessel_and_not_for_a_buoy():
    assert story(RIVER.events(RIVER.radar(FAST), kind="no_ais")) == ["raised caution"]
    assert RIVER.events(RIVER.radar(FAST), ais(FAST, every_s=30), kind="no_ais") == []
    assert RIVER.events(RIVER.radar(RIVER.sail(100, 500, 0, 0, (1500, 0, 0)))) == []


def test_a_radar_target_that_stops_is_anchoring():
    rows = RIVER.sail(0, 100, 0, 6, (100, 6, 0), (90, 0, 0), (900, 0, 0))
    assert story(RIVER.events(RIVER.radar(rows), kind="anchoring")) == ["raised warning"]


def test_the_bearing_error_is_estimated_and_the_offset_cures_it():
    rows = RIVER.sail(0, -2400, 0, 7, (1300, 7, 0))
    for offset_deg, expected_deg in ((0, -1.5), (-1.5, 0)):
        core = Core(River(bearing_offset_deg=offset_deg).site)
        RIVER.events(ais(rows), RIVER.radar(rows, error_deg=1.5), core=core)
        assert len(core.tracks) == 1
        assert core.tracker.radar.bearing_errors()["radar"][0] == pytest.approx(expected_deg, abs=0.15)


def test_without_a_site_the_antenna_is_the_gnss_position():
    tracker = Tracker(None)
    for report in RIVER.radar(FAST)[:10]:
        tracker.hear(report)
    assert tracker.dropped == {"radar antenna not in the site": 10}
    lat, lon = RIVER.lat_lon(complex(*ANTENNA))
    for report in [OwnPosition(time_s=START_S, lat=lat, lon=lon), *RIVER.radar(FAST)[10:]]:
        tracker.hear(report)
    (track,) = tracker.tracks.values()
    assert (track.last.lat, track.last.lon) == pytest.approx(RIVER.lat_lon(FAST[-2][1]), abs=1e-4)


def test_positions_alone_give_speed_and_course():
    tracker = Tracker(RIVER.site)
    for report in RIVER.radar(FAST):
        tracker.hear(replace(report, sog_kn=None, cog_deg=None))
    (track,) = tracker.tracks.values()
    assert (
        track.last.sog_kn == pytest.approx(14.5, abs=0.5) and abs((track.last.cog_deg + 180) % 360 - 180) < 2
    )
    assert track.history()[0, TIME_S] < START_S + 40


def test_the_track_keeps_to_the_echoes_when_the_radars_vector_lags_a_turn():
    rows = RIVER.sail(0, -900, 0, 10, (90, 10, 0), (60, 10, 80), (60, 10, 80))
    reports, tracker, misses_m = RIVER.radar(rows), Tracker(RIVER.site), []
    for index, report in enumerate(reports):
        for _, fix in tracker.hear(replace(report, cog_deg=reports[max(index - 8, 0)].cog_deg)):
            east_m, north_m = RIVER.plane.to_metres(fix.lat, fix.lon)
            misses_m.append(abs(complex(east_m, north_m) - rows[3 * index][1]))
    assert len(tracker.tracks) == 1 and len(misses_m) > 60 and max(misses_m) < 25


def test_a_slow_error_in_the_radars_vector_hardly_drags_the_track():
    rows = RIVER.sail(0, -900, 0, 8, (600, 8, 0))
    tracker, asides_m = Tracker(RIVER.site), []
    for index, report in enumerate(RIVER.radar(rows)):
        wrong = replace(report, cog_deg=(report.cog_deg + 2.5 * math.sin(index / 12)) % 360)
        asides_m += [abs(fix.offset_m) for _, fix in tracker.hear(wrong)]
    assert len(asides_m) > 180 and sum(asides_m) / len(asides_m) < 3.0


def test_a_wandering_echo_of_a_large_ship_is_smoothed_all_the_more():
    rows, random = RIVER.sail(0, -900, 0, 8, (600, 8, 0)), np.random.default_rng(0)
    scattered = [
        (time_s, at_m + complex(*random.normal(0, 22, 2)), velocity) for time_s, at_m, velocity in rows
    ]
    tracker = Tracker(RIVER.site)
    asides_m = [fix.offset_m for report in RIVER.radar(scattered) for _, fix in tracker.hear(report)]
    assert len(asides_m) > 180 and np.std(asides_m[30:]) < 6


def test_radar_carries_on_the_antennas_path_when_the_vessel_turns_after_its_ais_fell_silent():
    rows = RIVER.sail(0, -1400, 0, 8, (200, 8, 0), (150, 8, 60), (90, 8, 60))
    middles = [(time_s, at_m + 45 * velocity / abs(velocity), velocity) for time_s, at_m, velocity in rows]
    tracker = Tracker(RIVER.site)
    for report in merged(RIVER.ais(rows[:200], to_bow_m=100), RIVER.radar(middles)):
        tracker.hear(report)
    (track,) = tracker.tracks.values()
    _, antenna_m, _ = rows[int(track.last.time_s - START_S)]
    assert track.last.time_s > START_S + 430
    assert abs(complex(*RIVER.plane.to_metres(track.last.lat, track.last.lon)) - antenna_m) < 12


@pytest.mark.parametrize(("lost", "by_radar"), [(1, False), (3, True)])
def test_radar_fills_a_silence_but_not_one_lost_report(lost, by_radar):
    heard, tracker = ais(FAST), Tracker(RIVER.site)
    del heard[20 : 20 + lost]
    errors_m = [
        track.radar_error_m
        for report in merged(heard, RIVER.radar(FAST))
        for track, _ in tracker.hear(report)
    ]
    assert any(errors_m) == by_radar and max(errors_m) < 8


def test_matched_tracks_are_written_with_the_type_as_label():
    tracker, file = Tracker(RIVER.site), io.StringIO()
    matched = MatchedTracks(file, tracker)
    for report in merged(ais(FAST), RIVER.radar(FAST), RIVER.radar(RIVER.sail(200, 0, 0, 3, (300, 3, 0)), 2)):
        tracker.hear(report)
        matched.note(report)
    rows = list(csv.DictReader(io.StringIO(file.getvalue())))
    assert {(row["mmsi"], row["label"]) for row in rows} == {(str(MMSI), "cargo")} and len(rows) > 115


def test_dense_traffic():
    assert dense_share_right(load_site(WUHAN), seed=5) >= 0.99


@pytest.mark.parametrize(("over_kn", "by_ais", "by_radar"), [(0.3, True, False), (0.7, True, True)])
def test_a_radars_speed_must_be_further_over_the_limit(over_kn, by_ais, by_radar):
    rows = RIVER.sail(0, -1450, 0, 13 + over_kn, (200, 13 + over_kn, 0))
    steady = [replace(report, sog_kn=13 + over_kn) for report in RIVER.radar(rows)]
    assert bool(RIVER.events(ais(rows), kind="overspeed")) == by_ais
    assert bool(RIVER.events(steady, kind="overspeed")) == by_radar


def test_a_radars_vector_that_swings_round_as_the_vessel_stops_is_no_u_turn():
    rows = RIVER.sail(0, -900, 0, 6, (90, 6, 0), (60, 1, 0), (40, 1, 170), (20, 0, 170), (60, 0, 170))
    assert RIVER.events(ais(rows), kind="u_turn") and not RIVER.events(RIVER.radar(rows), kind="u_turn")
