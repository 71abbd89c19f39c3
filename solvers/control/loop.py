"""The stationary state of a plant under a controller, and the loss that it has."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .linear import (
    Matrix,
    Sensor,
    cholesky,
    invert_on_range,
    invert_positive,
    lyapunov,
    lyapunov_factor,
    relative_size,
    solve_lower,
    symmetric,
)
from .modes import reach
from .problem import AnyController, Compensator, Controller, ControlProblem, FieldError, as_matrix

# A direction of the memory whose standard deviation is below this share of the largest counts as unused.
_RANK_TOLERANCE = 1e-11
# No direction of an estimate is kept smaller than this share of the state, so that its rank is plain to see.
_FAINTEST = 1e-3


@dataclass(frozen=True, eq=False)
class Memory:
    """What a controller remembers: a vector m of unit covariance, with u = act m.

    It has one entry for each direction that is switched on, so no formula in it meets a singular covariance.
    The controller holds it as e = store m or, without a `store`, as u. `recall` gives m back from either.
    """

    Sx: Matrix
    cross: Matrix  # Cov(x, m), so that E[x | m] = cross m
    act: Matrix
    recall: Matrix
    store: Matrix | None = None

    @staticmethod
    def in_estimate(Sx: Matrix, cross: Matrix, act: Matrix) -> "Memory":
        """Held as e = E[x | m], but for directions that tell almost nothing of x, which are enlarged."""
        deviation = np.sqrt(np.where(np.diag(Sx) > 0, np.diag(Sx), 1))
        left, strengths, right = np.linalg.svd(cross / deviation[:, None], full_matrices=False)
        strengths = np.maximum(strengths, _FAINTEST)
        store = deviation[:, None] * (left * strengths) @ right
        return Memory(Sx, cross, act, (right.T / strengths) @ left.T / deviation, store)

    @staticmethod
    def in_action(problem: ControlProblem, Sx: Matrix, cross: Matrix, act: Matrix) -> "Memory":
        """Held as u, with a left inverse of `act` that does not depend on the units of u."""
        scales = action_scales(problem)
        return Memory(Sx, cross, act, np.linalg.pinv(scales[:, None] * act, rcond=1e-14) * scales)

    @property
    def rank(self) -> int:
        return len(self.recall)

    @property
    def held(self) -> Matrix:
        return self.act if self.store is None else self.store

    def lagged(self, problem: ControlProblem) -> Matrix:
        """Cov(x_t, m_{t-1})."""
        return problem.A @ self.cross + problem.B @ self.act

    def controller(self, keep: Matrix, take: Matrix) -> AnyController:
        """The controller for m_t = keep m_{t-1} + take y_t."""
        if self.store is None:
            return Controller(self.act @ keep @ self.recall, self.act @ take)
        return Compensator(self.store @ keep @ self.recall, self.store @ take, self.act @ self.recall)

    def update(self, controller: AnyController) -> tuple[Matrix, Matrix]:
        """`keep` and `take` of the controller whose memory this is."""
        return self.recall @ controller[0] @ self.held, self.recall @ controller[1]


@dataclass(frozen=True, eq=False)
class Evaluation:
    """A controller's stationary statistics. Information is in bits."""

    loss: float
    state_cost: float
    action_cost: float
    observation_bits: float  # I(x; y)
    action_bits: float  # I(x; e), or I(x; u) where u is the memory; infinite if that gives part of x exactly
    covariance: Matrix  # of (x, u)
    posterior: Matrix  # Cov(x | memory)
    poles: NDArray[np.complex128]
    residual: float  # of the Lyapunov equation, relative to the covariance
    memory: Memory

    @property
    def task_cost(self) -> float:
        return self.state_cost + self.action_cost

    @property
    def bits(self) -> float:
        return self.observation_bits + self.action_bits

    @property
    def rank(self) -> int:
        return self.memory.rank


def checked_controller(problem: ControlProblem, controller: Any) -> AnyController:
    """Read a pair as (Gamma, Psi) and a triple as (alpha, beta, L)."""
    n, m, p = problem.size, problem.inputs, problem.outputs
    match tuple(controller):
        case (Gamma, Psi):
            return Controller(as_matrix("Gamma", Gamma, (m, m)), as_matrix("Psi", Psi, (m, p)))
        case (alpha, beta, L):
            return Compensator(
                as_matrix("alpha", alpha, (n, n)), as_matrix("beta", beta, (n, p)), as_matrix("L", L, (m, n))
            )
    raise FieldError("controller", "must be (Gamma, Psi) or (alpha, beta, L)")


def gains(controller: AnyController) -> tuple[Matrix, Matrix, Matrix]:
    """alpha, beta and L. A controller whose memory is its action has L = I."""
    return controller if isinstance(controller, Compensator) else (*controller, np.eye(len(controller.Gamma)))


