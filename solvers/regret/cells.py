"""Cells: rows that agree in every key column get the same integer code."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...base.errors import InputError
from .codebook import Codes, encode_column, new_rows
from .columns import BadValue, Column, is_missing, is_polars, require_length, sized, stored

_IDENTITY_SAMPLE = 1 << 19
_SPREAD_SAMPLE = 1 << 10
_FEW = _IDENTITY_SAMPLE // 2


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

    series = stored(series)
    if series.has_nulls():
        _refuse_missing(series.is_null(), name)
    if series.dtype in (pl.String, pl.Binary):
        return Key(series, series)
    if series.dtype.is_nested() or series.dtype in (pl.Object, pl.Int128, pl.UInt128, pl.Decimal):
        return _from_objects(nested_values(series), name)
    return Key(_from_numpy(series.to_physical().to_numpy(), name).values, series)


def nested_values(series: Column) -> list[Any]:
    """Return a polars column as Python objects, with nanoseconds as integers: `datetime` would round them."""
    import polars as pl

    def lossless(dtype: Any) -> Any:
        if dtype == pl.Struct:
            return pl.Struct({field.name: lossless(field.dtype) for field in dtype.fields})
        if dtype in (pl.List, pl.Array):
            return pl.List(lossless(dtype.inner))
        if dtype == pl.Map:
            return pl.Map(lossless(dtype.key), lossless(dtype.value))
        if dtype.is_extension():
            storage = lossless(dtype.ext_storage())
            return dtype if storage == dtype.ext_storage() else storage
        return pl.Int64 if dtype == pl.Time or getattr(dtype, "time_unit", None) == "ns" else dtype

    if series.dtype.is_nested():
        try:
            series = series.cast(lossless(series.dtype))
        except pl.exceptions.PolarsError:  # an extension type inside a column cannot be cast
            series = series.to_physical()
    values: list[Any] = series.to_list()
    return values


def _from_pandas(series: Column, name: str) -> Key:
    if getattr(series.dtype, "storage", None) == "pyarrow":
        import polars as pl

        return _from_polars(pl.Series(series), name)
    _refuse_missing(series.isna(), name)
    if series.dtype.name == "category":
        return Key(series.cat.codes.to_numpy(), series.array)
    return _from_numpy(series.to_numpy(), name)


def _from_numpy(array: NDArray[Any], name: str) -> Key:
    if array.dtype.kind in "OVTc" or (array.dtype.kind == "f" and array.itemsize > 8):
        return _from_objects(array if array.dtype.kind == "O" else array.tolist(), name)
    if array.dtype.kind in "fmM":
        _refuse_missing(array != array, name)
    return Key(array, array)


def _from_objects(values: Column, name: str) -> Key:
    """Keep Python's own equality: numpy would turn `[7, "7"]` into two equal strings."""
    if not isinstance(values, np.ndarray):
        values = np.fromiter(values, dtype=object, count=len(values))
    if len(values) <= _IDENTITY_SAMPLE or encode_column(_identities(values[:_IDENTITY_SAMPLE]))[1] > _FEW:
        return Key(_object_codes(values, name, range(len(values))), values)
    # A long column often repeats a few objects. Then only those need Python's slow comparisons.
    codes, size = encode_column(_identities(values))
    first = new_rows(codes, 0, size)
    return Key(_object_codes(values[first], name, first)[codes], values)


def _identities(objects: NDArray[Any]) -> NDArray[np.intp]:
    return np.frombuffer(objects.tobytes(), dtype=np.intp)  # the bytes of an object array are addresses


def _object_codes(objects: NDArray[Any], name: str, rows: Iterable[int]) -> Codes:
    keys = objects.tolist()
    if not set(map(type, keys)) <= {str, int}:
        keys = [hashable(key, name, int(row)) for row, key in zip(rows, keys, strict=True)]
    codes: defaultdict[Hashable, int] = defaultdict(count().__next__)
    return np.fromiter(map(codes.__getitem__, keys), dtype=np.int64, count=len(keys))


def hashable(value: Any, name: str, row: int) -> Hashable:
    """Turn sequences into tuples, and refuse a missing entry at any depth."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, dict):
        value = sorted(value.items(), key=lambda item: str(item[0]))  # equal dicts may differ in order
    if isinstance(value, (list, tuple)):
        return tuple(hashable(part, name, row) for part in value)
    if isinstance(value, set):
        return frozenset(value)
    if is_missing(value):
        raise BadValue(name, row, "the value is missing")
    if isinstance(value, float):
        return value + 0.0  # never -0.0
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
        more, kinds = _column_codes(key.values)
        codes = codes * kinds
        codes += more
        size *= kinds
        if size > _dense_limit(codes):
            codes, size = _column_codes(codes)
    return codes, size


def _dense_limit(column: Column) -> int:
    return len(column) // 4 + 4096


def _column_codes(column: Column) -> tuple[Codes, int]:
    return dense_codes(column) or encode_column(column)


def dense_codes(column: Column) -> tuple[Codes, int] | None:
    """Return integers that lie close together as their own codes, with a bound on them."""
    if is_polars(column) or column.dtype.kind not in "biu":
        return None
    limit = _dense_limit(column)
    integers = column.astype(np.int64, copy=False)  # wraps large unsigned values, one to one
    if int(integers[:_SPREAD_SAMPLE].max()) - int(integers[:_SPREAD_SAMPLE].min()) >= limit:
        return None
    if (top := int(integers.view(np.uint64).max())) < limit:  # so none is negative
        return integers, top + 1
    low, high = int(integers.min()), int(integers.max())
    return (integers - low, high - low + 1) if high - low < limit else None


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
        names = lists[0] if len(lists) == 1 else zip(*lists, strict=True)
        return [hashable(name, "cell", int(row)) for name, row in zip(names, self.first_rows, strict=True)]
