"""More than two outcomes: the true floor, and the deletion cost that Theorem 2 prints in its place."""

import numpy as np

from ...base.errors import InputError
from .cells import Cells
from .columns import BadValue, Column, Number, Numbers, masses, plain, probabilities, sized, zeros

_SUM_TOLERANCE = 1e-4  # single-precision softmax passes; logits and counts do not


def multiclass_floor(
    cell: Column, p: Column, test: Column | None = None, weight: Column | None = None, *, exact: bool = False
) -> Number:
    """Return the least average normalised regret when row i has outcome k with probability `p[i][k]`.

    It is the sum over cells of the least, over classes k, of the sum of mu_i (1 - p_ik / max_j p_ij).
    The best bet may be a class that is no row's likeliest, as the middle one is here:

    >>> multiclass_floor([0, 0], [[0.5, 0.4, 0.1], [0.1, 0.4, 0.5]], exact=True)
    Fraction(1, 5)
    """
    chances = _distributions(p, exact)
    cells = Cells.of(cell, test, rows=len(chances))
    regrets = 1 - chances / chances.max(axis=1, keepdims=True)
    sums = zeros((len(cells), chances.shape[1]), exact=exact)
    np.add.at(sums, cells.codes, masses(weight, len(chances), exact=exact)[:, None] * regrets)
    return plain(sums.min(axis=1).sum())


def multiclass_deletion_cost(
    cell: Column,
    p: Column,
    test: Column | None = None,
    weight: Column | None = None,
    *,
    rho: Column | None = None,
    exact: bool = False,
) -> Number:
    """Return the least sum of mu * rho to delete so that each cell has one likeliest class.

    This is the formula of Theorem 2. The paper defines no rho for three classes or more; the default is
    1 - (second largest p) / (largest p), which is Definition 1 for two. With it the result is a lower bound
    on `multiclass_floor`, reached when each row's wrong classes are equally likely.

    >>> multiclass_deletion_cost([0, 0], [[0.5, 0.4, 0.1], [0.1, 0.4, 0.5]], exact=True)
    Fraction(1, 10)
    """
    chances = _distributions(p, exact)
    rows = len(chances)
    cells = Cells.of(cell, test, rows=rows)
    if rho is None:
        ranked = np.sort(chances, axis=1)
        rho = 1 - ranked[:, -2] / ranked[:, -1]
    else:
        rho = probabilities(rho, "rho", rows=rows, exact=exact)
    sums = zeros((len(cells), chances.shape[1]), exact=exact)
    np.add.at(sums, (cells.codes, chances.argmax(axis=1)), masses(weight, rows, exact=exact) * rho)
    return plain(np.sort(sums, axis=1)[:, :-1].sum())


def _distributions(p: Column, exact: bool) -> Numbers:
    p = sized(p, "p")
    if hasattr(p, "to_list"):  # a column whose entries are the distributions
        p = p.to_list()
    matrix = np.asarray(p) if hasattr(p, "__array__") else np.array(p, dtype=object)
    if matrix.ndim != 2 or matrix.shape[1] < 2:
        raise InputError("`p` must have one row per point and one column per class, for two classes or more")
    chances = np.column_stack([probabilities(x, f"p[:, {k}]", exact=exact) for k, x in enumerate(matrix.T)])
    totals = chances.sum(axis=1)
    wrong = abs(totals - 1) > _SUM_TOLERANCE
    if wrong.any():
        row = int(np.argmax(wrong))
        raise BadValue("p", row, f"the probabilities sum to {totals[row]}, not 1")
    return chances
