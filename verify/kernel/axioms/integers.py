"""Axioms about whole powers, remainders, factorials and binomial coefficients."""

from ....spec.language.core.algebra import and_, build, eq, is_integer, ne, or_
from ....spec.language.core.terms import Term
from ..goals import Goal
from .schemas import Integer, Number, axiom


def _are_exponents(x: Term, *exponents: Term) -> tuple[Term, ...]:
    """Integers, and none negative if x is 0."""
    return *map(is_integer, exponents), or_(ne(x, 0), and_(*(n >= 0 for n in exponents)))


@axiom
def power_of_sum(x: Number, m: Number, n: Number) -> Goal:
    return Goal(_are_exponents(x, m, n), eq(x ** (m + n), x**m * x**n))


@axiom
def power_of_product(x: Number, y: Number, n: Number) -> Goal:
    return Goal(_are_exponents(x * y, n), eq((x * y) ** n, x**n * y**n))


@axiom
def power_of_power(x: Number, m: Number, n: Number) -> Goal:
    return Goal(_are_exponents(x, m, n), eq((x**m) ** n, x ** (m * n)))


def _congruent(a: Term, b: Term, modulus: Term) -> Term:
    return eq(build("mod", a, modulus), build("mod", b, modulus))


@axiom
def remainder_of_multiple(a: Number, quotient: Integer, modulus: Number) -> Goal:
    return Goal((), _congruent(a + modulus * quotient, a, modulus))


@axiom
def congruent_powers(a: Number, b: Integer, n: Integer, modulus: Integer) -> Goal:
    return Goal((modulus > 0, n >= 0, _congruent(a, b, modulus)), _congruent(a**n, b**n, modulus))


@axiom
def periodic_powers(a: Integer, n: Integer, start: Integer, period: Integer, modulus: Integer) -> Goal:
    """Once a remainder of the powers of a number recurs, so do all later ones."""
    recurs = and_(start >= 0, period > 0, _congruent(a ** (start + period), a**start, modulus))
    earliest = start + build("mod", n - start, period)
    return Goal((recurs, n >= start), _congruent(a**n, a**earliest, modulus))


@axiom
def next_factorial(n: Integer) -> Goal:
    return Goal((n >= 0,), eq(build("factorial", n + 1), (n + 1) * build("factorial", n)))


@axiom
def binomial_by_factorials(n: Integer, k: Integer) -> Goal:
    arrangements = build("binomial", n, k) * build("factorial", k) * build("factorial", n - k)
    return Goal((k >= 0, k <= n), eq(arrangements, build("factorial", n)))
