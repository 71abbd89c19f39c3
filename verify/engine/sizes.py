"""Symbolic sizes, one at a time: the route to `bounded`, and to counterexamples that need a certain size."""

from collections.abc import Iterator, Sequence
from itertools import product

from ...spec.language.core.terms import Term
from ..kernel.goals import Goal

LARGEST_SIZE = 12
SMALLEST_TELLING_SIZE = 2  # at size 1 a sum has one term and matrices commute, so most false claims hold


def sizes_in(goals: Sequence[Goal], sizes: Sequence[Term]) -> list[Term]:
    """The sizes that the goals mention, other than to say that they are at least 1."""
    return [
        size
        for size in sizes
        if any(size in term.free and term is not (size >= 1) for goal in goals for term in goal.terms)
    ]


def choices_at(sizes: Sequence[Term], largest: int, least: int = 1) -> Iterator[dict[Term, int]]:
    """Every choice of sizes whose largest is exactly `largest`, and none of which is below `least`."""
    for choice in product(range(least, largest + 1), repeat=len(sizes)):
        if largest in choice:
            yield dict(zip(sizes, choice, strict=True))


def telling_choices(sizes: Sequence[Term], first: int, last: int) -> Iterator[dict[Term, int]]:
    """Every choice with no trivial size whose largest is from `first` to `last`."""
    for largest in range(first, last + 1):
        yield from choices_at(sizes, largest, SMALLEST_TELLING_SIZE)
