"""The sympy route: normal forms and derivatives, derived independently of our own rules."""

from collections.abc import Sequence
from fractions import Fraction
from functools import cache, reduce
from operator import add, mul
from typing import Any

import sympy
from sympy.polys.fields import field

from ...spec.language.core.binders import open_diff
from ...spec.language.core.terms import TRANSCENDENTAL, Term, operators, variables
from ...spec.language.meaning.evaluate import Point, evaluate
from ...spec.language.meaning.exact.reals import CannotTell, Undefined, to_float
from .scheduler import Disagreement

_SMOOTH = TRANSCENDENTAL | {"num", "pi", "var", "add", "mul", "div", "pow", "sqrt", "diff"}
_MAX_DIFFERENTIATED_SIZE = 200
_TOLERANCE = 1e-9


def reduces_to_zero(difference: Term, relations: Sequence[Term], atoms: Sequence[Term]) -> bool:
    """Whether dividing the numerator by those of `relations`, in that order, leaves nothing."""
    functions, *generators = field([f"x{number}" for number in range(len(atoms))], sympy.QQ, "lex")
    known = dict(zip(atoms, generators, strict=True))

    @cache
    def convert(term: Term) -> Any:
        if term in known:
            return known[term]
        if term.op == "num":
            return functions(sympy.QQ(term.data.numerator, term.data.denominator))
        if term.op == "pow":
            return convert(term.args[0]) ** int(term.args[1].data)
        parts = [convert(arg) for arg in term.args]
        return parts[0] / parts[1] if term.op == "div" else reduce(add if term.op == "add" else mul, parts)

    rest = convert(difference).numer
    for relation in relations:
        rest = rest.rem(convert(relation).numer)
    return bool(rest == 0)


def can_differentiate(term: Term) -> bool:
    return term.op == "diff" and term.size <= _MAX_DIFFERENTIATED_SIZE and operators(term) <= _SMOOTH


def derive(term: Term, points: Sequence[Point]) -> str:
    """sympy's value of a `diff` term, as a step for the report, checked against ours at `points`."""
    expression = _expression(term)
    for point in points:
        values = [point[variable.name] for variable in variables(term)]
        if not all(isinstance(value, Fraction) and abs(value) < 100 and value.denominator < 10**4 for value in values):
            continue
        try:
            ours = to_float(evaluate(term, point))
        except (Undefined, CannotTell):
            continue
        exact = {
            _expression(x): sympy.Rational(*v.as_integer_ratio()) for x, v in zip(variables(term), values, strict=True)
        }
        theirs = expression.subs(exact).evalf(40) if abs(ours) < 1e100 else sympy.nan
        if theirs.is_Float and abs(float(theirs) - ours) > _TOLERANCE * (1 + abs(ours)):
            raise Disagreement(f"`{term}` is {ours} by our rules and {theirs} by sympy at {dict(point)}")
    return f"`{term}` is `{expression}`."


def _expression(term: Term) -> Any:
    match term.op:
        case "num":
            return sympy.Rational(term.data.numerator, term.data.denominator)
        case "pi":
            return sympy.pi
        case "var":
            return sympy.Symbol(term.name)
        case "diff":
            variable, point, body = open_diff(term)
            return sympy.diff(_expression(body), _expression(variable)).subs(_expression(variable), _expression(point))
    args = [_expression(arg) for arg in term.args]
    if term.op == "div":
        return args[0] / args[1]
    return getattr(sympy, term.op.capitalize() if term.op in ("add", "mul", "pow") else term.op)(*args)
