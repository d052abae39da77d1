"""What an AIS receiver and a radar make of a voyage."""

from dataclasses import dataclass

import numpy as np
import shapely

from edge.geo import Floats
from edge.simulator.motion import Motion, wander
from edge.simulator.voyage import Voyage
from edge.site.model import Site
from firmware_bridge.reports import Position, RadarTarget, Report, Static

_STATIC_INTERVAL_S = 360
_LONGEST_MEMORY_SWEEPS = 30
_UNDER_WAY, _MOORED = 0, 5


@dataclass(frozen=True)
class Reception:
    """Each noise is one standard deviation."""

    loss: float = 0.1
    position_m: float = 2.0
    speed_kn: float = 0.06
    stamp_s: float = 0.0  # between a fix and the time that it is stamped with
    multipath: float = 0.0  # 1 is as bad as it gets under the bridge at Vernon
    class_a_interval_s: float = 10.0  # under 14 kn on a steady course; inland sets may use less
    sweep_s: float = 3.0
    range_m: float = 8.0
    bearing_deg: float = 0.25
    lag_sweeps: tuple[float, float] = (2.0, 8.0)  # of the radar's speed and course; drawn for each target
    error_kept: float = 0.0  # from one sweep to the next, as from a radar that smooths its echoes
    echo_at_antenna: bool = False  # as from a wheelhouse; otherwise it is of the hull's middle

    @classmethod
    def random(cls, rng: np.random.Generator) -> "Reception":
        return cls(
            loss=rng.uniform(0, 0.3),
            position_m=rng.uniform(0.3, 3.5),
            speed_kn=rng.uniform(0.01, 0.12),
            stamp_s=rng.choice([0, 0.3, 0.5]),
            multipath=rng.choice([0, rng.random(), rng.random()]),
            class_a_interval_s=rng.choice([2, 5, 10, 10, 10]),
            sweep_s=rng.uniform(2, 5),
            range_m=rng.uniform(3, 12),
            bearing_deg=rng.uniform(0.1, 0.4),
            lag_sweeps=(0.0, 2.0) if rng.random() < 0.35 else (2.0, 8.0),
            error_kept=rng.choice([0, rng.uniform(0.4, 0.85)]),
            echo_at_antenna=rng.random() < 0.35,
        )


