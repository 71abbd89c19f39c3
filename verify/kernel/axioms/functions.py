"""Axioms about functions, and about quantifiers and extremes over a whole type."""

from ....spec.language.core.algebra import and_, eq, implies, not_, or_
from ....spec.language.core.binders import fresh
from ....spec.language.core.functions import apply, forall, signature
from ....spec.language.core.operators import domain
from ....spec.language.core.sorts import are_alike, can_stand_for
from ....spec.language.core.terms import Term
from ..errors import require
from ..goals import Goal
from .schemas import Anything, Extreme, Function, Number, Quantifier, axiom, witness


def value_at(function: Term, point: Term) -> Term:
    """A function of one parameter at a point, which must have its type."""
    require(can_stand_for(point, signature(function)[0]), "the point has another type")
    return apply(function, point)


def _require_general(variable: Term, function: Term) -> None:
    """A variable of a narrower type might have no value that serves."""
    require(variable.kind == signature(function)[0].kind, "the variable has another type")


@axiom
def at_point(term: Quantifier, point: Anything) -> Goal:
    """What `forall` says of each point, and what each point says of `exists`."""
    body = value_at(term.args[0], point)
    return Goal((term,), body) if term.op == "forall" else Goal((body,), term)


@witness
def deciding_point(point: Anything, term: Quantifier) -> Term:
    """Some point breaks a false `forall`, and meets a true `exists`."""
    _require_general(point, term.args[0])
    body = value_at(term.args[0], point)
    return or_(term, not_(body)) if term.op == "forall" else implies(term, body)


@axiom
def extreme_is_bound(term: Extreme, point: Anything) -> Goal:
    value, is_member = (value_at(function, point) for function in term.args)
    return Goal((domain(term), is_member), value <= term if term.op == "supremum" else term <= value)


@witness
def point_beyond(point: Anything, term: Extreme, level: Number) -> Term:
    """No level short of the extreme is a bound."""
    _require_general(point, term.args[0])
    value, is_member = (value_at(function, point) for function in term.args)
    is_short, is_beyond = (level < x if term.op == "supremum" else x < level for x in (term, value))
    return implies(and_(domain(term), is_short), and_(is_member, is_beyond))


@axiom
def extensionality(first: Function, second: Function) -> Goal:
    require(are_alike(first, second), "the functions have different types")
    points = [fresh("x", part.kind, part.shape) for part in signature(first)[:-1]]
    return Goal((forall(points, eq(apply(first, *points), apply(second, *points))),), eq(first, second))
