"""Equations that are affine in the entries of one array, such as Lyapunov's, solved together."""

from collections.abc import Callable, Sequence
from fractions import Fraction

from ...spec.language.core.terms import Term, make
from ...spec.language.meaning.evaluate import Point, Value, evaluate
from ...spec.language.meaning.exact.reals import Real, product, quotient, sign, total
from .arrays import flat, lengths_of, shaped
from .numbers import STEPS

MAX_UNKNOWNS = 40

_LINEAR = frozenset({"add", "sum", "array", "vector", "transpose", "trace", "diag"})
_PIECEWISE_LINEAR = _LINEAR | {"max", "min", "abs", "maximum", "minimum"}


def is_affine(fact: Term, array: Term, *, piecewise: bool = False) -> bool:
    """Whether `fact` is an equation, perhaps one for each index, of degree one in `array`."""
    if fact.op == "all":
        return is_affine(fact.args[3], array, piecewise=piecewise)
    allowed = _PIECEWISE_LINEAR if piecewise else _LINEAR
    return fact.op == "eq" and fact.args[0].kind != "bool" and all(_affine(x, array, allowed) for x in fact.args)


def _affine(term: Term, array: Term, allowed: frozenset[str]) -> bool:
    moving = [arg for arg in term.args if array in arg.free]
    if term.op in ("mul", "scale", "matmul", "outer", "div", "index"):
        if len(moving) > 1 or (term.op in ("div", "index") and any(array in arg.free for arg in term.args[1:])):
            return False
    elif moving and term.op not in allowed and (term.op != "ite" or array in term.args[0].free):
        return False
    return all(_affine(arg, array, allowed) for arg in moving)


def affine_solution(array: Term, equations: Sequence[Term], point: Point, order: Sequence[int]) -> Value | None:
    """A value of `array` that meets the equations. It differs only at the first few flat positions of `order`."""
    lengths = lengths_of(point[array.name])

    def residuals(entries: Sequence[Real]) -> list[Real]:
        moved = {**point, array.name: shaped(entries, lengths)}
        return [x for equation in equations for x in flat(evaluate(_difference(equation), moved, STEPS))]

    found = newton_step(residuals, flat(point[array.name]), order[:MAX_UNKNOWNS], Fraction(1))
    return None if found is None else shaped(found, lengths)


def newton_step(
    residuals: Callable[[Sequence[Real]], list[Real]], start: Sequence[Real], order: Sequence[int], nudge: Fraction
) -> list[Real] | None:
    """Where the residuals vanish, if they are affine in the entries at `order` with the slopes that a nudge shows."""
    entries, base = list(start), residuals(start)
    if len(base) > 2 * MAX_UNKNOWNS:
        return None
    columns = []
    for place in order:
        after = residuals([total(x, nudge) if k == place else x for k, x in enumerate(entries)])
        columns.append([quotient(total(a, -b), nudge) for a, b in zip(after, base, strict=True)])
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
    return entries


def _difference(equation: Term) -> Term:
    if equation.op == "all":
        index, start, stop, body, keep = equation.args
        return make("array", index, start, stop, _difference(body), keep)
    return make("add", equation.args[0], -equation.args[1])
