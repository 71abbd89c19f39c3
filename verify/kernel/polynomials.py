"""Polynomials with rational coefficients in numbered atoms."""

from collections.abc import Iterable, Sequence
from typing import Any

from flint import fmpq, fmpq_mpoly_ctx

from .errors import TooLarge

Monomial = tuple[int, ...]  # the numbers of its atoms in order, each as often as its power
Polynomial = dict[Monomial, fmpq]  # without zero coefficients, and never changed once made

UNIT: Polynomial = {(): fmpq(1)}
_MAX_PRODUCTS = 3_000_000
_MAX_TERMS = 60_000
_FEW_TERMS = 24  # beyond this, FLINT repays the conversion


def combination(parts: Iterable[tuple[fmpq | int, Polynomial]]) -> Polynomial:
    total: Polynomial = {}
    for weight, polynomial in parts:
        for monomial, value in polynomial.items():
            total[monomial] = total.get(monomial, 0) + weight * value
    return {monomial: value for monomial, value in total.items() if value}


def product(*factors: Polynomial) -> Polynomial:
    result = UNIT
    for factor in factors:
        if result is UNIT or factor == UNIT:
            result = factor if result is UNIT else result
            continue
        if len(result) * len(factor) > _MAX_PRODUCTS or len(result) > _MAX_TERMS:
            raise TooLarge("a product is too large to multiply out")
        if min(len(result), len(factor)) > _FEW_TERMS:
            atoms = sorted(atoms_in(result) | atoms_in(factor))
            multiplied = to_flint(result, atoms) * to_flint(factor, atoms)
            if len(multiplied) > _MAX_TERMS:
                raise TooLarge("a product is too large to multiply out")
            result = from_flint(multiplied, atoms)
            continue
        total: Polynomial = {}
        for first, a in result.items():
            for second, b in factor.items():
                monomial = tuple(sorted(first + second))
                total[monomial] = total.get(monomial, 0) + a * b
        result = {monomial: value for monomial, value in total.items() if value}
    return result


def atoms_in(polynomial: Polynomial) -> set[int]:
    return {atom for monomial in polynomial for atom in monomial}


def by_powers(polynomial: Polynomial, atom: int) -> list[Polynomial]:
    """The coefficient of each power of one atom, from the 0th up."""
    rows: dict[int, Polynomial] = {}
    for monomial, value in polynomial.items():
        rows.setdefault(monomial.count(atom), {})[tuple(other for other in monomial if other != atom)] = value
    return [rows.get(power, {}) for power in range(max(rows, default=0) + 1)]


def factorised(polynomial: Polynomial) -> tuple[fmpq, list[Polynomial]]:
    """A rational and irreducible polynomials, each as often as it divides, whose product is this nonzero one."""
    if len(polynomial) == 1:
        ((monomial, value),) = polynomial.items()
        return value, [{(atom,): fmpq(1)} for atom in monomial]
    atoms = sorted(atoms_in(polynomial))
    content, factors = to_flint(polynomial, atoms).factor()
    return content, [from_flint(factor, atoms) for factor, times in factors for _ in range(times)]


def to_flint(polynomial: Polynomial, atoms: Sequence[int]) -> Any:
    """In the lexicographic order, with the first of `atoms` the largest."""
    ring = fmpq_mpoly_ctx.get(("x", len(atoms)), "lex")
    return ring.from_dict({tuple(map(monomial.count, atoms)): value for monomial, value in polynomial.items()})


def from_flint(polynomial: Any, atoms: Sequence[int]) -> Polynomial:
    return {
        tuple(sorted(atom for atom, power in zip(atoms, powers, strict=True) if power for _ in range(power))): value
        for powers, value in polynomial.terms()
    }
