"""Rigorous evaluation in Arb, at many points or on many boxes at once.

A ball that is not finite says nothing. That is also the value of an operation that may be undefined.
"""

import operator
from collections.abc import Callable, Collection, Mapping
from functools import reduce
from typing import Any

from flint import arb

from ....spec.language.core.terms import TRANSCENDENTAL, Term
from ....spec.language.meaning.exact.balls import rational_ball, whole_power

Column = list[Any]  # a ball in each row, or for a formula True, False or None (cannot tell)

_NAN = arb("nan")


def _power(base: arb, exponent: arb) -> arb:
    return base**exponent if base.is_finite() and exponent.is_finite() else _NAN


def _truth(yes: bool, no: bool) -> bool | None:
    return True if yes else False if no else None


def _choice(test: bool | None, then: Any, otherwise: Any) -> Any:
    if test is None:
        return then.union(otherwise) if isinstance(then, arb) else None
    return then if test else otherwise


_OPERATIONS: dict[str, Callable[..., Any]] = {
    **{name: getattr(arb, name) for name in (*TRANSCENDENTAL, "sqrt", "floor", "ceil", "min", "max")},
    "add": operator.add,
    "mul": operator.mul,
    "div": operator.truediv,
    "pow": _power,
    "abs": abs,
    "mod": lambda a, b: a - b * (a / b).floor(),
    "floordiv": lambda a, b: (a / b).floor(),
    "lt": lambda a, b: _truth(a < b, a >= b),
    "le": lambda a, b: _truth(a <= b, a > b),
    "eq": lambda a, b: None if a is None or b is None else _truth(a == b, a != b),
    "not": lambda a: None if a is None else not a,
    "and": lambda a, b: _truth(a is True and b is True, a is False or b is False),
    "or": lambda a, b: _truth(a is True or b is True, a is False and b is False),
    "ite": _choice,
}


class Balls:
    """`size` rows, given as a column for each variable. `nonnegative` are radicands known to be so."""

    def __init__(self, columns: Mapping[Term, Column], size: int, nonnegative: Collection[Term] = ()) -> None:
        self._columns, self.size, self._nonnegative = dict(columns), size, nonnegative

    def __getitem__(self, term: Term) -> Column:
        column = self._columns.get(term)
        if column is None:
            column = self._columns[term] = self._evaluate(term)
        return column

    def _evaluate(self, term: Term) -> Column:
        op, args = term.op, term.args
        operation = _OPERATIONS.get(op)
        if operation is None:
            if term.kind == "bool":
                return [term.data if op == "bool" else None] * self.size
            return [rational_ball(term.data) if op == "num" else arb.pi() if op == "pi" else _NAN] * self.size
        columns = [self[arg] for arg in args]
        if op == "pow" and args[1].op == "num" and args[1].kind == "int":
            power = int(args[1].data)
            return [whole_power(x, power) if x.mid().is_zero() else x**power for x in columns[0]]
        if op == "sqrt" and args[0] in self._nonnegative:
            return [x.nonnegative_part().sqrt() for x in columns[0]]
        if len(columns) == 1 or op == "ite":
            return list(map(operation, *columns))
        return reduce(lambda left, right: list(map(operation, left, right)), columns)

    def refute(self, formula: Term) -> bool:
        return False in self[formula]

    def signs(self, term: Term) -> set[int]:
        """Which of 1 and -1 are surely taken."""
        column = self[term]
        return {sign for sign, test in ((1, operator.gt), (-1, operator.lt)) if any(test(x, 0) for x in column)}


def constant(term: Term) -> Any:
    """The ball or truth value of a term without variables."""
    return Balls({}, 1)[term][0]
