"""The regret floor alone, tuned for many rows."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from ...base.errors import InputError
from .cells import Key, cell_keys, dense_codes, sparse_codes
from .codebook import CHUNK, Block, encode_in_parts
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
    keys = cell_keys(cell, test, rows)
    weights = None if weight is None else numbers(weight, "weight", rows=rows)
    halves, total, valid = _sum_cells(keys, chances, weights)
    if not (valid and _SAFE_TOTALS[0] < total < _SAFE_TOTALS[1]):
        # These name a bad value. If there is none, the weights only needed scaling.
        halves, total, _ = _sum_cells(keys, check_probabilities(chances, "p"), masses(weights, rows))
    return 2 * float(np.minimum(-halves[0::2], halves[1::2]).sum()) / total + 0.0  # never -0.0


class _Sums(NamedTuple):
    # -B/2 and A/2 of each cell, interleaved. They are kept apart, not as a sum and a difference, so that a pure
    # cell costs exactly 0.
    halves: Numbers
    total: float  # of the weights
    valid: bool  # every probability and weight is in range


def _sum_cells(keys: Sequence[Key], chances: Numbers, weights: Numbers | None) -> _Sums:
    """Keys that must be hashed are summed block by block, so that their codes never leave the cache."""
    add_up = partial(_sum_blocks, chances=chances, weights=weights)
    if coded := sparse_codes(keys) if len(keys) > 1 else dense_codes(keys[0].values):
        return add_up([Block(slice(0, len(chances)), *coded)])
    parts, size = encode_in_parts(keys[0].values, add_up)
    halves = np.zeros((size, 2))
    with np.errstate(all="ignore"):
        for sums, shared in parts:
            halves[shared] += sums.halves.reshape(-1, 2)[: len(shared)]
    return _Sums(halves.ravel(), sum(sums.total for sums, _ in parts), all(sums.valid for sums, _ in parts))


def _sum_blocks(blocks: Iterable[Block], chances: Numbers, weights: Numbers | None) -> _Sums:
    """Memory traffic is the cost here, so each chunk is checked and worked while it is in cache, in reused buffers."""
    halves, total, valid = np.zeros(0), 0.0, True
    length = min(CHUNK, len(chances))
    margins, terms, slots = np.empty(length), np.empty(length), np.empty(length, dtype=np.int64)
    with np.errstate(all="ignore"):
        for rows, codes, size in blocks:
            if len(halves) < 2 * size:
                halves, known = np.zeros(2 * max(size, len(halves))), halves
                halves[: len(known)] = known
            for start in range(0, len(codes), CHUNK):
                chunk = slice(start, start + CHUNK)
                code, p = codes[chunk], chances[rows][chunk]
                margin, term, slot = margins[: len(p)], terms[: len(p)], slots[: len(p)]
                valid = valid and p.min() >= 0 and p.max() <= 1
                np.subtract(p, 0.5, out=margin)
                np.abs(margin, out=term)
                term += 0.5
                np.divide(margin, term, out=term)
                if weights is None:
                    total += len(p)
                else:
                    weight = weights[rows][chunk]
                    term *= weight
                    total += float(weight.sum())
                    valid = valid and weight.min() >= 0
                np.add(code, code, out=slot)
                slot += margin >= 0
                np.add.at(halves, slot, term)
    return _Sums(halves, total, valid)
