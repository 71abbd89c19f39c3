"""Symbolic sizes, one at a time: the route to `bounded`, and to counterexamples that need a certain size."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import product

from ...spec.language.core.statement import Statement
from ...spec.language.core.table import CannotTell, OutOfRange, Undefined
from ...spec.language.core.terms import Term
from ...spec.language.meaning.evaluate import Evaluator, Point
from ..kernel.goals import Goal
from ..search.points import point_from_model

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


def misplaced_index(statement: Statement) -> str | None:
    """Say so if an assumption reads past the end of an array at several sizes, as one that counts from 1 does."""
    points = [point_from_model(statement, dict.fromkeys(statement.sizes, Fraction(size))) for size in (1, 3)]
    counts = {x.term for x in statement.variables if x.term.kind == "int" and not x.is_size}  # might be the index
    for assumption in statement.assumptions if None not in points else ():
        faults = [_index_fault(assumption, point) for point in points if point is not None]
        if all(faults) and counts.isdisjoint(assumption.free):
            return f"the assumption `{assumption}` cannot be met: {faults[-1]}"
    return None


def _index_fault(assumption: Term, point: Point) -> str | None:
    """An `all` that is met reads every index, so here it does not stop early."""
    evaluator = Evaluator(point)
    with suppress(Undefined, CannotTell):
        try:
            list(evaluator.iterations(assumption) if assumption.op == "all" else [evaluator.value(assumption)])
        except OutOfRange as error:
            return str(error)
    return None
