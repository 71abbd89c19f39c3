"""Classic LQG: the Kalman filter and the regulator, written as one controller in Gamma and Psi."""

import numpy as np

from .linear import KalmanFilter, UnstableError, regulator
from .loop import action_scales
from .problem import Controller, ControlProblem
from .realise import Candidate, try_controller

# Extra state costs to try in turn. One is needed only where Cx ignores part of the state: u must
# then still carry that part's estimate, however faintly. The loss rises as the square of these.
_NUDGES = (0.0, 1e-6, 1e-4, 1e-2)


def lqg_bound(problem: ControlProblem, kalman: KalmanFilter) -> float | None:
    """The least task cost of any controller, or None where no stabilising regulator attains it."""
    try:
        gain, value, _ = regulator(problem.A, problem.B, problem.Cx, problem.Cu)
    except (UnstableError, np.linalg.LinAlgError):
        return None
    curvature = problem.Cu + problem.B.T @ value @ problem.B
    return float(np.vdot(value, problem.Q) + np.vdot(gain.T @ curvature @ gain, kalman.posterior))


def lqg_controller(problem: ControlProblem, kalman: KalmanFilter) -> tuple[Candidate | None, bool]:
    """The controller of least task cost, and whether it is exact rather than nudged.

    With u = L e and e_t = (I - K)(A e + B u)_{t-1} + K y_t, the last action gives back all of e that
    matters: L and A have one kernel, so a pseudo-inverse serves where A is singular.
    """
    A, B, bound = problem.A, problem.B, lqg_bound(problem, kalman)
    scales, root = action_scales(problem), np.linalg.cholesky(kalman.prior)
    effort = np.linalg.solve(B, root)
    typical = bound or np.vdot(problem.Cx, kalman.prior) or np.vdot(problem.Cu, effort @ effort.T) or 1.0
    extra = typical * np.linalg.inv(root).T @ np.linalg.inv(root)
    best: Candidate | None = None
    for nudge in _NUDGES:
        try:
            gain = regulator(A, B, problem.Cx + nudge * extra, problem.Cu).gain
        except (UnstableError, np.linalg.LinAlgError):
            continue
        recall = root @ np.linalg.pinv(scales[:, None] * gain @ root, rcond=1e-11) * scales
        forget = gain - gain @ kalman.gain
        offered = try_controller(problem, Controller(forget @ (A + B @ gain) @ recall, gain @ kalman.gain))
        if offered is None:
            continue
        if bound is not None and offered.evaluation.task_cost <= bound * (1 + 1e-9):
            return offered, nudge == 0
        if best is None or offered.evaluation.task_cost < best.evaluation.task_cost:
            best = offered
    return best, False
