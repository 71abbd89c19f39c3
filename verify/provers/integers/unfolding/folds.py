"""Exact operations on a single fold: opening, reindexing, and splitting its body into monomials."""

from itertools import product
from math import comb, factorial
from typing import NamedTuple

from .....spec.language.core.algebra import add, mul
from .....spec.language.core.binders import Fold
from .....spec.language.core.printer import to_text
from .....spec.language.core.terms import BINDERS, ONE, ZERO, Term, subterms
from ....toolkit.bounds import split_offset
from ....toolkit.folds import put
from ....toolkit.polynomials import is_whole_power
from ....toolkit.solve_for import mentions
from ....toolkit.steps import axiom
from ..derivations import Rewrite, kept

JOINS = {"sum": "add", "prod": "mul", "minimum": "min", "maximum": "max"}

_MAX_MONOMIALS = 60
_MAX_SPREAD_POWER = 4
_MAX_SUMMED_POWER = 12


def monomials(term: Term, index: Term) -> list[tuple[Term, tuple[Term, ...]]]:
    """`term` as a sum of products: each a coefficient that is free of `index`, and other factors."""
    if index not in term.free:
        return [(term, ())]
    if term.op == "add":
        return [monomial for arg in term.args for monomial in monomials(arg, index)]
    if term.op == "mul" or (is_whole_power(term) and 0 < term.args[1].data <= _MAX_SPREAD_POWER):
        found: list[tuple[Term, tuple[Term, ...]]] = [(ONE, ())]
        for factor in term.args if term.op == "mul" else term.args[:1] * int(term.args[1].data):
            found = [(a * b, x + y) for (a, x), (b, y) in product(found, monomials(factor, index))]
            if len(found) > _MAX_MONOMIALS:
                return [(ONE, (term,))]
        return found
    if term.op == "div":
        top, bottom = term.args
        factors = bottom.args if bottom.op == "mul" else (bottom,)
        fixed = mul(*(factor for factor in factors if index not in factor.free))
        moving = tuple(1 / factor for factor in factors if index in factor.free)
        return [(coefficient / fixed, rest + moving) for coefficient, rest in monomials(top, index)]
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


class Moved(NamedTuple):
    """A fold with its index changed."""

    fold: Fold
    change: Rewrite


def simplicity(moved: Moved) -> tuple[int, str]:
    return moved.fold.body.size, to_text(moved.fold.body)


def moves_with_range(whole: Fold) -> bool:
    return any(mentions(whole.body, variable) for variable in whole.start.free | whole.stop.free)


def shifted(whole: Fold, shift: Term) -> Moved:
    moved = whole._replace(
        start=whole.start + shift, stop=whole.stop + shift, body=put(whole.body, {whole.index: whole.index - shift})
    )
    return Moved(
        moved,
        Rewrite(
            whole.close(),
            moved.close(),
            None if shift is ZERO else lambda: axiom("shifted_range", whole.close(), shift),
        ),
    )


def _reversed(whole: Fold, total: Term) -> Moved:
    moved = whole._replace(
        start=total - whole.stop + 1,
        stop=total - whole.start + 1,
        body=put(whole.body, {whole.index: total - whole.index}),
    )
    return Moved(moved, Rewrite(whole.close(), moved.close(), lambda: axiom("reversed_range", whole.close(), total)))


def _bounds_an_inner_fold(end: Term, whole: Fold) -> bool:
    """No shift changes the range of an inner fold, and trying them all is slow where folds nest."""
    return any(part.op in BINDERS and end in part.args[1:3] for part in subterms(whole.body, into_binders=True))


def reindexed(whole: Fold) -> Moved:
    """The same fold, shifted or reversed if that frees its body of the end of its range."""
    top = split_offset(whole.stop)[0]
    may_move = top is not ZERO and moves_with_range(whole) and not _bounds_an_inner_fold(top, whole)
    shifts = [top + k for k in range(-3, 4)] if may_move else []
    options = (move(whole, shift) for shift in shifts for move in (shifted, _reversed))
    free = [option for option in options if not any(mentions(option.fold.body, variable) for variable in top.free)]
    return min(free, key=simplicity, default=Moved(whole, kept(whole.close())))
