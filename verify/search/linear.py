"""Equations that are affine in the entries of one array, such as Lyapunov's, solved together."""

from collections.abc import Sequence
from fractions import Fraction

from ...spec.language.core.terms import Term, make
from ...spec.language.meaning.evaluate import Point, Value, evaluate
from ...spec.language.meaning.exact.reals import Real, product, quotient, sign, total
from .arrays import flat, lengths_of, shaped
from .domains import STEPS

_MAX_UNKNOWNS = 40


def is_affine(fact: Term, array: Term) -> bool:
    """Whether `fact` is an equation, perhaps one for each index, of degree one in `array`."""
    if fact.op == "all":
        return is_affine(fact.args[3], array)
    return fact.op == "eq" and fact.args[0].kind != "bool" and all(_affine(side, array) for side in fact.args)


def _affine(term: Term, array: Term) -> bool:
    moving = [arg for arg in term.args if array in arg.free]
    if term.op in ("mul", "scale", "matmul", "outer", "div", "index"):
        if len(moving) > 1 or (term.op in ("div", "index") and any(array in arg.free for arg in term.args[1:])):
            return False
    elif moving and term.op not in ("add", "sum", "array", "vector", "transpose", "trace", "diag"):
        return False
    return all(_affine(arg, array) for arg in moving)


def affine_solution(array: Term, equations: Sequence[Term], point: Point, order: Sequence[int]) -> Value | None:
    """A value of `array` that meets the equations. It differs only at the first few flat positions of `order`."""
    entries, lengths = flat(point[array.name]), lengths_of(point[array.name])
    order = order[:_MAX_UNKNOWNS]
    base = _residuals(equations, point)
    if len(base) > 2 * _MAX_UNKNOWNS:
        return None
    columns = []
    for place in order:
        nudged = shaped([total(x, Fraction(1)) if k == place else x for k, x in enumerate(entries)], lengths)
        after = _residuals(equations, {**point, array.name: nudged})
        columns.append([total(a, -b) for a, b in zip(after, base, strict=True)])
    rows = [list(row) for row in zip(*columns, base, strict=True)]
    pivots: list[int] = []
    for column in range(len(order)):
        rank = len(pivots)
        found = next((k for k in range(rank, len(rows)) if sign(rows[k][column])), None)
        if found is None:
            continue
        rows[rank], rows[found] = rows[found], rows[rank]
        pivot = rows[rank] = [quotient(x, rows[rank][column]) for x in rows[rank]]
        for k, row in enumerate(rows):
            if k != rank and row[column] != 0:
                rows[k] = [total(a, product(-row[column], b)) for a, b in zip(row, pivot, strict=True)]
        pivots.append(column)
    if any(sign(row[-1]) for row in rows[len(pivots) :]):
        return None
    for row, column in zip(rows, pivots, strict=False):
        entries[order[column]] = total(entries[order[column]], -row[-1])
    return shaped(entries, lengths)


def _residuals(equations: Sequence[Term], point: Point) -> list[Real]:
    return [x for equation in equations for x in _leaves(evaluate(_difference(equation), point, STEPS))]


def _difference(equation: Term) -> Term:
    if equation.op == "all":
        index, start, stop, body, keep = equation.args
        return make("array", index, start, stop, _difference(body), keep)
    return make("add", equation.args[0], -equation.args[1])


def _leaves(value: Value) -> list[Real]:
    return [x for item in value for x in _leaves(item)] if isinstance(value, tuple) else [value]
