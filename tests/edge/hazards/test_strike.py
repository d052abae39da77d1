import math

import pytest
from hypothesis import given
from hypothesis import strategies as st
from shapely import Point, affinity, box

from edge.core import Core
from edge.hazards import strike
from edge.hazards.signs import Wake
from edge.hazards.swath import pass_by, swath_of
from edge.hazards.threat import threats_of
from edge.site.load import parse_site
from edge.tracking.hull import Hull, hull_of
from edge.tracking.track import Forecast, ForecastPoint
from tests.river import RIVER, START_S, River, story

SPEED_M_S = 8 * 0.51444


def towards_pier(river=RIVER, to_bow_m=70):
    """Holds its lane, then from 1000 m out runs dead straight at Pier 3. Gives the rows and contact time."""
    rows = river.sail(0, -2000, 0, 8, (243, 8, 0))
    time_s, at_m, _ = rows[-1]
    way_m = river.place(60, 0) - at_m
    velocity = way_m / abs(way_m) * SPEED_M_S
    run_s = (abs(way_m) - to_bow_m - 4) / SPEED_M_S
    return rows + [(time_s + s, at_m + velocity * s, velocity) for s in range(1, int(run_s))], time_s + run_s


def at_level(events, level):
    return next(event for event in events if event.level == level)


@pytest.mark.parametrize("river", [RIVER, River(bend_radius_m=3000), River(bend_radius_m=-3000)])
@pytest.mark.parametrize("every_s", [2, 10, 30])
def test_one_alert_names_the_pier_counts_down_and_escalates(river, every_s):
    rows, contact_s = towards_pier(river)
    events = river.events(river.ais(rows, every_s), kind="strike", then_s=30)
    assert len({event.id for event in events}) == 1 and events[-1].level == "alarm"
    warning, alarm = at_level(events, "warning"), at_level(events, "alarm")
    assert contact_s - warning.time_s >= 60 and contact_s - alarm.time_s >= 30
    for event in (warning, alarm):
        assert (event.evidence["pier"], event.bridge) == ("Pier 3", "Bridge")
        assert event.evidence["seconds"] == pytest.approx(contact_s - event.time_s, abs=3)


def test_the_bow_of_a_long_convoy_arrives_sooner():
    def alarm_s(to_bow_m):
        reports = RIVER.ais(towards_pier()[0], to_bow_m=to_bow_m)
        return at_level(RIVER.events(reports, kind="strike"), "alarm").time_s

    assert alarm_s(30) - alarm_s(190) == pytest.approx(160 / SPEED_M_S, abs=3)


def test_a_vessel_that_falls_silent_still_reaches_alarm_and_then_may_have_hit():
    rows, contact_s = towards_pier()
    core = Core(RIVER.site)
    events = RIVER.events(RIVER.ais([row for row in rows if row[0] < contact_s - 120]), core=core, then_s=150)
    alarm = at_level(events, "alarm")
    assert contact_s - alarm.time_s >= 30 and "fell silent" in alarm.message
    assert core.open_alerts[0].message == "ANNA may have hit Pier 3 of Bridge"
    assert ("strike", "cleared") in [(event.kind, event.event) for event in core.advance(core.now_s + 200)]


def test_silence_from_three_minutes_out_on_a_plain_collision_course_reaches_alarm():
    rows = RIVER.sail(0, -2400, 1.43, 8, (395, 8, 1.43))  # it would touch 175 s after the last row
    alarm = at_level(RIVER.events(RIVER.ais(rows), kind="strike", then_s=200), "alarm")
    assert alarm.evidence["silent_s"] > 120 and alarm.evidence["seconds"] >= 45


def test_silence_in_the_lane_is_no_strike():
    events = RIVER.events(RIVER.ais(RIVER.sail(10, -1400, 0, 8, (220, 8, 0))), then_s=500)
    assert {event.kind for event in events} == {"signal_lost"}


def test_it_clears_without_alarm_when_the_vessel_corrects():
    rows = RIVER.sail(0, -1000, 3.45, 8, (135, 8, 3.45), (15, 8, -6), (45, 8, -6), (15, 8, 0), (100, 8, 0))
    assert story(RIVER.events(RIVER.ais(rows, 3), kind="strike"))[-2:] == ["escalated warning", "cleared"]


@pytest.mark.parametrize("radius_m", [700, -700, 1500, -1500, 3000])
@pytest.mark.parametrize("offset_m", [-25, 0, 25])
def test_following_a_bend_is_silent_though_the_bow_sweeps_over_the_piers(radius_m, offset_m):
    river = River(bend_radius_m=2 * radius_m)
    assert river.events(river.ais(river.sail(offset_m, -1400, 0, 9, (400, 9, 0)))) == []


def test_a_forecast_of_safety_cannot_talk_down_a_vessel_that_holds_its_course():
    class Optimist:
        def advise(self, track):
            places = [
                (s, RIVER.lat_lon(complex(0, track.last.north_m + SPEED_M_S * s))) for s in (30, 60, 120)
            ]
            track.forecast = Forecast(
                track.last.time_s, tuple(ForecastPoint(s, *at, 1, 8, 0) for s, at in places)
            )

        def forget(self, track):
            pass

    reports = RIVER.ais(towards_pier()[0])
    plain, talked = (
        RIVER.events(reports, core=Core(RIVER.site, a), kind="strike") for a in (None, Optimist())
    )
    assert at_level(talked, "warning").time_s <= at_level(plain, "warning").time_s + 10
    assert at_level(talked, "alarm").time_s == at_level(plain, "alarm").time_s


