"""Axioms about Riemann's improper integrals. That they are linear and keep order is in `means`."""

from collections.abc import Callable
from typing import Annotated

from ....spec.language.core.algebra import and_, build, eq, implies, ne, or_
from ....spec.language.core.binders import close_function, fresh
from ....spec.language.core.calculus import derivative, regularity
from ....spec.language.core.functions import apply, exists, forall, signature
from ....spec.language.core.intervals import (
    FAR_RIGHT,
    approaching,
    between,
    converges,
    inside,
    integral,
    is_finite,
    precedes,
    tends_to,
)
from ....spec.language.core.terms import NUMERIC, ONE, ZERO, Term, make
from ..differentials import Continuity
from ..goals import Goal
from .schemas import End, Number, Terms, axiom


def _is_real_function(term: Term) -> bool:
    types = signature(term) if term.kind == "function" else ()
    return len(types) == 2 and types[0] is make("reals") and types[1].kind in NUMERIC and not types[1].shape


Integral = Annotated[Term, lambda x: x.op == "integral"]
Bounded = Annotated[Term, lambda x: x.op == "integral" and all(map(is_finite, x.args[1:]))]
Nearly = Annotated[Term, lambda x: x.op == "nearly_everywhere"]
RealFunction = Annotated[Term, _is_real_function]


def near_ends(function: Term, low: Term, high: Term) -> list[Term]:
    """Two functions whose limits at infinity are those of this one at the two ends, from inside."""
    far = fresh("u")
    return [close_function(far, apply(function, approaching(end, side, far))) for end, side in ((low, 1), (high, -1))]


def _has_limit(function: Term) -> Term:
    return tends_to(function, make("limit", function))


def _on(region: Callable[..., Term], term: Term, claim: Callable[[Term], Term]) -> Term:
    x = fresh("x")
    return forall(x, implies(region(x, *term.args[1:]), claim(x)))


def _closed(x: Term, first: Term, second: Term) -> Term:
    return or_(and_(first <= x, x <= second), and_(second <= x, x <= first))


def _is_regular(function: Term, x: Term, *, smooth: bool) -> Term:
    return and_(*regularity(apply(function, x), [x], smooth=smooth))


def _has_slope(function: Term, slope: Term, x: Term) -> Term:
    return and_(_is_regular(function, x, smooth=True), eq(apply(slope, x), derivative(apply(function, x), x)))


def _is_continuous(function: Term, x: Term) -> Term:
    return Continuity(x).of(apply(function, x))


@axiom
def antiderivative(term: Integral, function: RealFunction) -> Goal:
    """It exists exactly if the antiderivative has limits at both ends."""
    at_low, at_high = near_ends(function, *term.args[1:])
    needs = precedes(*term.args[1:]), _on(inside, term, lambda x: _has_slope(function, term.args[0], x))
    value = implies(converges(term), eq(term, make("limit", at_high) - make("limit", at_low)))
    return Goal(needs, and_(eq(converges(term), and_(_has_limit(at_low), _has_limit(at_high))), value))


@axiom
def continuous_antiderivative(term: Bounded, function: RealFunction) -> Goal:
    """The ends may be in either order."""
    slopes = _on(between, term, lambda x: _has_slope(function, term.args[0], x))
    claim = eq(term, apply(function, term.args[2]) - apply(function, term.args[1]))
    return Goal(
        (slopes, _on(_closed, term, lambda x: _is_regular(function, x, smooth=False))), and_(converges(term), claim)
    )


@axiom
def fundamental_theorem(term: Bounded, function: RealFunction) -> Goal:
    """For functions that are not given by formulas."""
    slopes = _on(_closed, term, lambda x: make("has_gradient", function, x, apply(term.args[0], x)))
    claim = eq(term, apply(function, term.args[2]) - apply(function, term.args[1]))
    return Goal((slopes, _on(_closed, term, lambda x: _is_continuous(term.args[0], x))), claim)


@axiom
def continuous_integrand(term: Bounded) -> Goal:
    return Goal((_on(_closed, term, lambda x: _is_continuous(term.args[0], x)),), converges(term))


@axiom
def reversed_interval(term: Integral) -> Goal:
    back = make("integral", term.args[0], term.args[2], term.args[1])
    return Goal((), and_(eq(converges(term), converges(back)), eq(term, -back)))


@axiom
def split_interval(term: Integral, middle: Number) -> Goal:
    function, low, high = term.args
    first, second = make("integral", function, low, middle), make("integral", function, middle, high)
    claims = (
        eq(converges(term), and_(converges(first), converges(second))),
        implies(converges(term), eq(term, first + second)),
    )
    return Goal((precedes(low, middle, strictly=False), precedes(middle, high, strictly=False)), and_(*claims))


@axiom
def change_of_variable(term: Integral, function: RealFunction, low: End, high: End) -> Goal:
    """The function takes the interval from low to high onto the term's, end to end, and its slope is never 0."""
    u = fresh("u")
    slope = derivative(apply(function, u), u)
    changed = integral(u, apply(term.args[0], apply(function, u)) * slope, low, high)
    needs = [
        precedes(low, high),
        forall(u, implies(inside(u, low, high), and_(_is_regular(function, u, smooth=True), ne(slope, 0)))),
    ]
    for near, end in zip(near_ends(function, low, high), term.args[1:], strict=True):
        signed = close_function(u, (1 if end is FAR_RIGHT else -1) * apply(near, u))
        needs.append(tends_to(near, end) if is_finite(end) else make("tends_to_infinity", signed))
    return Goal(tuple(needs), and_(eq(converges(term), converges(changed)), eq(term, changed)))


@axiom
def limit_comparison(term: Integral, bound: RealFunction) -> Goal:
    """Between the ends both are continuous, and at each their ratio has a limit."""
    x, (function, low, high) = fresh("x"), term.args
    ratio = close_function(x, apply(function, x) / apply(bound, x))
    are_tame = _on(
        inside, term, lambda x: and_(_is_continuous(function, x), _is_continuous(bound, x), apply(bound, x) > 0)
    )
    needs = (
        precedes(low, high),
        are_tame,
        make("converges", bound, low, high),
        *map(_has_limit, near_ends(ratio, low, high)),
    )
    return Goal(needs, converges(term))


@axiom
def euler_gamma(a: Number) -> Goal:
    x = fresh("x")
    term = integral(x, x ** (a - 1) * build("exp", -x), ZERO, FAR_RIGHT)
    return Goal((a > 0,), and_(converges(term), eq(term, build("gamma", a))))


@axiom
def euler_beta(a: Number, b: Number) -> Goal:
    x = fresh("x")
    term = integral(x, x ** (a - 1) * (1 - x) ** (b - 1), ZERO, ONE)
    value = build("gamma", a) * build("gamma", b) / build("gamma", a + b)
    return Goal((a > 0, b > 0), and_(converges(term), eq(term, value)))


@axiom
def few_exceptions(term: Nearly, points: Terms) -> Goal:
    return Goal((_on(between, term, lambda x: or_(*(eq(x, point) for point in points), apply(term.args[0], x))),), term)


@axiom
def somewhere_between(term: Nearly, low: Number, high: Number) -> Goal:
    x = fresh("x")
    is_within = forall(x, implies(inside(x, low, high), between(x, *term.args[1:])))
    return Goal((term, low < high, is_within), exists(x, and_(inside(x, low, high), apply(term.args[0], x))))
