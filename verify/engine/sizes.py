"""Symbolic sizes, one at a time: the route to `bounded`, and to counterexamples that need a certain size."""

from collections.abc import Iterator, Sequence
from itertools import product

from ...spec.language.core.terms import Operand, Term
from ..kernel.goals import Goal

LARGEST_SIZE = 12


def sizes_in(goals: Sequence[Goal], sizes: Sequence[Term]) -> list[Term]:
    """The sizes that the goals mention, other than to say that they are at least 1."""
    return [
        size
        for size in sizes
        if any(size in term.free and term is not (size >= 1) for goal in goals for term in goal.terms)
    ]


def choices_at(sizes: Sequence[Term], largest: int) -> Iterator[dict[Term, Operand]]:
    """Every choice of sizes whose largest is exactly `largest`."""
    for choice in product(range(1, largest + 1), repeat=len(sizes)):
        if largest in choice:
            yield dict(zip(sizes, choice, strict=True))
