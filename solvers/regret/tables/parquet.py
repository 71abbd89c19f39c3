"""Parquet tables."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import polars as pl

from ....base.errors import InputError
from ..columns import stored
from .table import Batch, find_columns

_VALUES_PER_BATCH = 1 << 23
_MAX_BATCH_ROWS = 1 << 20


class ParquetTable:
    def __init__(self, path: str, name: str, wanted: Sequence[str]) -> None:
        self.name = name
        self.separator: str | None = None
        self.notes: list[str] = []
        with self._reading():
            self._frame = pl.scan_parquet(os.path.abspath(path), glob=False, hive_partitioning=False)
            header = self._frame.collect_schema().names()
            self._rows: int = self._frame.select(pl.len()).collect().item()
        self._positions = find_columns(header, wanted, name)
        self.headers = {asked: header[position] for asked, position in self._positions.items()}

    def batches(self) -> Iterator[Batch]:
        frame = self._frame.select(pl.nth(sorted(set(self._positions.values()))))
        with self._reading():
            first_row = map(stored, frame.head(1).collect())
        vectors = [column for column in first_row if column.dtype in (pl.List, pl.Array)]
        values_per_row = len(self.headers) + sum(len(column.explode()) for column in vectors)
        length = min(_MAX_BATCH_ROWS, 1 + _VALUES_PER_BATCH // values_per_row)
        # Slices, because polars' own batch iterator reads ahead by gigabytes when it has many threads.
        for start in range(0, self._rows, length):
            with self._reading():
                part = frame.slice(start, length).collect()
            columns = {asked: stored(part.get_column(header)) for asked, header in self.headers.items()}
            yield Batch(columns, None, (start + len(part)) / self._rows)

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
            cause = str(error).partition("\n")[0]
            raise InputError(f"{self.name} is not a sound Parquet file: {cause}") from None
