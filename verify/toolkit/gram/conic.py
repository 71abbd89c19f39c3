"""The semidefinite programs, which Clarabel solves in floats. They only propose."""

from collections.abc import Sequence
from math import sqrt

import clarabel
import numpy as np
from scipy import sparse

from ..sos.sdp import Array

_PENALTY = 1e5
_TOLERANCE = 2e-6


def cells(size: int) -> list[tuple[int, int]]:
    """The entries of a symmetric matrix, in the order of its unknowns."""
    return [(i, j) for j in range(size) for i in range(j + 1)]


def cheapest(rows: Array, target: Array, costs: Array, sizes: Sequence[int]) -> Array | None:
    """The weights in a solution of `rows @ x == target`, or None if there seems to be none.

    x is a weight for each cost, and then the `cells` of psd matrices of these sizes. A weight that costs nothing may be
    negative. Tight inequalities leave no interior, so the matrices may fall short of being psd, at a high price. The
    weights are given as if every column had length 1.
    """
    used = np.flatnonzero(rows.any(axis=1) | (target != 0))
    rows, target, count = rows[used], target[used], len(costs)
    if not np.isfinite(rows).all() or not np.isfinite(target).all():
        return None
    lengths = np.ones(rows.shape[1])
    lengths[:count] = np.maximum(np.linalg.norm(rows[:, :count], axis=0), 1e-12)
    width, signed = rows.shape[1] + 1, np.flatnonzero(costs)
    is_diagonal = np.array([i == j for size in sizes for i, j in cells(size)], bool)
    top, start = len(rows) + len(signed) + 1, len(rows)
    matrix = np.zeros((top + len(is_diagonal), width))
    matrix[:start, :-1] = rows / lengths
    matrix[start + np.arange(len(signed) + 1), [*signed, -1]] = -1
    matrix[top + np.arange(len(is_diagonal)), count + np.arange(len(is_diagonal))] = np.where(is_diagonal, -1, -sqrt(2))
    matrix[top:, -1] = -1.0 * is_diagonal
    right, prices = np.zeros(len(matrix)), np.zeros(width)
    right[:start], prices[:count], prices[-1] = target / max(float(np.linalg.norm(target)), 1e-12), costs, _PENALTY
    cones = [clarabel.ZeroConeT(start), clarabel.NonnegativeConeT(len(signed) + 1)]
    cones += [clarabel.PSDTriangleConeT(size) for size in sizes]
    settings = clarabel.DefaultSettings()
    settings.verbose, settings.max_threads, settings.max_iter, settings.chordal_decomposition_enable = (
        False,
        1,
        60,
        False,
    )
    problem = sparse.csc_matrix((width, width)), prices, sparse.csc_matrix(matrix), right
    x = np.array(clarabel.DefaultSolver(*problem, cones, settings).solve().x)
    is_met = np.abs(matrix[:start] @ x - right[:start]).max(initial=0) < _TOLERANCE
    return x[:count] if is_met and x[-1] < _TOLERANCE and (x[signed] > -_TOLERANCE).all() else None
