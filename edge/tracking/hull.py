"""How far a hull reaches from the reported position, which is the antenna's."""

from typing import NamedTuple

from edge.tracking.track import Track

# While the size is unknown: a large cargo vessel for these bridges, whose antenna is at the stern.
_LENGTH_BY_SPAN, _DEFAULT_LENGTHS_M = 1.2, (100.0, 170.0)
_DEFAULT_CLASS_B_LENGTH_M = 50.0
_MAX_LENGTH_M = 460.0  # sizes are typed in by hand, and nothing afloat is longer or wider
_MAX_BEAM_M = 80.0


class Hull(NamedTuple):
    to_bow_m: float
    to_stern_m: float
    to_port_m: float
    to_starboard_m: float
    known: bool


def hull_of(track: Track) -> Hull:
    vessel = track.vessel
    bow_m, stern_m = vessel.to_bow_m or 0.0, vessel.to_stern_m or 0.0
    port_m, starboard_m = vessel.to_port_m or 0.0, vessel.to_starboard_m or 0.0
    length_m = max(vessel.length_m or 0.0, bow_m + stern_m)
    known = 0 < length_m <= _MAX_LENGTH_M
    if not known:
        length_m = _DEFAULT_CLASS_B_LENGTH_M if track.class_b else _large_length_m(track)
    if not (known and bow_m):
        stern_m = length_m * 0.12  # so too for an echo, which may be of the wheelhouse
    beam_m = max(vessel.beam_m or 0.0, port_m + starboard_m)
    if not 0 < beam_m <= _MAX_BEAM_M:
        beam_m, port_m, starboard_m = max(3.0, length_m / 7), 0.0, 0.0
    if not port_m:
        starboard_m = 0.0
    # Barges add to a convoy ahead of its pusher, and evenly to both sides.
    spare_m = (beam_m - port_m - starboard_m) / 2
    return Hull(length_m - stern_m, stern_m, port_m + spare_m, starboard_m + spare_m, known)


def _large_length_m(track: Track) -> float:
    return min(max(_LENGTH_BY_SPAN * track.span_m, _DEFAULT_LENGTHS_M[0]), _DEFAULT_LENGTHS_M[1])
