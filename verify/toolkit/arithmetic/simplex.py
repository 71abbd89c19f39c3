"""Linear programming over monomials: each monomial is an unknown of its own, and so is the constant.

Such a system is homogeneous, so `p > 0` may be read as `p >= 1`, and no infinitesimals are needed.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from flint import fmpq

from ...kernel.polynomials import Monomial, Polynomial

Constraint = tuple[Polynomial, bool]  # that it is at least 0, and whether strictly
_Row = dict[Monomial | int, fmpq]  # over monomials that are still free, and the numbers of tight constraints

_ZERO, _ONE = fmpq(0), fmpq(1)
_FEW_CONSTRAINTS = 50  # beyond this, floats choose which to use


class Solution(NamedTuple):
    weights: dict[int, fmpq]  # positive, of constraints that add up to 0 with a strict one among them; or empty
    model: dict[Monomial, fmpq]  # if there are no weights: values that meet every constraint, 0 where missing


def value_at(polynomial: Polynomial, model: dict[Monomial, fmpq]) -> fmpq:
    value = _ZERO
    for monomial, coefficient in polynomial.items():
        if monomial in model:
            value += coefficient * model[monomial]
    return value


def solve(constraints: Sequence[Constraint], check: Callable[[], None]) -> Solution:
    """The exact revised simplex method, with Bland's rule. It favours the constraints that come first."""
    rows: dict[Monomial, _Row] = {}
    model: dict[Monomial, fmpq] = {}
    while True:
        check()
        for number, (polynomial, is_strict) in enumerate(constraints):  # noqa: B007
            if (shortfall := int(is_strict) - value_at(polynomial, model)) > 0:
                break
        else:
            return Solution({}, model)
        row: _Row = {}
        for monomial, coefficient in polynomial.items():
            _add_to(row, coefficient, rows.setdefault(monomial, {monomial: _ONE}))
        entering: Monomial | int | None = max((name for name in row if isinstance(name, tuple)), key=len, default=None)
        if entering is None:
            tight = {name: value for name, value in row.items() if isinstance(name, int)}
            entering = min((name for name, value in tight.items() if value > 0), default=None)
            if entering is None:
                return Solution({number: _ONE, **{name: -value for name, value in tight.items()}}, {})
        pivot = row.pop(entering)
        solved = {number: 1 / pivot, **{name: -value / pivot for name, value in row.items()}}
        for monomial, other in rows.items():
            if entering in other:
                coefficient = other.pop(entering)
                _add_to(other, coefficient, solved)
                model[monomial] = model.get(monomial, _ZERO) + coefficient * shortfall / pivot


def _add_to(row: _Row, factor: fmpq, other: _Row) -> None:
    for name, value in other.items():
        if name not in row:
            row[name] = factor * value
        elif total := row[name] + factor * value:
            row[name] = total
        else:
            del row[name]


def cancelling(constraints: Sequence[Constraint], check: Callable[[], None]) -> dict[int, fmpq]:
    """The weights of `solve`, for a system that may be large."""
    alive = _able_to_cancel(constraints)
    if len(alive) > _FEW_CONSTRAINTS:
        from .float_simplex import likely_support

        alive = [alive[place] for place in likely_support([constraints[number] for number in alive], check)]
    weights = solve([constraints[number] for number in alive], check).weights
    return {alive[place]: weight for place, weight in weights.items()}


def _able_to_cancel(constraints: Sequence[Constraint]) -> list[int]:
    """Drop, again and again, each constraint with a term that no other has with the opposite sign."""
    terms = {k: {(monomial, value > 0) for monomial, value in p.items()} for k, (p, _) in enumerate(constraints)}
    while True:
        present = set().union(*terms.values())
        lone = {(monomial, sign) for monomial, sign in present if (monomial, not sign) not in present}
        if not lone:
            return list(terms)
        terms = {number: own for number, own in terms.items() if lone.isdisjoint(own)}
