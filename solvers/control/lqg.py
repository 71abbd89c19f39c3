"""Classic LQG: the Kalman filter and the regulator, written as one controller in Gamma and Psi."""

from collections.abc import Iterator

import numpy as np

from .linear import KalmanFilter, Matrix, UnstableError, regulator, relative_size, spectral_radius, symmetric
from .loop import action_scales
from .problem import Controller, ControlProblem
from .realise import Candidate, try_controller

# Extra state costs to try in turn. One is needed only where Cx ignores part of the state: u must
# then still carry that part's estimate, however faintly. The loss rises as the square of these, or as
# their square root if that part has a pole on the unit circle.
_NUDGES = (1e-6, 1e-4, 1e-2, 1e-10, 1e-15)
# Where Cx is singular, a pole this near the unit circle is taken to lie on it.
_MARGINAL = 1e-6
_MAX_HORIZON = 1000


def _curvature(problem: ControlProblem, value: Matrix) -> Matrix:
    return problem.Cu + problem.B.T @ value @ problem.B


def nearest_greedy_gain(problem: ControlProblem, value: Matrix, gain: Matrix) -> Matrix:
    """Make `gain` greedy for the cost to go `value`, keeping its part along actions that cost nothing."""
    curvature, scales = _curvature(problem, value), action_scales(problem)
    units = np.outer(scales, scales)
    inverse = np.linalg.pinv(curvature / units, rcond=1e-12, hermitian=True) / units
    return np.asarray(gain - inverse @ (curvature @ gain + problem.B.T @ value @ problem.A))


def cost_to_go(problem: ControlProblem) -> Matrix:
    """The regulator's cost to go or, where none is unique and stabilising, that of a long finite horizon."""
    A, B, Cx, Cu = problem.A, problem.B, problem.Cx, problem.Cu
    try:
        return regulator(A, B, Cx, Cu).value
    except (UnstableError, np.linalg.LinAlgError):
        value = Cx
    for _ in range(_MAX_HORIZON):
        gain = nearest_greedy_gain(problem, value, np.zeros_like(A))
        value, shorter = symmetric(Cx + gain.T @ Cu @ gain + (A + B @ gain).T @ value @ (A + B @ gain)), value
        if relative_size(value - shorter, value) < 1e-14:
            break
    return value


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
        greedy = nearest_greedy_gain(problem, value, gain) if nudge else gain
        if spectral_radius(A + B @ greedy) < 1 - _MARGINAL * singular:
            yield greedy, True
        if nudge:
            yield gain, False


def lqg_controller(
    problem: ControlProblem, kalman: KalmanFilter, value: Matrix
) -> tuple[Candidate | None, float, bool]:
    """The controller of least task cost, a lower bound on that cost, and whether the controller attains it.

    With u = L e and e_t = (I - K)(A e + B u)_{t-1} + K y_t, the last action gives back all of e that
    matters: L and A have one kernel, so a pseudo-inverse serves where A is singular.
    """
    A, B = problem.A, problem.B
    ideal = nearest_greedy_gain(problem, value, np.zeros_like(A))
    bound = float(np.vdot(value, problem.Q) + np.vdot(ideal.T @ _curvature(problem, value) @ ideal, kalman.posterior))
    scales, root = action_scales(problem), np.linalg.cholesky(kalman.prior)
    effort = np.linalg.solve(B, root)
    typical = bound if problem.Cx.any() else np.vdot(problem.Cu, effort @ effort.T) or 1.0
    best: Candidate | None = None
    for gain, exact in _gains(problem, value, typical * np.linalg.inv(root).T @ np.linalg.inv(root)):
        recall = root @ np.linalg.pinv(scales[:, None] * gain @ root, rcond=1e-11) * scales
        forget = gain - gain @ kalman.gain
        offered = try_controller(problem, Controller(forget @ (A + B @ gain) @ recall, gain @ kalman.gain))
        if offered is None:
            continue
        if offered.evaluation.task_cost <= bound * (1 + 1e-9):
            return offered, bound, exact
        if best is None or offered.evaluation.task_cost < best.evaluation.task_cost:
            best = offered
    return best, bound, False
