"""What a controller says about its agent: the phase of each direction, its world model and its surprise.

A controller's memory can be rescaled without changing u. Unless noted, the estimate is the unbiased
one, E[x | memory], which evolves as e_t = alpha e_{t-1} + beta y_t.
"""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from ...base.errors import InputError
from .family import Family
from .linear import Matrix, cholesky, range_of, relative_size, solve_lower, solve_positive, symmetric
from .loop import Evaluation, action_scales, as_action_form, checked_controller, evaluate
from .problem import AnyController, Controller, ControlProblem

_TOLERANCE = 1e-6


class Phase(StrEnum):
    OPTIMAL = "optimal"  # nothing is forgotten: the filter is Bayesian
    CUSTOM_FIT = "custom-fit"  # lossy, with beta below 1
    REACTIVE = "reactive"  # lossy, and follows observations with beta of 1 or more
    OFF = "off"  # the paper's predictive phase: neither observed nor controlled


class Direction(NamedTuple):
    vector: Matrix  # of unit length, in the coordinates of x
    phase: Phase
    attention: float  # beta, the weight of a new observation
    explained: float  # the share of the state's variance that the memory reveals


@dataclass(frozen=True, eq=False)
class WorldModel:
    """A plant whose Kalman filter, followed by u = L e, is the given controller."""

    A: Matrix
    B: Matrix
    Q: Matrix
    R: Matrix
    L: Matrix
    beta: Matrix
    unbiased: bool  # whether e = E[x | u]
    true_input: bool  # whether B is the real one


class Belief(NamedTuple):
    """A world model, or None, with a sentence that says which kind it is or why there is none."""

    model: WorldModel | None
    statement: str
    axis: int | None = None  # the coordinate it speaks of, where the coordinates are independent


def directions(problem: ControlProblem, controller: AnyController) -> list[Direction]:
    """Split the state into N directions, each in one phase, from the optimal ones to those that are off.

    Raises `InputError`, with the reason, where a lossy filter has too few sensors for phases to mean anything.
    """
    found = evaluate(problem, controller)
    memory, (_, take) = found.memory, found.memory.update(checked_controller(problem, controller))
    family, (root, whiten) = Family.of_memory(problem, memory), range_of(memory.Sx)
    if family.size < memory.rank and not _is_bayesian(problem, found):
        raise InputError(
            f"phases do not apply: with {problem.outputs} sensor(s) for {problem.size} states, "
            "what a lossy filter forgets belongs to no single direction"
        )
    if problem.noise_everywhere:
        root = cholesky(memory.Sx)
        whiten = solve_lower(root, np.eye(problem.size))
    correlation = whiten @ memory.cross

    # Lossless directions share the eigenvalue 0, so their correlation with x tells them apart.
    lossless = family.axes[:, family.excess == 0]
    lossless = lossless @ np.linalg.eigh(lossless.T @ correlation.T @ correlation @ lossless)[1][:, ::-1]
    listed = []
    for index, axis in enumerate(np.hstack([lossless, family.axes[:, family.excess > 0]]).T):
        attention = float(axis @ take @ problem.C @ memory.cross @ axis)
        lossy = Phase.CUSTOM_FIT if attention < 1 else Phase.REACTIVE
        phase = Phase.OPTIMAL if index < lossless.shape[1] else lossy
        explained = float(np.sum((correlation @ axis) ** 2))
        listed.append(Direction(_unit(memory.cross @ axis), phase, attention, explained))

    unseen = np.linalg.svd(correlation)[0][:, memory.rank :]
    persistence = whiten @ problem.A @ root @ unseen
    unseen = root @ unseen @ np.linalg.svd(persistence)[2].T
    still = np.linalg.svd(root)[0][:, len(whiten) :]  # directions in which x never moves
    listed += [Direction(_unit(vector), Phase.OFF, 0.0, 0.0) for vector in np.hstack([unseen, still]).T]
    return listed[: problem.size]


def _is_bayesian(problem: ControlProblem, found: Evaluation) -> bool:
    P = found.posterior
    best = problem.sensor.observe(problem.A @ P @ problem.A.T + problem.Q)[1]
    return relative_size(P - best, P + 1e-8 * found.memory.Sx) < _TOLERANCE


def _unit(vector: Matrix) -> Matrix:
    length = np.linalg.norm(vector) * np.sign(vector[np.abs(vector).argmax()])
    return np.asarray(vector / length + 0.0) if length else vector


def surprise(problem: ControlProblem, controller: AnyController) -> Matrix | None:
    """The covariance of y_t less the agent's prediction of it, C (I - beta C)^-1 alpha e_{t-1}.

    An agent whose beta C has the eigenvalue 1 makes no prediction, and the result is None.
    """
    memory, C = evaluate(problem, controller).memory, problem.C
    keep, take = memory.update(checked_controller(problem, controller))
    doubt = np.eye(memory.rank) - take @ C @ memory.cross
    if np.linalg.svd(doubt, compute_uv=False).min(initial=1) < 1e-12:
        return None
    prediction = C @ memory.cross @ np.linalg.solve(doubt, keep)
    agreement = C @ memory.lagged(problem) @ prediction.T
    return symmetric(problem.sensor.spread(memory.Sx) - 2 * agreement + prediction @ prediction.T)


