"""Terms as quotients of polynomials in their atoms, reduced by the relations of roots and of sin and cos."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from .....spec.language.core.algebra import build, mul
from .....spec.language.core.terms import ONE, Term
from ....kernel.errors import TooLarge
from ....toolkit.polynomials import Polynomial, Ring, atoms, divisors, to_fraction
from ..parts import rank, root_degree

_MAX_MONOMIALS = 1_500
_MAX_DEGREE = 120

Factors = list[tuple[Term, int]]


@dataclass(frozen=True)
class Quotient:
    ring: Ring
    top: Polynomial
    bottom: Polynomial

    @cached_property
    def term(self) -> Term:
        return self.ring.term(self.top) / self.ring.factored(self.bottom)

    @cached_property
    def factored(self) -> Term:
        return self.ring.factored(self.top) / self.ring.factored(self.bottom)

    @cached_property
    def factors(self) -> tuple[Fraction, Factors]:
        """A rational and irreducible polynomials with their powers, negative for the denominator."""
        (above, tops), (below, bottoms) = self.top.factor(), self.bottom.factor()
        found = [(self.ring.term(factor), int(power)) for factor, power in tops]
        found += [(self.ring.term(factor), -int(power)) for factor, power in bottoms]
        return to_fraction(above / below), found

    def summands(self) -> Iterator[tuple[Fraction, Term]]:
        """It as a sum of rationals times monomials, those of the remainder over the denominator."""
        ring = self.ring
        whole, rest = divmod(self.top, self.bottom)
        for part, below in ((whole, ring.one), (rest, self.bottom)):
            for powers, coefficient in part.terms():
                monomial = ring.context.from_dict({powers: 1})
                common = monomial.gcd(below)
                yield to_fraction(coefficient), ring.term(monomial / common) / ring.term(below / common)

    def coefficients(self, atom: Term) -> dict[int, Term]:
        """The numerator as a polynomial in one atom."""
        if atom not in self.ring.generators:
            return {0: self.ring.term(self.top)}
        place = self.ring.atoms.index(atom)
        grouped: dict[int, dict[tuple[int, ...], object]] = {}
        for powers, coefficient in self.top.terms():
            grouped.setdefault(int(powers[place]), {})[(*powers[:place], 0, *powers[place + 1 :])] = coefficient
        return {power: self.ring.term(self.ring.context.from_dict(part)) for power, part in grouped.items()}

    @property
    def atoms(self) -> list[Term]:
        """Those that the numerator really depends on."""
        return [atom for atom, degree in zip(self.ring.atoms, self.top.degrees(), strict=False) if degree > 0]


def product(factors: Factors) -> Term:
    above = mul(*(factor**power for factor, power in factors if power > 0))
    below = mul(*(factor**-power for factor, power in factors if power < 0))
    return above if below is ONE else above / below


def as_quotient(term: Term, is_nonnegative: Callable[[Term], bool] = lambda _: False) -> Quotient:
    """It equals the term, and its denominator is not zero, wherever no one of `divisors(term)` is zero.

    A root is related to its radicand only if `is_nonnegative` vouches for that. Raises `TooLarge`.
    """
    found, roots = atoms(term), []
    for atom in found:  # it grows
        if root_degree(atom) and not divisors(atom.args[0]) and is_nonnegative(atom.args[0]):
            roots.append(atom)
            found += [inner for inner in atoms(atom.args[0]) if inner not in found]
    ring = Ring(sorted(found, key=rank))
    top, bottom = ring.fraction(term)
    _check_size(top, bottom)
    for root in sorted(roots, key=rank):
        relation = ring.generators[root] ** root_degree(root) - ring.fraction(root.args[0])[0]
        top, bottom = top % relation, bottom % relation
    for atom in ring.atoms:
        if atom.op == "sin" and (partner := build("cos", *atom.args)) in ring.generators:
            relation = ring.generators[atom] ** 2 + ring.generators[partner] ** 2 - 1
            top, bottom = (min(part, part % relation, key=len) for part in (top, bottom))
    for root in roots:  # with x written as sqrt(x)**2, more can be factored and cancelled
        if root.args[0].op == "var":
            images = {**ring.generators, root.args[0]: ring.generators[root] ** root_degree(root)}
            top, bottom = top.compose(*images.values()), bottom.compose(*images.values())
    _check_size(top, bottom)
    common = top.gcd(bottom)
    common *= (bottom / common).leading_coefficient()
    return Quotient(ring, top / common, bottom / common)


def plain(term: Term) -> Term:
    """The term over one denominator, which equals it wherever no one of its divisors is zero."""
    return as_quotient(term).term


def _check_size(top: Polynomial, bottom: Polynomial) -> None:
    degree = max(top.total_degree(), bottom.total_degree())
    if bottom.is_zero() or len(top) + len(bottom) > _MAX_MONOMIALS or degree > _MAX_DEGREE:
        raise TooLarge
