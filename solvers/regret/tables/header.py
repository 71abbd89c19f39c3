"""Finding the header of a text table, and with it the separator: the first line to name every column."""

import csv
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ....base.errors import InputError
from .table import folded

MAX_TITLE_LINES = 200
_SEPARATORS = ",;\t|"
_MAX_HEADER_LINES = 20  # a quoted name may hold line breaks
_ROWS_SAMPLED = 100


class Header(NamedTuple):
    names: list[str]
    separator: str
    start: int  # lines above the header
    end: int  # lines above the first row
    width: int  # fields, with the empty ones at the end
    has_row_names: bool = False  # a first field in each row, for which the header has no name


def find_header(lines: Sequence[str], wanted: Sequence[str], name: str, quote: str | None) -> Header:
    """Return the header; failing that the likeliest line, whose missing column the caller will report."""
    targets = {folded(column) for column in wanted}

    def matches(header: Header) -> int:
        return len(targets & {folded(column) for column in header.names})

    nearest: list[Header] = []
    # Spaces come last, since a title is made of words too.
    for separators in (_SEPARATORS, " "):
        for start in range(min(len(lines), MAX_TITLE_LINES + 1)):
            readings = list(_readings(lines, start, separators, quote))
            best = max(readings, key=lambda header: (matches(header), len(header.names)), default=None)
            if best and matches(best) == len(targets):
                return _fitted_to_rows(best, lines, quote)
            if best and separators != " ":
                nearest.append(best)
    # numpy's `savetxt` writes the header as a comment.
    for start, line in enumerate(lines[: MAX_TITLE_LINES + 1]):
        if line.startswith("#"):
            for header in _readings([line[1:]], 0, _SEPARATORS + " ", quote):
                if matches(header) == len(targets):
                    return header._replace(start=start, end=start + 1)
    if not nearest:
        raise InputError(f"{name} is empty: it has no header and no rows")
    return max(nearest, key=lambda header: (matches(header), len(header.names) > 1))


def _fitted_to_rows(header: Header, lines: Sequence[str], quote: str | None) -> Header:
    """Allow for a header that is one field wider or narrower than the rows below it."""
    below = range(header.end, min(len(lines), header.end + _ROWS_SAMPLED))
    rows = [row for start in below for row in _readings(lines, start, header.separator, quote)]
    if not rows:
        return header
    if header.separator == " " and header.names[0] == "#" and len(rows[0].names) < len(header.names):
        return header._replace(names=header.names[1:])  # a comment mark, not a column
    width = len(header.names) + 1
    wide = [row for row in rows if len(row.names) <= width <= row.width]
    if 2 * len(wide) <= len(rows) or all(len(row.names) < width for row in wide):
        return header
    # R's `write.table` quotes the header and the row names, or else counts from 1. An extra field of any other
    # kind may be a decimal comma or a name with a space.
    quoted = all(lines[row.start].startswith('"') for row in (header, *wide))
    distinct = len({row.names[0] for row in wide}) == len(wide)
    counted = len(rows) > 1 and all(row.names[0] == str(number) for number, row in enumerate(rows, 1))
    return header._replace(has_row_names=counted or (quoted and distinct))


def _readings(lines: Sequence[str], start: int, separators: str, quote: str | None) -> Iterator[Header]:
    source = lines[start : start + _MAX_HEADER_LINES]
    for separator in separators:
        reader = csv.reader(source, delimiter=separator, quotechar=quote, skipinitialspace=True)
        try:
            names = next(reader)
        except csv.Error:
            continue
        width = len(names)
        while names and not names[-1].strip():
            names.pop()
        if names:
            yield Header(names, separator, start, start + reader.line_num, width)
