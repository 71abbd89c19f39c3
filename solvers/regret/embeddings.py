"""Continuous embeddings become cells by cutting each dimension into bins."""

from numbers import Integral
from typing import Literal

import numpy as np

from ...base.errors import InputError
from .codebook import Codes
from .columns import BadValue, Column, Numbers, sized

MAX_BINS = 1_000_000
_EDGE_SLACK = 1e-9  # in bins: a decimal that lies on an edge goes up, however it was rounded


def check_bins(bins: int) -> None:
    if not isinstance(bins, Integral) or not 1 <= int(bins) <= MAX_BINS:
        raise InputError(f"`bins` must be a whole number from 1 to {MAX_BINS:,}, not {bins!r}")


def check_finite(values: Numbers, name: str) -> Numbers:
    finite = np.isfinite(values)
    if not finite.all():
        raise BadValue(name, int(np.argwhere(~finite)[0, 0]), "the value is missing or infinite")
    return values


def equal_width_bins(values: Numbers, low: float, high: float, bins: int) -> Codes:
    """Number `bins` equal parts of [low, high]. Each holds its lower edge, and the last its upper too."""
    half_width = high / 2 - low / 2  # halved, since the full width may overflow
    if half_width == 0:
        return np.zeros(len(values), dtype=np.int64)
    position = (values / 2 - low / 2) / half_width * bins
    return np.clip((position + _EDGE_SLACK).astype(np.int64), 0, bins - 1)


def bin_embedding(embedding: Column, bins: int, *, method: Literal["width", "quantile"] = "width") -> Codes:
    """Return the bin of every entry, one row per point, for use as `cell`.

    "width" cuts each dimension's range into equal parts; "quantile" gives each bin about as many rows.

    >>> bin_embedding([0.0, 0.4, 0.5, 1.0], 2).tolist()
    [[0], [0], [1], [1]]
    """
    check_bins(bins)
    if method not in ("width", "quantile"):
        raise InputError(f'`method` must be "width" or "quantile", not {method!r}')
    embedding = sized(embedding, "embedding")
    try:
        matrix = np.asarray(embedding.to_list() if hasattr(embedding, "to_list") else embedding, dtype=float)
    except (TypeError, ValueError):
        raise InputError("`embedding` must hold numbers, equally many in each row") from None
    if matrix.ndim > 2 or not matrix.size:
        raise InputError(f"`embedding` must have one row per point, but its shape is {matrix.shape}")
    dimensions = check_finite(matrix.reshape(len(matrix), -1), "embedding").T
    if method == "width":
        return np.column_stack([equal_width_bins(x, x.min(), x.max(), bins) for x in dimensions])
    return np.column_stack([_quantile_bins(x, bins) for x in dimensions])


def _quantile_bins(values: Numbers, bins: int) -> Codes:
    """Bin by rank. Equal values share their middle rank, so ties at either end are treated alike."""
    _, kinds, counts = np.unique(values, return_inverse=True, return_counts=True)
    twice_middle = 2 * np.cumsum(counts) - counts
    return np.asarray(twice_middle * bins // (2 * len(values)), dtype=np.int64)[kinds]
