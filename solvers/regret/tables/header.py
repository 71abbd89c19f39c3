"""Finding the header of a text table, and with it the separator: the first line to name every column."""

import csv
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ....base.errors import InputError
from .table import folded

MAX_TITLE_LINES = 200
_SEPARATORS = ",;\t|"
_MAX_HEADER_LINES = 20  # a quoted name may hold line breaks


class Header(NamedTuple):
    names: list[str]
    separator: str
    start: int  # lines above the header
    end: int  # lines above the first row


def find_header(lines: Sequence[str], wanted: Sequence[str], name: str) -> Header:
    """Return the header; failing that the likeliest line, whose missing column the caller will report."""
    targets = {folded(column) for column in wanted}

    def matches(header: Header) -> int:
        return len(targets & {folded(column) for column in header.names})

    nearest: list[Header] = []
    # Spaces come last, since a title is made of words too.
    for separators in (_SEPARATORS, " "):
        for start in range(min(len(lines), MAX_TITLE_LINES + 1)):
            readings = list(_readings(lines, start, separators))
            best = max(readings, key=lambda header: (matches(header), len(header.names)), default=None)
            if best and matches(best) == len(targets):
                return _without_bare_mark(best, lines)
            if best and separators != " ":
                nearest.append(best)
    # numpy's `savetxt` writes the header as a comment.
    for start, line in enumerate(lines[: MAX_TITLE_LINES + 1]):
        if line.startswith("#"):
            for header in _readings([line[1:]], 0, _SEPARATORS + " "):
                if matches(header) == len(targets):
                    return header._replace(start=start, end=start + 1)
    if not nearest:
        raise InputError(f"{name} is empty: it has no header and no rows")
    return max(nearest, key=lambda header: (matches(header), len(header.names) > 1))


def _without_bare_mark(header: Header, lines: Sequence[str]) -> Header:
    """Between spaces, a leading `#` is a comment mark unless the rows have a field for it."""
    if header.separator != " " or header.names[0] != "#":
        return header
    below = (row for start in range(header.end, len(lines)) for row in _readings(lines, start, " "))
    is_column = len(next(below, header).names) >= len(header.names)
    return header if is_column else header._replace(names=header.names[1:])


def _readings(lines: Sequence[str], start: int, separators: str) -> Iterator[Header]:
    for separator in separators:
        reader = csv.reader(lines[start : start + _MAX_HEADER_LINES], delimiter=separator, skipinitialspace=True)
        try:
            names = next(reader)
        except csv.Error:
            continue
        while names and not names[-1].strip():
            names.pop()
        if names:
            yield Header(names, separator, start, start + reader.line_num)
