"""Rewriting powers, factorials, binomial coefficients and angles in terms of their lowest neighbours."""

from collections.abc import Hashable
from fractions import Fraction
from math import factorial, gcd
from typing import Protocol

from flint import fmpz

from .....spec.language.core.algebra import add, build, linear_parts, mul, ne
from .....spec.language.core.terms import MINUS_ONE, ONE, ZERO, Term, num
from ....kernel.errors import TooLarge
from ....toolkit.polynomials import Ring, atoms, divisors, is_whole_power
from ..linear import Bounds, split_offset

MAX_GAP = 12
_MAX_TURNS = 6
_MAX_FACTORED = 10**12


class Place(Protocol):
    """Where a term stands: what is known there, and what has been met elsewhere in the goal."""

    bounds: Bounds
    indices: tuple[Term, ...]

    def holds(self, fact: Term) -> bool: ...
    def decides(self, fact: Term) -> bool: ...
    def offsets(self, family: Hashable, offset: int) -> list[int]: ...
    def is_shared(self, factor: Term, base: Term) -> bool: ...
    def unit(self, angle: Term, count: Fraction) -> Fraction: ...
    def common_part(self, summands: dict[Term, Fraction]) -> dict[Term, Fraction]: ...
    def ordered(self, term: Term) -> Term: ...


def expanded(term: Term) -> Term:
    """A polynomial multiplied out. Anything with a divisor is left alone."""
    if divisors(term):
        return term
    ring = Ring(atoms(term))
    try:
        return ring.term(ring.fraction(term)[0])
    except TooLarge:
        return term


def power(base: Term, exponent: Term, place: Place) -> Term:
    """Uses b**(s + t) = b**s*b**t and (a*b)**s = a**s*b**s.

    They hold for natural s and t; for integers if no base is zero; and for reals if the bases are positive.
    """
    exponent = place.ordered(expanded(exponent))
    whole, natural = place.bounds.whole(exponent), place.bounds.nonnegative(exponent)
    factors = _factors(base)
    shared = [place.is_shared(factor, base) for factor, _ in factors]
    if factors != [(base, 1)] and any(shared):
        needs = [ne(factor, 0) if whole else factor > 0 for factor, count in factors if count < 0 or not natural]
        if all(map(place.holds, needs)):
            return mul(*(_raised(_split(factor, exponent, place), count) for factor, count in factors))
    return _split(base, exponent, place)


def _factors(base: Term) -> list[tuple[Term, int]]:
    if base.op == "num" and base.data and abs(base.data.numerator) * base.data.denominator < _MAX_FACTORED:
        sides = ((abs(base.data.numerator), 1), (base.data.denominator, -1))
        primes = [(num(int(prime)), sign * int(count)) for side, sign in sides for prime, count in fmpz(side).factor()]
        return primes + [(MINUS_ONE, 1)] * (base.data < 0)
    if base.op == "mul":
        return [pair for arg in base.args for pair in _factors(arg)]
    if base.op == "div":
        return [*_factors(base.args[0]), (base.args[1], -1)]
    if is_whole_power(base):
        return [(base.args[0], int(base.args[1].data))]
    return [(base, 1)]


def _raised(term: Term, exponent: Fraction | int) -> Term:
    return term**exponent if exponent >= 0 else 1 / term**-exponent


