"""Eigenvalues, square roots, ranks and powers in floating point, for stacks of matrices. `nan` stands for undefined."""

from collections.abc import Callable
from typing import Any

import numpy as np

Array = Any
Estimate = tuple[Array, Array]  # a value and its bulk, as in `floats.Number`

_ROUNDING = 1e-14
_MAX_EXPONENT_BITS = 40


def of_matrix(op: str, value: Array, bulk: Array) -> Estimate:
    """One of the operators in `SPECTRAL`."""
    usable = (abs(value) < 1e150).all(axis=(-2, -1))
    entries, size = np.where(usable[..., None, None], value, 0.0), bulk.sum(axis=(-2, -1))
    if op in _OF_ANY_MATRIX:
        result = np.where(usable, _OF_ANY_MATRIX[op](entries, size), np.nan)
        # A multiple eigenvalue of a matrix that is not symmetric moves far under rounding.
        return result, result if op == "rank" else size * (1e4 if op == "spectral_radius" else 1)
    if not entries.shape[-1]:
        return (entries, entries) if op == "sqrtm" else (size * np.nan, size)
    turned = np.swapaxes(entries, -1, -2)
    usable = usable & (abs(entries - turned).max(axis=(-2, -1)) <= 100 * _ROUNDING * size)
    if op != "sqrtm":
        return np.where(usable, np.linalg.eigvalsh(entries)[..., -(op == "eigmax")], np.nan), size
    values, vectors = np.linalg.eigh(entries)
    usable = usable & (values[..., 0] >= -_ROUNDING * size)
    roots = np.sqrt(np.maximum(values, 0))
    root = (vectors * roots[..., None, :]) @ np.swapaxes(vectors, -1, -2)
    error = size / (roots[..., 0] + np.sqrt(1e-16 * size) + 1e-300)
    return np.where(usable[..., None, None], root, np.nan), abs(root) + error[..., None, None]


def power(base: Estimate, inverse: Callable[[], Estimate], exponent: Array) -> Estimate:
    """By repeated squaring, with each point's own exponent."""
    exponent = np.reshape(exponent, (*np.shape(exponent), 1, 1))
    if (exponent < 0).any():
        value, bulk = (np.where(exponent < 0, a, b) for a, b in zip(inverse(), base, strict=True))
        base = value, bulk
    usable = abs(exponent) < 2**_MAX_EXPONENT_BITS
    count = np.where(usable, abs(exponent), 0).astype(np.int64)
    unit = np.where(usable, np.eye(base[0].shape[-1]), np.nan) + 0 * base[0]
    result = unit, unit
    while count.any():
        value, bulk = (np.where(count & 1, a, b) for a, b in zip(_product(result, base), result, strict=True))
        result, base, count = (value, bulk), _product(base, base), count >> 1
    return result


def joined(op: str, rank: int, first: Array, second: Array) -> Array:
    """`vstack` or `hstack` of arrays with so many axes of their own."""
    outer = np.broadcast_shapes(first.shape[:-rank], second.shape[:-rank])
    parts = [np.broadcast_to(part, outer + part.shape[-rank:]) for part in (first, second)]
    return np.concatenate(parts, axis=-rank if op == "vstack" else -1)


def _product(left: Estimate, right: Estimate) -> Estimate:
    return left[0] @ right[0], left[1] @ abs(right[0]) + abs(left[0]) @ right[1]


def _singular_values(entries: Array) -> Array:
    return np.linalg.svd(entries, compute_uv=False)


_OF_ANY_MATRIX: dict[str, Callable[[Array, Array], Array]] = {
    "spectral_norm": lambda entries, size: _singular_values(entries).max(axis=-1, initial=0.0),
    "spectral_radius": lambda entries, size: abs(np.linalg.eigvals(entries)).max(axis=-1, initial=0.0),
    "rank": lambda entries, size: (_singular_values(entries) > _ROUNDING * size[..., None]).sum(axis=-1),
}
