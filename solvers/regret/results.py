"""What a decomposition holds."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .columns import Number, Numbers, plain


class HeldOut(NamedTuple):
    """What the rows say about the population that they were drawn from.

    `estimate` is the regret of bets fitted on half the rows and scored on the other half. The floor of the
    population lies between `low` and `high` with about 95% confidence or more.
    """

    estimate: float
    low: float
    high: float


class InformativeFloor(NamedTuple):
    """Corollary 2, on the rows whose margin is at least gamma: `lower <= floor <= unweighted`."""

    unweighted: Number  # K_gamma, which is also the upper bound
    floor: Number  # least regret summed over those rows; their masses are not scaled up
    lower: Number  # K_gamma * 4 gamma / (1 + 2 gamma)


@dataclass(frozen=True, eq=False, repr=False)
class CellCosts:
    """The split of regret, with one array entry per cell."""

    rows: int
    sizes: NDArray[np.int64]
    masses: Numbers
    ones: Numbers  # A: the sum of mu * rho over the rows whose better bet is 1
    zeros: Numbers  # B: likewise for 0
    policy: Numbers | None
    held_out: HeldOut | None  # None in exact fractions
    informative: InformativeFloor | None  # None without a gamma
    _names: Callable[[], list[Any]] = field(kw_only=True)

    @property
    def cells(self) -> int:
        return len(self.sizes)

    @cached_property
    def names(self) -> list[Any]:
        """Each cell's key; a tuple where there are several key columns, with the test last."""
        return self._names()

    @cached_property
    def costs(self) -> Numbers:
        """Each cell's share of the floor, min(A, B)."""
        return np.minimum(self.ones, self.zeros)

    @property
    def floor(self) -> Number:
        """K_rho, the aliasing cost that no policy avoids (Theorem 1)."""
        return plain(self.costs.sum())

    @cached_property
    def optimal_policy(self) -> NDArray[np.int64]:
        """The best bet in each cell; 1 on a tie, where every bet is as good."""
        return (self.ones >= self.zeros).astype(np.int64)

    @property
    def regret(self) -> Number | None:
        """The policy's average normalised regret, which is `floor + execution` (Corollary 1)."""
        if self.policy is None:
            return None
        return plain((self.ones * (1 - self.policy) + self.zeros * self.policy).sum())

    @cached_property
    def execution_costs(self) -> Numbers | None:
        """Each cell's avoidable cost, |A - B| |q - q*|."""
        if self.policy is None:
            return None
        costs: Numbers = abs(self.ones - self.zeros) * abs(self.policy - self.optimal_policy)
        return costs

    @property
    def execution(self) -> Number | None:
        return None if self.execution_costs is None else plain(self.execution_costs.sum())

    @property
    def total_weight(self) -> Number:
        """Z, the sum of mu * rho over all rows."""
        return plain((self.ones + self.zeros).sum())

    @property
    def weakness(self) -> Number:
        """W*, the most weight that one label per cell can keep. It is Z - K_rho (Corollary 3)."""
        return plain(np.maximum(self.ones, self.zeros).sum())

    @property
    def generalisation(self) -> float:
        """exp(-K_rho): the chance that no deleted row matters, under the prior of Corollary 5."""
        return math.exp(-self.floor)

    def free_energy_bound(self, log2_extension: Number) -> Number:
        """Return log2|Ext(mu)| - W* (Corollary 4). It bounds F_2 only if the cited law holds for masses."""
        return log2_extension - self.weakness

    @property
    def singletons(self) -> int:
        """How many cells hold one row. Such a cell costs nothing, whatever the representation."""
        return int((self.sizes == 1).sum())

    @property
    def warning(self) -> str | None:
        if 2 * self.singletons <= self.cells:
            return None
        return (
            f"{self.singletons:,} of {self.cells:,} cells hold one point and so cost nothing: "
            "if the rows are a sample, the floor is too low, and the held-out estimate is the better guide"
        )

    def costliest(self, count: int = 10) -> NDArray[np.int64]:
        """Return the numbers of up to `count` cells that cost something, aliasing plus execution."""
        costs = self.costs if self.execution_costs is None else self.costs + self.execution_costs
        paying = np.flatnonzero(costs > 0)
        return paying[np.argsort(-costs[paying], kind="stable")[:count]]

    def __repr__(self) -> str:
        shown = ("floor", "execution", "regret", "rows", "cells", "held_out")
        pairs = ((name, getattr(self, name)) for name in shown)
        return f"{type(self).__name__}({', '.join(f'{k}={v!r}' for k, v in pairs if v is not None)})"


@dataclass(frozen=True, eq=False, repr=False)
class Decomposition(CellCosts):
    """The split of regret by cell, and where each row went."""

    row_cells: NDArray[np.int64]
    labels: NDArray[np.bool_]  # each row's better bet; 1 at p = 1/2

    @property
    def deleted(self) -> NDArray[np.int64]:
        """The rows whose label loses in their cell: a cheapest deletion set of Definition 2."""
        return np.flatnonzero(self.labels != self.optimal_policy[self.row_cells])
