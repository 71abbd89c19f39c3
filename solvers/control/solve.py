"""The best controller for a problem, with the evidence that it is."""

import math
import warnings
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from ...base.errors import InputError
from .central_path import minimise
from .linear import (
    KalmanFilter,
    Matrix,
    UnstableError,
    cholesky,
    greedy_gain,
    kalman_filter,
    regulator,
    solve_lower,
    symmetric,
)
from .loop import Evaluation, action_scales, raised_cost
from .lqg import cost_to_go, lqg_controller, nearest_greedy_gain
from .problem import Controller, ControlProblem
from .program import Program
from .realise import Candidate, best_truncation, better, memory_of, realise
from .scalar import solve_scalar
from .threads import one_thread

_GAP_TOLERANCE = 1e-7
_OPTIMALITY_TOLERANCE = 1e-3
_DITHER = 1e-4  # a direction of u less correlated with x than this is noise


class ConvergenceWarning(RuntimeWarning):
    """The controller returned has the loss reported, but a better one may exist."""


class Residuals(NamedTuple):
    """Relative errors. All are 0 for an exact optimum."""

    lyapunov: float  # of the stationary covariance
    riccati: float  # of the Kalman filter
    gap: float  # how far the loss may be above the minimum that the method was heading for
    optimality: float  # distance of the gain from the regulator's for the raised state cost


@dataclass(frozen=True, eq=False)
class ControlSolution:
    """A controller and its statistics. `loss` is always that of exactly `Gamma` and `Psi`.

    `attained` is false where a direction is switched off. The paper asks for a positive definite
    covariance of (x, u), and such controllers only approach this loss.
    """

    problem: ControlProblem
    Gamma: Matrix
    Psi: Matrix
    attained: bool
    evaluation: Evaluation
    residuals: Residuals

    @property
    def loss(self) -> float:
        return self.evaluation.loss

    @property
    def rank(self) -> int:
        return self.evaluation.rank

    @property
    def controller(self) -> Controller:
        return Controller(self.Gamma, self.Psi)

    @property
    def converged(self) -> bool:
        return self.residuals.gap <= _GAP_TOLERANCE and self.residuals.optimality <= _OPTIMALITY_TOLERANCE

    def to_statespace(self) -> Any:
        """The controller as a python-control system from y to u. Close the loop with `sign=+1`."""
        try:
            import control
        except ImportError:
            raise ImportError("to_statespace needs python-control: pip install control") from None
        return control.ss(self.Gamma, self.Psi, self.Gamma, self.Psi, self.problem.dt)


class _Found(NamedTuple):
    candidate: Candidate | None
    lower: float  # the minimum that the method was heading for
    value: Matrix | None = None  # the cost to go, where the method gives it
    exact: bool = True


def solve_control(problem: ControlProblem, *, closed_form: bool = True) -> ControlSolution:
    """Minimise the loss over Gamma and Psi, and return the skeptical end of the optimal family.

    A price of 0 gives classic LQG. Otherwise one dimension has a closed form, and more, or
    `closed_form=False`, take an interior-point method that needs no starting guess.
    Warns with `ConvergenceWarning` unless the result is `converged`.

    >>> round(solve_control(ControlProblem(A=1.1, B=1, Q=1, R=1, Cx=1, Cu=1, cn=5)).loss, 6)
    10.283339
    """
    if not isinstance(problem, ControlProblem):
        raise InputError("solve_control takes a ControlProblem; for a plant see ControlProblem.from_statespace")
    try:
        with one_thread(), np.errstate(all="ignore"):
            kalman = kalman_filter(problem.A, problem.Q, problem.R)
            if problem.cn == 0:
                found = _without_price(problem, kalman)
            elif problem.size == 1 and closed_form:
                found = _by_closed_form(problem)
            else:
                found = _by_central_path(problem, kalman)
            if found.candidate is None:
                raise UnstableError("rounding errors leave the loop unstable")
            controller, evaluation = found.candidate
            optimality = _optimality(problem, evaluation, found.value)
    except (ArithmeticError, np.linalg.LinAlgError) as error:
        raise InputError(f"this problem is too ill-conditioned for double precision ({error})") from None
    gap = abs(evaluation.loss - found.lower) / evaluation.loss if evaluation.loss else 0.0
    solution = ControlSolution(
        problem,
        controller.Gamma + 0.0,  # no negative zeros
        controller.Psi + 0.0,
        attained=found.exact and evaluation.rank == problem.size,
        evaluation=evaluation,
        residuals=Residuals(evaluation.residual, kalman.residual, min(gap, 1.0), optimality),
    )
    if not solution.converged:
        message = f"the solver did not converge (gap {min(gap, 1):.1e}, optimality test {optimality:.1e})"
        warnings.warn(message, ConvergenceWarning, stacklevel=2)
    return solution


