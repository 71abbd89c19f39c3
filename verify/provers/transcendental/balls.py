"""Rigorous evaluation in Arb, at many points or on many boxes at once.

A ball that is not finite says nothing. That is also the value of an operation that may be undefined.
"""

import operator
from collections.abc import Collection, Mapping
from typing import Any

from flint import arb

from ....spec.language.core.table import OPERATORS
from ....spec.language.core.terms import Term

Column = list[Any]  # a ball in each row, or for a formula True, False or None (cannot tell)

_NAN = arb("nan")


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
        ball = OPERATORS[op].ball
        if ball is None:
            return [None if term.kind == "bool" else _NAN] * self.size
        if not args:
            return [ball(term.data)] * self.size
        if op == "sqrt" and args[0] in self._nonnegative:
            return [x.nonnegative_part().sqrt() for x in self[args[0]]]
        return list(map(ball, *[self[arg] for arg in args]))

    def refute(self, formula: Term) -> bool:
        return False in self[formula]

    def signs(self, term: Term) -> set[int]:
        """Which of 1 and -1 are surely taken."""
        column = self[term]
        return {sign for sign, test in ((1, operator.gt), (-1, operator.lt)) if any(test(x, 0) for x in column)}


def constant(term: Term) -> Any:
    """The ball or truth value of a term without variables."""
    return Balls({}, 1)[term][0]
