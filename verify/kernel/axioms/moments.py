"""Which random values are integrable. An exponent is 1/p for the space L^p, and 0 for a bounded value."""

from fractions import Fraction
from typing import Annotated

from ....spec.language.core.algebra import build, eq, fold
from ....spec.language.core.binders import close_function, fresh, open_fold
from ....spec.language.core.chance import integrable
from ....spec.language.core.entries import entry
from ....spec.language.core.functions import apply, squared_norm
from ....spec.language.core.terms import Term, make
from ..dependence import PRODUCTS
from ..errors import require
from ..goals import Goal
from .schemas import Count, Terms, axiom

Integrable = Annotated[Term, lambda x: x.op == "integrable"]

# No entry of these is larger than a constant times the largest entry of these operands, plus a constant.
_LIKE_ALL = ("add", "min", "max", "abs", "floor", "ceil", "vector", "transpose", "trace", "diag", "vstack", "hstack")
_LIKE_SOME = {**dict.fromkeys(_LIKE_ALL, slice(None)), "index": slice(1), "ite": slice(1, 3)}
_LIKE_SOME |= dict.fromkeys(("sin", "cos", "tanh", "atan", "erf", "sign"), slice(0))
_OVER_A_RANGE = ("sum", "array", "minimum", "maximum")


def growth(value: Term, outcome: Term) -> list[tuple[Term, Fraction | None]] | None:
    """Its operands that count, each with the degree at which it grows with them. None for faster than any power."""
    op, args = value.op, value.args
    if op in _LIKE_SOME or op in PRODUCTS:
        return [(arg, Fraction(1)) for arg in args[_LIKE_SOME.get(op, slice(None))]]
    if op == "sqrt" or (op == "pow" and args[1].op == "num" and args[1].data > 0):
        return [(args[0], args[1].data if op == "pow" else Fraction(1, 2))]
    if op == "div" and outcome not in args[1].free:
        return [(args[0], Fraction(1))]
    return [(args[0], None)] if op in ("exp", "sinh", "cosh") else None


@axiom
def integrable_parts(term: Integrable, exponents: Terms) -> Goal:
    """Minkowski's and Hölder's inequalities, for the outermost operation. Each operand that counts has an exponent."""
    outcome, exponent = fresh("ω"), term.args[1].data
    value = apply(term.args[0], outcome)
    if outcome not in value.free:
        return Goal((), term)
    if value.op in _OVER_A_RANGE or (value.op == "prod" and not exponent):
        each = open_fold(value)
        require(outcome not in each.start.free | each.stop.free, "the range is random")
        return Goal((fold("all", *each[1:4], integrable(each.body, exponent, outcome)),), term)
    if value.op == "conditional":
        is_plain = value.args[1] is outcome and all(outcome not in x.free for x in (value.args[0], *value.args[2:]))
        require(is_plain and exponent <= 1, "conditioning does not keep this")
        return Goal((make("integrable", value.args[0], term.args[1]),), term)
    operands = growth(value, outcome)
    require(operands is not None and all(x.op == "num" and x.data >= 0 for x in exponents), "nothing bounds it")
    pairs = list(zip(operands or (), (x.data for x in exponents), strict=True))
    require(all(degree is not None or not own for (_, degree), own in pairs), "an operand must be bounded")
    sizes = [(degree or 0) * own for (_, degree), own in pairs]
    require((sum(sizes) if value.op in PRODUCTS else max(sizes, default=0)) <= exponent, "the exponents are too large")
    return Goal(tuple(integrable(operand, own, outcome) for (operand, _), own in pairs), term)


@axiom
def lower_moments(term: Integrable, other: Integrable) -> Goal:
    require(term.args[0] is other.args[0] and other.args[1].data <= term.args[1].data, "the moment is higher")
    return Goal((other,), term)


@axiom
def dominated(term: Integrable, power: Count, bound: Integrable, bound_power: Count) -> Goal:
    """A power of its size is at most a power of the size of a number. That of an array is its squared norm."""
    outcome = fresh("ω")
    value, limit = (apply(part.args[0], outcome) for part in (term, bound))
    size, degree = (squared_norm(value), 2) if value.shape else (build("abs", value), 1)
    require(power.data > 0 and not limit.shape, "it bounds nothing")
    require(bound.args[1].data * bound_power.data <= term.args[1].data * degree * power.data, "the bound is too weak")
    is_below = size**power <= build("abs", limit) ** bound_power
    return Goal((bound, build("surely", close_function(outcome, is_below))), term)


@axiom
def integrable_entries(term: Integrable) -> Goal:
    outcome = fresh("ω")
    value = apply(term.args[0], outcome)
    places = [fresh("i", "int") for _ in value.shape]
    each = integrable(entry(value, *places), term.args[1].data, outcome)
    for place, length in reversed(list(zip(places, value.shape, strict=True))):
        each = fold("all", place, 0, length, each)
    return Goal((), eq(term, each))
