"""Regret split into aliasing and execution, for columns in memory."""

import warnings
from typing import cast

from .cells import Cells
from .columns import Column, Number, check_weights, numbers, probabilities
from .embeddings import bin_embedding
from .results import Decomposition, InformativeFloor
from .tally import Tally


class SparseCellsWarning(UserWarning):
    """Most cells hold one point, so the floor of a sample says little."""


def decompose(
    cell: Column,
    p: Column,
    test: Column | None = None,
    weight: Column | None = None,
    policy: Column | None = None,
    *,
    bins: int | None = None,
    gamma: Number | None = None,
    exact: bool = False,
    seed: int = 0,
) -> Decomposition:
    """Split regret into the floor K_rho and the cost of `policy`, cell by cell (Theorem 1, Corollary 1).

    `policy` is each row's probability of betting on 1, the same throughout a cell. With `bins`, `cell` is a
    continuous embedding. With `exact`, every figure is a `Fraction` and the rows are taken to be the whole
    population; otherwise `seed` picks the halves of the held-out estimate.

    >>> split = decompose("a a b".split(), [1, 0.25, 0], policy=[0.5, 0.5, 0], exact=True)
    >>> split.floor, split.execution, split.deleted.tolist()
    (Fraction(2, 9), Fraction(1, 18), [1])
    """
    state = cell if bins is None else bin_embedding(cell, bins)
    split = decompose_quietly(state, p, test, weight, policy, Tally(exact=exact, gamma=gamma, seed=seed))
    if split.warning and not exact:
        warnings.warn(split.warning, SparseCellsWarning, stacklevel=2)
    return split


def decompose_quietly(
    cell: Column, p: Column, test: Column | None, weight: Column | None, policy: Column | None, tally: Tally
) -> Decomposition:
    chances = probabilities(p, "p", exact=tally.exact)
    rows = len(chances)
    cells = Cells.of(cell, test, rows=rows)
    if weight is not None:
        weight = check_weights(numbers(weight, "weight", rows=rows, exact=tally.exact), "weight")
    if policy is not None:
        policy = probabilities(policy, "policy", rows=rows, exact=tally.exact)
    tally.add(cells.codes, len(cells), chances, weight, policy)
    return Decomposition(**vars(tally.result(cells.names)), row_cells=cells.codes, labels=2 * chances >= 1)


def informative_floor(
    cell: Column,
    p: Column,
    test: Column | None = None,
    weight: Column | None = None,
    *,
    gamma: Number,
    exact: bool = False,
) -> InformativeFloor:
    """Return K_gamma, the least mass to delete among rows with |p - 1/2| >= gamma, and its bounds.

    >>> informative_floor([0, 0], [0.6, 0], gamma=0.1, exact=True)
    InformativeFloor(unweighted=Fraction(1, 2), floor=Fraction(1, 6), lower=Fraction(1, 6))
    """
    split = decompose_quietly(cell, p, test, weight, None, Tally(exact=exact, gamma=gamma))
    return cast(InformativeFloor, split.informative)
