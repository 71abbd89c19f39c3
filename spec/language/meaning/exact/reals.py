"""Arithmetic and comparison of exact reals. Every answer is certain, or `CannotTell` is raised."""

import math
from fractions import Fraction

from flint import arb, ctx, fmpz_poly

from ...core import algebra
from ...core.operators.common import constant, lowered
from ...core.printer import fraction_text, to_text
from ...core.table import CannotTell as CannotTell
from ...core.table import Real as Real
from ...core.table import Undefined as Undefined
from ...core.terms import Term, as_term, make
from .algebraic import is_algebraic_zero
from .balls import enclose, real_roots
from .transcendental import is_known_zero

_QUICK_BITS = (64, 320)
_SLOW_BITS = (2_048, 16_384)
_MAX_RATIONAL_BITS = 400_000
_ONE = Fraction(1)


def sign(x: Real) -> int:
    if isinstance(x, Fraction):
        return (x.numerator > 0) - (x.numerator < 0)
    for bits in _QUICK_BITS + _SLOW_BITS:
        if bits == _SLOW_BITS[0] and (is_algebraic_zero(x) or is_known_zero(x)):
            return 0
        ball = enclose(x, bits)
        if ball > 0 or ball < 0:
            return 1 if ball > 0 else -1
    raise CannotTell("a number could not be told apart from zero")


def compare(a: Real, b: Real) -> int:
    """The sign of a - b."""
    if isinstance(a, Fraction) and isinstance(b, Fraction):
        left, right = a.numerator * b.denominator, b.numerator * a.denominator
        return (left > right) - (left < right)
    return sign(total(a, -b))


def total(*terms: Real) -> Real:
    rationals = [term for term in terms if isinstance(term, Fraction)]
    if len(rationals) < len(terms):
        return lowered(algebra.add(*terms))
    return _checked(sum(rationals[1:], rationals[0]) if terms else Fraction(0))


def product(*factors: Real) -> Real:
    result = _ONE
    for factor in factors:
        if not isinstance(factor, Fraction):
            return lowered(algebra.mul(*factors))
        result = _checked(factor if result is _ONE else result * factor)
    return result


def quotient(a: Real, b: Real) -> Real:
    if sign(b) == 0:
        raise Undefined("division by zero")
    if isinstance(b, Fraction):
        return product(a, 1 / b)
    return Fraction(1) if a is b else a if a == 0 else make("div", as_term(a), b)


def floor(x: Real) -> Fraction:
    if isinstance(x, Fraction):
        return x if x.denominator == 1 else Fraction(math.floor(x))
    for bits in _QUICK_BITS + _SLOW_BITS:
        ball = enclose(x, bits)
        if ball.is_finite() and ball.rad() < 0.25 and abs(ball) < arb(2) ** bits:
            with ctx.workprec(bits + 8):
                nearest = Fraction(int((ball.mid() + 0.5).floor().unique_fmpz()))
            return nearest if compare(x, nearest) >= 0 else nearest - 1
    raise CannotTell("a number is too large to round")


def power(base: Real, exponent: Real) -> Real:
    whole = isinstance(exponent, Fraction) and exponent.denominator == 1
    if not (whole and sign(exponent) >= 0):
        side = sign(base)
        if side == 0:
            if sign(exponent) < 0:
                raise Undefined("zero to a negative power")
            return Fraction(sign(exponent) == 0)
        if side < 0 and not whole:
            if compare(exponent, floor(exponent)) != 0:
                raise Undefined("a negative base to a power that is not an integer")
            exponent, whole = floor(exponent), True
    if whole and isinstance(base, Term) and base.op == "sqrt" and floor(exponent) % 2 == 0:
        return power(lowered(base.args[0]), floor(exponent) / 2)
    return lowered(algebra.build("pow", base, exponent))


def square_root(x: Fraction) -> Real:
    """Of a rational that is not negative."""
    return constant("sqrt", x)


def polynomial_root(coefficients: list[int], place: int) -> Real:
    """The distinct real root number `place`, from the left and from 0, in its simplest form."""
    factors = [tuple(map(int, factor.coeffs())) for factor, _ in fmpz_poly(coefficients).factor()[1]]
    for bits in (128, *_SLOW_BITS):  # roots of different factors may be very close
        with ctx.workprec(bits):
            target = real_roots(tuple(coefficients))[place]
            near = [(x, own) for x in factors for own, root in enumerate(real_roots(x)) if root.overlaps(target)]
            if len(near) == 1:
                return _named_root(*near[0])
    raise CannotTell("a root could not be isolated")


def to_float(x: Real) -> float:
    """A float near `x`, infinite if it is too large. For searching and display, never for a verdict."""
    if isinstance(x, Fraction):
        try:
            return float(x)
        except OverflowError:
            return math.inf * sign(x)
    return float(enclose(x, _QUICK_BITS[-1]))


def real_text(x: Real) -> str:
    return fraction_text(x) if isinstance(x, Fraction) else to_text(x)


def approximate_text(x: Real, digits: int = 10) -> str:
    ball = enclose(as_term(x), _SLOW_BITS[0])
    return "0" if ball.is_finite() and ball.contains(0) else str(ball.str(digits, radius=False))


def _named_root(minimal: tuple[int, ...], place: int) -> Real:
    lowest, *middle, leading = minimal
    if not middle:
        return Fraction(-lowest, leading)
    if len(middle) == 1:
        centre = Fraction(-middle[0], 2 * leading)
        offset = square_root(centre**2 - Fraction(lowest, leading))
        return total(centre, offset if place else -offset)
    if not any(middle):
        size = power(abs(Fraction(lowest, leading)), Fraction(1, len(minimal) - 1))
        positive = place == 1 if len(minimal) % 2 else lowest * leading < 0
        return size if positive else -size
    return make("root", data=(minimal, place))


def _checked(value: Fraction) -> Fraction:
    if value.numerator.bit_length() + value.denominator.bit_length() > _MAX_RATIONAL_BITS:
        raise CannotTell("a number is too large")
    return value
