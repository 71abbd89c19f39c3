"""Writing one of FLINT's polynomials as a sum of multiples of others. Neither way is complete, and both are quick."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from ..kernel.errors import TooLarge
from .polynomials import Polynomial, coefficients_in

_MAX_ROUNDS = 20
_MAX_WORK = 10**6
_MAX_DEGREE = 200


class _Row(NamedTuple):
    value: Polynomial
    multipliers: list[Polynomial]  # of the polynomials that were given, whose sum it is


def by_division(rest: Polynomial, divisors: Sequence[Polynomial], check: Callable[[], None]) -> list[Polynomial] | None:
    """The quotients, if dividing by each in turn leaves nothing. Raises `TooLarge`."""
    quotients = [rest * 0 for _ in divisors]
    for _ in range(_MAX_ROUNDS):
        before = rest
        for number, divisor in enumerate(divisors):
            check()
            _require_small(rest, divisor)
            quotient, rest = divmod(rest, divisor)
            quotients[number] += quotient
        if rest.is_zero():
            return quotients
        if rest == before:
            break
    return None


def by_elimination(
    target: Polynomial, divisors: Sequence[Polynomial], units: Sequence[Polynomial], check: Callable[[], None]
) -> tuple[list[Polynomial], list[int]] | None:
    """Wu's method, with only products of `units` as leading coefficients. Raises `TooLarge`.

    It gives the quotients for the target times some powers of the units, and those powers.
    """
    given = [target, *divisors]
    goal, *rows = (_Row(p, [target * 0 + (j == k) for j in range(len(given))]) for k, p in enumerate(given))
    while not goal.value.is_zero():
        pivots = [
            (int(degree), len(row.value), number, place)
            for number, row in enumerate(rows)
            for place, degree in enumerate(row.value.degrees())
            if degree > 0 and without(coefficients_in(row.value, place)[-1], units)[0].is_constant()
        ]
        if not pivots:
            return None
        *_, number, place = min(pivots)
        pivot = rows.pop(number)
        goal, *rows = (_pseudo_remainder(row, pivot, place, check) for row in (goal, *rows))
    constant, powers = without(goal.multipliers[0], units)
    return ([-multiplier / constant for multiplier in goal.multipliers[1:]], powers) if constant.is_constant() else None


def without(polynomial: Polynomial, factors: Sequence[Polynomial]) -> tuple[Polynomial, list[int]]:
    """What is left of a polynomial that is not zero when it is divided by each factor as often as it can be."""
    powers = [0] * len(factors)
    for number, factor in enumerate(factors):
        while not factor.is_constant() and (polynomial % factor).is_zero():
            polynomial, powers[number] = polynomial / factor, powers[number] + 1
    return polynomial, powers


def _pseudo_remainder(row: _Row, pivot: _Row, place: int, check: Callable[[], None]) -> _Row:
    *lower, leading = coefficients_in(pivot.value, place)
    while (excess := row.value.degrees()[place] - len(lower)) >= 0:
        check()
        _require_small(row.value, pivot.value)
        step = coefficients_in(row.value, place)[-1] * leading.context().gen(place) ** excess
        pairs = zip((row.value, *row.multipliers), (pivot.value, *pivot.multipliers), strict=True)
        value, *multipliers = (leading * own - step * other for own, other in pairs)
        row = _Row(value, multipliers)
    return row


def _require_small(rest: Polynomial, divisor: Polynomial) -> None:
    if len(rest) * len(divisor) > _MAX_WORK or rest.total_degree() > _MAX_DEGREE:
        raise TooLarge("the division is too long")