def _split(base: Term, exponent: Term, place: Place) -> Term:
    bounds, parts = place.bounds, linear_parts(exponent)
    constant = parts.pop(ONE, Fraction(0))
    apart = mul(*(_raised(base**part, count) for part, count in parts.items()), _raised(base, constant))
    if not parts or base is ZERO:
        return base**exponent
    if not bounds.whole(exponent):
        return apart if apart is not base**exponent and place.holds(base > 0) else base**exponent
    if base.op == "num" and len(parts) == 1:  # its lowest neighbour that is surely an integer, if there is one
        ((unit, slope),) = parts.items()
        lowest = (k for k in place.offsets(("power", unit), int(constant // slope)) if k < 0)
        offset = next((k for k in lowest if bounds.nonnegative(unit + k)), 0)
        return _raised(base ** (unit + offset), slope) * _raised(base, constant - slope * offset)
    if len(parts) > 1 and exponent.free.isdisjoint(place.indices):
        natural = constant >= 0 and all(count > 0 and bounds.nonnegative(part) for part, count in parts.items())
        if natural or place.holds(ne(base, 0)):
            factors = (_raised(_split(base, part, place), count) for part, count in parts.items())
            return mul(*factors, _raised(base, constant))
    if all(count < 0 for count in parts.values()) and place.holds(ne(base, 0)):
        return 1 / _split(base, add(-exponent), place)
    step = gcd(*map(int, parts.values()))
    unit = place.ordered(add(*(mul(count / step, part) for part, count in parts.items())))
    for offset in place.offsets(("power", unit), int(constant) // step):
        rest = constant - step * offset
        if rest >= 0 and (
            (step == 1 and not rest)
            or bounds.nonnegative(unit + offset)
            or place.holds(ne(base, 0))
            or place.decides(unit + offset >= 0)
        ):
            return (base ** (unit + offset)) ** step * base**rest
    return base**exponent


def _summands(argument: Term, place: Place) -> dict[Term, Fraction]:
    if argument.op == "div" and argument.args[0].op in ("add", "mul") and place.holds(ne(argument.args[1], 0)):
        parts = {part / argument.args[1]: count for part, count in linear_parts(expanded(argument.args[0])).items()}
    else:
        parts = linear_parts(expanded(argument))
    return linear_parts(add(*(count * place.ordered(part) for part, count in parts.items())))


def exponential(argument: Term, place: Place) -> Term:
    """exp(s + t) = exp(s)*exp(t), where s is also part of another exponent."""
    parts = _summands(argument, place)
    common = place.common_part(parts)
    halves = (common, {part: count for part, count in parts.items() if part not in common})
    return mul(*(build("exp", place.ordered(add(*(c * x for x, c in half.items())))) for half in halves))


def in_unit_angles(term: Term, place: Place) -> Term:
    """sin or cos of a sum of multiples of angles, by the addition formulas."""
    turns = []
    for part, count in _summands(term.args[0], place).items():
        unit = place.unit(part, count)
        turns += [(unit * part, 1 if count > 0 else -1)] * min(abs(int(count / unit)), _MAX_TURNS + 1)
    if len(turns) > _MAX_TURNS:
        return term
    cos, sin = ONE, ZERO
    for angle, sign in turns:
        c, s = build("cos", angle), sign * build("sin", angle)
        cos, sin = cos * c - sin * s, sin * c + cos * s
    return sin if term.op == "sin" else cos


def whole_part_out(term: Term, place: Place) -> Term:
    """(d*q + r)//d = q + r//d and (d*q + r) % d = r % d, for a literal d > 0 and an integer q."""
    top, divisor = term.args
    if top.kind != "int" or divisor.op != "num" or divisor.kind != "int" or divisor.data <= 0:
        return term
    parts = linear_parts(expanded(top))
    quotient = add(*(count // divisor.data * part for part, count in parts.items()))
    rest = place.ordered(add(*(count % divisor.data * part for part, count in parts.items())))
    return build(term.op, rest, divisor) + (quotient if term.op == "floordiv" else 0)


def factorial_of(argument: Term, place: Place) -> Term:
    """(m + 1)! = (m + 1)*m!, for natural m."""
    unit, own = split_offset(place.ordered(add(argument)))
    for offset in place.offsets(("factorial", unit), own) if unit is not ZERO else ():
        if offset <= own and (offset == own or place.decides(unit + offset >= 0)):
            return mul(build("factorial", unit + offset), *(unit + k for k in range(offset + 1, own + 1)))
    return build("factorial", argument)


def binomial_of(top: Term, chosen: Term, place: Place) -> Term:
    """A polynomial, zero or a quotient of factorials, for natural `top`."""
    if place.bounds.nonnegative(top):
        for side in (chosen, top - chosen):
            if side.op == "num" and 0 <= side.data <= MAX_GAP:
                return mul(*(top - k for k in range(int(side.data)))) / factorial(int(side.data))
        if place.bounds.proves(chosen < 0) or place.bounds.proves(chosen > top):
            return ZERO
        if not place.indices and place.decides(chosen >= 0) and place.decides(chosen <= top):
            return factorial_of(top, place) / (factorial_of(chosen, place) * factorial_of(top - chosen, place))
    return build("binomial", top, chosen)
