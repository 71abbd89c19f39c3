"""Pieces of sentences."""

from collections.abc import Sequence


def listed(items: Sequence[str]) -> str:
    """As in "a, b and c"."""
    return " and ".join(filter(None, (", ".join(items[:-1]), items[-1])))


def counted(number: int, noun: str) -> str:
    """As in "1 row" and "2,000 rows"."""
    return f"{number:,} {noun}{'s' * (number != 1)}"
