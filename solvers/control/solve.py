"""The best controller for a problem, with the evidence that it is."""

import math
import warnings
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy.linalg import block_diag, null_space

from ...base.errors import InputError
from .central_path import CHEAP_SIZE, minimise
from .linear import (
    KalmanFilter,
    Matrix,
    Sensor,
    UnstableError,
    cholesky,
    greedy_gain,
    kalman_filter,
    range_of,
    regulator,
    solve_lower,
    symmetric,
)
from .loop import (
    Evaluation,
    Memory,
    action_scales,
    ample_noise,
    as_action_form,
    as_compensator,
    evaluate_unchecked,
    gains,
    raised_cost,
)
from .lqg import Regulation, lqg_controller, stable_filter
from .modes import unreached
from .problem import AnyController, Compensator, Controller, ControlProblem
from .program import Program
from .realise import Candidate, best_truncation, better, memory_of, realise, try_controller
from .scalar import solve_scalar
from .search import search
from .threads import one_thread

_GAP_TOLERANCE = 1e-7
_OPTIMALITY_TOLERANCE = 1e-3
_DITHER = 1e-4  # a direction of u less correlated with x than this is noise
_STILL = 1e-6  # a variance below this share of the filter's prior is taken for none
_SPARE_INPUT = 1e-2  # the strength of inputs that the program adds where the plant's own cannot reach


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
    """A controller and its statistics. `loss` is that of exactly `alpha`, `beta` and `L`.

    `Gamma` and `Psi` are the same controller with u as its memory, or None where u does not hold all of it.
    `attained` is false where the best loss is only approached. For a square plant that includes a direction
    that is switched off, because there the paper asks for a positive definite covariance of (x, u).
    """

    problem: ControlProblem
    Gamma: Matrix | None
    Psi: Matrix | None
    attained: bool
    evaluation: Evaluation
    residuals: Residuals
    _estimating: Compensator | None = None
    relaxed_loss: float | None = None  # what a memory that could add noise of its own would reach, if that is less

    @property
    def loss(self) -> float:
        return self.evaluation.loss

    @property
    def rank(self) -> int:
        return self.evaluation.rank

    @property
    def controller(self) -> AnyController:
        """(Gamma, Psi) for a square plant, and otherwise (alpha, beta, L)."""
        if self._estimating is not None:
            return self._estimating
        assert self.Gamma is not None and self.Psi is not None
        return Controller(self.Gamma, self.Psi)

    @cached_property
    def compensator(self) -> Compensator:
        return as_compensator(self.controller, self.evaluation.memory)

    @property
    def alpha(self) -> Matrix:
        return self.compensator.alpha

    @property
    def beta(self) -> Matrix:
        return self.compensator.beta

    @property
    def L(self) -> Matrix:
        return self.compensator.L

    @property
    def converged(self) -> bool:
        return self.residuals.gap <= _GAP_TOLERANCE and self.residuals.optimality <= _OPTIMALITY_TOLERANCE

    def to_statespace(self) -> Any:
        """The controller as a python-control system from y to u. Close the loop with `sign=+1`."""
        try:
            import control
        except ImportError:
            raise ImportError("to_statespace needs python-control: pip install control") from None
        alpha, beta, L = gains(self.controller)
        return control.ss(alpha, beta, L @ alpha, L @ beta, self.problem.dt)


class _Found(NamedTuple):
    candidate: Candidate | None
    lower: float  # the minimum that the method was heading for
    value: Matrix | None = None  # the cost to go, where the method gives it
    exact: bool = True
    slope: float | None = None  # of the loss in the gain, where a descent found the controller
    relaxed: float | None = None


