import cmath

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from edge.tracking.echo_filter import EchoFilter

SWEEPS = st.tuples(
    st.sampled_from([0.001, 1, 2.5, 10, 70]),  # a contact is dropped after a minute of silence
    st.complex_numbers(max_magnitude=1e5),
    st.none() | st.complex_numbers(max_magnitude=500),
)


@given(st.lists(SWEEPS, max_size=60))
def test_it_finds_a_steady_target_again_after_any_nonsense(sweeps):
    target = EchoFilter(0j, 10)
    steady = [(2.5, 10j * sweep, 4j) for sweep in range(300)]
    for elapsed_s, at_m, velocity_m_s in sweeps + steady:
        target.predict(elapsed_s)
        target.see_position(at_m, 10)
        if velocity_m_s is not None:
            target.see_velocity(velocity_m_s)
        assert cmath.isfinite(target.at_m) and target.position_error_m >= 0 <= target.velocity_error_m_s
    assert abs(target.at_m - 2990j) < 30 and abs(target.velocity_m_s - 4j) < 0.5


def test_its_course_in_a_bend_is_nearer_the_truth_than_the_radars_lagging_one():
    times_s = np.arange(0, 400, 2.5)
    places_m, velocities_m_s = 800 * np.exp(1j * times_s / 200), 4j * np.exp(1j * times_s / 200)
    target, errors_m_s = EchoFilter(places_m[4], 10), []
    for at_m, velocity_m_s, lagging_m_s in zip(
        places_m[5:], velocities_m_s[5:], velocities_m_s[1:], strict=False
    ):
        target.predict(2.5)
        target.see_position(at_m, 10)
        target.see_velocity(lagging_m_s)
        errors_m_s.append(abs(target.velocity_m_s - velocity_m_s) / abs(lagging_m_s - velocity_m_s))
    assert max(errors_m_s[40:]) < 0.8
