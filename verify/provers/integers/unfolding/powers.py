"""Rewriting powers, factorials, binomial coefficients and angles in terms of their lowest neighbours."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from fractions import Fraction
from functools import partial
from math import factorial, gcd
from typing import Protocol

from .....spec.language.core.algebra import add, build, eq, linear_parts, mul, ne
from .....spec.language.core.terms import MINUS_ONE, ONE, ZERO, Term
from ....kernel.errors import TooLarge
from ....kernel.proof import Proof
from ....toolkit.bounds import Bounds, split_offset
from ....toolkit.elementary import exp, prime_factors
from ....toolkit.polynomials import Ring, atoms, divisors, is_whole_power
from ....toolkit.sequents import law
from ....toolkit.steps import axiom
from ..derivations import Rewrite, joined, kept
from . import laws

MAX_GAP = 12
_MAX_TURNS = 6


class Place(Protocol):
    """Where a term stands: what is known there, and what has been met elsewhere in the goal."""

    bounds: Bounds
    indices: tuple[Term, ...]

    def by(self, before: Term, after: Term, laws: Callable[[], Iterable[Proof]]) -> Rewrite: ...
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


def power(base: Term, exponent: Term, place: Place) -> Rewrite:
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
            parts = [(_split(factor, exponent, place), count) for factor, count in factors]
            return _as_product(base**exponent, parts, place, lambda: laws.over_factors(factors, exponent, whole))
    return _split(base, exponent, place)


def _as_product(
    term: Term, parts: Sequence[tuple[Rewrite, Fraction | int]], place: Place, why: Callable[[], Iterable[Proof]]
) -> Rewrite:
    """The term is the product of powers of some parts, which are then rewritten themselves."""

    def frame(*factors: Term) -> Term:
        return mul(*(_raised(factor, count) for factor, (_, count) in zip(factors, parts, strict=True)))

    product = joined(frame, [part for part, _ in parts])
    return place.by(term, product.before, why).then(product)


def _factors(base: Term) -> list[tuple[Term, int]]:
    if base.op == "num" and base.data:
        return prime_factors(abs(base.data)) + [(MINUS_ONE, 1)] * (base.data < 0)
    if base.op == "mul":
        return [pair for arg in base.args for pair in _factors(arg)]
    if base.op == "div":
        return [*_factors(base.args[0]), (base.args[1], -1)]
    if is_whole_power(base):
        return [(base.args[0], int(base.args[1].data))]
    return [(base, 1)]


def _raised(term: Term, exponent: Fraction | int) -> Term:
    return term**exponent if exponent >= 0 else 1 / term**-exponent


def _split(base: Term, exponent: Term, place: Place) -> Rewrite:
    bounds, parts, same = place.bounds, linear_parts(exponent), kept(base**exponent)
    constant, whole = parts.pop(ONE, Fraction(0)), bounds.whole(exponent)

    def apart(summands: Mapping[Term, Fraction | int], rest: Fraction, *, further: bool = False) -> Rewrite:
        pieces = [*summands.items(), (ONE, rest)]
        powers = [(_split(base, x, place) if further and x is not ONE else kept(base**x), k) for x, k in pieces]
        return _as_product(same.before, powers, place, lambda: laws.over_summands(base, pieces, whole))

    if not parts or base is ZERO:
        return same
    if not whole:
        found = apart(parts, constant)
        return found if found.after is not same.after and place.holds(base > 0) else same
    if base.op == "num" and len(parts) == 1:  # its lowest neighbour that is surely an integer, if there is one
        ((unit, slope),) = parts.items()
        lowest = (k for k in place.offsets(("power", unit), int(constant // slope)) if k < 0)
        offset = next((k for k in lowest if bounds.nonnegative(unit + k)), 0)
        return apart({unit + offset: slope}, constant - slope * offset)
    if len(parts) > 1 and exponent.free.isdisjoint(place.indices):
        natural = constant >= 0 and all(count > 0 and bounds.nonnegative(part) for part, count in parts.items())
        if natural or place.holds(ne(base, 0)):
            return apart(parts, constant, further=True)
    if all(count < 0 for count in parts.values()) and place.holds(ne(base, 0)):
        return apart({add(-exponent): -1}, Fraction(0), further=True)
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
            return apart({unit + offset: step}, rest)
    return same


def _summands(argument: Term, place: Place) -> dict[Term, Fraction]:
    if argument.op == "div" and argument.args[0].op in ("add", "mul"):
        parts = {part / argument.args[1]: count for part, count in linear_parts(expanded(argument.args[0])).items()}
    else:
        parts = linear_parts(expanded(argument))
    return linear_parts(add(*(count * place.ordered(part) for part, count in parts.items())))


def exponential(term: Term, place: Place) -> Rewrite:
    """exp(s + t) = exp(s)*exp(t), where s is also part of another exponent."""
    parts = _summands(term.args[0], place)
    common = place.common_part(parts)
    halves = (common, {part: count for part, count in parts.items() if part not in common})
    s, t = (place.ordered(add(*(count * x for x, count in half.items()))) for half in halves)
    return place.by(term, exp(s) * exp(t), lambda: [axiom("exp_of_sum", s, t)])


def in_unit_angles(term: Term, place: Place) -> Rewrite:
    """sin or cos of a sum of multiples of angles, by the addition formulas."""
    turns = []
    for part, count in _summands(term.args[0], place).items():
        unit = place.unit(part, count)
        turns += [(unit * part, 1 if count > 0 else -1)] * min(abs(int(count / unit)), _MAX_TURNS + 1)
    if len(turns) > _MAX_TURNS:
        return kept(term)
    cos, sin = ONE, ZERO
    for angle, sign in turns:
        c, s = build("cos", angle), sign * build("sin", angle)
        cos, sin = cos * c - sin * s, sin * c + cos * s
    return place.by(term, sin if term.op == "sin" else cos, lambda: laws.over_angles(turns))


def whole_part_out(term: Term, place: Place) -> Rewrite:
    """(d*q + r)//d = q + r//d and (d*q + r) % d = r % d, for a literal d > 0 and an integer q."""
    top, divisor = term.args
    if top.kind != "int" or divisor.op != "num" or divisor.kind != "int" or divisor.data <= 0:
        return kept(term)
    parts = linear_parts(expanded(top))
    quotient = add(*(count // divisor.data * part for part, count in parts.items()))
    rest = place.ordered(add(*(count % divisor.data * part for part, count in parts.items())))

    def reduced(q: Term, r: Term) -> Term:
        return build(term.op, r, divisor) + (q if term.op == "floordiv" else 0)

    def why() -> list[Proof]:
        return [law(lambda q, r: eq(build(term.op, divisor * q + r, divisor), reduced(q, r)), quotient, rest)]

    return place.by(term, reduced(quotient, rest), why)


def factorial_of(argument: Term, place: Place) -> Rewrite:
    """(m + 1)! = (m + 1)*m!, for natural m."""
    term, (unit, own) = build("factorial", argument), split_offset(place.ordered(add(argument)))
    offsets = place.offsets(("factorial", unit), own) if unit is not ZERO else ()
    offset = next((k for k in offsets if k == own or (k < own and place.decides(unit + k >= 0))), own)
    steps = [unit + k for k in range(offset, own)]
    after = mul(build("factorial", unit + offset), *(step + 1 for step in steps))
    return place.by(term, after, lambda: [axiom("next_factorial", step) for step in steps])


def binomial_of(term: Term, place: Place) -> Rewrite:
    """A polynomial, zero or a quotient of factorials, for a natural upper index."""
    top, chosen = term.args
    if place.bounds.nonnegative(top):
        for side in (chosen, top - chosen):
            if side.op == "num" and 0 <= side.data <= MAX_GAP:
                why = partial(laws.near_an_edge, top, int(side.data), is_left=side is chosen)
                return place.by(term, laws.falling(top, int(side.data)) / factorial(int(side.data)), why)
        if place.bounds.proves(chosen < 0) or place.bounds.proves(chosen > top):
            return place.by(term, ZERO, lambda: [laws.outside_the_row(top, chosen)])
        if not place.indices and place.decides(chosen >= 0) and place.decides(chosen <= top):
            quotient = joined(
                lambda a, b, c: a / (b * c), [factorial_of(x, place) for x in (top, chosen, top - chosen)]
            )
            return place.by(term, quotient.before, lambda: [laws.by_factorials(top, chosen)]).then(quotient)
    return kept(term)
