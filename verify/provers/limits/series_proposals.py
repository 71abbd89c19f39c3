"""What sympy proposes for a series: a primitive of its terms, once multiples of known series are taken out."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import sympy
from sympy.concrete.gosper import gosper_term

from ....spec.language.core.functions import apply
from ....spec.language.core.terms import Term, num
from ...toolkit.computer_algebra import Bridge, NoTerm, proposed
from ...toolkit.scope import Scope
from ...toolkit.unknowns import unknown
from .series_table import TABLE, Decomposition, Multiple, known_series

_SECONDS = 1.5
_SHIFTS = (0, 1, -1, 2, -2)
_PARTNERS = {"cosh-series": "sinh-series", "cos-series": "sin-series"}  # one ratio of terms serves for both


def decompositions(scope: Scope, index: Term, start: Term, term: Term) -> Iterator[Decomposition]:
    bridge, parameter = Bridge(scope), unknown("parameter")
    k, z = bridge.symbol(index, integer=True, nonnegative=True), bridge.symbol(parameter)
    t = bridge.expression(term)

    def from_on(*starts: int) -> Term:
        return num(max((int(start.data), *starts))) if start.op == "num" else start

    with suppress(NoTerm):
        if (found := proposed(scope, ("primitive", t), partial(_primitive, t, k), _SECONDS)) is not None:
            yield Decomposition(from_on(*_beyond_poles(found, k)), bridge.term(found), ())
    table = {name: known_series(name, parameter) for name in TABLE}
    bases = {name: bridge.expression(apply(known.terms, index)) for name, known in table.items()}
    for primitive, value, parts in (
        proposed(scope, ("table", t), partial(_by_table, t, k, z, bases), 2 * _SECONDS) or ()
    ):
        with suppress(NoTerm):
            multiples = [Multiple(name, bridge.term(value), shift, bridge.term(c)) for name, shift, c in parts]
            starts = (int(table[x.name].start.data) - x.shift for x in multiples)
            yield Decomposition(from_on(*starts, *_beyond_poles(primitive, k)), bridge.term(primitive), multiples)


def _beyond_poles(primitive: Any, k: Any) -> list[int]:
    factors = sympy.Mul.make_args(sympy.factor(sympy.denom(sympy.together(primitive))))
    bases = (factor.as_base_exp()[0] for factor in factors if factor.is_polynomial(k) and factor.has(k))
    return [int(root) + 1 for base in bases for root in sympy.roots(base, k) if root.is_Integer]


def _primitive(t: Any, k: Any) -> Any:
    """By Gosper's algorithm, for the whole term or each summand. Or else one summand undoes the next."""
    for parts in ([t], sympy.Add.make_args(sympy.expand(t))):
        with suppress(sympy.PolynomialError, NotImplementedError):
            ratios = [gosper_term(part, k) for part in parts]
            if None not in ratios:
                return sum(sympy.factor(ratio * part) for ratio, part in zip(ratios, parts, strict=True))
    parts = sympy.Add.make_args(
        sympy.expand_log(t.replace(sympy.log, lambda x: sympy.log(sympy.factor(x))), force=True)
    )
    return next((-part for part in parts if sympy.simplify(part - part.subs(k, k + 1) - t) == 0), None)


def _by_table(t: Any, k: Any, z: Any, bases: dict[str, Any]) -> list[tuple[Any, Any, list[tuple[str, int, Any]]]]:
    ratio = sympy.hypersimp(t, k)
    for name, base in bases.items() if ratio is not None else ():
        top, bottom = (sympy.Poly(x, k) for x in sympy.fraction(sympy.cancel(ratio / sympy.hypersimp(base, k))))
        equation = sympy.cancel(top.LC() / bottom.LC()) - 1
        values = sympy.solve(equation, z)[::-1] if base.has(z) else [sympy.S.Zero] * (equation == 0)
        for value in values[:1] if top.degree() == bottom.degree() else ():
            names = [name, *([_PARTNERS[name]] if name in _PARTNERS else [])]
            for shift in _SHIFTS:
                shifted = [bases[x].subs(z, value).subs(k, k + shift) for x in names]
                if found := _combination(t, k, shifted):
                    parts = [(x, shift, c) for x, c in zip(names, found[1], strict=True) if c != 0]
                    return [(found[0], value, parts)]
    return []


def _combination(t: Any, k: Any, bases: Sequence[Any]) -> tuple[Any, list[Any]] | None:
    """A primitive that is a polynomial times the first base, and weights for the bases, that make up the term."""
    first = bases[0]
    ratios = [
        sympy.cancel(
            sympy.combsimp(
                sympy.powsimp(sympy.expand_power_base(sympy.expand_power_exp(x / first), force=True), force=True)
            )
        )
        for x in (t, first.subs(k, k + 1), *bases)
    ]
    if not all(ratio.is_rational_function(k) for ratio in ratios):
        return None
    own, step, *others = ratios
    unknowns = sympy.symbols(f"c:{len(bases) + int(sympy.degree(sympy.numer(own), k)) + 3}", cls=sympy.Dummy)
    weights, polynomial = unknowns[: len(bases)], sympy.Poly(unknowns[len(bases) :], k).as_expr()
    rest = (
        own - sum(c * x for c, x in zip(weights, others, strict=True)) - polynomial.subs(k, k + 1) * step + polynomial
    )
    for solution in sympy.linsolve(sympy.Poly(sympy.numer(sympy.together(rest)), k).coeffs(), unknowns):
        values = {c: x.subs(dict.fromkeys(unknowns, 0)) for c, x in zip(unknowns, solution, strict=True)}
        return sympy.factor(polynomial.subs(values)) * first, [values[c] for c in weights]
    return None
