"""Axioms about limits at infinity, of sequences, series and functions of a real."""

from math import factorial
from typing import Annotated

from ....spec.language.core.algebra import add, and_, build, eq, fold, ite, substitute
from ....spec.language.core.binders import close_function, fresh
from ....spec.language.core.calculus import derivative, regularity
from ....spec.language.core.functions import apply, parameter, signature
from ....spec.language.core.intervals import eventually, tends_to
from ....spec.language.core.terms import NUMERIC, PI, Term, make
from ..errors import require
from ..goals import Goal
from .schemas import Count, Integer, Number, RealVariable, axiom


def _is_of_a_number(term: Term) -> bool:
    types = signature(term) if term.kind == "function" else ()
    return len(types) == 2 and all(part.kind in NUMERIC and not part.shape for part in types)


def _is_approach(item: tuple[Term, ...]) -> bool:
    hole, function, value = item
    is_number = value.kind in NUMERIC and not value.shape
    return hole.op == "var" and hole.kind == "real" and not hole.shape and _is_of_a_number(function) and is_number


OfNumber = Annotated[Term, _is_of_a_number]
Sequence = Annotated[Term, lambda x: _is_of_a_number(x) and signature(x)[0].kind == "int"]
Approaches = Annotated[tuple[tuple[Term, Term, Term], ...], lambda items: all(map(_is_approach, items))]
Variable = Annotated[Term, lambda x: x.op == "var" and x.kind in NUMERIC and not x.shape]


def _shared_parameter(first: Term, *others: Term) -> Term:
    require(len({signature(x)[0].kind for x in (first, *others)}) == 1, "a sequence meets a function of a real")
    return parameter(first, "n")


def partial_sums(terms: Term, start: Term) -> Term:
    i, n = fresh("i", "int"), fresh("n", "int")
    return close_function(n, fold("sum", i, start, n, apply(terms, i)))


def _grows(n: Term, value: Term) -> Term:
    return make("tends_to_infinity", close_function(n, value))


def _vanishes(n: Term, value: Term) -> Term:
    return tends_to(close_function(n, value), 0)


@axiom
def far_enough(like: Variable, start: Number) -> Goal:
    """The variable only says whether it is about integers or reals."""
    n = fresh("n", like.kind)
    return Goal((), and_(eventually(n, start <= n), _grows(n, n)))


@axiom
def eventually_positive(function: OfNumber, value: Number) -> Goal:
    n = parameter(function, "n")
    return Goal((tends_to(function, value), value > 0), eventually(n, apply(function, n) > 0))


@axiom
def limit_of_expression(like: Variable, pattern: Number, approaches: Approaches) -> Goal:
    """A continuous expression keeps limits. Each approach is a hole, the function that fills it, and its limit."""
    n, limits = fresh("n", like.kind), {hole: value for hole, _, value in approaches}
    require(len(limits) == len(approaches), "a hole is filled twice")
    require(all(signature(x)[0].kind == n.kind for _, x, _ in approaches), "a sequence meets a function of a real")
    is_continuous = and_(*regularity(pattern, limits, smooth=False))
    values = {hole: apply(function, n) for hole, function, _ in approaches}
    needs = [tends_to(function, value) for _, function, value in approaches]
    needs += [eventually(n, substitute(is_continuous, values)), substitute(is_continuous, limits)]
    return Goal(tuple(needs), tends_to(close_function(n, substitute(pattern, values)), substitute(pattern, limits)))


@axiom
def limits_in_order(low: OfNumber, low_limit: Number, high: OfNumber, high_limit: Number) -> Goal:
    n = _shared_parameter(low, high)
    in_order = eventually(n, apply(low, n) <= apply(high, n))
    return Goal((tends_to(low, low_limit), tends_to(high, high_limit), in_order), low_limit <= high_limit)


