"""What text and Parquet tables have in common: batches of rows, and column names as people type them."""

import difflib
import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol

import polars as pl

from ....base.errors import InputError
from ....base.terminal import one_line

_NAMES_SHOWN = 20


class Batch(NamedTuple):
    columns: dict[str, pl.Series]  # by the names that were asked for
    lines: pl.Series | None  # where each row starts, in a text file
    progress: float  # the share of the table read so far


class TextOptions(NamedTuple):
    p: str  # the column whose values tell a row from prose
    encoding: str | None = None
    quotes: str | None = None  # "doubled", "backslash" or "none"


class ReadAgain(Exception):
    """The rows so far were misread. The table has learnt why, and will give all its batches anew."""


class Table(Protocol):
    name: str
    headers: dict[str, str]  # the table's own spelling of each name asked for
    separator: str | None

    @property
    def notes(self) -> list[str]: ...

    def batches(self) -> Iterator[Batch]: ...


def folded(name: str) -> str:
    """Forget case, and how the words of a name are spaced."""
    visible = re.sub("[\ufeff\u200b]", "", unicodedata.normalize("NFKC", name))
    return re.sub(r"[\s_]+", "", visible).casefold()


def find_columns(header: Sequence[str], wanted: Sequence[str], place: str) -> dict[str, int]:
    """Return the position of each wanted name. An exact spelling wins over one in another case."""
    loose = [folded(name) for name in header]
    positions = {}
    for name in wanted:
        found = [j for j, spelling in enumerate(header) if spelling.strip() == name.strip()]
        found = found or [j for j, spelling in enumerate(loose) if spelling == folded(name)]
        if not found:
            raise InputError(f"{place}: there is no column `{one_line(name)}`{_hints(header, name)}")
        if len(found) > 1:
            numbers = " and ".join(str(j + 1) for j in found[:2])
            raise InputError(f"{place}: `{one_line(name)}` names both columns {numbers}; rename one of them")
        positions[name] = found[0]
    return positions


def _hints(header: Sequence[str], name: str) -> str:
    spellings = {folded(column): one_line(column.strip()[:40]) for column in header if column.strip()}
    listed = ", ".join(f"`{column}`" for column in list(spellings.values())[:_NAMES_SHOWN])
    hints = f"\n  = note: the columns are {listed}{', ...' if len(spellings) > _NAMES_SHOWN else ''}"
    for close in difflib.get_close_matches(folded(name), spellings, n=1):
        hints += f"\n  = hint: did you mean `{spellings[close]}`?"
    return hints
