"""The definitions of gradients, limits, and the properties of functions and sets."""

from collections.abc import Callable
from typing import Annotated

from ....spec.language.core.algebra import and_, build, eq, implies, not_
from ....spec.language.core.binders import close_function, fresh
from ....spec.language.core.functions import apply, exists, forall, inner, norm, parameter, squared_norm, times
from ....spec.language.core.terms import ZERO, Term, make
from ..goals import Goal
from .schemas import axiom

DEFINITIONS: dict[str, Callable[..., Term]] = {}

Property = Annotated[Term, lambda x: x.op in DEFINITIONS]
Approach = Annotated[Term, lambda x: x.op in ("has_gradient", "tends_to")]


@axiom
def definition(term: Property) -> Goal:
    return Goal((), eq(term, DEFINITIONS[term.op](*term.args)))


@axiom
def unique_limit(term: Approach) -> Goal:
    """A gradient or limit that exists is the value of `grad` or `limit`."""
    *arguments, value = term.args
    return Goal((term,), eq(make("grad" if term.op == "has_gradient" else "limit", *arguments), value))


def _defines(statement: Callable[..., Term]) -> Callable[..., Term]:
    DEFINITIONS[statement.__name__] = statement
    return statement


def _on_segments(space: Term, claim: Callable[[Term, Term, Term, Term], Term]) -> Term:
    """A claim about any two points x and y, a weight s, and the point between them that it gives."""
    x, y, s = parameter(space, "x"), parameter(space, "y"), fresh("s")
    return forall([x, y, s], implies(and_(s >= 0, s <= 1), claim(x, y, s, times(s, x) + times(1 - s, y))))


def _for_each_tolerance(claim: Callable[[Term], Term]) -> Term:
    tolerance = fresh("e")
    return forall(tolerance, implies(tolerance > 0, claim(tolerance)))


def _near(point: Term, claim: Callable[[Term], Term]) -> Term:
    y = fresh("y", "real", point.shape)
    return build("nearby", close_function(y, claim(y)), point)


@_defines
def convex(f: Term) -> Term:
    return _on_segments(f, lambda x, y, s, z: apply(f, z) <= s * apply(f, x) + (1 - s) * apply(f, y))


@_defines
def concave(f: Term) -> Term:
    x = parameter(f)
    return make("convex", close_function(x, -apply(f, x)))


@_defines
def strongly_convex(f: Term, modulus: Term) -> Term:
    x = parameter(f)
    return make("convex", close_function(x, apply(f, x) - modulus * squared_norm(x) / 2))


@_defines
def subgradient(g: Term, f: Term, x: Term) -> Term:
    y = parameter(f, "y")
    return forall(y, apply(f, x) + inner(g, y - x) <= apply(f, y))


@_defines
def lipschitz(f: Term, constant: Term) -> Term:
    x, y = parameter(f, "x"), parameter(f, "y")
    return forall([x, y], norm(apply(f, x) - apply(f, y)) <= constant * norm(x - y))


@_defines
def differentiable(f: Term) -> Term:
    x = parameter(f)
    return forall(x, make("has_gradient", f, x, make("grad", f, x)))


@_defines
def smooth(f: Term, constant: Term) -> Term:
    x = parameter(f)
    return and_(make("differentiable", f), make("lipschitz", close_function(x, make("grad", f, x)), constant))


@_defines
def increasing(f: Term) -> Term:
    x, y = fresh("x"), fresh("y")
    return forall([x, y], implies(x <= y, apply(f, x) <= apply(f, y)))


@_defines
def continuous(f: Term) -> Term:
    x = parameter(f)
    return forall(x, _for_each_tolerance(lambda e: _near(x, lambda y: squared_norm(apply(f, y) - apply(f, x)) < e)))


@_defines
def convex_set(members: Term) -> Term:
    return _on_segments(
        members, lambda x, y, s, z: implies(and_(apply(members, x), apply(members, y)), apply(members, z))
    )


@_defines
def closed(members: Term) -> Term:
    x = parameter(members)
    return forall(x, implies(not_(apply(members, x)), _near(x, lambda y: not_(apply(members, y)))))


@_defines
def nearby(members: Term, x: Term) -> Term:
    y, reach = parameter(members, "y"), fresh("r")
    return exists(reach, and_(reach > 0, forall(y, implies(squared_norm(y - x) < reach, apply(members, y)))))


@_defines
def has_gradient(f: Term, x: Term, g: Term) -> Term:
    def is_within(tolerance: Term, y: Term) -> Term:
        return (apply(f, y) - apply(f, x) - inner(g, y - x)) ** 2 <= tolerance * squared_norm(y - x)

    return _for_each_tolerance(lambda e: _near(x, lambda y: is_within(e, y)))


@_defines
def eventually(members: Term) -> Term:
    first, n = parameter(members, "N"), parameter(members, "n")
    return exists(first, forall(n, implies(first <= n, apply(members, n))))


@_defines
def tends_to(sequence: Term, value: Term) -> Term:
    n = parameter(sequence, "n")
    return _for_each_tolerance(lambda e: eventually(close_function(n, norm(apply(sequence, n) - value) < e)))


@_defines
def tends_to_infinity(sequence: Term) -> Term:
    n = parameter(sequence, "n")
    is_positive = build("eventually", close_function(n, apply(sequence, n) > 0))
    return and_(is_positive, make("tends_to", close_function(n, 1 / apply(sequence, n)), ZERO))