@axiom
def squeeze(low: OfNumber, middle: OfNumber, high: OfNumber, value: Number) -> Goal:
    n = _shared_parameter(low, middle, high)
    needs = tends_to(low, value), tends_to(high, value), eventually(n, _between(low, middle, high, n))
    return Goal(needs, tends_to(middle, value))


@axiom
def monotone_convergence(terms: Sequence, bound: Number) -> Goal:
    n = parameter(terms, "n")
    rises_below = eventually(n, and_(apply(terms, n) <= apply(terms, n + 1), apply(terms, n) <= bound))
    return Goal((rises_below,), tends_to(terms, make("limit", terms)))


@axiom
def shifted_limit(terms: Sequence, value: Number, offset: Integer) -> Goal:
    n = parameter(terms, "n")
    return Goal((tends_to(terms, value),), tends_to(close_function(n, apply(terms, n + offset)), value))


@axiom
def vanishing_powers(base: Number, exponents: OfNumber) -> Goal:
    n = parameter(exponents, "n")
    require(apply(exponents, n).kind == "int", "the exponents are not integers")
    return Goal(
        (build("abs", base) < 1, make("tends_to_infinity", exponents)), _vanishes(n, base ** apply(exponents, n))
    )


@axiom
def comparison_test(
    low: Sequence, least: Number, terms: Sequence, high: Sequence, most: Number, start: Integer
) -> Goal:
    """A series converges if its terms come to lie between those of two that do."""
    sums, n = partial_sums(terms, start), fresh("n", "int")
    outer = tends_to(partial_sums(low, start), least), tends_to(partial_sums(high, start), most)
    return Goal((*outer, eventually(n, _between(low, terms, high, n))), tends_to(sums, make("limit", sums)))


@axiom
def ratio_of_differences(top: Sequence, bottom: Sequence, value: Number) -> Goal:
    """The theorem of Stolz and Cesàro."""
    n = fresh("n", "int")
    rise, run = (apply(terms, n + 1) - apply(terms, n) for terms in (top, bottom))
    needs = make("tends_to_infinity", bottom), eventually(n, run > 0), tends_to(close_function(n, rise / run), value)
    return Goal(needs, tends_to(close_function(n, apply(top, n) / apply(bottom, n)), value))


@axiom
def growth(function: OfNumber) -> Goal:
    """How `exp`, `log`, `gamma` (Stirling's formula) and `erf` behave at infinity."""
    n = parameter(function, "n")
    t = apply(function, n)
    log = build("log", t)
    stirling = build("log", build("gamma", t)) - ((2 * t - 1) * log / 2 - t + build("log", 2 * PI) / 2)
    tail = (1 - build("erf", t)) * build("sqrt", PI) * t * build("exp", t**2) - 1
    vanishing = (_vanishes(n, value) for value in (build("exp", -t), log / t, stirling, tail))
    return Goal((make("tends_to_infinity", function),), and_(_grows(n, log), *vanishing))


def taylor_parts(z: Term, expression: Term, point: Term, order: int, step: Term) -> tuple[Term, Term]:
    """The Taylor polynomial of the expression in z around the point, at a step from it, and Peano's remainder."""
    slope, terms = expression, []
    for k in range(order + 1):
        terms.append(substitute(slope, {z: point}) * step**k / factorial(k))
        slope = derivative(slope, z)
    rest = (substitute(expression, {z: point + step}) - add(*terms)) / step**order
    return add(*terms), ite(eq(step, 0), 0, rest)


@axiom
def taylor(z: RealVariable, expression: Number, point: Number, order: Count, step: OfNumber) -> Goal:
    n = parameter(step, "n")
    is_analytic = substitute(and_(*regularity(expression, [z], smooth=True)), {z: point})
    _, remainder = taylor_parts(z, expression, point, int(order.data), apply(step, n))
    return Goal((is_analytic, tends_to(step, 0)), _vanishes(n, remainder))


def _between(low: Term, middle: Term, high: Term, n: Term) -> Term:
    return and_(apply(low, n) <= apply(middle, n), apply(middle, n) <= apply(high, n))
