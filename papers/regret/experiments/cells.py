"""From a network's activations to the cells of a representation."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]


def discretise(activations: ArrayLike, bins: int) -> Integers:
    """Number the cells, from 0, that rows of activations in [-1, 1] fall into.

    As in the author's code, each unit times bins/2 is rounded to an integer, and -0 differs from +0.
    So the cuts lie at 0 and at the odd multiples of 1/bins, and 2 "bins" are 4 levels.
    """
    values = np.asarray(activations, dtype=np.float64)
    levels = 2 * np.rint(values * bins / 2).astype(np.int64) - (values < 0)
    return np.unique(levels, axis=0, return_inverse=True)[1].ravel()


def minority_mass(cells: Integers, labels: Integers, weights: Floats | None = None) -> float:
    """Return the weight outside each cell's heaviest label, per point. Unweighted, this is the impurity."""
    masses = np.zeros((cells.max() + 1, labels.max() + 1))
    np.add.at(masses, (cells, labels), 1 if weights is None else weights)
    return float((masses.sum(axis=1) - masses.max(axis=1)).sum() / len(cells))
