"""Exact operations on a single fold: opening, reindexing, and splitting its body into monomials."""

from collections.abc import Callable
from itertools import product
from math import comb, factorial

from .....spec.language.core.algebra import add, mul, ne
from .....spec.language.core.binders import Fold, replace
from .....spec.language.core.terms import ONE, ZERO, Term
from ....toolkit.polynomials import is_whole_power
from ....toolkit.solve_for import mentions
from ..linear import split_offset
from ..tools import put

JOINS = {"sum": "add", "prod": "mul", "minimum": "min", "maximum": "max"}

_MAX_MONOMIALS = 60
_MAX_SPREAD_POWER = 4
_MAX_SUMMED_POWER = 12


def opened(term: Term, index: Term) -> Fold:
    """A fold with `index`, which must not be free in it, for its bound variable."""
    bound, start, stop, body, keep = term.args
    return Fold(term.op, index, start, stop, replace(body, {bound: index}), replace(keep, {bound: index}))


def monomials(term: Term, index: Term, holds: Callable[[Term], bool]) -> list[tuple[Term, tuple[Term, ...]]]:
    """`term` as a sum of products: each a coefficient that is free of `index`, and other factors."""
    if index not in term.free:
        return [(term, ())]
    if term.op == "add":
        return [monomial for arg in term.args for monomial in monomials(arg, index, holds)]
    if term.op == "mul" or (is_whole_power(term) and 0 < term.args[1].data <= _MAX_SPREAD_POWER):
        found: list[tuple[Term, tuple[Term, ...]]] = [(ONE, ())]
        for factor in term.args if term.op == "mul" else term.args[:1] * int(term.args[1].data):
            found = [(a * b, x + y) for (a, x), (b, y) in product(found, monomials(factor, index, holds))]
            if len(found) > _MAX_MONOMIALS:
                return [(ONE, (term,))]
        return found
    if term.op == "div" and holds(ne(term.args[1], 0)):
        top, bottom = term.args
        factors = bottom.args if bottom.op == "mul" else (bottom,)
        fixed = mul(*(factor for factor in factors if index not in factor.free))
        moving = tuple(1 / factor for factor in factors if index in factor.free)
        return [(coefficient / fixed, rest + moving) for coefficient, rest in monomials(top, index, holds)]
    return [(ONE, (term,))]


def power_sum(whole: Fold) -> Term | None:
    """The sum of a literal power of the index over a range that does not run backwards, by Newton's series."""
    base, degree = (whole.body.args[0], int(whole.body.args[1].data)) if is_whole_power(whole.body) else (whole.body, 1)
    if whole.body is ONE:
        return whole.stop - whole.start
    if base is not whole.index or not 0 < degree <= _MAX_SUMMED_POWER:
        return None
    terms = []
    for j in range(1, degree + 1):
        difference = sum((-1) ** (j - k) * comb(j, k) * k**degree for k in range(j + 1))
        high, low = (mul(*(end - k for k in range(j + 1))) for end in (whole.stop, whole.start))
        terms.append(difference * (high - low) / factorial(j + 1))
    return add(*terms)


def simplicity(whole: Fold) -> tuple[int, str]:
    return whole.body.size, repr(whole.body)


def moves_with_range(whole: Fold) -> bool:
    return any(mentions(whole.body, variable) for variable in whole.start.free | whole.stop.free)


def reindexed(whole: Fold) -> Fold:
    """The same fold, shifted or reversed if that frees its body of the end of its range."""
    if moves_with_range(whole):
        _, index, start, stop, body, _ = whole
        top = split_offset(stop)[0]
        options = []
        for shift in (top + k for k in range(-3, 4) if top is not ZERO):
            for place, first, last in (
                (index - shift, start + shift, stop + shift),
                (shift - index, shift - stop + 1, shift - start + 1),
            ):
                moved = put(body, {index: place})
                if not any(mentions(moved, variable) for variable in top.free):
                    options.append(whole._replace(start=first, stop=last, body=moved))
        return min(options, key=simplicity, default=whole)
    return whole
