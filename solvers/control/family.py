"""All controllers that share one stationary covariance, and hence one loss.

Write m_t = G m_{t-1} + Z y_t for the memory. Holding Cov(m_t, x_t) fixed ties Z = F - G J, where F
and J regress m_t and m_{t-1} on x_t. Holding Cov(m_t) fixed then asks for

    (G - G0) H (G - G0)' = E,   so that   G = G0 + E^1/2 Theta H^-1/2   for any orthogonal Theta.

E is the variance that the best filter would not need. This mends Appendix B of the paper, which
holds Cov(y, u) fixed although that moves with Psi.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from .linear import Matrix, solve_positive, symmetric
from .loop import Memory, evaluate
from .problem import Controller, ControlProblem, FieldError

# Less excess variance than this, in a memory of unit variance, is taken for rounding error.
LOSSLESS = 1e-8


@dataclass(frozen=True, eq=False)
class Family:
    """The controllers equivalent to a given one. It has a single member when no direction is lossy."""

    memory: Memory
    excess: Matrix  # eigenvalues of E, ascending
    axes: Matrix  # eigenvectors of E
    _centre: Matrix  # G0
    _whiten: Matrix  # H^-1/2
    _now: Matrix  # F
    _before: Matrix  # J

    @classmethod
    def of_memory(cls, problem: ControlProblem, memory: Memory, lossless: float = LOSSLESS) -> Self:
        identity, R = np.eye(memory.rank), problem.R
        lagged = memory.lagged(problem)
        now, before = solve_positive(memory.Sx, memory.cross).T, solve_positive(memory.Sx, lagged).T
        spread, directions = np.linalg.eigh(symmetric(identity - before @ lagged + before @ R @ before.T))
        if (spread <= 0).any():
            raise np.linalg.LinAlgError("the covariance is not that of a stationary loop")
        whiten = directions / np.sqrt(spread) @ directions.T
        shared = now @ R @ before.T @ whiten
        excess, axes = np.linalg.eigh(symmetric(identity - now @ memory.cross - now @ R @ now.T + shared @ shared.T))
        return cls(memory, np.where(excess > lossless, excess, 0), axes, shared @ whiten, whiten, now, before)

    @property
    def size(self) -> int:
        """The size of Theta: the number of directions that are switched on."""
        return self.memory.rank

    @property
    def lossy_directions(self) -> int:
        return int(np.count_nonzero(self.excess))

    def member(self, Theta: ArrayLike) -> Controller:
        """The controller for an orthogonal Theta, rotation or reflection.

        The identity gives the skeptical end and its negative the naive end.
        """
        turn = np.atleast_2d(np.asarray(Theta, dtype=float))
        if turn.shape != (self.size, self.size):
            raise FieldError("Theta", f"must be {self.size} by {self.size}, but has shape {turn.shape}")
        if not np.allclose(turn @ turn.T, np.eye(self.size), rtol=0, atol=1e-9):
            raise FieldError("Theta", "must be orthogonal")
        root = self.axes * np.sqrt(self.excess) @ self.axes.T
        # The weight of y in E[x | u] is beta = cross Z, and its trace is linear in Theta. Measuring
        # Theta from the Procrustes solution puts the least trace at the identity.
        left, _, right = np.linalg.svd(self._whiten @ self._before @ self.memory.cross @ root)
        keep = self._centre + root @ right.T @ turn @ left.T @ self._whiten
        act = self.memory.act
        return Controller(act @ keep @ self.memory.recall, act @ (self._now - keep @ self._before))

    @property
    def skeptical(self) -> Controller:
        """The member whose estimate gives new observations the least weight."""
        return self.member(np.eye(self.size))

    @property
    def naive(self) -> Controller:
        """The member whose estimate gives new observations the most weight."""
        return self.member(-np.eye(self.size))


def equivalent_family(problem: ControlProblem, controller: Controller) -> Family:
    """The family of any stable controller, optimal or not."""
    return Family.of_memory(problem, evaluate(problem, controller).memory)
