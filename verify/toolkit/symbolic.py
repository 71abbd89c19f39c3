"""The sympy route: normal forms and derivatives, derived independently of our own rules."""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import cache, reduce
from operator import add, mul, truediv
from typing import Any

import sympy
from sympy.polys.fields import field

from ...spec.language.core.balls import enclose
from ...spec.language.core.binders import open_diff
from ...spec.language.core.table import OPERATORS, CannotTell, Undefined
from ...spec.language.core.terms import (
    ONE,
    PI,
    ByOperator,
    Term,
    UnknownOperator,
    as_term,
    make,
    num,
    operators,
    variables,
)
from ...spec.language.meaning.evaluate import Point, evaluate
from .polynomials import atoms
from .scheduler import Disagreement

_FROM_SYMPY = {record.sympy: op for op, record in OPERATORS.items() if record.sympy}
_SMOOTH = {*_FROM_SYMPY.values(), "num", "pi", "var", "div", "diff"}
_FIELD_OPERATIONS: ByOperator[Callable[[Any, Any], Any]] = ByOperator(add=add, mul=mul, div=truediv)
_MAX_DIFFERENTIATED_SIZE = 200
_BITS = 2_048


def is_identically_zero(difference: Term) -> bool | None:
    """Whether it is zero as a rational function of its atoms. None if it divides by a function that is."""
    names = atoms(difference)
    functions, *generators = field([f"x{number}" for number in range(len(names) + 1)], sympy.QQ, "lex")
    known = dict(zip(names, generators, strict=False))

    @cache
    def convert(term: Term) -> Any:
        if term in known:
            return known[term]
        if term.op == "num":
            return functions(sympy.QQ(term.data.numerator, term.data.denominator))
        if term.op == "pow":
            return convert(term.args[0]) ** int(term.args[1].data)
        parts = [convert(arg) for arg in term.args]
        return reduce(_FIELD_OPERATIONS[term.op], parts)

    try:
        return bool(convert(difference) == 0)
    except ZeroDivisionError:
        return None


def can_differentiate(term: Term) -> bool:
    return term.op == "diff" and term.size <= _MAX_DIFFERENTIATED_SIZE and operators(term) <= _SMOOTH


def derive(term: Term, points: Sequence[Point]) -> str:
    """sympy's value of a `diff` term, as a step for the report, checked against ours at `points`.

    The two disagree only if their rigorous enclosures are apart, so no rounding can raise a false alarm.
    """
    expression = _expression(term)
    for point in points:
        values = {variable.name: as_term(point[variable.name]) for variable in variables(term)}
        try:
            ours, theirs = as_term(evaluate(term, point)), _constant(expression, values)
        except (Undefined, CannotTell):
            continue
        a, b = enclose(ours, {}, _BITS), enclose(theirs, {}, _BITS)
        if a < b or a > b:
            raise Disagreement(f"`{term}` is {a.str(17)} by our rules and {b.str(17)} by sympy at {dict(point)}")
    return f"`{term}` is `{expression}`."


def _constant(expression: Any, values: Mapping[str, Term]) -> Term:
    """A sympy expression at a point. Nothing is simplified, so what has no real value has no finite enclosure."""
    if expression.is_Symbol:
        return values[expression.name]
    if expression.is_Rational:
        return num(Fraction(int(expression.p), int(expression.q)))
    if expression in (sympy.pi, sympy.E):
        return PI if expression is sympy.pi else make("exp", ONE)
    if (op := _FROM_SYMPY.get(type(expression).__name__)) is None:
        raise CannotTell(f"the language has no `{type(expression).__name__}`")
    return make(op, *(_constant(arg, values) for arg in expression.args))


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
        case "div":
            return _expression(term.args[0]) / _expression(term.args[1])
    if (name := OPERATORS[term.op].sympy) is None:
        raise UnknownOperator(term.op)
    return getattr(sympy, name)(*map(_expression, term.args))