def as_compensator(controller: AnyController, memory: Memory) -> Compensator:
    """The same controller, with an estimate of x as its memory."""
    if isinstance(controller, Compensator):
        return controller
    estimate = Memory.in_estimate(memory.Sx, memory.cross, memory.act)
    return Compensator(*(matrix + 0.0 for matrix in estimate.controller(*memory.update(controller))))


def as_action_form(problem: ControlProblem, controller: AnyController, memory: Memory) -> Controller | None:
    """The same controller with u as its memory, or None if u does not hold all that it remembers."""
    if isinstance(controller, Controller):
        return controller
    strengths = np.linalg.svd(action_scales(problem)[:, None] * memory.act, compute_uv=False)
    if np.count_nonzero(strengths > 1e-6 * strengths.max(initial=0)) < memory.rank:
        return None
    return Controller(
        *Memory.in_action(problem, memory.Sx, memory.cross, memory.act).controller(*memory.update(controller))
    )


def closed_loop(problem: ControlProblem, controller: AnyController) -> tuple[Matrix, Matrix]:
    """M and G of z_t = M z_{t-1} + G n_t, for z = (x, e) and unit white noise n."""
    (alpha, beta, L), (process, sensor) = gains(controller), problem.noise_roots
    A, push, seen = problem.A, problem.B @ L, beta @ problem.C
    return (
        np.block([[A, push], [seen @ A, alpha + seen @ push]]),
        np.block([[process, np.zeros_like(problem.C.T)], [seen @ process, beta @ sensor]]),
    )


def is_stable(problem: ControlProblem, controller: AnyController) -> bool:
    """Whether every pole of the closed loop lies inside the unit circle."""
    transition, _ = closed_loop(problem, checked_controller(problem, controller))
    return bool(np.abs(np.linalg.eigvals(transition)).max() < 1)


def ample_noise(problem: ControlProblem) -> Matrix:
    """A positive definite covariance in the units of x: Q itself if it is one, or else a diagonal of its size."""
    if problem.noise_everywhere:
        return problem.Q
    process, sensor = problem.noise_roots
    shaken, seen = reach(problem.A, process), reach(problem.A.T, solve_lower(sensor, problem.C).T)
    # Where no noise arrives, the unit is the least change that the sensors could notice.
    return np.diag(np.where(shaken > 0, shaken, 1 / np.where(seen > 0, seen, 1)) ** 2)


def action_scales(problem: ControlProblem) -> Matrix:
    """A weight for each entry of u that makes the entries comparable, whatever their units."""
    effect = np.sum(solve_lower(cholesky(ample_noise(problem)), problem.B) ** 2, axis=0)
    cost = np.diag(problem.Cu + problem.B.T @ problem.Cx @ problem.B) + problem.kappa * effect
    return np.asarray(np.sqrt(cost if (cost > 0).all() else np.where(effect > 0, effect, 1)))


def information(signal: Matrix, noise: Matrix) -> float:
    """The bits that a Gaussian of covariance `signal @ signal.T` keeps under noise of covariance `noise`."""
    ratios = np.linalg.svd(solve_lower(cholesky(noise), signal), compute_uv=False)
    return float(np.log1p(ratios**2).sum()) / (2 * math.log(2))


def _shared_bits(state: Matrix, hidden: Matrix) -> float:
    """I(x; m) on the range of Sx, for x = state n and an m that reveals all of n but the rows of `hidden`."""
    lengths = np.linalg.norm(state, axis=1)
    _, spread, axes = np.linalg.svd(state[lengths > 0] / lengths[lengths > 0, None], full_matrices=False)
    axes = axes[spread > _RANK_TOLERANCE]
    sines = np.linalg.svd(axes @ hidden.T, compute_uv=False)
    if len(sines) < len(axes) or (sines < _RANK_TOLERANCE).any():
        return math.inf
    return max(0.0, -float(np.log2(sines).sum()))


def evaluate(problem: ControlProblem, controller: AnyController) -> Evaluation:
    """Find the loss of a controller and its parts. Raises `UnstableError` if it has none."""
    return evaluate_unchecked(problem, checked_controller(problem, controller))


def _memory_scales(problem: ControlProblem, controller: AnyController, loop: tuple[Matrix, Matrix]) -> Matrix:
    if isinstance(controller, Controller):
        return action_scales(problem)
    of_x, of_e = np.split(np.linalg.norm(lyapunov_factor(*loop), axis=1), 2)
    return np.asarray(1 / np.where(of_x > 0, of_x, np.where(of_e > 0, of_e, 1)))


