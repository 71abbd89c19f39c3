"""One pass over a table that decomposes every representation in it. Memory grows with cells, not rows."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import permutations
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from ....base.errors import InputError
from ....base.terminal import one_line
from ..cells import hashable, key_columns, nested_values
from ..codebook import Codes, RowBook, WordBook, new_rows, pair_words
from ..columns import MAX_EXACT_ROWS, NO_WEIGHT, BadValue, Numbers, check_probabilities, check_weights
from ..embeddings import check_bins, check_finite, equal_width_bins
from ..refinement import Compared
from ..tally import Tally
from .lookalikes import find_lookalikes
from .numerals import Numerals
from .source import open_table
from .table import Batch, ReadAgain, Table, TextOptions


@dataclass(frozen=True)
class Request:
    """Which columns mean what. The policy belongs to the first representation."""

    representations: Sequence[Sequence[str]]
    p: str
    tests: Sequence[str] = ()
    weight: str | None = None
    policy: str | None = None
    bins: int | None = None
    gamma: str | None = None
    decimal: str | None = None
    exact: bool = False
    seed: int = 0
    encoding: str | None = None
    quotes: str | None = None

    @property
    def states(self) -> list[str]:
        return list(dict.fromkeys(name for names in self.representations for name in names))

    @property
    def numeric(self) -> list[str]:
        return [name for name in (self.p, self.weight, self.policy) if name is not None]


class TableResult(NamedTuple):
    representations: list[Compared]  # in the order asked for
    notes: list[str]  # what was assumed about the file


def decompose_table(
    path: str, request: Request, on_progress: Callable[[float], None] = lambda share: None
) -> TableResult:
    """Read CSV, TSV or Parquet ("-" is standard input), or raise `InputError` with the row and column."""
    if request.bins is not None:
        check_bins(request.bins)
    options = TextOptions(request.p, request.encoding, request.quotes)
    with open_table(path, [*request.states, *request.tests, *request.numeric], options) as table:
        while True:
            with suppress(ReadAgain):
                return _decompose(table, request, on_progress)


def _decompose(table: Table, request: Request, on_progress: Callable[[float], None]) -> TableResult:
    groups = [_Group(names, request) for names in request.representations]
    reader = _Reader(table, request)
    # A refines B exactly when pairing A's cells with B's makes no new cell.
    pairs = {pair: WordBook() for pair in permutations(range(len(groups)), 2)}
    for batch in reader.batches():
        with reader.locating(batch):
            keys, p, weight, policy = reader.checked(batch)
            codes = [group.add(keys, p, weight, None if j else policy) for j, group in enumerate(groups)]
        for (fine, coarse), book in list(pairs.items()):
            book.encode(pair_words(codes[fine], codes[coarse]))
            if book.size > groups[fine].book.size:
                del pairs[fine, coarse]
        on_progress(batch.progress)
    if not reader.rows:
        raise InputError(f"{table.name} has a header but no rows")
    if not reader.has_weight:
        raise InputError(f"{table.name}: column `{table.headers[request.weight or '']}`: {NO_WEIGHT}")
    labels = [" + ".join(table.headers[name] for name in names) for names in request.representations]
    compared = [
        Compared(labels[j], group.tally.result(group.names), tuple(labels[k] for i, k in pairs if i == j))
        for j, group in enumerate(groups)
    ]
    lookalikes = dict.fromkeys(note for group in groups for note in group.lookalikes())
    return TableResult(compared, [*table.notes, *sorted(reader.numerals.notes), *lookalikes])


class _Keys(NamedTuple):
    states: dict[str, list[pl.Series]]  # several where one column holds a whole embedding
    tests: list[pl.Series]


class _Group:
    """The cells of one representation, their names and their sums."""

    def __init__(self, states: Sequence[str], request: Request) -> None:
        self._states = states
        self._first_rows: list[list[pl.Series]] = []
        self.book = RowBook()
        self.tally = Tally(exact=request.exact, gamma=request.gamma, seed=request.seed)

    def add(self, keys: _Keys, p: Numbers, weight: Numbers | None, policy: Numbers | None) -> Codes:
        columns = [*(part for name in self._states for part in keys.states[name]), *keys.tests]
        known = self.book.size
        codes = self.book.encode([key_columns(column, column.name)[0].values for column in columns])
        first = new_rows(codes, known, self.book.size)
        if len(first):
            self._first_rows.append([column.gather(first) for column in columns])
        self.tally.add(codes, self.book.size, p, weight, policy)
        return codes

    def _name_columns(self) -> list[pl.Series]:
        return [pl.concat(parts) for parts in zip(*self._first_rows, strict=True)]

    def names(self) -> list[Any]:
        return list(zip(*(column.to_list() for column in self._name_columns()), strict=True))

    def lookalikes(self) -> Iterator[str]:
        """Point out names that may be one name typed in two ways. They stay two cells."""
        for column in self._name_columns():
            if column.dtype == pl.String and (twins := find_lookalikes(column)):
                first, second = (one_line(name[:40]) for name in twins)
                yield f"in `{column.name}`, `{first}` and `{second}` look alike but are different names"


class _Reader:
    """Turns batches into checked columns, and a bad value into a message that says where it stands."""

    def __init__(self, table: Table, request: Request) -> None:
        self._table, self._request = table, request
        self.numerals = Numerals(decimal=request.decimal, separator=table.separator, exact=request.exact)
        self.rows = 0
        self.has_weight = request.weight is None
        self._ranges: dict[str, tuple[Numbers, Numbers]] = {}
        if request.bins is not None:
            self._measure_ranges()

    def batches(self) -> Iterator[Batch]:
        self.rows = 0
        for batch in self._table.batches():
            length = len(batch.columns[self._request.p])
            if self._request.exact and self.rows + length > MAX_EXACT_ROWS:
                raise InputError(f"{self._table.name}: exact fractions take at most {MAX_EXACT_ROWS:,} rows")
            yield batch
            self.rows += length

    @contextmanager
    def locating(self, batch: Batch) -> Iterator[None]:
        try:
            yield
        except BadValue as bad:
            # Only the policy's own check names a second row, and it does not know the column's name.
            column = bad.column if bad.other_row is None else self._request.policy or ""
            other = "" if bad.other_row is None else f" in row {bad.other_row + 1}"
            line = "" if batch.lines is None else f":{batch.lines[bad.row]}"
            header = one_line(self._table.headers.get(column, column))
            place = f"{self._table.name}{line}: row {self.rows + bad.row + 1}, column `{header}`"
            raise InputError(f"{place}: {bad.problem}{other}") from None

    def checked(self, batch: Batch) -> tuple[_Keys, Numbers, Numbers | None, Numbers | None]:
        request = self._request
        values, coordinates = self._numbers(batch)
        p = check_probabilities(values[request.p], request.p)
        weight = policy = None
        if request.weight is not None:
            weight = check_weights(values[request.weight], request.weight)
            self.has_weight = self.has_weight or bool(weight.any())
        if request.policy is not None:
            policy = check_probabilities(values[request.policy], request.policy)
        if request.bins is None:
            states = {name: [_names(batch.columns[name], name)] for name in request.states}
        else:
            states = {
                name: [
                    pl.Series(name, equal_width_bins(x, low, high, request.bins))
                    for x, low, high in zip(matrix.T, *self._ranges[name], strict=True)
                ]
                for name, matrix in coordinates.items()
            }
        return _Keys(states, [_names(batch.columns[name], name) for name in request.tests]), p, weight, policy

    def _numbers(self, batch: Batch) -> tuple[dict[str, Numbers], dict[str, Numbers]]:
        """Return the numeric columns, and each column to be binned as a matrix of floats."""
        request = self._request
        binned = [] if request.bins is None else request.states
        flat = [name for name in binned if batch.columns[name].dtype not in (pl.List, pl.Array)]
        columns = {name: _plain(batch.columns[name]) for name in (*request.numeric, *flat)}
        values = self.numerals.read(columns, {request.p, request.policy or request.p})
        matrices = {
            name: values[name].astype(float)[:, None] if name in flat else self._vectors(batch, name) for name in binned
        }
        return values, {name: check_finite(matrix, name) for name, matrix in matrices.items()}

    def _vectors(self, batch: Batch, name: str) -> Numbers:
        try:
            lists = batch.columns[name].cast(pl.List(pl.Float64))
        except pl.exceptions.PolarsError:
            raise BadValue(name, 0, "the lists of this column do not hold numbers") from None
        lengths = lists.list.len().fill_null(0).to_numpy()
        width = len(self._ranges[name][0]) if name in self._ranges else max(int(lengths[0]), 1)
        if (lengths != width).any():
            row = int(np.argmax(lengths != width))
            raise BadValue(name, row, f"the embedding has {lengths[row]} entries, not {width}")
        return lists.explode().to_numpy().reshape(-1, width)

    def _measure_ranges(self) -> None:
        for batch in self.batches():
            with self.locating(batch):
                for name, matrix in self._numbers(batch)[1].items():
                    low, high = self._ranges.get(name, (np.inf, -np.inf))
                    self._ranges[name] = np.minimum(low, matrix.min(0)), np.maximum(high, matrix.max(0))


def _plain(series: pl.Series) -> pl.Series:
    return series.cast(pl.String) if series.dtype in (pl.Categorical, pl.Enum) else series


def _names(series: pl.Series, name: str) -> pl.Series:
    """Return a key column in a type whose codes mean the same in every batch."""
    series = _plain(series).alias(name)
    if series.dtype in (pl.Decimal, pl.Int128, pl.UInt128):
        return series.cast(pl.String)
    if series.dtype.is_nested():
        return pl.Series(name, [repr(hashable(entry, name, row)) for row, entry in enumerate(nested_values(series))])
    return series
