"""Formal sums of products of atoms with rational exponents: the shape of a normal form.

The operations here are formal. `normal` decides when they are right, and keeps to this: an atom has
a negative exponent only where it is not zero and a fractional one only where it is not negative, unless
an indicator in the same monomial is zero there.
"""

from collections.abc import Callable, Collection, Iterable
from fractions import Fraction
from functools import lru_cache
from math import gcd, lcm
from typing import Any

from .....spec.language.core.algebra import add, build, ite, mul
from .....spec.language.core.terms import ONE, ZERO, Term
from ....kernel.errors import TooLarge

Monomial = tuple[tuple[Term, Fraction], ...]
Poly = dict[Monomial, Fraction]

UNIT = Fraction(1)
_MAX_PRODUCTS = 3000


@lru_cache(maxsize=32768)
def order(term: Term) -> tuple[Any, ...]:
    """A sort key under which fresh variables count only by their age, so that outer indices come first."""
    if term.op == "var":
        _, mark, number = term.name.partition("'")
        return ("", f"~{number:>12}" if mark else term.name, ())
    return (term.op, str(term.data), tuple(map(order, term.args)))


def monomial_order(monomial: Monomial) -> tuple[Any, ...]:
    return (not monomial, tuple((order(atom), -power) for atom, power in monomial))


def constant(value: Fraction | int) -> Poly:
    return {(): Fraction(value)} if value else {}


def single(atom: Term, power: Fraction = UNIT) -> Poly:
    return {((atom, power),): UNIT}


def plus(*polys: Poly) -> Poly:
    total: Poly = {}
    for poly in polys:
        for monomial, coefficient in poly.items():
            total[monomial] = total.get(monomial, 0) + coefficient
    return {monomial: coefficient for monomial, coefficient in total.items() if coefficient}


def scaled(poly: Poly, factor: Fraction | int) -> Poly:
    return {monomial: coefficient * factor for monomial, coefficient in poly.items()} if factor else {}


def merged(*monomials: Iterable[tuple[Term, Fraction]]) -> Monomial:
    powers: dict[Term, Fraction] = {}
    for monomial in monomials:
        for atom, power in monomial:
            powers[atom] = powers.get(atom, 0) + power
    kept = ((atom, UNIT if power > 0 and is_indicator(atom) else power) for atom, power in powers.items() if power)
    return tuple(sorted(kept, key=lambda pair: order(pair[0])))


def raised(monomial: Monomial, exponent: Fraction | int) -> Monomial:
    return merged((atom, power * exponent) for atom, power in monomial)


def product(first: Poly, second: Poly) -> Poly:
    if len(first) * len(second) > _MAX_PRODUCTS:
        raise TooLarge
    return plus(*({merged(a, b): x * y} for a, x in first.items() for b, y in second.items()))


def content(poly: Poly) -> Fraction:
    """What to divide by for coprime whole coefficients, the first positive."""
    size = Fraction(gcd(*(c.numerator for c in poly.values())), lcm(*(c.denominator for c in poly.values())))
    return size if poly[min(poly, key=monomial_order)] > 0 else -size


def parted(monomial: Monomial, test: Callable[[Term], bool]) -> tuple[Monomial, Monomial]:
    """The factors whose atoms pass the test, and the others."""
    return tuple(pair for pair in monomial if test(pair[0])), tuple(pair for pair in monomial if not test(pair[0]))


def moving_part(monomial: Monomial, indices: Collection[Term]) -> tuple[Monomial, Monomial]:
    """The factors that depend on the indices, and those that do not."""
    return parted(monomial, lambda atom: not atom.free.isdisjoint(indices))


def sides(poly: Poly) -> tuple[Poly, Poly]:
    """`a` and `b` with positive coefficients such that the polynomial is `a - b`."""
    return {m: c for m, c in poly.items() if c > 0}, {m: -c for m, c in poly.items() if c < 0}


def indicator(condition: Term) -> Term:
    return ite(condition, 1, 0)


def is_indicator(atom: Term) -> bool:
    return atom.op == "ite" and atom.args[1] is ONE and atom.args[2] is ZERO


def factor_term(atom: Term, power: Fraction) -> Term:
    if power < 0:
        return 1 / factor_term(atom, -power)
    return build("sqrt", atom) if 2 * power == 1 else atom**power


def monomial_term(monomial: Monomial, *, one_exp: bool = True) -> Term:
    """With `one_exp` the exponentials are multiplied into one."""
    growth, rest = parted(monomial, lambda atom: one_exp and atom.op == "exp")
    exponent = add(*(mul(power, atom.args[0]) for atom, power in growth))
    return mul(*(factor_term(*pair) for pair in rest), build("exp", exponent))


def term_of(poly: Poly, *, one_exp: bool = True) -> Term:
    return add(*(mul(poly[m], monomial_term(m, one_exp=one_exp)) for m in sorted(poly, key=monomial_order)))