def solve_control(problem: ControlProblem, *, closed_form: bool = True) -> ControlSolution:
    """Minimise the loss over all controllers, and return the skeptical end of the optimal family.

    A price of 0 gives classic LQG. Otherwise a square plant of one dimension has a closed form. Any other,
    or `closed_form=False`, takes an interior-point method that needs no starting guess.
    Warns with `ConvergenceWarning` unless the result is `converged`.

    >>> round(solve_control(ControlProblem(A=1.1, B=1, Q=1, R=1, Cx=1, Cu=1, cn=5)).loss, 6)
    10.283339
    """
    if not isinstance(problem, ControlProblem):
        raise InputError("solve_control takes a ControlProblem; for a plant see ControlProblem.from_statespace")
    try:
        with one_thread(), np.errstate(all="ignore"):
            posed = _with_idle_actions_charged(problem)
            kalman, bayesian = stable_filter(posed)
            if problem.cn == 0:
                found = _without_price(posed, kalman, bayesian)
            elif problem.size == 1 and problem.is_square and closed_form:
                found = _by_closed_form(posed)
            else:
                found = _by_central_path(posed, kalman)
            if found.candidate is None:
                raise UnstableError("rounding errors leave the loop unstable")
            controller, evaluation = found.candidate
            if posed is not problem:
                evaluation = evaluate_unchecked(problem, controller)
            optimality = _optimality(posed, evaluation, found.value) if found.slope is None else found.slope
            acting = as_action_form(problem, controller, evaluation.memory)
    except (ArithmeticError, np.linalg.LinAlgError) as error:
        raise InputError(f"this problem is too ill-conditioned for double precision ({error})") from None
    gap = abs(evaluation.loss - found.lower) / evaluation.loss if evaluation.loss else 0.0
    solution = ControlSolution(
        problem,
        None if acting is None else acting.Gamma + 0.0,  # no negative zeros
        None if acting is None else acting.Psi + 0.0,
        attained=found.exact and (evaluation.rank == problem.size or not problem.is_square),
        evaluation=evaluation,
        residuals=Residuals(evaluation.residual, kalman.residual, min(gap, 1.0), optimality),
        _estimating=None if problem.is_square else Compensator(*(matrix + 0.0 for matrix in controller)),
        relaxed_loss=found.relaxed,
    )
    if not solution.converged:
        message = f"the solver did not converge (gap {min(gap, 1):.1e}, optimality test {optimality:.1e})"
        warnings.warn(message, ConvergenceWarning, stacklevel=2)
    return solution


def classic_lqg(problem: ControlProblem) -> AnyController:
    """The Kalman filter and regulator that ignore the price of information."""
    return solve_control(replace(problem, cn=0)).controller


def _with_idle_actions_charged(problem: ControlProblem) -> ControlProblem:
    """An action that moves nothing and costs nothing could be anything. Give it a cost, so that it stays 0."""
    if problem.is_square:
        return problem
    effect, scales = solve_lower(cholesky(ample_noise(problem)), problem.B), action_scales(problem)
    effect = effect / (np.abs(effect / scales).max() or 1)
    idle = scales[:, None] * null_space(np.vstack([effect, range_of(problem.Cu)[0].T]) / scales, rcond=1e-13)
    return replace(problem, Cu=problem.Cu + idle @ idle.T) if idle.size else problem


def _without_price(problem: ControlProblem, kalman: KalmanFilter, bayesian: bool) -> _Found:
    value = Regulation.of(problem).cost_to_go()
    candidate, bound, exact = lqg_controller(problem, kalman, bayesian, value)
    return _Found(candidate, bound, value, exact)


def _classic(problem: ControlProblem) -> Candidate | None:
    """Classic LQG, charged for its bits."""
    free = replace(problem, cn=0)
    with suppress(UnstableError, np.linalg.LinAlgError):
        if found := _without_price(free, *stable_filter(free)).candidate:
            return try_controller(problem, found.controller)
    return None


def _by_closed_form(problem: ControlProblem) -> _Found:
    loss, gain, posterior, explained = solve_scalar(problem)
    cross = np.full((1, 1 if explained else 0), math.sqrt(explained))
    memory = memory_of(problem, np.array([[posterior + explained]]), cross, gain * cross)
    return _Found(realise(problem, memory, loss), loss)


def _program(problem: ControlProblem, unit: Matrix, scales: Matrix) -> Program:
    """The covariance program for x' and u', where x = unit x' and u' = scales u."""
    per_unit = solve_lower(unit, np.eye(problem.size))
    B, Cu = per_unit @ problem.B / scales, problem.Cu / np.outer(scales, scales)
    Cx, sensor = symmetric(unit.T @ problem.Cx @ unit), problem.sensor
    if not problem.is_square:
        # A mode that no input reaches can leave the program without an interior, and a state that is almost white
        # noise makes its steps stall. Faint inputs there mend both, and are then dropped from the controller.
        price = math.sqrt(np.trace(Cx) + problem.kappa)
        axes, strengths, _ = np.linalg.svd(np.hstack([per_unit @ problem.A @ unit, price * B]))
        stuck = np.linalg.qr(per_unit @ unreached(problem.A, problem.B))[0]
        spare = np.hstack([stuck, axes[:, strengths < _SPARE_INPUT]])
        B = np.hstack([B, _SPARE_INPUT * spare / price])
        Cu = block_diag(Cu, np.eye(spare.shape[1])) if spare.size else Cu
    per_output = (
        per_unit if sensor.direct else solve_lower(cholesky(sensor.spread(unit @ unit.T)), np.eye(len(sensor.R)))
    )
    C = sensor.C if sensor.direct else per_output @ sensor.C @ unit
    return Program(
        A=per_unit @ problem.A @ unit,
        B=B,
        Q=symmetric(per_unit @ problem.Q @ per_unit.T),
        sensor=Sensor(C, symmetric(per_output @ problem.R @ per_output.T), sensor.direct),
        Cx=Cx,
        Cu=Cu,
        kappa=problem.kappa,
        square=problem.is_square,
    )


