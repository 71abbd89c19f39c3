"""Values of terms at sample points. They steer the search and rule out false subgoals; no proof rests on them."""

import math
import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import reduce
from random import Random
from typing import Any

from flint import arb, fmpq

from ....spec.language.algebra import substitute
from ....spec.language.terms import TRANSCENDENTAL, Term

Column = list[Any]  # a ball at each point, or for a formula True, False or None (cannot tell)

_NAN = arb("nan")
_DRAWS = 72
_ENOUGH = 30
_ATTEMPTS = 5


def ball(value: Fraction | int) -> arb:
    return arb(fmpq(value.numerator, value.denominator))


def _power(base: arb, exponent: arb) -> arb:
    return base**exponent if base.is_finite() else _NAN


def _truth(yes: bool, no: bool) -> bool | None:
    return True if yes else False if no else None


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
    "ite": lambda test, a, b: a if test else b if test is False else _NAN if isinstance(a, arb) else None,
}


class Samples:
    """`size` points, given as a column of values for each variable, or for any other term."""

    def __init__(self, columns: Mapping[Term, Column], size: int) -> None:
        self._columns, self.size = dict(columns), size

    def __getitem__(self, term: Term) -> Column:
        column = self._columns.get(term)
        if column is None:
            column = self._columns[term] = self._evaluate(term)
        return column

    def _evaluate(self, term: Term) -> Column:
        operation = _OPERATIONS.get(term.op)
        if operation is None:
            if term.kind == "bool":
                return [term.data if term.op == "bool" else None] * self.size
            return [ball(term.data) if term.op == "num" else arb.pi() if term.op == "pi" else _NAN] * self.size
        columns = [self[arg] for arg in term.args]
        if len(columns) == 1 or term.op == "ite":
            return list(map(operation, *columns))
        return reduce(lambda left, right: list(map(operation, left, right)), columns)

    def refute(self, formula: Term) -> bool:
        return False in self[formula]

    def signs(self, term: Term) -> set[int]:
        """Which of 1 and -1 are surely taken."""
        column = self[term]
        return {sign for sign, test in ((1, operator.gt), (-1, operator.lt)) if any(test(x, 0) for x in column)}


def estimate(constant: Term) -> float:
    return float(Samples({}, 1)[constant][0].mid())


def draw(variables: Sequence[Term], assumptions: Sequence[Term]) -> Samples:
    """Points that surely meet the assumptions: of many magnitudes, and close to the edges."""
    random, order = Random(0), list(variables)
    kept: dict[Term, Column] = {variable: [] for variable in order}
    size = 0
    for attempt in range(_ATTEMPTS if order else 1):
        columns: dict[Term, Column] = {}
        for variable in order:
            columns[variable] = _draw_column(variable, assumptions, columns, random)
        drawn = Samples(columns, _DRAWS)
        rows = [row for row in range(_DRAWS) if all(drawn[fact][row] for fact in assumptions)]
        for variable in order:
            kept[variable] += [columns[variable][row] for row in rows]
        size += len(rows)
        if size >= _ENOUGH:
            break
        if attempt:
            random.shuffle(order)
        else:
            order.reverse()
    return Samples(kept, size if order else min(size, 1))


def _draw_column(variable: Term, assumptions: Sequence[Term], columns: dict[Term, Column], random: Random) -> Column:
    if variable.kind == "bool":
        return [random.random() < 1 / 2 for _ in range(_DRAWS)]
    lows, highs = [-math.inf] * _DRAWS, [math.inf] * _DRAWS
    for row, slope, edge in _linear_edges(variable, assumptions, columns):
        if slope > 0:
            lows[row] = max(lows[row], edge)
        else:
            highs[row] = min(highs[row], edge)
    values = (_between(low, high, random) for low, high in zip(lows, highs, strict=True))
    return [arb(round(value) if variable.kind == "int" else value) for value in values]


def _linear_edges(
    variable: Term, assumptions: Sequence[Term], columns: dict[Term, Column]
) -> Iterator[tuple[int, float, float]]:
    """Where each assumption that looks linear in the variable changes its truth."""
    earlier = Samples(columns, _DRAWS)
    for fact in assumptions:
        if fact.op in ("lt", "le") and variable in fact.free and fact.free <= {variable, *columns}:
            margin = fact.args[1] - fact.args[0]
            at = [earlier[substitute(margin, {variable: value})] for value in (0, 1, 2)]
            for row, (a, b, c) in enumerate(zip(*at, strict=True)):
                if a != b and (c - 2 * b + a).is_finite() and (c - 2 * b + a).contains(0):
                    edge = float((a / (a - b)).mid())
                    if math.isfinite(edge):
                        yield row, float((b - a).mid()), edge


def _between(low: float, high: float, random: Random) -> float:
    spread = random.choice((0.7, 1.5, 1.5, 4))
    distance = math.exp(random.gauss(0, spread))
    if low == -math.inf:
        return high - distance if high < math.inf else random.choice((-1, 1)) * distance
    if high == math.inf:
        return low + distance
    return low + (high - low) * distance / (1 + distance)
