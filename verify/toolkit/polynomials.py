"""Terms as exact rational functions of their atoms, on FLINT's polynomials.

An atom is any part that is not built from `+ * /` and whole literal powers: a variable, `sqrt(x)`, a sum.
"""

from collections.abc import Iterable
from fractions import Fraction
from math import comb
from typing import Any

from flint import fmpq, fmpq_mpoly_ctx

from ...spec.language.core.algebra import add, mul
from ...spec.language.core.terms import ONE, Term, make, num
from ..kernel.errors import TooLarge

Polynomial = Any  # flint.fmpq_mpoly

MAX_DEGREE = 400
_MAX_PRODUCTS = 4_000_000


def is_whole_power(term: Term) -> bool:
    return (
        term.op == "pow"
        and term.args[1].op == "num"
        and term.args[1].kind == "int"
        and abs(term.args[1].data) <= MAX_DEGREE
    )


def arithmetic_parts(*terms: Term) -> list[Term]:
    """The parts down to the atoms and no further, parts before wholes."""
    found: dict[Term, None] = {}

    def visit(term: Term) -> None:
        if term not in found:
            for arg in term.args if _is_arithmetic(term) else ():
                visit(arg)
            found[term] = None

    for term in terms:
        visit(term)
    return list(found)


def atoms(*terms: Term) -> list[Term]:
    return [part for part in arithmetic_parts(*terms) if not _is_arithmetic(part)]


def divisors(*terms: Term) -> list[Term]:
    """What must not be zero for `Ring.fraction` to be right about the terms."""
    parts = arithmetic_parts(*terms)
    found = [part.args[1] for part in parts if part.op == "div"]
    found += [part.args[0] for part in parts if is_whole_power(part) and part.args[1].data < 0]
    return list(dict.fromkeys(found))


def to_fraction(value: fmpq) -> Fraction:
    return Fraction(int(value.p), int(value.q))


def coefficients_in(polynomial: Polynomial, place: int) -> list[Polynomial]:
    """The coefficients of the powers of one variable, lowest first."""
    context, found = polynomial.context(), []
    generator = context.gen(place)
    while not polynomial.is_zero():
        polynomial, rest = divmod(polynomial, generator)
        found.append(rest)
    return found or [polynomial]


class Ring:
    """Polynomials over the rationals in the given atoms. In the `lex` order the first is the largest."""

    def __init__(self, generators: Iterable[Term], order: str = "lex") -> None:
        self.atoms = list(dict.fromkeys(generators))
        self.context = fmpq_mpoly_ctx.get(("x", max(1, len(self.atoms))), order)
        self.one = self.context.constant(1)
        self.generators = dict(zip(self.atoms, self.context.gens(), strict=False))
        self._fractions = {atom: (generator, self.one) for atom, generator in self.generators.items()}
        self._powers: dict[tuple[int, int], Term] = {}

    def constant(self, value: Fraction | int) -> Polynomial:
        return self.context.constant(fmpq(value.numerator, value.denominator))

    def fraction(self, term: Term) -> tuple[Polynomial, Polynomial]:
        """Numerator and denominator in lowest terms.

        Wherever no one of `divisors(term)` is zero, the denominator is not zero and their quotient is
        `term`. Raises `TooLarge`, also for a divisor that is zero everywhere.
        """
        if term not in self._fractions:
            self._fractions[term] = self._convert(term)
        return self._fractions[term]

    def term(self, polynomial: Polynomial) -> Term:
        return add(
            *(
                mul(
                    to_fraction(coefficient),
                    *(atom ** int(k) for atom, k in zip(self.atoms, powers, strict=False) if k),
                )
                for powers, coefficient in polynomial.terms()
            )
        )

    def nested(self, polynomial: Polynomial) -> Term:
        """By powers of the first atom, then of the second, and so on. This is cheap to expand after a substitution."""

        def written(terms: list[tuple[tuple[int, ...], fmpq]], places: list[int]) -> Term:
            if not places:
                return num(to_fraction(terms[0][1]) if terms else 0)
            rows: dict[int, list[tuple[tuple[int, ...], fmpq]]] = {}
            for term in terms:
                rows.setdefault(int(term[0][places[0]]), []).append(term)
            parts = [_times(written(row, places[1:]), self.power(places[0], k)) for k, row in rows.items()]
            return make("add", *parts) if len(parts) > 1 else parts[0]

        return written(list(polynomial.terms()), [k for k, degree in enumerate(polynomial.degrees()) if degree > 0])

    def power(self, place: int, exponent: int) -> Term:
        if (place, exponent) not in self._powers:
            self._powers[place, exponent] = self.atoms[place] ** exponent
        return self._powers[place, exponent]

    def factored(self, polynomial: Polynomial) -> Term:
        content, factors = polynomial.factor()
        return mul(to_fraction(content), *(self.term(factor) ** int(power) for factor, power in factors))

    def _convert(self, term: Term) -> tuple[Polynomial, Polynomial]:
        if term.op == "num":
            return self.constant(term.data), self.one
        if not _is_arithmetic(term):
            raise KeyError(f"`{term}` is not an atom of this ring")
        top, bottom = self.fraction(term.args[0])
        if term.op == "pow":
            power = int(term.args[1].data)
            for part in (top, bottom):
                by_degree = comb(abs(power) * max(0, int(part.total_degree())) + len(self.atoms), len(self.atoms))
                if min(comb(len(part) + abs(power), abs(power)), by_degree) > _MAX_PRODUCTS // 10:
                    raise TooLarge
            return _lowest(*(part ** abs(power) for part in ((top, bottom) if power >= 0 else (bottom, top))))
        for a, b in map(self.fraction, term.args[1:]):
            if (len(top) + len(bottom)) * (len(a) + len(b)) > _MAX_PRODUCTS:
                raise TooLarge
            if term.op == "add":
                top, bottom = _lowest(top + a, b) if b == bottom else _lowest(top * b + a * bottom, bottom * b)
            else:
                top, bottom = _lowest(top * a, bottom * b) if term.op == "mul" else _lowest(top * b, bottom * a)
        return top, bottom


def in_lowest_terms(term: Term) -> Term:
    """The rational normal form. It equals `term` only where no divisor is zero."""
    ring = Ring(atoms(term))
    try:
        top, bottom = ring.fraction(term)
    except TooLarge:
        return term
    return ring.term(top) / ring.factored(bottom)


def _times(first: Term, second: Term) -> Term:
    return first if second is ONE else second if first is ONE else make("mul", first, second)


def _is_arithmetic(term: Term) -> bool:
    return term.op in ("num", "add", "mul", "div") or is_whole_power(term)


def _lowest(top: Polynomial, bottom: Polynomial) -> tuple[Polynomial, Polynomial]:
    if bottom.is_zero() or max(top.total_degree(), bottom.total_degree()) > 20 * MAX_DEGREE:
        raise TooLarge
    if bottom.is_one():
        return top, bottom
    common = top.gcd(bottom) * bottom.leading_coefficient()
    return top / common, bottom / common