def evaluate_unchecked(problem: ControlProblem, controller: AnyController) -> Evaluation:
    n, L = problem.size, gains(controller)[2]
    transition, noise = closed_loop(problem, controller)
    scales = _memory_scales(problem, controller, (transition, noise))
    # Work along the singular directions of beta, where faint and strong parts of the memory do not mix.
    axes = np.linalg.svd(scales[:, None] * noise[n:])[0]
    into, back = _beside_identity(n, axes.T * scales), _beside_identity(n, axes / scales[:, None])
    transition, noise = into @ transition @ back, into @ noise
    factor = lyapunov_factor(transition, noise)
    joint = factor @ factor.T

    # Split the noise into what the memory reveals and what it hides. The hidden part gives the posterior
    # as a sum of squares, where subtracting covariances would cancel.
    left, spread, right = np.linalg.svd(factor[n:])
    rounding = max(_RANK_TOLERANCE, 1e-14 * np.abs(transition[n:, n:]).max()) * spread[0]
    rank = int(np.sum(spread > rounding))
    revealed = right[:rank].T
    cross, hidden = factor[:n] @ revealed, factor[:n] @ right[rank:].T
    store, recall = back[n:] @ factor @ revealed, (left[:, :rank] / spread[:rank]).T @ into[n:, n:]
    acted = _beside_identity(n, L) @ back
    Sx, posterior, covariance = joint[:n, :n], hidden @ hidden.T, symmetric(acted @ joint @ acted.T)

    state_cost = float(np.vdot(problem.Cx, Sx))
    action_cost = float(np.vdot(problem.Cu, covariance[n:, n:]))
    observation_bits, action_bits = information(problem.C @ factor[:n], problem.R), 0.0
    if rank:
        action_bits = (
            information(cross, posterior) if problem.noise_everywhere else _shared_bits(factor[:n], right[rank:])
        )
    # An unused entry of the memory holds only rounding error, which is measured against the entries in use.
    floor = np.concatenate([np.zeros(n), np.full(len(scales), 1e4 * rounding) ** 2])
    error = transition @ joint @ transition.T + noise @ noise.T - joint
    return Evaluation(
        loss=state_cost + action_cost + (problem.cn and problem.cn * (observation_bits + action_bits)),
        state_cost=state_cost,
        action_cost=action_cost,
        observation_bits=observation_bits,
        action_bits=action_bits,
        covariance=covariance,
        posterior=posterior,
        poles=np.sort_complex(np.asarray(np.linalg.eigvals(transition), dtype=complex)),
        residual=relative_size(error, joint + np.diag(floor)),
        memory=Memory(Sx, cross, L @ store, recall, store if isinstance(controller, Compensator) else None),
    )


def _beside_identity(size: int, block: Matrix) -> Matrix:
    whole = np.eye(size + len(block), size + block.shape[1])
    whole[size:, size:] = block
    return whole


def raised_cost(
    Cx: Matrix, sensor: Sensor, kappa: float, Sx: Matrix, invert: Callable[[Matrix], Matrix] = invert_positive
) -> Matrix:
    """The loss's derivative in Sx at a fixed posterior: Cx + kappa (Sx^-1 + C' (C Sx C' + R)^-1 C)."""
    return Cx + kappa * (invert(Sx) + sensor.C.T @ invert_positive(sensor.spread(Sx)) @ sensor.C)


def loss_gradient(problem: ControlProblem, controller: AnyController) -> AnyController:
    """The derivatives of the loss in each of a controller's matrices, by one adjoint Lyapunov equation.

    Where the memory's covariance is singular the loss jumps as soon as another direction is used, so the
    result holds only along changes that keep the rank.
    """
    controller = checked_controller(problem, controller)
    found, (_, beta, L) = evaluate_unchecked(problem, controller), gains(controller)
    n, memory, C = problem.size, found.memory, problem.C
    invert = invert_positive if problem.noise_everywhere else invert_on_range
    # Cov(x | e) is the least covariance of x - K e over all K, so the best K may be held fixed.
    error = np.hstack([np.eye(n), -memory.cross @ memory.recall])
    weight = -problem.kappa * error.T @ invert(found.posterior) @ error
    weight[:n, :n] += raised_cost(problem.Cx, problem.sensor, problem.kappa, memory.Sx, invert)
    weight[n:, n:] += L.T @ problem.Cu @ L
    transition, _ = closed_loop(problem, controller)
    adjoint, held = lyapunov(transition.T, weight), memory.held
    in_transition = 2 * adjoint @ transition @ np.vstack([memory.cross, held]) @ held.T
    in_beta = 2 * adjoint[n:] @ np.vstack([memory.Sx @ C.T, held @ memory.cross.T @ C.T + beta @ problem.R])
    if isinstance(controller, Controller):
        return Controller(in_transition[n:], in_beta)
    in_L = problem.B.T @ (in_transition[:n] + (beta @ C).T @ in_transition[n:]) + 2 * problem.Cu @ L @ held @ held.T
    return Compensator(in_transition[n:], in_beta, in_L)
