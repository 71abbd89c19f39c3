"""The regret floor alone."""

import numpy as np

from .cells import Cells
from .columns import Column, masses, probabilities


def regret_floor(cell: Column, p: Column, test: Column | None = None, weight: Column | None = None) -> float:
    """Return K_rho, the least average normalised regret of a policy that sees only `cell` and `test`."""
    chance = probabilities(p, "p")
    cells = Cells.of(cell, test, rows=len(chance))
    cost = masses(weight, len(chance)) * np.abs(2 * chance - 1) / np.maximum(chance, 1 - chance)
    sums = np.bincount(2 * cells.codes + (chance >= 0.5), cost, minlength=2 * len(cells))
    return float(np.minimum(sums[0::2], sums[1::2]).sum())
