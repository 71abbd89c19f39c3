"""Exact values and addition formulas for sine and cosine."""

from fractions import Fraction

from .....spec.language.core.algebra import build
from .....spec.language.core.terms import ONE, PI, ZERO, Term, num
from ..vocabulary import sqrt

Turn = tuple[Term, Term]  # the cosine and sine of an angle

NO_TURN: Turn = (ONE, ZERO)
_SINES = {  # of these multiples of pi
    Fraction(0): ZERO,
    Fraction(1, 6): num(Fraction(1, 2)),
    Fraction(1, 4): sqrt(2) / 2,
    Fraction(1, 3): sqrt(3) / 2,
    Fraction(1, 2): ONE,
}
SPECIAL_VALUES = {
    "asin": {sine: share * PI for share, sine in _SINES.items()},
    "atan": {ZERO: ZERO, sqrt(3) / 3: PI / 6, ONE: PI / 4, sqrt(3): PI / 3},
}


def turn(angle: Term) -> Turn:
    return build("cos", angle), build("sin", angle)


def added(first: Turn, second: Turn) -> Turn:
    (a, b), (c, d) = first, second
    return a * c - b * d, a * d + b * c


def repeated(once: Turn, times: int) -> Turn:
    step, total = (once[0], once[1] if times > 0 else -once[1]), NO_TURN
    for _ in range(abs(times)):
        total = added(total, step)
    return total


def share_of_pi(share: Fraction) -> Turn:
    return _sine(share + Fraction(1, 2)), _sine(share)


def alternating(integer: Term) -> Term:
    """(-1)**n, which is also cos(pi*n)."""
    return 1 - 2 * build("mod", integer, 2)


def _sine(share: Fraction) -> Term:
    share %= 2
    if share >= 1:
        return -_sine(share - 1)
    share = min(share, 1 - share)
    return _SINES[share] if share in _SINES else build("sin", share * PI)
