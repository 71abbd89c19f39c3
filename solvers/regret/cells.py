"""Cells: rows that agree in every key column get the same integer code."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ...base.errors import InputError
from .columns import BadValue, Column, is_missing, require_length, sized

Codes: TypeAlias = NDArray[np.int64]


def is_polars(values: object) -> bool:
    """Tell a polars object without importing polars."""
    return type(values).__module__.startswith("polars")


def key_columns(values: Column, name: str, rows: int | None = None) -> list[Column]:
    """Split a key into numpy arrays and polars series, one per column, none with a missing entry."""
    values = sized(values, name)
    if rows is not None:
        require_length(name, len(values), rows)
    if is_polars(values):
        parts = values.get_columns() if hasattr(values, "get_columns") else [values]
        columns = [_from_polars(part, name) for part in parts]
    elif hasattr(values, "iloc"):
        parts = [values.iloc[:, j] for j in range(values.shape[1])] if values.ndim == 2 else [values]
        columns = [_from_pandas(part, name) for part in parts]
    elif hasattr(values, "__array__"):
        array = np.asarray(values)
        if array.ndim > 2:
            raise InputError(f"`{name}` must have one row per point, but its shape is {array.shape}")
        columns = [_from_numpy(part, name) for part in (array.T if array.ndim == 2 else [array])]
    else:
        columns = [_from_objects(values, name)]
    # With no column at all, nothing tells the rows apart.
    return columns or [np.zeros(len(values), dtype=np.int64)]


def _refuse_missing(missing: Any, name: str) -> None:
    if missing.any():
        raise BadValue(name, int(np.argmax(np.asarray(missing))), "the value is missing")


def _from_polars(series: Column, name: str) -> Column:
    import polars as pl

    if series.has_nulls():
        _refuse_missing(series.is_null(), name)
    if series.dtype.is_nested() or series.dtype in (pl.Object, pl.Int128, pl.UInt128):
        return _from_objects(series.to_list(), name)
    if series.dtype.is_integer() or series.dtype.is_float() or series.dtype == pl.Boolean:
        return _from_numpy(series.to_numpy(), name)
    return series


def _from_pandas(series: Column, name: str) -> Column:
    if getattr(series.dtype, "storage", None) == "pyarrow":
        import polars as pl

        return _from_polars(pl.Series(series), name)
    _refuse_missing(series.isna(), name)
    return _from_numpy(series.to_numpy(), name)


def _from_numpy(array: NDArray[Any], name: str) -> Column:
    if array.dtype.kind in "OV":
        return _from_objects(array.tolist(), name)
    if array.dtype.kind in "fcmM":
        _refuse_missing(array != array, name)
    return array


def _from_objects(values: Column, name: str) -> NDArray[Any]:
    """Keep Python's own equality: numpy would turn `[7, "7"]` into two equal strings."""
    kinds = set(map(type, values))
    if kinds == {int} and min(values) >= -(2**63) and max(values) < 2**63:
        return np.fromiter(values, dtype=np.int64, count=len(values))
    if kinds != {str}:
        values = [_hashable(value, name, row) for row, value in enumerate(values)]
    return np.fromiter(values, dtype=object, count=len(values))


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


def _column_codes(column: Column) -> tuple[Codes, int]:
    if is_polars(column):
        column = column.rank("dense").to_numpy()
    if column.dtype.kind == "O":
        seen: dict[Hashable, int] = {}
        codes = np.array([seen.setdefault(key, len(seen)) for key in column], dtype=np.int64)
        return codes, len(seen)
    distinct, codes = np.unique(column, return_inverse=True)
    return codes, len(distinct)


def sparse_codes(columns: list[Column]) -> tuple[Codes, int]:
    """Return codes and a bound on them. Some codes below the bound may be unused."""
    codes, size = _column_codes(columns[0])
    for column in columns[1:]:
        more, count = _column_codes(column)
        codes, size = _column_codes(codes * count + more)
    return codes, size


@dataclass(frozen=True)
class Cells:
    """A partition of the rows, its cells numbered in order of first appearance."""

    codes: Codes
    first_rows: Codes
    columns: list[Column]

    @classmethod
    def of(cls, cell: Column, test: Column | None = None, *, rows: int | None = None) -> "Cells":
        """Group rows by the pair (state, test)."""
        columns = key_columns(cell, "cell", rows)
        rows = len(columns[0])
        if not rows:
            raise InputError("`cell` has no rows")
        if test is not None:
            columns += key_columns(test, "test", rows)
        codes, size = sparse_codes(columns)
        first = np.full(size, rows)
        np.minimum.at(first, codes, np.arange(rows))
        first_rows = np.sort(first[first < rows])
        renumbered = np.empty(size, dtype=np.int64)
        renumbered[codes[first_rows]] = np.arange(len(first_rows))
        return cls(renumbered[codes], first_rows, columns)

    def __len__(self) -> int:
        return len(self.first_rows)

    def name(self, code: int) -> Any:
        """Return a cell's key, as a tuple where there are several key columns."""
        entries = [column[int(self.first_rows[code])] for column in self.columns]
        key = tuple(entry.item() if isinstance(entry, np.generic) else entry for entry in entries)
        return key[0] if len(key) == 1 else key
