"""Other terms with the same sign as a given one: by taking logarithms, or by removing them."""

from collections.abc import Iterator
from fractions import Fraction
from math import gcd, lcm
from typing import NamedTuple

from .....spec.language.core.algebra import add
from .....spec.language.core.terms import Term
from ....toolkit.polynomials import to_fraction
from .quotients import Quotient, product

_MAX_POWER = 12


class LogSum(NamedTuple):
    """`weight*log(above/below) + rest`, which is right where all of `arguments` are positive."""

    weight: Term
    above: Term
    below: Term
    rest: Term
    arguments: list[Term]


def sides(quotient: Quotient) -> Iterator[tuple[Term, Term]]:
    """Ways to write the numerator as a difference, one of whose sides has an exponential as a factor."""
    ring, seen = quotient.ring, set()
    for atom in quotient.atoms:
        if atom.op == "exp" and len(coefficients := quotient.coefficients(atom)) == 2:
            left, right = (ring.term(ring.fraction(part * atom**power)[0]) for power, part in coefficients.items())
            if left not in seen:
                seen |= {left, right}
                yield left, -right


def log_sums(quotient: Quotient) -> Iterator[LogSum]:
    """Ways to gather, in the numerator, logarithms whose coefficients are proportional."""
    ring = quotient.ring
    groups: dict[Term, list[tuple[Term, Fraction]]] = {}
    for atom in quotient.atoms:
        if atom.op == "log" and max(coefficients := quotient.coefficients(atom)) == 1:
            coefficient = ring.fraction(coefficients[1])[0]
            leading = coefficient.leading_coefficient()
            groups.setdefault(ring.term(coefficient / leading), []).append((atom, to_fraction(leading)))
    for weight, members in groups.items():
        unit = Fraction(gcd(*(k.numerator for _, k in members)), lcm(*(k.denominator for _, k in members)))
        powers = [(atom.args[0], int(k / unit)) for atom, k in members]
        if max(abs(power) for _, power in powers) <= _MAX_POWER:
            gathered = weight * add(*(k * atom for atom, k in members))
            rest = ring.term(quotient.top - ring.fraction(gathered)[0])
            above, below = (product([(x, sign * k) for x, k in powers if sign * k > 0]) for sign in (1, -1))
            yield LogSum(unit * weight, above, below, rest, [x for x, _ in powers])
