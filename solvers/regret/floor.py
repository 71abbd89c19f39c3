"""The regret floor alone, tuned for many rows."""

import numpy as np

from ...base.errors import InputError
from .cells import cell_keys, sparse_codes
from .codebook import CHUNK, Codes
from .columns import Column, Numbers, check_probabilities, masses, numbers

# Outside this range of total weight, sums could overflow or products underflow.
_SAFE_TOTALS = (1e-100, 1e100)


def regret_floor(cell: Column, p: Column, test: Column | None = None, weight: Column | None = None) -> float:
    """Return K_rho, the least average normalised regret of a policy that sees only `cell` and `test`.

    With rho = |2p - 1| / max(p, 1 - p) and mu the weights scaled to sum to 1, let A and B be a cell's sums
    of mu * rho over the rows with p >= 1/2 and p < 1/2. Then K_rho is the sum over cells of min(A, B)
    (Theorem 1). `cell` is one column, or a matrix or data frame whose columns together are the state.

    >>> regret_floor(["a", "a", "b", "b"], [1, 0, 1, 1])
    0.25
    """
    chances = numbers(p, "p")
    rows = len(chances)
    if not rows:
        raise InputError("`p` has no rows")
    codes, size = sparse_codes(cell_keys(cell, test, rows))
    weights = None if weight is None else numbers(weight, "weight", rows=rows)
    if not (chances.min() >= 0 and chances.max() <= 1):
        check_probabilities(chances, "p")
    total = float(rows)
    if weights is not None:
        with np.errstate(over="ignore", invalid="ignore"):
            total = float(weights.sum())
        if not (weights.min() >= 0 and _SAFE_TOTALS[0] < total < _SAFE_TOTALS[1]):
            weights, total = masses(weights, rows), 1.0  # which also names a bad weight
    halves = _half_label_sums(codes, size, chances, weights)
    return 2 * float(np.minimum(-halves[0::2], halves[1::2]).sum()) / total + 0.0  # never -0.0


def _half_label_sums(codes: Codes, size: int, chances: Numbers, weights: Numbers | None) -> Numbers:
    """Return -B/2 and A/2 of each cell, interleaved and not yet scaled by the total weight.

    Memory traffic is the cost here, so each chunk is worked in three reused buffers that stay in cache.
    A and B are kept apart, not as a sum and a difference, so that a pure cell costs exactly 0.
    """
    sums = np.zeros(2 * size)
    length = min(CHUNK, len(codes))
    margins, terms, slots = np.empty(length), np.empty(length), np.empty(length, dtype=np.int64)
    for start in range(0, len(codes), CHUNK):
        chunk = slice(start, start + CHUNK)
        count = min(CHUNK, len(codes) - start)
        margin, term, slot = margins[:count], terms[:count], slots[:count]
        np.subtract(chances[chunk], 0.5, out=margin)
        np.abs(margin, out=term)
        term += 0.5
        np.divide(margin, term, out=term)
        if weights is not None:
            term *= weights[chunk]
        np.add(codes[chunk], codes[chunk], out=slot)
        slot += margin >= 0
        np.add.at(sums, slot, term)
    return sums
