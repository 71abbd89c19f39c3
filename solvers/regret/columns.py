"""Numeric columns from lists, numpy, pandas or polars, as floats or exact fractions, with their checks."""

from collections.abc import Iterator, Mapping, Set
from decimal import Decimal
from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ...base.errors import InputError

Column: TypeAlias = Any  # a list, a numpy array, or a pandas or polars column
Numbers: TypeAlias = NDArray[Any]  # float64, or `Fraction` objects in exact mode
Number: TypeAlias = float | Fraction

MAX_EXACT_ROWS = 10_000
NO_WEIGHT = "every weight is 0, so the weights cannot be scaled to sum to 1"
_MAX_EXACT_EXPONENT = 400  # `Fraction("1e10000000")` takes many seconds


class BadValue(InputError):
    """One bad entry. A table reader rewords it with the file's own line and column."""

    def __init__(self, column: str, row: int, problem: str, other_row: int | None = None) -> None:
        super().__init__(column, row, problem, other_row)
        self.column, self.row, self.problem, self.other_row = column, row, problem, other_row

    def __str__(self) -> str:
        other = "" if self.other_row is None else f" (row {self.other_row})"
        return f"`{self.column}`, row {self.row} (counted from 0): {self.problem}{other}"


def is_polars(values: object) -> bool:
    """Tell a polars object without importing polars."""
    return type(values).__module__.startswith("polars")


def stored(series: Column) -> Column:
    """Return a polars column of an Arrow extension type, such as a tensor or an interval, as the values it stores."""
    while series.dtype.is_extension():
        series = series.ext.storage()
    return series


def sized(values: Column, name: str) -> Column:
    """Return `values` as something with a length and an order, or say why it is no column."""
    if isinstance(values, Iterator):
        return list(values)
    unordered = isinstance(values, (str, bytes, Mapping, Set))
    if unordered or not hasattr(values, "__len__") or getattr(values, "ndim", 1) == 0:
        raise InputError(f"`{name}` must be a list, array or column, not {type(values).__name__}")
    if isinstance(values, np.ma.MaskedArray) and np.ma.is_masked(values):
        raise BadValue(name, int(np.argwhere(np.ma.getmaskarray(values))[0, 0]), "the value is missing")
    return values


def is_missing(value: object) -> bool:
    """Recognise None, NaN, NaT and pandas' NA, whose comparisons have no truth value."""
    try:
        return value is None or bool(value != value)
    except (TypeError, ArithmeticError):
        return True


def to_fraction(value: Any) -> Fraction:
    """Read a number exactly. A float stands for its shortest decimal, so 0.1 is 1/10."""
    if isinstance(value, (Fraction, int)):
        return Fraction(value)
    if isinstance(value, (np.integer, np.bool_)):
        return Fraction(int(value))
    text = str(value).strip()
    if "/" in text:
        return Fraction(text)
    decimal = Decimal(text.replace("_", "?"))  # Python's digit separator is no part of a table
    if abs(decimal.adjusted()) > _MAX_EXACT_EXPONENT:
        raise ValueError(text)
    return Fraction(decimal)


def numbers(values: Column, name: str, *, rows: int | None = None, exact: bool = False) -> Numbers:
    """Return a one-dimensional array, of `rows` entries if that is given. Ranges are not checked."""
    values = sized(values, name)
    if is_polars(values) and hasattr(values, "dtype"):
        values = stored(values)
    if is_polars(values) and str(getattr(values, "dtype", "")).endswith("Int128"):  # numpy has no such type
        values = values.to_list()
    try:
        array = np.asarray(values)
    except ValueError:
        raise InputError(f"`{name}` must hold one number per row") from None
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if array.ndim != 1:
        raise InputError(f"`{name}` must hold one number per row, but its shape is {array.shape}")
    if rows is not None:
        require_length(name, len(array), rows)
    if array.dtype.kind not in "biufOUT":
        raise InputError(f"`{name}` must hold real numbers, not {array.dtype}")
    if exact and len(array) > MAX_EXACT_ROWS:
        raise InputError(f"exact fractions take at most {MAX_EXACT_ROWS:,} rows, not {len(array):,}")
    if not exact and array.dtype.kind in "biuf":
        return array.astype(np.float64, copy=False)
    # A list is read again, because numpy rounds large integers that stand beside floats.
    entries = values if isinstance(values, list) and np.ndim(values) == 1 else array
    converted = [_number(value, name, row, exact) for row, value in enumerate(entries)]
    return np.array(converted, dtype=object if exact else np.float64)


def _number(value: Any, name: str, row: int, exact: bool) -> Number:
    if is_missing(value):
        raise BadValue(name, row, "the value is missing")
    try:
        return to_fraction(value) if exact else float(to_fraction(value) if isinstance(value, str) else value)
    except (TypeError, ValueError, ArithmeticError):
        raise BadValue(name, row, f"{str(value)[:40]!r} is not a finite number") from None


def require_length(name: str, found: int, rows: int) -> None:
    if found != rows:
        raise InputError(f"`{name}` has {found} rows, but the other columns have {rows}")


def check_probabilities(values: Numbers, name: str) -> Numbers:
    _require(values, (values >= 0) & (values <= 1), name, "is not a probability: it lies outside [0, 1]")
    return values


def check_weights(values: Numbers, name: str) -> Numbers:
    _require(values, (values >= 0) & (values < np.inf), name, "is not a weight: it is negative or infinite")
    return values


def _require(values: Numbers, valid: NDArray[np.bool_], name: str, problem: str) -> None:
    if not valid.all():
        row = int(np.argmin(valid))
        value = values[row]
        raise BadValue(name, row, "the value is missing" if is_missing(value) else f"{value} {problem}")


def probabilities(values: Column, name: str, *, rows: int | None = None, exact: bool = False) -> Numbers:
    """Return a checked column of at least one probability."""
    array = check_probabilities(numbers(values, name, rows=rows, exact=exact), name)
    if not len(array):
        raise InputError(f"`{name}` has no rows")
    return array


def masses(weight: Column | None, rows: int, *, exact: bool = False) -> Numbers:
    """Return the masses mu: the weights scaled to sum to 1, or equal masses where there are none."""
    if weight is None:
        return np.full(rows, Fraction(1, rows) if exact else 1 / rows)
    array = check_weights(numbers(weight, "weight", rows=rows, exact=exact), "weight")
    largest = array.max()
    if largest == 0:
        raise InputError(NO_WEIGHT)
    scaled: Numbers = array / largest  # first, so that the sum cannot overflow
    scaled /= scaled.sum()
    return scaled


def plain(value: Any) -> Number:
    """Turn the result of array arithmetic into a Python float or `Fraction`."""
    return Fraction(value) if isinstance(value, (Fraction, int)) else float(value)


def zeros(shape: int | tuple[int, ...], *, exact: bool) -> Numbers:
    return np.full(shape, Fraction(0)) if exact else np.zeros(shape)


def signed_margin_weights(p: Numbers) -> Numbers:
    """Return (2p - 1) / max(p, 1 - p): the margin weight rho, negative where 0 is the better bet."""
    signed: Numbers = (2 * p - 1) / np.maximum(p, 1 - p)
    return signed
