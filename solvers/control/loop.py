"""The stationary state of a plant under a controller, and the loss that it has."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import block_diag

from .linear import (
    Matrix,
    cholesky,
    invert_positive,
    lyapunov,
    lyapunov_factor,
    relative_size,
    solve_lower,
    symmetric,
)
from .problem import Controller, ControlProblem, as_matrix

# A direction of u whose standard deviation is below this share of the largest counts as unused.
_RANK_TOLERANCE = 1e-11


@dataclass(frozen=True, eq=False)
class Memory:
    """What a controller remembers: a vector m of unit covariance, with u = act m and m = recall u.

    It has one entry for each direction that is switched on, so no formula in it meets a singular Su.
    """

    Sx: Matrix
    cross: Matrix  # Cov(x, m), so that E[x | m] = cross m
    act: Matrix
    recall: Matrix

    @property
    def rank(self) -> int:
        return len(self.recall)

    def lagged(self, problem: ControlProblem) -> Matrix:
        """Cov(x_t, m_{t-1})."""
        return problem.A @ self.cross + problem.B @ self.act


@dataclass(frozen=True, eq=False)
class Evaluation:
    """A controller's stationary statistics. Information is in bits."""

    loss: float
    state_cost: float
    action_cost: float
    observation_bits: float  # I(x; y)
    action_bits: float  # I(x; u), on the range of Su
    covariance: Matrix  # of (x, u)
    posterior: Matrix  # Cov(x | u)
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


def checked_controller(problem: ControlProblem, controller: Controller) -> Controller:
    Gamma, Psi = controller
    return Controller(as_matrix("Gamma", Gamma, problem.size), as_matrix("Psi", Psi, problem.size))


def closed_loop(problem: ControlProblem, controller: Controller) -> tuple[Matrix, Matrix]:
    """M and G of z_t = M z_{t-1} + G n_t, for z = (x, u) and unit white noise n."""
    A, B, (Gamma, Psi) = problem.A, problem.B, controller
    process, sensor = cholesky(problem.Q), cholesky(problem.R)
    return (
        np.block([[A, B], [Psi @ A, Gamma + Psi @ B]]),
        np.block([[process, np.zeros_like(A)], [Psi @ process, Psi @ sensor]]),
    )


def is_stable(problem: ControlProblem, controller: Controller) -> bool:
    """Whether every pole of the closed loop lies inside the unit circle."""
    transition, _ = closed_loop(problem, checked_controller(problem, controller))
    return bool(np.abs(np.linalg.eigvals(transition)).max() < 1)


def action_scales(problem: ControlProblem) -> Matrix:
    """A weight for each entry of u that makes the entries comparable, whatever their units."""
    reach = np.sum(solve_lower(cholesky(problem.Q), problem.B) ** 2, axis=0)
    cost = np.diag(problem.Cu + problem.B.T @ problem.Cx @ problem.B) + problem.kappa * reach
    return np.asarray(np.sqrt(cost if (cost > 0).all() else reach))


def information(signal: Matrix, noise: Matrix) -> float:
    """The bits that a Gaussian of covariance `signal @ signal.T` keeps under noise of covariance `noise`."""
    ratios = np.linalg.svd(solve_lower(cholesky(noise), signal), compute_uv=False)
    return float(np.log1p(ratios**2).sum()) / (2 * math.log(2))


def evaluate(problem: ControlProblem, controller: Controller) -> Evaluation:
    """Find the loss of a controller and its parts. Raises `UnstableError` if it has none."""
    return evaluate_unchecked(problem, checked_controller(problem, controller))


def evaluate_unchecked(problem: ControlProblem, controller: Controller) -> Evaluation:
    n, scales = problem.size, action_scales(problem)
    transition, noise = closed_loop(problem, controller)
    # Work along the singular directions of Psi, where faint and strong parts of u do not mix.
    axes = np.linalg.svd(scales[:, None] * noise[n:])[0]
    into, back = block_diag(np.eye(n), axes.T * scales), block_diag(np.eye(n), axes / scales[:, None])
    transition, noise = into @ transition @ back, into @ noise
    factor = lyapunov_factor(transition, noise)
    joint = factor @ factor.T

    # Split the noise into what u reveals and what it hides. The hidden part gives Cov(x | u) as a
    # sum of squares, where subtracting covariances would cancel.
    left, spread, right = np.linalg.svd(factor[n:])
    rounding = max(_RANK_TOLERANCE, 1e-14 * np.abs(transition[n:, n:]).max()) * spread[0]
    rank = int(np.sum(spread > rounding))
    revealed = right[:rank].T
    cross, hidden = factor[:n] @ revealed, factor[:n] @ right[rank:].T
    Sx, posterior, covariance = joint[:n, :n], hidden @ hidden.T, symmetric(back @ joint @ back.T)
    act, recall = back[n:] @ factor @ revealed, (left[:, :rank] / spread[:rank]).T @ into[n:, n:]

    state_cost = float(np.vdot(problem.Cx, Sx))
    action_cost = float(np.vdot(problem.Cu, covariance[n:, n:]))
    observation_bits = information(factor[:n], problem.R)
    action_bits = information(cross, posterior) if rank else 0.0
    # An unused entry of u holds only rounding error, which is measured against the entries in use.
    floor = np.concatenate([np.zeros(n), np.full(n, 1e4 * rounding) ** 2])
    error = transition @ joint @ transition.T + noise @ noise.T - joint
    return Evaluation(
        loss=state_cost + action_cost + problem.cn * (observation_bits + action_bits),
        state_cost=state_cost,
        action_cost=action_cost,
        observation_bits=observation_bits,
        action_bits=action_bits,
        covariance=covariance,
        posterior=posterior,
        poles=np.sort_complex(np.linalg.eigvals(transition)),
        residual=relative_size(error, joint + np.diag(floor)),
        memory=Memory(Sx, cross, act, recall),
    )


def raised_cost(Cx: Matrix, R: Matrix, kappa: float, Sx: Matrix) -> Matrix:
    """The loss's derivative in Sx at a fixed posterior: Cx + kappa (Sx^-1 + (Sx + R)^-1)."""
    return Cx + kappa * (invert_positive(Sx) + invert_positive(Sx + R))


def loss_gradient(problem: ControlProblem, controller: Controller) -> Controller:
    """The derivatives of the loss in Gamma and Psi, by one adjoint Lyapunov equation.

    Where Su is singular the loss jumps as soon as another direction is used, so the result holds
    only along changes that keep the rank.
    """
    controller = checked_controller(problem, controller)
    found = evaluate_unchecked(problem, controller)
    n, memory = problem.size, found.memory
    # Cov(x | u) is the least covariance of x - K u over all K, so the best K may be held fixed.
    error = np.hstack([np.eye(n), -memory.cross @ memory.recall])
    weight = -problem.kappa * error.T @ invert_positive(found.posterior) @ error
    weight[:n, :n] += raised_cost(problem.Cx, problem.R, problem.kappa, memory.Sx)
    weight[n:, n:] += problem.Cu
    transition, _ = closed_loop(problem, controller)
    adjoint = lyapunov(transition.T, weight)[n:]
    with_last_action = transition @ found.covariance[:, n:]
    with_observation = found.covariance[:, :n] + np.vstack([np.zeros((n, n)), controller.Psi @ problem.R])
    return Controller(2 * adjoint @ with_last_action, 2 * adjoint @ with_observation)
