"""Axioms about whole powers, factorials and binomial coefficients."""

from ....spec.language.core.algebra import and_, build, eq, ne, or_
from ..goals import Goal
from .schemas import Integer, Number, axiom


@axiom
def power_of_sum(x: Number, m: Integer, n: Integer) -> Goal:
    return Goal((or_(ne(x, 0), and_(m >= 0, n >= 0)),), eq(x ** (m + n), x**m * x**n))


@axiom
def power_of_product(x: Number, y: Number, n: Integer) -> Goal:
    return Goal((or_(ne(x * y, 0), n >= 0),), eq((x * y) ** n, x**n * y**n))


@axiom
def power_of_power(x: Number, m: Integer, n: Integer) -> Goal:
    return Goal((or_(ne(x, 0), and_(m >= 0, n >= 0)),), eq((x**m) ** n, x ** (m * n)))


@axiom
def next_factorial(n: Integer) -> Goal:
    return Goal((n >= 0,), eq(build("factorial", n + 1), (n + 1) * build("factorial", n)))


@axiom
def binomial_by_factorials(n: Integer, k: Integer) -> Goal:
    arrangements = build("binomial", n, k) * build("factorial", k) * build("factorial", n - k)
    return Goal((k >= 0, k <= n), eq(arrangements, build("factorial", n)))