def _by_central_path(problem: ControlProblem, kalman: KalmanFilter) -> _Found:
    if not problem.noise_everywhere:  # the filter's own prior may be singular
        kalman = kalman_filter(problem.A, problem.Q + 1e-2 * ample_noise(problem), problem.R, problem.C)
    unit, scales = cholesky(kalman.prior), action_scales(problem)
    per_unit, program = solve_lower(unit, np.eye(problem.size)), _program(problem, unit, scales)
    end = minimise(program)
    point = end.point
    value = per_unit.T @ point.value @ per_unit

    Sx, lower = unit @ point.S @ unit.T, end.loss * (1 - min(end.gap, 1))

    # Rounding error in u must not stir a part of x that has no noise, since the least stir there costs whole bits.
    variances, axes = np.linalg.eigh(point.S)
    stirs = axes[:, variances < _STILL].T @ program.B[:, : problem.inputs]
    calm = null_space(stirs, rcond=1e-3) if np.abs(stirs).max(initial=0) > 1e-3 * np.abs(program.B).max() else None

    def in_plant_units(directions: list[tuple[Matrix, Matrix]]) -> list[tuple[Matrix, Matrix]]:
        acts = [(cross, act[: problem.inputs]) for cross, act in directions]
        acts += [(cross, calm @ calm.T @ act) for cross, act in acts] if calm is not None else []
        return [(unit @ cross, act / scales[:, None]) for cross, act in acts]

    def misses(candidate: Candidate | None, target: float, tolerance: float) -> bool:
        return candidate is None or candidate.evaluation.loss > target * (1 + tolerance)

    ranked = in_plant_units(program.ranked_directions(point))
    candidate = best_truncation(problem, Sx, ranked, end.loss)
    if misses(candidate, end.loss, _GAP_TOLERANCE / 10):
        dithered = in_plant_units([program.dithered_directions(point)])
        candidate = better(candidate, best_truncation(problem, Sx, dithered, end.loss))
    missed, in_doubt = misses(candidate, lower, _GAP_TOLERANCE / 10), not end.convex and problem.size <= CHEAP_SIZE
    # A controller below the bound shows that the path has ended in a poor local minimum.
    if not problem.is_square and not misses(better(candidate, _classic(problem)), lower, -_GAP_TOLERANCE):
        missed = in_doubt = True
    if not problem.is_square and (missed or in_doubt):
        searched, gap, slope = search(problem, Sx, *ranked[0], lower)
        # A tie goes to the search only where the path has not vouched for its own controller.
        if searched and misses(candidate, searched.evaluation.loss, _GAP_TOLERANCE / (-10 if missed else 10)):
            trusted = end.gap < _GAP_TOLERANCE and len(program.Cu) == problem.inputs
            relaxed = lower if trusted and misses(searched, lower, 10 * _GAP_TOLERANCE) else None
            return _Found(searched, searched.evaluation.loss * (1 - gap), slope=slope, relaxed=relaxed)
    return _Found(candidate, lower, value)


def _informative_rank(memory: Memory) -> int:
    correlations = np.linalg.svd(solve_lower(cholesky(memory.Sx), memory.cross), compute_uv=False)
    return int(np.count_nonzero(correlations > _DITHER))


def _optimality(problem: ControlProblem, evaluation: Evaluation, value: Matrix | None) -> float:
    """Compare u with what the regulator for the raised state cost would do with E[x | u].

    For a square plant at full rank this needs nothing but the controller. Where directions are off or
    dithered, the raised cost also holds their multipliers, and with few sensors the Riccati solution need not be
    the stabilising one. There the method supplies its own cost to go.
    """
    A, B, Cu, memory = problem.A, problem.B, problem.Cu, evaluation.memory
    if memory.rank == 0 or evaluation.loss == 0:
        return 0.0
    if value is None or (problem.cn and problem.is_square and _informative_rank(memory) == problem.size):
        try:
            value = regulator(A, B, raised_cost(problem.Cx, problem.sensor, problem.kappa, memory.Sx), Cu).value
        except (UnstableError, np.linalg.LinAlgError):
            return 1.0
    curvature = Cu + B.T @ value @ B
    # Without a price some actions may cost nothing, and then the greedy gain is not unique.
    gain = greedy_gain(A, B, Cu, value) if problem.cn else Regulation.of(problem).greedy_gain(value)
    error = memory.act - gain @ memory.cross
    return math.sqrt(abs(np.vdot(error, curvature @ error) / (np.vdot(memory.act, curvature @ memory.act) or 1)))
