"""Cells: rows that agree in every key column get the same integer code."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...base.errors import InputError
from .codebook import Codes, ColumnBook, new_rows
from .columns import BadValue, Column, is_missing, is_polars, require_length, sized

_MANY_STRINGS = 1_000_000  # from here, handing Python strings to polars repays importing it


class Key(NamedTuple):
    """One key column: what is compared (a numpy array or polars strings) and what is shown."""

    values: Column
    names: Column


def key_columns(values: Column, name: str, rows: int | None = None) -> list[Key]:
    """Split a key into its columns, and refuse missing entries."""
    values = sized(values, name)
    if rows is not None:
        require_length(name, len(values), rows)
    if is_polars(values):
        parts = values.get_columns() if hasattr(values, "get_columns") else [values]
        keys = [_from_polars(part, name) for part in parts]
    elif hasattr(values, "iloc"):
        parts = [values.iloc[:, j] for j in range(values.shape[1])] if values.ndim == 2 else [values]
        keys = [_from_pandas(part, name) for part in parts]
    elif hasattr(values, "__array__"):
        array = np.asarray(values)
        if array.ndim > 2:
            raise InputError(f"`{name}` must have one row per point, but its shape is {array.shape}")
        keys = [_from_numpy(part, name) for part in (array.T if array.ndim == 2 else [array])]
    else:
        keys = [_from_objects(values, name)]
    # With no column at all, nothing tells the rows apart.
    return keys or [_from_numpy(np.zeros(len(values), dtype=np.int64), name)]


def _refuse_missing(missing: Any, name: str) -> None:
    if missing.any():
        raise BadValue(name, int(np.argmax(np.asarray(missing))), "the value is missing")


def _from_polars(series: Column, name: str) -> Key:
    import polars as pl

    if series.has_nulls():
        _refuse_missing(series.is_null(), name)
    if series.dtype in (pl.String, pl.Binary):
        return Key(series, series)
    if series.dtype.is_nested() or series.dtype in (pl.Object, pl.Int128, pl.UInt128, pl.Decimal):
        return _from_objects(series.to_list(), name)
    return Key(_from_numpy(series.to_physical().to_numpy(), name).values, series)


def _from_pandas(series: Column, name: str) -> Key:
    if getattr(series.dtype, "storage", None) == "pyarrow":
        import polars as pl

        return _from_polars(pl.Series(series), name)
    _refuse_missing(series.isna(), name)
    if series.dtype.name == "category":
        return Key(series.cat.codes.to_numpy(), series.array)
    return _from_numpy(series.to_numpy(), name)


def _from_numpy(array: NDArray[Any], name: str) -> Key:
    if array.dtype.kind in "OVT":
        return _from_objects(array.tolist(), name)
    if array.dtype.kind in "fcmM":
        _refuse_missing(array != array, name)
    return Key(array, array)


def _from_objects(values: Column, name: str) -> Key:
    """Keep Python's own equality: numpy would turn `[7, "7"]` into two equal strings."""
    kinds = set(map(type, values))
    if kinds == {int} and min(values) >= -(2**63) and max(values) < 2**63:
        return _from_numpy(np.fromiter(values, dtype=np.int64, count=len(values)), name)
    if kinds != {str}:
        values = [_hashable(value, name, row) for row, value in enumerate(values)]
    elif len(values) >= _MANY_STRINGS:
        import polars as pl

        series = pl.Series(values, dtype=pl.String, strict=False)
        if not series.has_nulls():  # a lone surrogate has no UTF-8 form
            return Key(series, series)
    array = np.fromiter(values, dtype=object, count=len(values))
    return Key(array, array)


def _hashable(value: Any, name: str, row: int) -> Hashable:
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, dict):
        value = tuple(value.items())
    if isinstance(value, (list, tuple)):
        return tuple(_hashable(part, name, row) for part in value)
    if isinstance(value, set):
        return frozenset(value)
    if is_missing(value):
        raise BadValue(name, row, "the value is missing")
    if not isinstance(value, Hashable):
        raise BadValue(name, row, f"a {type(value).__name__} cannot name a cell")
    return value


def cell_keys(cell: Column, test: Column | None, rows: int | None = None) -> list[Key]:
    """Return the columns of the pair (state, test)."""
    keys = key_columns(cell, "cell", rows)
    rows = len(keys[0].values)
    if not rows:
        raise InputError("`cell` has no rows")
    return keys if test is None else keys + key_columns(test, "test", rows)


def sparse_codes(keys: Sequence[Key]) -> tuple[Codes, int]:
    """Return a code per row and a bound on the codes. Some codes below the bound may be unused."""
    codes, size = _column_codes(keys[0].values)
    for key in keys[1:]:
        more, count = _column_codes(key.values)
        codes = codes * count
        codes += more
        size *= count
        if size > _dense_limit(codes):
            codes, size = _column_codes(codes)
    return codes, size


def _dense_limit(column: Column) -> int:
    return len(column) // 4 + 4096


def _column_codes(column: Column) -> tuple[Codes, int]:
    if not is_polars(column) and column.dtype.kind in "biu":
        integers = column.astype(np.int64, copy=False)  # wraps large unsigned values, one to one
        low, high = int(integers.min()), int(integers.max())
        if low >= 0 and high < _dense_limit(column):
            return integers, high + 1
        if high - low < _dense_limit(column):
            return integers - low, high - low + 1
    book = ColumnBook(column)
    return book.encode(column), book.size


@dataclass(frozen=True)
class Cells:
    """A partition of the rows, its cells numbered in order of first appearance."""

    codes: Codes
    first_rows: Codes
    keys: list[Key]

    @classmethod
    def of(cls, cell: Column, test: Column | None = None, *, rows: int | None = None) -> "Cells":
        return cls.of_keys(cell_keys(cell, test, rows))

    @classmethod
    def of_keys(cls, keys: list[Key]) -> "Cells":
        codes, size = sparse_codes(keys)
        first = new_rows(codes, 0, size)
        first_rows = np.sort(first[first < len(codes)])
        renumbered = np.empty(size, dtype=np.int64)
        renumbered[codes[first_rows]] = np.arange(len(first_rows))
        return cls(renumbered[codes], first_rows, keys)

    def __len__(self) -> int:
        return len(self.first_rows)

    def names(self) -> list[Any]:
        """Return each cell's key, as a tuple where there are several key columns."""
        columns = [key.names[self.first_rows] for key in self.keys]
        lists = [column.to_list() if is_polars(column) else column.tolist() for column in columns]
        return list(lists[0] if len(lists) == 1 else zip(*lists, strict=True))