def test_no_odds_can_talk_down_a_hull_that_holds_its_way_on_to_a_pier(monkeypatch):
    monkeypatch.setattr(strike, "log_odds", lambda signs: -20.0)
    rows, contact_s = towards_pier()
    alarm = at_level(RIVER.events(RIVER.ais(rows, 2), kind="strike"), "alarm")
    assert contact_s - alarm.time_s >= 22


def test_the_second_bridge_of_two_and_a_polygon_pier():
    outline = [(52, 795), (68, 795), (68, 825), (52, 825), (52, 795)]
    more = [
        RIVER.feature("bridge", "LineString", [(-250, 800), (250, 800)], name="Lower"),
        RIVER.feature("pier", "Polygon", outline, name="Caisson"),
    ]
    site = parse_site(RIVER.document | {"features": RIVER.document["features"] + more})
    rows = RIVER.sail(0, -900, 0, 8, (230, 8, 0), (5, 8, 4.6), (160, 8, 4.6))
    events = RIVER.events(RIVER.ais(rows), core=Core(site), kind="strike")
    assert {(event.bridge, event.evidence["pier"]) for event in events} == {("Lower", "Caisson")}
    assert events[-1].level == "alarm"


def test_a_hull_drifting_broadside_sweeps_a_pier_that_its_antenna_would_miss():
    rows = RIVER.sail(10, -500, 0, 2.5, (370, 2.5, 0))
    assert RIVER.events(RIVER.ais(rows, heading=lambda _: 0.0), kind="strike") == []
    events = RIVER.events(RIVER.ais(rows, heading=lambda _: 80.0), kind="strike")
    assert at_level(events, "alarm").time_s < START_S + 350


def signs_at_the_end(river, rows):
    core = Core(river.site)
    river.events(river.ais(rows), core=core)
    situation = core.situation(*core.tracks.values())
    (threat,) = threats_of(situation)
    return Wake(situation).signs(threat)


@pytest.mark.parametrize(("side", "way"), [(-1, 1), (1, -1), (-1, -1)])
def test_the_signs_are_the_same_in_a_mirror_and_going_the_other_way(side, way):
    def signs(side, way):
        river = River(bend_radius_m=side * 3000)
        lane_deg, wrong_deg = (90 - way * (90 - side * off_deg) for off_deg in (0, 4))
        legs = (150, 8, lane_deg), (20, 8, wrong_deg), (81, 7, wrong_deg)
        return signs_at_the_end(river, river.sail(side * 5, way * -1450, lane_deg, 8, *legs))

    assert signs(side, way) == pytest.approx(signs(1, 1), abs=0.1)


def test_a_shuffle_near_a_pier_sounds_nothing():
    rows = RIVER.sail(
        40, -130, 0, 0.3, (200, 0.3, 0), (10, 1.1, 10), (25, 1.1, 10), (10, 0.1, 0), (60, 0.1, 0)
    )
    assert {event.level for event in RIVER.events(RIVER.ais(rows, 2), kind="strike")} <= {"caution"}


@pytest.mark.parametrize("sog_kn", [1, 2, 16])
def test_a_steady_run_at_a_pier_is_warned_of_in_time_at_any_speed(sog_kn):
    run_m = sog_kn * 0.51444 * 260
    course_deg = math.degrees(math.atan2(30, run_m + 74))
    rows = RIVER.sail(30, -run_m - 74, course_deg, sog_kn, (260, sog_kn, course_deg))
    events = RIVER.events(RIVER.ais(rows), kind="strike")
    assert at_level(events, "warning").time_s <= START_S + 200
    assert at_level(events, "alarm").time_s <= START_S + 230


@given(st.floats(0, 360), st.floats(-300, 300), st.floats(200, 900), st.floats(0, 12))
def test_the_gap_is_the_distance_from_the_pier_to_the_swept_strip(course_deg, abeam_m, ahead_m, radius_m):
    swath = swath_of(Hull(80, 10, 4, 7, True), course_deg, None)
    pier = affinity.rotate(Point(abeam_m, ahead_m), -course_deg, origin=(0, 0))
    strip = affinity.rotate(box(-4, 0, 7, 2000), -course_deg, origin=(0, 0))
    passing = pass_by([complex(pier.x, pier.y)], radius_m, 0j, course_deg, swath)
    assert math.isclose(max(passing.gap_m(), 0), max(strip.distance(pier) - radius_m, 0), abs_tol=1e-6)
    assert math.isclose(passing.run_m, ahead_m - 80 - radius_m, abs_tol=1e-6)


@pytest.mark.parametrize(("spans", "length_m"), [((), 100), (("West",), 100), (("West", "Main"), 144)])
def test_a_hull_of_unknown_size_is_as_long_as_the_open_spans_suggest(spans, length_m):
    features = [
        each
        for each in RIVER.document["features"]
        if each["properties"]["kind"] != "span" or each["properties"]["name"] in spans
    ]
    core = Core(parse_site(RIVER.document | {"features": features}))
    RIVER.events(RIVER.radar(RIVER.sail(0, -900, 0, 8, (60, 8, 0))), core=core)
    (hull,) = map(hull_of, core.tracks.values())
    assert hull.to_bow_m + hull.to_stern_m == pytest.approx(length_m, abs=0.5)


def test_a_long_slow_ship_whose_echo_is_its_wheelhouse_reaches_alarm_before_its_bow_touches():
    rows = RIVER.sail(60, -800, 0, 2.5, (520, 2.5, 0))
    contact_s = next(time_s for time_s, at_m, _ in rows if at_m.imag > -135)
    alarms_s = [e.time_s for e in RIVER.events(RIVER.radar(rows), kind="strike") if e.level == "alarm"]
    assert alarms_s[0] < contact_s - 25