def classic_lqg(problem: ControlProblem) -> Controller:
    """The Kalman filter and regulator that ignore the price of information."""
    return solve_control(replace(problem, cn=0)).controller


def _without_price(problem: ControlProblem, kalman: KalmanFilter) -> _Found:
    value = cost_to_go(problem)
    candidate, bound, exact = lqg_controller(problem, kalman, value)
    return _Found(candidate, bound, value, exact)


def _by_closed_form(problem: ControlProblem) -> _Found:
    loss, gain, posterior, explained = solve_scalar(problem)
    cross = np.full((1, 1 if explained else 0), math.sqrt(explained))
    memory = memory_of(problem, np.array([[posterior + explained]]), cross, gain * cross)
    return _Found(realise(problem, memory, loss), loss)


def _by_central_path(problem: ControlProblem, kalman: KalmanFilter) -> _Found:
    n, A, B = problem.size, problem.A, problem.B
    unit = cholesky(kalman.prior)  # x = unit x', where x' has unit prior covariance
    per_unit, scales = solve_lower(unit, np.eye(n)), action_scales(problem)
    program = Program(
        A=per_unit @ A @ unit,
        B=per_unit @ B / scales,
        Q=symmetric(per_unit @ problem.Q @ per_unit.T),
        R=symmetric(per_unit @ problem.R @ per_unit.T),
        Cx=symmetric(unit.T @ problem.Cx @ unit),
        Cu=problem.Cu / np.outer(scales, scales),
        kappa=problem.kappa,
    )
    end = minimise(program)
    point = end.point
    value = per_unit.T @ point.value @ per_unit

    def realised(directions: list[tuple[Matrix, Matrix]]) -> Candidate | None:
        orderings = [(unit @ cross, act / scales[:, None]) for cross, act in directions]
        return best_truncation(problem, unit @ point.S @ unit.T, orderings, end.loss)

    candidate = realised(program.ranked_directions(point))
    if candidate is None or candidate.evaluation.loss > end.loss * (1 + _GAP_TOLERANCE / 10):
        candidate = better(candidate, realised([program.dithered_directions(point)]))
    return _Found(candidate, end.loss * (1 - min(end.gap, 1)), value)


def _optimality(problem: ControlProblem, evaluation: Evaluation, value: Matrix | None) -> float:
    """Compare u with what the regulator for the raised state cost would do with E[x | u].

    At full rank this needs nothing but the controller. Where directions are off or dithered, the raised
    cost also holds their multipliers, which the method supplies through its cost to go.
    """
    A, B, Cu, memory = problem.A, problem.B, problem.Cu, evaluation.memory
    if memory.rank == 0 or evaluation.loss == 0:
        return 0.0
    correlations = np.linalg.svd(solve_lower(cholesky(memory.Sx), memory.cross), compute_uv=False)
    if value is None or (problem.cn and np.count_nonzero(correlations > _DITHER) == problem.size):
        try:
            value = regulator(A, B, raised_cost(problem.Cx, problem.R, problem.kappa, memory.Sx), Cu).value
        except (UnstableError, np.linalg.LinAlgError):
            return 1.0
    curvature = Cu + B.T @ value @ B
    # Without a price some actions may cost nothing, and then the greedy gain is not unique.
    gain = greedy_gain(A, B, Cu, value) if problem.cn else nearest_greedy_gain(problem, value, np.zeros_like(A))
    error = memory.act - gain @ memory.cross
    return math.sqrt(abs(np.vdot(error, curvature @ error) / (np.vdot(memory.act, curvature @ memory.act) or 1)))
