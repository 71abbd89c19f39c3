"""Recognising numerical subspaces as rational ones. These are guesses, for exact arithmetic to confirm."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import pairwise

import numpy as np
from flint import fmpq, fmpz_mat

from .sdp import Array, Centre

Span = list[dict[int, fmpq]]

_PLAIN_DENOMINATOR = 24


def likely_faces(found: Centre) -> Iterator[list[Span]]:
    """Guesses at the range of each Gram matrix, cutting at the widest gaps among the eigenvalues."""
    spectra = [np.linalg.eigh(block) for block in found.scaled]
    floor = max(abs(found.margin), 1e-13)
    values = np.sort(np.maximum(np.concatenate([[floor, 1.0], *(values for values, _ in spectra)]), floor))
    gaps = [(high / low, low, high) for low, high in pairwise(values) if low < 1e-3 and high > 30 * low]
    seen = []
    for _, low, high in sorted(gaps, reverse=True)[:2]:
        error = (low / high) ** 0.5
        for tolerance in (min(3 * error, 3e-3), min(error / 30, 1e-5), min(100 * error, 1e-2)):
            faces = [
                _range(vectors * unit[:, None], int((values > low).sum()), tolerance)
                for (values, vectors), unit in zip(spectra, found.units, strict=True)
            ]
            if faces not in seen:
                seen.append(faces)
                yield faces


def _range(columns: Array, rank: int, tolerance: float) -> Span:
    """A rational basis for the span of the last `rank` columns."""
    size = len(columns)
    span = rational_span(columns[:, size - rank :].T, tolerance)
    if all(value.q <= _PLAIN_DENOMINATOR for vector in span for value in vector.values()):
        return span
    # Lattice reduction recognises all the entries together, and so needs far fewer digits.
    normals = np.linalg.qr(columns[:, size - rank :], mode="complete")[0][:, rank:]
    lattice = np.hstack([16 * np.eye(size), np.rint(16 * normals / tolerance)])
    short = fmpz_mat([[int(x) for x in row] for row in lattice]).lll().tolist()[:rank]
    return [{i: fmpq(x, 16) for i, x in enumerate(row[:size]) if x} for row in short]


def rational_span(rows: Array, tolerance: float) -> Span:
    """Rational vectors that span nearly the same space as the independent `rows`."""
    rows = rows.copy()
    for k in range(len(rows)):
        sizes = np.abs(rows[k:])
        column = int(np.argmax(sizes.max(axis=0) >= 0.6 * sizes.max()))
        best = k + int(np.argmax(sizes[:, column]))
        rows[[k, best]] = rows[[best, k]]
        pivot = rows[k] / rows[k, column]
        rows -= np.outer(rows[:, column], pivot)
        rows[k] = pivot
    return [{i: simplest(float(x), tolerance) for i, x in enumerate(row) if abs(x) > tolerance} for row in rows]


def simplest(value: float, tolerance: float) -> fmpq:
    """The first convergent of the continued fraction that is within `tolerance`."""
    rest, (p, q), (before_p, before_q) = Fraction(value), (1, 0), (0, 1)
    while True:
        whole = rest.numerator // rest.denominator
        p, q, before_p, before_q = whole * p + before_p, whole * q + before_q, p, q
        if rest == whole or abs(p / q - value) <= tolerance:
            return fmpq(p, q)
        rest = 1 / (rest - whole)
