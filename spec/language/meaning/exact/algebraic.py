"""Deciding whether an algebraic constant is zero, by a separation bound.

Write the constant as a quotient of algebraic integers whose conjugates are at most u and l in size,
in a field of degree at most D. If it is not zero its size is at least 1/(l*u**(D - 1)), because the
norm of the numerator is a nonzero integer (Burnikel, Funke, Mehlhorn, Schirra and Schmitt, "A
separation bound for real algebraic expressions"). So a smaller enclosure proves that it is zero.
"""

from fractions import Fraction
from functools import lru_cache
from math import prod
from typing import NamedTuple

from flint import arb

from ...core.algebra import linear_parts
from ...core.terms import PI, Term
from .balls import enclose

_MAX_BITS = 300_000  # beyond this, one call of Arb takes seconds, and cannot be interrupted


class _Height(NamedTuple):
    top: int  # log2 of u, rounded up
    bottom: int  # log2 of l, rounded up
    extensions: frozenset[tuple[Term, int]]  # what was adjoined, each with a bound on its degree


def is_algebraic(constant: Term) -> bool:
    """Whether the constant is algebraic by its form."""
    return _height(constant) is not None


def is_algebraic_zero(constant: Term) -> bool | None:
    """None if the constant is not algebraic by its form, or the bound is out of reach."""
    height = _height(constant)
    if height is None:
        return None
    gap = height.bottom + height.top * (prod(degree for _, degree in height.extensions) - 1)
    bits = 128
    while bits <= _MAX_BITS:
        ball = enclose(constant, bits)
        if ball > 0 or ball < 0:
            return False
        if gap > _MAX_BITS:
            return None
        if ball.is_finite() and ball.abs_upper() < arb(2) ** -(gap + 1):
            return True
        bits = max(2 * bits, gap + 64)
    return None


def multiple_of_pi(angle: Term) -> Fraction | None:
    parts = linear_parts(angle)
    return parts.get(PI, Fraction(0)) if parts.keys() <= {PI} else None


@lru_cache(maxsize=20_000)
def _height(term: Term) -> _Height | None:
    match term.op:
        case "num":
            return _Height(term.data.numerator.bit_length(), term.data.denominator.bit_length(), frozenset())
        case "root":  # the leading coefficient times a root is an algebraic integer within Cauchy's bound
            coefficients = term.data[0]
            top = max(coefficient.bit_length() for coefficient in coefficients) + 1
            return _Height(top, coefficients[-1].bit_length(), frozenset({(term, len(coefficients) - 1)}))
        case "sin" | "cos":  # twice the cosine of a rational angle is a sum of two roots of unity
            angle = multiple_of_pi(term.args[0])
            return None if angle is None else _Height(1, 1, frozenset({(term, 2 * angle.denominator)}))
        case "sqrt":
            return _power(term.args[0], Fraction(1, 2))
        case "pow":
            return _power(term.args[0], term.args[1].data) if term.args[1].op == "num" else None
        case "add" | "mul" | "div":
            parts = [height for height in map(_height, term.args) if height is not None]
            return _combined(term.op, parts) if len(parts) == len(term.args) else None
    return None


def _combined(op: str, parts: list[_Height]) -> _Height:
    extensions = frozenset().union(*(part.extensions for part in parts))
    if op == "div":
        return _Height(parts[0].top + parts[1].bottom, parts[0].bottom + parts[1].top, extensions)
    bottom = sum(part.bottom for part in parts)
    if op == "mul":
        return _Height(sum(part.top for part in parts), bottom, extensions)
    top = max(part.top + bottom - part.bottom for part in parts) + len(parts).bit_length()
    return _Height(top, bottom, extensions)


def _power(base: Term, exponent: Fraction) -> _Height | None:
    height = _height(base)
    if height is None:
        return None
    top, bottom, extensions = height
    power, degree = exponent.as_integer_ratio()
    if degree > 1:  # the k-th root of U/L is the k-th root of U*L**(k - 1), over L
        top = (top + (degree - 1) * bottom) // degree + 1
        extensions |= {(base, degree)}
    if power < 0:
        top, bottom = bottom, top
    return _Height(top * abs(power), bottom * abs(power), extensions)
