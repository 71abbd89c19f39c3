"""All controllers that share one stationary covariance, and hence one loss.

Write m_t = K s_t for the memory, with s_t = (m_{t-1}, y_t). Holding Cov(m_t, x_t) fixed leaves K = F + G N,
where the rows of N span the part of s_t that is independent of x_t. Holding Cov(m_t) fixed then asks for

    (G - G0) H (G - G0)' = E,   so that   G = G0 + E^1/2 Theta H^-1/2   for any orthogonal Theta.

H is the covariance of N s, and E is the variance that the best filter would not need. This mends Appendix B
of the paper, which holds Cov(y, u) fixed although that moves with Psi. With fewer sensors than states N has
fewer rows than K, and a covariance whose E has a higher rank than that belongs to no controller.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from .linear import Matrix, cholesky, range_of, solve_lower, solve_positive, symmetric
from .loop import Memory, evaluate
from .problem import AnyController, ControlProblem, FieldError

# Less excess variance than this, in a memory of unit variance, is taken for rounding error.
LOSSLESS = 1e-8
INDEPENDENT = 1e-8  # a smaller correlation with x is taken for none


@dataclass(frozen=True, eq=False)
class Family:
    """The controllers equivalent to a given one. It has a single member when no direction is lossy."""

    memory: Memory
    excess: Matrix  # eigenvalues of E, ascending
    axes: Matrix  # eigenvectors of E
    _centre: Matrix  # G0
    _whiten: Matrix  # H^-1/2
    _fit: Matrix  # F
    _noise: Matrix  # N
    _seen: Matrix  # Cov(y, m)

    @classmethod
    def of_memory(
        cls, problem: ControlProblem, memory: Memory, lossless: float = LOSSLESS, independent: float = INDEPENDENT
    ) -> Self:
        split = (
            _split_by_regression(problem, memory)
            if problem.is_square
            else _split_by_correlation(problem, memory, independent)
        )
        fit, noise, H, shared, unexplained = split
        spread, directions = np.linalg.eigh(symmetric(H))
        if (spread <= 0).any():
            raise np.linalg.LinAlgError("the covariance is not that of a stationary loop")
        whiten = directions / np.sqrt(spread) @ directions.T
        shared = shared @ whiten
        excess, axes = np.linalg.eigh(symmetric(unexplained + shared @ shared.T))
        excess = np.where(excess > lossless, excess, 0)
        return cls(memory, excess, axes, shared @ whiten, whiten, fit, noise, problem.C @ memory.cross)

    @property
    def size(self) -> int:
        """The size of Theta. For a square plant it is the number of directions that are switched on."""
        return len(self._noise)

    @property
    def lossy_directions(self) -> int:
        return int(np.count_nonzero(self.excess))

    def member(self, Theta: ArrayLike) -> AnyController:
        """The controller for an orthogonal Theta, rotation or reflection.

        The identity gives the skeptical end and its negative the naive end.
        """
        turn = np.atleast_2d(np.asarray(Theta, dtype=float))
        if turn.shape != (self.size, self.size):
            raise FieldError("Theta", f"must be {self.size} by {self.size}, but has shape {turn.shape}")
        if not np.allclose(turn @ turn.T, np.eye(self.size), rtol=0, atol=1e-9):
            raise FieldError("Theta", "must be orthogonal")
        rank = self.memory.rank
        root = self.axes * np.sqrt(self.excess)
        root = root @ self.axes.T if self.size == rank else root @ np.eye(rank, self.size, self.size - rank)
        # The weight of y in E[x | m] is beta, and the trace of beta C is linear in Theta. Measuring
        # Theta from the Procrustes solution puts the least trace at the identity.
        left, _, right = np.linalg.svd(self._whiten @ -self._noise[:, rank:] @ self._seen @ root)
        return self.memory.controller(*np.hsplit(self._with_noise(root @ right.T @ turn @ left.T), [rank]))

    def imitation(self, rng: np.random.Generator) -> Matrix:
        """A random K that supplies as much of E as N can. The rest is missing, so its loop is stable."""
        left, _, right = np.linalg.svd(rng.normal(size=(self.memory.rank, self.size)), full_matrices=False)
        return self._with_noise(self.axes * np.sqrt(self.excess) @ left @ right)

    def _with_noise(self, weights: Matrix) -> Matrix:
        return self._fit + (self._centre + weights @ self._whiten) @ self._noise

    @property
    def skeptical(self) -> AnyController:
        """The member whose estimate gives new observations the least weight."""
        return self.member(np.eye(self.size))

    @property
    def naive(self) -> AnyController:
        """The member whose estimate gives new observations the most weight."""
        return self.member(-np.eye(self.size))


class _Split(NamedTuple):
    fit: Matrix  # F
    noise: Matrix  # N
    H: Matrix
    shared: Matrix  # -Cov(F s, N s)
    unexplained: Matrix  # I - Cov(F s)


def _split_by_regression(problem: ControlProblem, memory: Memory) -> _Split:
    """Where y = x + v, regressing m_t and m_{t-1} on x_t gives F and N with no decision on a rank."""
    identity, R, lagged = np.eye(memory.rank), problem.R, memory.lagged(problem)
    now, before = solve_positive(memory.Sx, memory.cross).T, solve_positive(memory.Sx, lagged).T
    return _Split(
        fit=np.hstack([np.zeros_like(identity), now]),
        noise=np.hstack([identity, -before]),
        H=identity - before @ lagged + before @ R @ before.T,
        shared=now @ R @ before.T,
        unexplained=identity - now @ memory.cross - now @ R @ now.T,
    )


def _split_by_correlation(problem: ControlProblem, memory: Memory, independent: float) -> _Split:
    """The canonical correlations of s with x split s into a part that tells of x and one that does not."""
    identity, C, lagged = np.eye(memory.rank), problem.C, memory.lagged(problem)
    root = cholesky(np.block([[identity, (C @ lagged).T], [C @ lagged, problem.sensor.spread(memory.Sx)]]))
    whiten_s, (_, whiten_x) = solve_lower(root, np.eye(len(root))), range_of(memory.Sx)
    left, correlations, right = np.linalg.svd(whiten_s @ np.vstack([lagged.T, C @ memory.Sx]) @ whiten_x.T)
    telling = np.count_nonzero(correlations > independent)
    weights = (right[:telling] @ whiten_x @ memory.cross).T / correlations[:telling]
    signal, noise = np.vsplit(left.T @ whiten_s, [telling])
    apart = np.zeros((memory.rank, len(noise)))
    return _Split(weights @ signal, noise, np.eye(len(noise)), apart, identity - weights @ weights.T)


def equivalent_family(problem: ControlProblem, controller: AnyController) -> Family:
    """The family of any stable controller, optimal or not."""
    return Family.of_memory(problem, evaluate(problem, controller).memory)
