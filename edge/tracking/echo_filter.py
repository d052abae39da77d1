"""A Kalman filter for one radar target.

A radar smooths its speed and course, so they tell how the target moved some seconds ago. The state is
therefore of that earlier moment: position, velocity, acceleration (Singer's model), and the slow error of
the radar's vector. Echoes and answers are that state, carried on to the present.

Each part is complex, east + i north. The noise is taken as the same on both axes, so one covariance serves.
"""

import math
from dataclasses import dataclass

import numpy as np

from edge.geo import Floats

_LAG_S, _LAG_ERROR_S = 8.0, 4.0  # fitting it to each target gains nothing
_MANOEUVRE_M_S2, _MANOEUVRE_LASTS_S = 0.004, 40.0
_BIAS_M_S, _BIAS_LASTS_S = 0.08, 20.0
_USUAL_JITTER_M_S, _LEAST_JITTER_M_S = 0.1, 0.02
_UNKNOWN = np.diag(np.square([1000.0, 6.0, _MANOEUVRE_M_S2, _BIAS_M_S]))
_ECHO = np.array([1.0, _LAG_S, _LAG_S**2 / 2, 0.0])
_VECTOR = np.array([0.0, 1.0, 0.0, 1.0])


@dataclass(slots=True)
class _Jitter:
    """Radars and targets differ tenfold in noise, so it is measured from one sweep to the next."""

    variance: float
    last: complex | None = None

    def measure(self, value: complex) -> float:
        if self.last is not None:
            self.variance += 0.05 * (min(abs(value - self.last) ** 2 / 4, 9 * self.variance) - self.variance)
        self.last = value
        return self.variance


class EchoFilter:
    def __init__(self, at_m: complex, error_m: float) -> None:
        self.at_m, self.velocity_m_s = at_m, 0j
        self._state = np.array([at_m, 0, 0, 0], complex)
        self._covariance = _UNKNOWN.copy()
        self._surprise = 1.0  # 1 while the misses are as large as the filter expects
        self._drift_m = 0j
        self._echo_jitter, self._vector_jitter = _Jitter(error_m**2), _Jitter(_USUAL_JITTER_M_S**2)
        self.see_position(at_m, error_m)

    @property
    def position_error_m(self) -> float:
        return math.sqrt(_ECHO @ self._covariance @ _ECHO)

    @property
    def velocity_error_m_s(self) -> float:
        return math.sqrt(self._covariance.item(1, 1))

    def predict(self, elapsed_s: float) -> None:
        turn_kept = math.exp(-elapsed_s / _MANOEUVRE_LASTS_S)
        bias_kept = math.exp(-elapsed_s / _BIAS_LASTS_S)
        turning_s = _MANOEUVRE_LASTS_S * (1 - turn_kept)
        step = np.array(
            [
                [1.0, elapsed_s, elapsed_s * turning_s / 2, 0.0],
                [0.0, 1.0, turning_s, 0.0],
                [0.0, 0.0, turn_kept, 0.0],
                [0.0, 0.0, 0.0, bias_kept],
            ]
        )
        # A surprise opens the filter up. So does a turn, which may end at any time, or lag more or less.
        turn_m_s2 = abs(self._state.item(2))
        helm_m2_s4 = _MANOEUVRE_M_S2**2 * max(1.0, self._surprise) ** 5 + (turn_m_s2 / 2) ** 2
        self._covariance[2, 2] += helm_m2_s4 * (1 - turn_kept**2)
        self._covariance = step.dot(self._covariance).dot(step.T)
        self._covariance[3, 3] += (_BIAS_M_S**2 + (turn_m_s2 * _LAG_ERROR_S) ** 2) * (1 - bias_kept**2)
        self._state = step.dot(self._state)
        self._carry_on()

    def see_position(self, at_m: complex, least_error_m: float) -> None:
        miss_m = at_m - self.at_m
        noise_m2 = max(self._echo_jitter.measure(miss_m), least_error_m**2)
        # When the misses keep to one side, the echoes are trusted more.
        self._drift_m += 0.3 * (miss_m - self._drift_m)
        self._covariance[0, 0] += max(0.0, abs(self._drift_m) ** 2 - 2.5 * noise_m2)
        self._correct(miss_m, _ECHO, noise_m2)

    def see_velocity(self, velocity_m_s: complex) -> None:
        noise_m2_s2 = self._vector_jitter.measure(velocity_m_s) + _LEAST_JITTER_M_S**2
        self._correct(velocity_m_s - self._state.item(1) - self._state.item(3), _VECTOR, noise_m2_s2)

    def _correct(self, miss: complex, sees: Floats, noise: float) -> None:
        shared = self._covariance.dot(sees)
        spread = float(shared.dot(sees)) + noise
        self._surprise += 0.25 * (min(abs(miss) ** 2 / spread / 2, 10.0) - self._surprise)
        gain = shared / spread
        self._state += gain * miss
        self._covariance -= gain[:, None] * shared
        self._carry_on()

    def _carry_on(self) -> None:
        at_m, velocity_m_s, turn_m_s2, _ = self._state.tolist()
        self.velocity_m_s = velocity_m_s + turn_m_s2 * _LAG_S
        self.at_m = at_m + (velocity_m_s + self.velocity_m_s) / 2 * _LAG_S
