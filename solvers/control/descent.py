"""Descend on the gains themselves, from many controllers at once.

A controller here is m_t = K (m_{t-1}, y_t) and u_t = U m_t. Arrays have one leading axis for the batch,
because a step on small matrices costs little more for fifty controllers than for one.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .linear import Matrix, cholesky, solve_lower
from .loop import action_scales
from .problem import ControlProblem

_MAX_DOUBLINGS = 28  # a loop that needs more has a pole within 1e-7 of the unit circle
_MAX_REDUNDANCY = 1e8  # an entry of m whose variance the others explain this well is rounding error
_RIDGE = 1e-13
_PROBE = 1e-7
_FLATTEST = 1e-7
_MAX_PROBED = 400  # with more unknowns, the Hessian costs more than the steps it saves
_BATCH_ENTRIES = 2**17


class Gains(NamedTuple):
    K: Matrix
    U: Matrix

    def rows(self, chosen: NDArray[np.intp] | slice) -> "Gains":
        return Gains(self.K[chosen], self.U[chosen])


class Measured(NamedTuple):
    loss: Matrix  # infinite for a loop that is unstable or beyond double precision
    slope: Gains
    joint: Matrix  # the covariance of (x, m), with x whitened


class Reached(NamedTuple):
    gains: Gains
    loss: Matrix
    gap: Matrix  # what the quadratic model says is left to gain, as a share of the loss
    slope: Matrix  # the size of the gradient in U, as a share of the loss


class Landscape:
    """The loss of a problem, in units where a typical covariance of x is the identity."""

    def __init__(self, problem: ControlProblem, typical: Matrix) -> None:
        self.problem, self.unit = problem, cholesky(typical)
        self.A, self.B = solve_lower(self.unit, problem.A @ self.unit), solve_lower(self.unit, problem.B)
        self.C, self.Cx = problem.C @ self.unit, self.unit.T @ problem.Cx @ self.unit
        self.process = solve_lower(self.unit, problem.noise_roots[0])
        self.effort = problem.Cu + self.B.T @ (self.Cx + problem.kappa * np.eye(problem.size)) @ self.B
        self.effort += _RIDGE * np.diag(action_scales(problem) ** 2)
        self.per_action = solve_lower(cholesky(self.effort), np.eye(problem.inputs)).T

    def measure(self, gains: Gains) -> Measured:
        """The loss and its gradient, by one Lyapunov equation and its adjoint."""
        problem, n, (count, r, _) = self.problem, len(self.A), gains.K.shape
        keep, take, U, kappa = gains.K[..., :r], gains.K[..., r:], gains.U, problem.kappa
        transition, noise = np.empty((count, n + r, n + r)), np.zeros((count, n + r, n + problem.outputs))
        transition[:, :n, :n], transition[:, :n, n:], noise[:, :n, :n] = self.A, self.B @ U, self.process
        seen = take @ self.C
        transition[:, n:], noise[:, n:, :n] = seen @ transition[:, :n], seen @ self.process
        transition[:, n:, n:] += keep
        noise[:, n:, n:] = take @ problem.noise_roots[1]

        joint, powers, power = noise @ noise.mT, [], transition
        for _ in range(_MAX_DOUBLINGS):
            powers.append((power, np.ascontiguousarray(power.mT)))
            joint += power @ joint @ powers[-1][1]
            power = power @ power
            size = np.einsum("bij,bij->b", power, power)
            if not ((size > 1e-17) & (size < 1e24)).any():
                break
        identity, sound = np.eye(n + r), size <= 1e-17
        joint[~sound] = identity
        joint = (joint + joint.mT) / 2
        joint += _RIDGE * (identity * (np.arange(n + r) < n) + 1e-2 * identity * joint + 1e-200 * identity)
        Sx, Sm = joint[:, :n, :n], joint[:, n:, n:]
        Sy = self.C @ Sx @ self.C.T + problem.R
        (log_x, per_x), (log_m, per_m), (log_y, per_y), (log_joint, per_joint) = map(_inverted, (Sx, Sm, Sy, joint))
        redundancy = np.einsum("bii,bii->bi", Sm, per_m)
        sound &= ((redundancy > 0) & (redundancy < _MAX_REDUNDANCY)).all(axis=1)

        weight = -kappa * per_joint
        weight[:, :n, :n] += self.Cx + kappa * (per_x + self.C.T @ per_y @ self.C)
        effort = U.mT @ problem.Cu @ U
        weight[:, n:, n:] += effort + kappa * per_m
        loss = np.einsum("ij,bij->b", self.Cx, Sx) + np.einsum("bij,bij->b", effort, Sm)
        loss += kappa * (log_y - np.linalg.slogdet(problem.R)[1] + log_x + log_m - log_joint)
        for power, transposed in powers:
            weight += transposed @ weight @ power
        in_loop = weight @ (transition @ joint[..., n:])
        in_take = weight[:, n:] @ joint[..., :n] @ self.C.T + weight[:, n:, n:] @ take @ problem.R
        in_U = self.B.T @ (in_loop[:, :n] + seen.mT @ in_loop[:, n:]) + problem.Cu @ U @ Sm
        slope = Gains(2 * np.concatenate([in_loop[:, n:], in_take], axis=2), 2 * in_U)
        return Measured(np.where(sound & (loss > 0), loss, np.inf), slope, joint)

    def whitened(self, gains: Gains) -> tuple[Gains, Matrix, Matrix]:
        """The controllers that have a loss, rewritten so that Cov(m) = I, with their Sx and Cov(x, m)."""
        n, found = len(self.A), self.measure(gains)
        sound = np.flatnonzero(found.loss < np.inf)
        deviation = np.sqrt(np.abs(np.einsum("bii->bi", found.joint[sound])))
        correlation = found.joint[sound] / deviation[:, None] / deviation[..., None]
        definite = np.linalg.eigvalsh(correlation)[:, 0] > 0  # a positive determinant can hide two wrong signs
        sound, deviation = sound[definite], deviation[definite, n:, None]
        (K, U), joint, r = gains.rows(sound), found.joint[sound], gains.U.shape[2]
        variances, axes = np.linalg.eigh(correlation[definite, n:, n:])
        root = deviation * axes * np.sqrt(variances)[:, None]
        whiten = (axes / deviation / np.sqrt(variances)[:, None]).mT
        K = whiten @ np.concatenate([K[..., :r] @ root, K[..., r:]], axis=2)
        return Gains(K, U @ root), joint[:, :n, :n], joint[:, :n, n:] @ whiten.mT

    def descend(self, gains: Gains, steps: int) -> Reached:
        """Take quasi-Newton steps from each controller that has a loss, and return them best first.

        A change of the memory's basis changes nothing, so K moves only towards what it now discards of
        (m, y). That leaves as many unknowns as the controller has degrees of freedom.
        """
        gains, Sx, cross = self.whitened(gains)
        (count, m, r), p = gains.U.shape, self.problem.outputs
        lagged = self.C @ (self.A @ cross + self.B @ gains.U)
        memory = np.broadcast_to(np.eye(r), (count, r, r))
        variances, axes = np.linalg.eigh(self.C @ Sx @ self.C.T + self.problem.R - lagged @ lagged.mT)
        news = (axes / np.sqrt(np.maximum(variances, 1e-14 * variances[:, -1:]))[:, None]).mT
        whiten = np.block([[memory, np.zeros((count, r, p))], [-news @ lagged, news]])
        kept = np.linalg.solve(whiten.mT, gains.K.mT)
        discarded = np.linalg.qr(kept, mode="complete")[0][..., r:].mT @ whiten
        scale = self.measure(gains).loss
        per_action = np.sqrt(scale)[:, None, None] * self.per_action

        def moved(which: NDArray[np.intp], change: Matrix) -> Gains:
            change = change.reshape(len(which), r, p + m)
            return Gains(
                gains.K[which] + change[..., :p] @ discarded[which],
                gains.U[which] + per_action[which] @ change[..., p:].mT,
            )

        def objective(which: NDArray[np.intp], change: Matrix) -> tuple[Matrix, Matrix]:
            loss, slope, _ = self.measure(moved(which, change))
            gradient = np.concatenate([slope.K @ discarded[which].mT, slope.U.mT @ per_action[which]], axis=2)
            return loss / scale[which], gradient.reshape(len(which), r * (p + m)) / scale[which, None]

        chunk = max(1, _BATCH_ENTRIES // (len(self.A) + r) ** 2)
        change, loss, gradient, gap = _bfgs(objective, count, r * (p + m), steps, chunk)
        order = np.argsort(loss * scale)[: np.count_nonzero(np.isfinite(loss * scale))]
        in_U = np.linalg.norm(gradient.reshape(count, r, p + m)[..., p:], axis=(1, 2))
        return Reached(moved(order, change[order]), (loss * scale)[order], gap[order], in_U[order])


def _inverted(matrices: Matrix) -> tuple[Matrix, Matrix]:
    """Log-determinants and inverses. One that rounding left indefinite gets NaN and spoils no other."""
    sign, log = np.linalg.slogdet(matrices)
    sound = sign > 0
    return np.where(sound, log, np.nan), np.linalg.inv(
        np.where(sound[:, None, None], matrices, np.eye(matrices.shape[1]))
    )


_Objective = Callable[[NDArray[np.intp], Matrix], tuple[Matrix, Matrix]]


def _inverse_curvature(objective: _Objective, gradient: Matrix, chunk: int) -> Matrix:
    """The inverse Hessians at 0 by differences of gradients, with each eigenvalue made positive."""
    count, size = gradient.shape
    if size > _MAX_PROBED or not count:
        return np.tile(np.eye(size), (count, 1, 1))
    parts = np.array_split(np.arange(count * size), -(-count * size // chunk))
    probed = np.concatenate([objective(part // size, _PROBE * np.eye(size)[part % size])[1] for part in parts])
    hessian = np.nan_to_num((probed.reshape(count, size, size) - gradient[:, None]) / _PROBE, posinf=0, neginf=0)
    curvatures, axes = np.linalg.eigh((hessian + hessian.mT) / 2)
    # The gradient's length bounds the first step by 1, where the surface is flat.
    floor = np.linalg.norm(gradient, axis=1, keepdims=True) + _FLATTEST
    return np.asarray(axes / (np.abs(curvatures) + floor)[:, None] @ axes.mT)


def _bfgs(
    objective: _Objective, count: int, size: int, steps: int, chunk: int
) -> tuple[Matrix, Matrix, Matrix, Matrix]:
    """Run `count` minimisations from 0 in step. Return their points, values, gradients and predicted falls.

    Each makes one trial a step, and one whose trial fails tries a shorter one next, so none waits for another.
    """
    live, point, length = np.arange(count), np.zeros((count, size)), np.ones(count)
    value, gradient = objective(live, point)
    inverse = _inverse_curvature(objective, gradient, chunk)
    for _ in range(steps):
        direction = -(inverse @ gradient[..., None])[..., 0]
        slope = np.sum(direction * gradient, axis=1)
        live = np.flatnonzero((slope < -1e-15) & (length > 1e-8))
        if not len(live):
            break
        step = length[live, None] * direction[live]
        new_value, new_gradient = objective(live, point[live] + step)
        fell = new_value <= value[live] + 1e-4 * length[live] * slope[live]
        length[live[~fell]] *= 0.3
        live, step, turn = live[fell], step[fell], (new_gradient - gradient[live])[fell]
        point[live] += step
        value[live], gradient[live] = new_value[fell], new_gradient[fell]
        bend = np.sum(step * turn, axis=1)
        curved = bend > -0.05 * length[live] * slope[live]
        length[live] = np.where(curved, np.minimum(1, 4 * length[live]), 3 * length[live])
        live, step, turn = live[curved], step[curved], turn[curved] / bend[curved, None]
        image = (inverse[live] @ turn[..., None])[..., 0]
        half = (1 / bend[curved] + np.sum(turn * image, axis=1))[:, None] * step / 2 - image
        inverse[live] += np.stack([step, half], axis=2) @ np.stack([half, step], axis=1)
    return point, value, gradient, np.abs(np.einsum("bi,bij,bj->b", gradient, inverse, gradient)) / 2
