"""The questions that the kernel poses to Arb: whether a goal holds all over a box."""

from fractions import Fraction
from typing import Any

from flint import ctx

from ...spec.language.core.algebra import not_
from ...spec.language.core.balls import decide, enclose
from ...spec.language.core.terms import Term, make
from .errors import require
from .goals import Goal

_MAX_BITS = 1 << 15
_ENCLOSURE_BITS = 40


def by_balls(goal: Goal, bits: int, box: tuple[tuple[Term, Term, Term], ...], cuts: Any) -> None:
    """On each piece of a box, ball arithmetic shows the conclusion or breaks an assumption.

    `box` lists (variable, low, high), where the goal assumes `low <= variable` and `variable <= high`.
    `cuts` is a tree: `()`, or a variable and a constant with the trees for the pieces below and above it.
    """
    require(0 < bits <= _MAX_BITS, "the precision is out of range")
    for x, low, high in box:
        require(x.op == "var" and {low <= x, x <= high} <= set(goal.assumptions), "a bound is not assumed")
    failure = make("and", *goal.assumptions, not_(goal.conclusion))

    def cover(ends: dict[Term, tuple[Term, Term]], tree: Any) -> None:
        if tree:
            x, middle, below, above = tree
            cover({**ends, x: (ends[x][0], middle)}, below)
            cover({**ends, x: (middle, ends[x][1])}, above)
        else:
            balls = {x: enclose(low, {}, bits).union(enclose(high, {}, bits)) for x, (low, high) in ends.items()}
            require(decide(failure, balls, bits) is False, "a piece is not settled")

    with ctx.workprec(bits):
        cover({x: (low, high) for x, low, high in box}, cuts)


def rational_bounds(constant: Term) -> tuple[Fraction, Fraction] | None:
    """Close bounds on a number without variables."""
    return bounds_of(enclose(constant, {}, 2 * _ENCLOSURE_BITS))


def bounds_of(ball: Any) -> tuple[Fraction, Fraction] | None:
    if not (ball.is_finite() and abs(ball) < 2**200):
        return None
    with ctx.workprec(300):
        scaled = ball * 2**_ENCLOSURE_BITS
        low, high = (int(end.unique_fmpz()) for end in (scaled.lower().floor(), scaled.upper().ceil()))
    return Fraction(low, 2**_ENCLOSURE_BITS), Fraction(high, 2**_ENCLOSURE_BITS)
