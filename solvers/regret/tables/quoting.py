"""What a quotation mark means in a text table, and how a stray one shows."""

import csv
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from .numerals import is_probability

MAX_FIELD_CHARACTERS = 1 << 26  # so that a quote that never closes cannot fill the memory


@contextmanager
def long_fields() -> Iterator[None]:
    """Lift `csv`'s limit of 131,072 characters, which it keeps for the whole process."""
    before = csv.field_size_limit(MAX_FIELD_CHARACTERS)
    try:
        yield
    finally:
        csv.field_size_limit(before)


def quote_mark(quotes: str | None) -> str | None:
    return None if quotes == "none" else '"'


def count_rows(lines: Sequence[str], separator: str, width: int, p: int) -> int:
    """Count the lines that would be whole rows if quotes were text: full width, and a probability in field `p`."""
    split = (line.split(None if separator == " " else separator) for line in lines)
    return sum(
        len(fields) >= width and not "".join(fields[width:]).strip() and is_probability(fields[p].replace('"', ""))
        for fields in split
    )
