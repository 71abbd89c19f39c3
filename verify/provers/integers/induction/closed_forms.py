"""Guessing the closed form of a sum by Gosper's algorithm. The guess is then proved by induction."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Any

from .....spec.language.core.algebra import add, eq, fold, mul
from .....spec.language.core.terms import Term, num
from ....kernel.errors import TooLarge
from ....kernel.goals import Goal
from ....toolkit.budget import isolated
from ....toolkit.folds import opened_with, put
from ....toolkit.induction import Induction
from ....toolkit.polynomials import Ring, atoms, in_lowest_terms
from ....toolkit.unknowns import unused
from ..derivations import TRIVIAL
from ..parts import parts_of
from ..unfolding.rewriting import Rewriter


def closed_forms(goal: Goal, seconds: float) -> Iterator[Induction]:
    index = unused(goal.terms)
    for whole in parts_of([goal.conclusion], "sum"):
        _, inner, start, stop, body, _ = opened_with(whole, unused([*goal.terms, index], "ijlh"))
        if body.height or any(inner in entry.free for entry in parts_of([body], "index")):
            continue
        term = put(body, {inner: index})
        summands = [_antidifference(part, index, seconds) for part in (term.args if term.op == "add" else (term,))]
        total = (
            add(*(part for part in summands if part is not None))
            if None not in summands
            else _antidifference(term, index, seconds)
        )
        if total is not None:
            statement = eq(fold("sum", inner, start, index, body), total - put(total, {index: start}))
            yield Induction(goal.assumptions, index, statement, start, stop)


def _antidifference(term: Term, index: Term, seconds: float) -> Term | None:
    """A guess at T with T(k + 1) - T(k) = term(k)."""
    rewriter = Rewriter([index >= 20], lambda _, __: TRIVIAL)
    current, following = rewriter.rewrite([term, put(term, {index: index + 1})])
    ring = Ring([index, *atoms(following, current)])
    try:
        top, bottom = ring.fraction(following / current)
    except TooLarge:
        return None
    if any(index in atom.free for part in (top, bottom) for atom in atoms(ring.term(part)) if atom is not index):
        return None
    if not (top.degrees()[0] or bottom.degrees()[0]):
        return term * index if top == bottom else term / (ring.term(top) / ring.term(bottom) - 1)
    import sympy  # before the fork, so that it is loaded once

    symbols = sympy.symbols(f"x:{len(ring.atoms)}")
    polynomials = [{powers: sympy.Rational(int(c.p), int(c.q)) for powers, c in part.terms()} for part in (top, bottom)]
    found = isolated(
        lambda: _gosper(symbols, *(sympy.Poly.from_dict(p, *symbols).as_expr() for p in polynomials)), seconds
    )
    if found is None:
        return None
    above, below = (
        add(
            *(mul(num(value), *(atom**k for atom, k in zip(ring.atoms, powers, strict=True))) for powers, value in part)
        )
        for part in found
    )
    factors = term.args if term.op == "mul" else term.args[:1] if term.op == "div" else (term,)
    rational = mul(
        *(
            factor
            for factor in factors
            if not parts_of([factor], "pow", "factorial", "binomial", "exp") or atoms(factor) == [index]
        )
    )
    rest = mul(
        *(
            factor
            for factor in factors
            if parts_of([factor], "pow", "factorial", "binomial", "exp") and atoms(factor) != [index]
        )
    )
    return in_lowest_terms(above * rational / (below * term.args[1] if term.op == "div" else below)) * rest


def _gosper(symbols: Any, top: Any, bottom: Any) -> list[list[tuple[tuple[int, ...], Fraction]]] | None:
    """Numerator and denominator of R, where R(k)*t(k) is the antidifference of t and t(k + 1)/t(k) = top/bottom."""
    import sympy
    from sympy.concrete.gosper import gosper_normal

    k = symbols[0]
    a, b, c = gosper_normal(top, bottom, k, polys=False)
    b = b.subs(k, k - 1)
    unknowns = sympy.symbols(f"u:{sympy.degree(c, k) + sympy.degree(b, k) + 2}")
    guess = sympy.Add(*(unknown * k**power for power, unknown in enumerate(unknowns)))
    equations = sympy.Poly(a * guess.subs(k, k + 1) - b * guess - c, k).coeffs()
    for solution in sympy.linsolve(equations, unknowns):
        solved = guess.subs(dict(zip(unknowns, solution, strict=True))).subs(dict.fromkeys(unknowns, 0))
        return [
            [(powers, Fraction(int(value.p), int(value.q))) for powers, value in sympy.Poly(part, *symbols).terms()]
            for part in sympy.fraction(sympy.cancel(b * solved / c))
        ]
    return None