def ais_reports(site: Site, voyage: Voyage, reception: Reception, rng: np.random.Generator) -> list[Report]:
    ship, seconds = voyage.ship, _transmissions_s(voyage, reception, rng)
    seconds = seconds[_received(voyage, seconds) & (rng.random(len(seconds)) >= reception.loss)]
    count = len(seconds)
    true = voyage.motion.at(seconds + rng.normal(0, reception.stamp_s, count))
    echoes = reception.multipath * _echoes(site, true, rng)
    # A GNSS error is mostly slow.
    east_m, north_m = (
        axis
        + reception.position_m * (0.8 * wander(rng, seconds, 60, 900) + rng.normal(0, 0.6, count))
        + rng.normal(0, 4 * echoes)
        for axis in (true.east_m, true.north_m)
    )
    errors_kn = rng.normal(0, reception.speed_kn + echoes, (2, count))
    sog_kn, cog_deg = _velocity_with(true.sog_kn, true.cog_deg, *errors_kn)
    if voyage.glitch and count:
        spoilt = rng.integers(count // 4, count * 3 // 4 + 1, 3)
        if voyage.glitch == "speed":
            sog_kn[spoilt] += rng.uniform(8, 40, 3)
        else:
            east_m[spoilt] += rng.choice([-1, 1], 3) * np.exp(rng.uniform(np.log(120), np.log(5000), 3))
    lat, lon = site.plane.to_degrees(east_m, north_m)
    columns = [voyage.start_s + seconds, lat.round(6), lon.round(6), sog_kn.round(1), cog_deg.round(1) % 360]
    status = None if ship.class_b else _MOORED if voyage.case == "at_berth" else _UNDER_WAY
    positions = [
        Position(
            time_s=time_s,
            feed="ais",
            mmsi=ship.mmsi,
            lat=lat,
            lon=lon,
            sog_kn=sog_kn,
            cog_deg=cog_deg,
            heading_deg=heading_deg if ship.has_compass else None,
            status=status,
            second=int(time_s % 60),
            message_type=18 if ship.class_b else 1,
        )
        for time_s, lat, lon, sog_kn, cog_deg, heading_deg in np.column_stack(
            [*columns, true.heading_deg.round() % 360]
        ).tolist()
    ]
    static_s = np.arange(voyage.heard_from_s + rng.integers(1, 60), len(voyage.motion), _STATIC_INTERVAL_S)
    return [
        *positions,
        *(_static(voyage, second) for second in static_s[_received(voyage, static_s)].tolist()),
    ]


def radar_reports(
    site: Site, voyage: Voyage, number: int, reception: Reception, rng: np.random.Generator
) -> list[Report]:
    """Range and bearing from the site's first radar, from acquisition until the target is lost."""
    radar = site.radars[0]
    seconds = np.arange(voyage.heard_from_s + rng.uniform(0, 1), len(voyage.motion) - 1, reception.sweep_s)
    seconds = seconds[rng.random(len(seconds)) >= reception.loss / 3]
    count = len(seconds)
    antenna_east_m, antenna_north_m = site.plane.to_metres(radar.lat, radar.lon)
    true = voyage.motion.at(seconds)
    east_m, north_m = (true.east_m, true.north_m) if reception.echo_at_antenna else voyage.ship.centre_m(true)

    def noise(deviation: float) -> Floats:
        kept = reception.error_kept
        fading = kept ** np.arange(_LONGEST_MEMORY_SWEEPS) * np.sqrt(1 - kept**2)
        return np.convolve(rng.normal(0, deviation, count), fading)[:count]

    east_m, north_m = east_m - antenna_east_m, north_m - antenna_north_m
    range_m = np.abs(np.hypot(east_m, north_m) + noise(reception.range_m))
    bearing_deg = np.degrees(np.arctan2(east_m, north_m)) + noise(reception.bearing_deg)
    # The radar's own tracker smooths speed and course, so they lag, and part of their error is slow.
    lagged = voyage.motion.at(seconds - rng.uniform(*reception.lag_sweeps) * reception.sweep_s)
    slow_kn, quick_kn = rng.uniform((0, 1), 4) * reception.speed_kn
    errors_kn = [slow_kn * wander(rng, seconds, 30, 250) + noise(quick_kn) for _ in "xy"]
    sog_kn, cog_deg = _velocity_with(lagged.sog_kn, lagged.cog_deg, *errors_kn)
    angles_deg = (np.array([bearing_deg, cog_deg]) - radar.bearing_offset_deg) % 360
    columns = [voyage.start_s + seconds, range_m, sog_kn, *angles_deg]
    return [
        RadarTarget(
            time_s=round(time_s, 3),
            feed="radar",
            number=number,
            status="lost" if index == count - 1 else "acquiring" if index < 2 else "tracking",
            range_m=range_m,
            bearing_deg=bearing_deg,
            sog_kn=sog_kn,
            cog_deg=cog_deg,
        )
        for index, (time_s, range_m, sog_kn, bearing_deg, cog_deg) in enumerate(
            np.column_stack(columns).tolist()
        )
    ]


def _transmissions_s(voyage: Voyage, reception: Reception, rng: np.random.Generator) -> Floats:
    """The reporting intervals of ITU-R M.1371."""
    motion = voyage.motion
    if voyage.ship.class_b:
        intervals_s = np.where(motion.sog_kn < 2, 180.0, 30.0)
        intervals_s[np.cumsum(motion.sog_kn < 2) < 60] = 30.0  # a set takes a while to notice
    elif voyage.case == "at_berth":
        intervals_s = np.full(len(motion), 180.0)
    else:
        intervals_s = np.minimum(np.where(motion.sog_kn > 14, 6.0, 10.0), reception.class_a_interval_s)
        if voyage.ship.has_compass:
            turning = np.abs(np.gradient(motion.cog_deg)) > 0.3
            intervals_s[turning] = np.minimum(intervals_s[turning], 10 / 3)
    seconds, second = [], voyage.heard_from_s + rng.uniform(0, 2)
    for slot_share in rng.uniform(0.9, 1.1, len(motion)).tolist():
        if second >= len(motion) - 1:
            break
        seconds.append(second)
        second += intervals_s[int(second)] * slot_share
    return np.array(seconds, np.float64).round(3)


def _echoes(site: Site, motion: Motion, rng: np.random.Generator) -> Floats:
    """How far each fix is spoilt, in knots: much under a bridge deck, and now and then anywhere."""
    spoilt = rng.random(len(motion)) < 0.01
    for bridge in site.bridges:
        spoilt |= shapely.distance(bridge.line, shapely.points(motion.east_m, motion.north_m)) < 22
    return np.where(spoilt, 1.3, 0.0)


def _received(voyage: Voyage, seconds: Floats) -> np.ndarray:
    return (seconds < voyage.silent_s[0]) | (seconds >= voyage.silent_s[1])


def _velocity_with(
    sog_kn: Floats, cog_deg: Floats, ahead_kn: Floats, aside_kn: Floats
) -> tuple[Floats, Floats]:
    """The error is in the velocity's two parts, so that the course is noise at rest."""
    ahead_kn = ahead_kn + sog_kn
    return np.hypot(ahead_kn, aside_kn), (cog_deg + np.degrees(np.arctan2(aside_kn, ahead_kn))) % 360


def _static(voyage: Voyage, second: float) -> Static:
    ship = voyage.ship
    return Static(
        time_s=voyage.start_s + second,
        feed="ais",
        mmsi=ship.mmsi,
        name=ship.name,
        ship_type=ship.ship_type,
        length_m=ship.length_m,
        beam_m=ship.beam_m,
        to_bow_m=ship.to_bow_m,
        to_stern_m=ship.to_stern_m,
        to_port_m=ship.to_port_m,
        to_starboard_m=ship.to_starboard_m,
        message_type=24 if ship.class_b else 5,
    )
