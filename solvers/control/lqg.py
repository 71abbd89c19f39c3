"""Classic LQG: the Kalman filter and the regulator, written as one controller."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple, Self

import numpy as np

from .linear import (
    KalmanFilter,
    Matrix,
    UnstableError,
    cholesky,
    kalman_filter,
    regulator,
    relative_size,
    solve_lower,
    spectral_radius,
    symmetric,
)
from .loop import action_scales, ample_noise
from .problem import AnyController, Compensator, Controller, ControlProblem
from .realise import Candidate, try_controller

# Extra state costs to try in turn. One is needed only where Cx ignores part of the state: u must
# then still carry that part's estimate, however faintly. The loss rises as the square of these, or as
# their square root if that part has a pole on the unit circle.
_NUDGES = (1e-6, 1e-4, 1e-2, 1e-10, 1e-15)
# Extra process noises, likewise. One is needed only where a pole on the unit circle has none.
_FILTER_NUDGES = (1e-16, 1e-14, 1e-11, 1e-8)
# Where Cx or Q is singular, a pole this near the unit circle is taken to lie on it.
_MARGINAL = 1e-6
_MAX_HORIZON = 1000


class Regulation(NamedTuple):
    """A regulator's problem, which may have actions or states that cost nothing."""

    A: Matrix
    B: Matrix
    Cx: Matrix
    Cu: Matrix
    scales: Matrix  # that make the entries of u comparable

    @classmethod
    def of(cls, problem: ControlProblem) -> Self:
        return cls(problem.A, problem.B, problem.Cx, problem.Cu, action_scales(problem))

    def curvature(self, value: Matrix) -> Matrix:
        return self.Cu + self.B.T @ value @ self.B

    def greedy_gain(self, value: Matrix, near: Matrix | None = None) -> Matrix:
        """A greedy gain for the cost to go `value`, which agrees with `near` along actions that cost nothing."""
        gain = np.zeros_like(self.B.T) if near is None else near
        curvature, units = self.curvature(value), np.outer(self.scales, self.scales)
        inverse = np.linalg.pinv(curvature / units, rcond=1e-12, hermitian=True) / units
        return np.asarray(gain - inverse @ (curvature @ gain + self.B.T @ value @ self.A))

    def cost_to_go(self) -> Matrix:
        """The regulator's cost to go or, where none is unique and stabilising, that of a long finite horizon."""
        A, B, Cx, Cu, _ = self
        try:
            return regulator(A, B, Cx, Cu).value
        except (UnstableError, np.linalg.LinAlgError):
            value = Cx
        for _ in range(_MAX_HORIZON):
            gain = self.greedy_gain(value)
            value, shorter = symmetric(Cx + gain.T @ Cu @ gain + (A + B @ gain).T @ value @ (A + B @ gain)), value
            if relative_size(value - shorter, value) < 1e-14:
                break
        return value


def stable_filter(problem: ControlProblem) -> tuple[KalmanFilter, bool]:
    """The Kalman filter and True or, where only an ever weaker gain approaches it, such a filter and False."""
    A, C, Q, R = problem.A, problem.C, problem.Q, problem.R
    if problem.noise_everywhere:
        return kalman_filter(A, Q, R, C), True
    for nudge in (0.0, *_FILTER_NUDGES):
        with suppress(UnstableError, np.linalg.LinAlgError):
            found = kalman_filter(A, Q + nudge * ample_noise(problem), R, C)
            if spectral_radius(A - found.gain @ C @ A) < 1 - (1e-9 if nudge else _MARGINAL):
                return found, not nudge
    raise UnstableError("the Kalman filter has no solution that double precision can resolve")


def _gains(problem: ControlProblem, value: Matrix, extra: Matrix) -> Iterator[tuple[Matrix, bool]]:
    """Stabilising gains to try, each with whether it is greedy for `value` rather than nudged."""
    A, B, Cx = problem.A, problem.B, problem.Cx
    deviation = np.sqrt(np.where(np.diag(Cx) > 0, np.diag(Cx), 1))
    singular = np.linalg.matrix_rank(Cx / np.outer(deviation, deviation)) < problem.size
    for nudge in (0.0, *_NUDGES):
        try:
            gain = regulator(A, B, Cx + nudge * extra, problem.Cu).gain
        except (UnstableError, np.linalg.LinAlgError):
            continue
        greedy = Regulation.of(problem).greedy_gain(value, gain) if nudge else gain
        if spectral_radius(A + B @ greedy) < 1 - _MARGINAL * singular:
            yield greedy, True
        if nudge:
            yield gain, False


def _combined(problem: ControlProblem, gain: Matrix, kalman: KalmanFilter, root: Matrix) -> AnyController:
    """u = L e with e_t = (I - K C)(A e + B u)_{t-1} + K y_t.

    For a square plant the last action gives back all of e that matters: L and A have one kernel, so a
    pseudo-inverse serves where A is singular.
    """
    closed = problem.A + problem.B @ gain
    if not problem.is_square:
        return Compensator(closed - kalman.gain @ problem.C @ closed, kalman.gain, gain)
    scales = action_scales(problem)
    recall = root @ np.linalg.pinv(scales[:, None] * gain @ root, rcond=1e-11) * scales
    return Controller((gain - gain @ kalman.gain) @ closed @ recall, gain @ kalman.gain)


def lqg_controller(
    problem: ControlProblem, kalman: KalmanFilter, bayesian: bool, value: Matrix
) -> tuple[Candidate | None, float, bool]:
    """The controller of least task cost, a lower bound on that cost, and whether the controller attains it."""
    regulation, error = Regulation.of(problem), kalman.posterior
    if not bayesian:
        dual = Regulation(problem.A.T, problem.C.T, problem.Q, problem.R, np.sqrt(np.diag(problem.R)))
        error = problem.sensor.observe(dual.cost_to_go())[1]
    ideal = regulation.greedy_gain(value)
    bound = float(np.vdot(value, problem.Q) + np.vdot(ideal.T @ regulation.curvature(value) @ ideal, error))
    root = cholesky(kalman.prior if problem.noise_everywhere else kalman.prior + ample_noise(problem))
    effort = np.linalg.solve(problem.B, root) if problem.is_square else np.linalg.pinv(solve_lower(root, problem.B))
    typical = (bound if problem.Cx.any() else np.vdot(problem.Cu, effort @ effort.T)) or 1.0
    best: Candidate | None = None
    for gain, exact in _gains(problem, value, typical * np.linalg.inv(root).T @ np.linalg.inv(root)):
        offered = try_controller(problem, _combined(problem, gain, kalman, root))
        if offered is None:
            continue
        if offered.evaluation.task_cost <= bound * (1 + 1e-9):
            return offered, bound, exact and bayesian
        if best is None or offered.evaluation.task_cost < best.evaluation.task_cost:
            best = offered
    return best, bound, False