def beliefs(problem: ControlProblem, controller: AnyController) -> list[Belief]:
    """Recover the agent's world model: one for each coordinate if these are independent, else one in all."""
    found, given = evaluate(problem, controller), checked_controller(problem, controller)
    acting = as_action_form(problem, given, found.memory)
    if acting is None or not problem.is_square:
        return [Belief(None, "none is sought: that takes an invertible B, C = I, a definite Q and u as the memory")]
    if acting is not given:
        found = evaluate(problem, acting)
    controller = acting
    if not _is_decoupled(problem, controller, found):
        return [_coupled_belief(problem, controller, found)]
    spread, n = np.sqrt(np.diag(found.covariance)), problem.size
    listed = []
    for i in range(n):
        Gamma, Psi = float(controller.Gamma[i, i]), float(controller.Psi[i, i])
        if found.posterior[i, i] >= spread[i] ** 2 * (1 - 1e-12) or Psi == 0:
            listed.append(Belief(None, "switched off: the agent ignores y, which fixes no model", i))
        else:
            joint = found.covariance[np.ix_([i, n + i], [i, n + i])]
            listed.append(_scalar_belief(float(problem.B[i, i]), Gamma, Psi, joint)._replace(axis=i))
    return listed


def _is_decoupled(problem: ControlProblem, controller: Controller, found: Evaluation) -> bool:
    matrices = (problem.A, problem.B, problem.Q, problem.R, problem.Cx, problem.Cu)
    if any(np.count_nonzero(matrix - np.diag(np.diag(matrix))) for matrix in matrices):
        return False
    # What each entry of y and of the last u adds to each entry of u, on one scale.
    of_x, of_u = np.split(np.diag(found.covariance), 2)
    inputs = np.abs([controller.Gamma * np.sqrt(of_u), controller.Psi * np.sqrt(of_x + np.diag(problem.R))])
    inputs *= action_scales(problem)[:, None]
    return bool((inputs * (1 - np.eye(problem.size))).max() <= _TOLERANCE * inputs.max())


def _scalar_belief(b: float, Gamma: float, Psi: float, joint: Matrix) -> Belief:
    """Solve Equations 12 and 14 and the Riccati equation for the model, giving up as little as possible."""
    (Sx, Sxu), (_, Su) = joint.tolist()

    def model(beta: float, a: float, input_gain: float, unbiased: bool) -> WorldModel:
        gain = Psi / beta
        error = Su / gain**2 - 2 * Sxu / gain + Sx
        q = max(error * (1 / (1 - beta) - a * a), 0)
        A, B, Q, R, L, weight = (np.array([[x]]) for x in (a, input_gain, q, error / beta, gain, beta))
        return WorldModel(A, B, Q, R, L, weight, unbiased, true_input=input_gain == b)

    def dynamics(beta: float) -> float:
        return Gamma / (1 - beta) - b * Psi / beta

    beta = Psi * Sxu / Su
    if 0 < beta < 1 and dynamics(beta) ** 2 * (1 - beta) <= 1 + 1e-12:
        return Belief(model(beta, dynamics(beta), b, True), "a valid model, with unbiased estimates")

    # A model needs q >= 0, and the scales at which q = 0 are the roots of this cubic.
    scale = np.polynomial.Polynomial([0, 1])
    cubic = (Gamma * scale - b * Psi * (1 - scale)) ** 2 - scale**2 * (1 - scale)
    edges = np.asarray(cubic.roots(), dtype=complex).tolist()
    usable = [edge.real for edge in edges if abs(edge.imag) < 1e-12 and 0 < edge.real < 1 - 1e-12]
    if usable:
        edge = min(usable, key=lambda edge: abs(edge - beta))
        statement = "no valid model has unbiased estimates; this is the nearest with biased ones"
        return Belief(model(edge, dynamics(edge), b, False), statement)
    if 0 < beta < 1:
        a = float(np.sign(dynamics(beta)) / np.sqrt(1 - beta))
        statement = "no valid model has the true B; this one has another"
        return Belief(model(beta, a, (Gamma / (1 - beta) - a) * beta / Psi, True), statement)
    return Belief(None, f"no valid model exists: its Kalman gain would be {beta:.4g}, outside (0, 1)")


def _coupled_belief(problem: ControlProblem, controller: Controller, found: Evaluation) -> Belief:
    memory, P, identity = found.memory, found.posterior, np.eye(problem.size)
    if memory.rank < problem.size:
        return Belief(None, "some directions are switched off, so the controller fixes no model of the whole")
    # In coordinates where the agent's error is white, a Kalman gain is symmetric and between 0 and 1.
    root = cholesky(P)
    cross = solve_lower(root, memory.cross)
    beta = cross @ memory.recall @ controller.Psi @ root
    weights = np.linalg.eigvalsh(symmetric(beta))
    if np.abs(beta - beta.T).max() > 10 * _TOLERANCE or weights[0] <= 0 or weights[-1] >= 1:
        return Belief(None, "no valid model has unbiased estimates: this filter is not a Kalman filter")
    beta, per_unit = symmetric(beta), solve_lower(root, identity)
    gain = memory.act @ np.linalg.inv(cross)
    alpha = cross @ memory.recall @ controller.Gamma @ gain
    prior = solve_positive(identity - beta, identity)
    A = prior @ alpha - per_unit @ problem.B @ gain
    Q = symmetric(prior - A @ A.T)
    if np.linalg.eigvalsh(Q)[0] < -_TOLERANCE:
        return Belief(None, "no valid model has unbiased estimates: its process noise would be negative")
    R = root @ solve_positive(beta, root.T)
    A, beta = root @ A @ per_unit, root @ beta @ per_unit
    model = WorldModel(A, problem.B, root @ Q @ root.T, symmetric(R), gain @ per_unit, beta, True, True)
    return Belief(model, "a valid model, with unbiased estimates")
