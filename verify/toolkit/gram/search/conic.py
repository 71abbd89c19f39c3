"""The semidefinite programs, which Clarabel solves in floats. They only propose."""

from collections.abc import Sequence
from math import sqrt
from typing import NamedTuple

import clarabel
import numpy as np
from scipy import sparse

from ...sos.sdp import Array

_GREATEST_TOTAL = 300  # of the weights: where they must grow without bound, there is no certificate
_TOLERANCE = 5e-7


class Problem(NamedTuple):
    """`rows @ x == target`, where x is some weights and then the `cells` of psd matrices of the given sizes."""

    rows: Array
    target: Array
    costs: Array  # of the weights; one that costs nothing may be negative
    sizes: Sequence[int]


def cells(size: int) -> list[tuple[int, int]]:
    """The entries of a symmetric matrix, in the order of its unknowns."""
    return [(i, j) for j in range(size) for i in range(j + 1)]


def is_feasible(problem: Problem, leniency: float = 1) -> bool:
    """`leniency` multiplies both the tolerance and the bound on the weights."""
    solution = _solved(problem, 0, leniency)
    return solution is not None and solution[-1] < _TOLERANCE * leniency


def cheap_weights(problem: Problem, price: float) -> Array | None:
    """Weights that nearly solve it, as if each column had length 1. A higher price makes fewer of them positive."""
    solution = _solved(problem, price)
    return None if solution is None else solution[: len(problem.costs)]


def _solved(problem: Problem, price: float, leniency: float = 1) -> Array | None:
    """A tight inequality leaves no interior, so the matrices may fall short of being psd: by the last unknown."""
    rows, target, costs, sizes = problem
    used = np.flatnonzero(rows.any(axis=1) | (target != 0))
    rows, target, count = rows[used], target[used], len(costs)
    if not np.isfinite(rows).all() or not np.isfinite(target).all():
        return None
    rows[:, :count] /= np.maximum(np.linalg.norm(rows[:, :count], axis=0), 1e-12)
    width, signed = rows.shape[1] + 1, np.flatnonzero(costs)
    is_diagonal = np.array([i == j for size in sizes for i, j in cells(size)], bool)
    equations, linear, entries = len(rows), len(rows) + len(signed) + 2, np.arange(len(is_diagonal))
    matrix = np.zeros((linear + len(entries), width))
    right, objective = np.zeros(len(matrix)), np.zeros(width)
    matrix[:equations, :-1], right[:equations] = rows, target / max(float(np.linalg.norm(target)), 1e-12)
    matrix[equations + np.arange(len(signed) + 1), [*signed, -1]] = -1
    matrix[linear - 1, signed], right[linear - 1] = 1 / (_GREATEST_TOTAL * leniency), 1
    matrix[linear + entries, count + entries] = np.where(is_diagonal, -1, -sqrt(2))
    matrix[linear:, -1] = -1.0 * is_diagonal
    objective[:count], objective[-1] = price * costs, 1
    cones = [clarabel.ZeroConeT(equations), clarabel.NonnegativeConeT(linear - equations)]
    cones += [clarabel.PSDTriangleConeT(size) for size in sizes]
    settings = clarabel.DefaultSettings()
    settings.verbose = settings.chordal_decomposition_enable = False
    settings.max_threads, settings.max_iter = 1, 60
    data = sparse.csc_matrix((width, width)), objective, sparse.csc_matrix(matrix), right
    result = clarabel.DefaultSolver(*data, cones, settings).solve()
    x = np.array(result.x)
    is_met = np.abs(matrix[:equations] @ x - right[:equations]).max(initial=0) < 10 * _TOLERANCE * leniency
    return x if is_met and "Infeasible" not in str(result.status) else None
