"""A polynomial inequality under polynomial constraints."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import product
from typing import NamedTuple

from ...spec.language.core.algebra import not_
from ...spec.language.core.terms import ZERO, Term, make
from ..kernel.errors import TooLarge
from ..kernel.goals import Goal
from .polynomials import Polynomial, Ring

MAX_MONOMIALS = 30_000
_OPERATORS = {">": "lt", ">=": "le"}
_MAX_PATTERNS = 64
_QUOTED_MONOMIALS = 14


class Sign(NamedTuple):
    """`polynomial relation 0`, where the relation is `>`, `>=` or `==`."""

    polynomial: Polynomial
    relation: str

    @property
    def key(self) -> tuple[str, str]:
        return str(self.polynomial), self.relation

    @property
    def denied(self) -> "Sign":
        """The opposite of an inequality."""
        return Sign(-self.polynomial, ">=" if self.relation == ">" else ">")


def variables_of(*polynomials: Polynomial) -> list[int]:
    return sorted({k for polynomial in polynomials for k, degree in enumerate(polynomial.degrees()) if degree > 0})


@dataclass(frozen=True, eq=False)
class Problem:
    """The claim holds at every real point where the constraints do."""

    ring: Ring
    claim: Sign
    constraints: tuple[Sign, ...]
    originals: int = 0  # how many of the ring's variables stand for atoms of the goal
    used: int = 0  # the ring's later variables are spare
    written: dict[tuple[str, str], Term] = field(default_factory=dict)  # formulas, shared with derived problems

    def showing(self, polynomial: Polynomial, relation: str = ">=") -> "Problem":
        return replace(self, claim=Sign(polynomial, relation))

    def assuming(self, *more: Sign) -> "Problem":
        return replace(self, constraints=(*self.constraints, *more))

    def generator(self, place: int) -> Polynomial:
        if place >= len(self.ring.atoms):
            raise TooLarge
        return self.ring.context.gen(place)

    @cached_property
    def variables(self) -> list[int]:
        return variables_of(self.claim.polynomial, *(sign.polynomial for sign in self.constraints))

    @cached_property
    def nonnegative(self) -> frozenset[int]:
        """The variables that a constraint says are not negative."""
        simple = (p for p, _ in self.constraints if len(p) == 1 and p.total_degree() == 1 and p.coeffs()[0] > 0)
        return frozenset(variables_of(*simple))

    @cached_property
    def equations(self) -> list[Polynomial]:
        return [p for p, relation in self.constraints if relation == "=="]

    @cached_property
    def binding(self) -> list[Sign]:
        """The constraints that do not follow from the signs of the variables, strictness aside."""
        return [sign for sign in self.constraints if sign.relation == "==" or not self.is_evident(sign.polynomial)]

    def is_evident(self, polynomial: Polynomial, relation: str = ">=") -> bool:
        """Whether no monomial is negative and, for `>`, they cannot all vanish."""
        if any(value < 0 for value in polynomial.coeffs()):
            return False
        signed = [k for k in variables_of(polynomial) if k not in self.nonnegative]
        if signed and any(powers[k] % 2 for powers in polynomial.monoms() for k in signed):
            return False
        if relation == ">=":
            return True
        own = _supports(polynomial)
        return 0 in own or all(any(not mask & ~alive for mask in own) for alive in self.patterns)

    def is_assumed(self, polynomial: Polynomial, relation: str) -> bool:
        scale = abs(polynomial.leading_coefficient())
        return bool(scale) and any(
            polynomial * abs(other.leading_coefficient()) == other * scale and not other.is_zero()
            for other, own in self.constraints
            if own == ">" or relation == ">="
        )

    @cached_property
    def patterns(self) -> list[int]:
        """Sets of variables, as bits. At each point, those of one set are all nonzero."""
        patterns = [0]
        for polynomial, relation in self.constraints:
            if relation == ">":  # some monomial of a positive polynomial is not zero
                wider = {a | b for a, b in product(patterns, _supports(polynomial))}
                least = sorted(a for a in wider if not any(b != a and not b & ~a for b in wider))
                patterns = least if len(least) <= _MAX_PATTERNS else patterns
        return patterns

    @cached_property
    def goal(self) -> Goal:
        return Goal(tuple(map(self.formula, self.constraints)), self.formula(self.claim))

    def formula(self, sign: Sign) -> Term:
        """A comparison whose margin is the polynomial. That of the denied sign is its very negation."""
        if (key := sign.key) not in self.written:
            polynomial, relation = sign
            if relation == "==":
                self.written[key] = make("eq", ZERO, self.ring.nested(polynomial))
            elif (lead := polynomial.leading_coefficient()) > 0 or (lead == 0 and relation == ">="):
                self.written[key] = make(_OPERATORS[relation], ZERO, self.ring.nested(polynomial))
                self.written[sign.denied.key] = not_(self.written[key])
            else:
                self.formula(sign.denied)
        return self.written[key]

    def quote(self, polynomial: Polynomial) -> str:
        if len(polynomial) <= _QUOTED_MONOMIALS:
            return f"`{self.ring.term(polynomial)}`"
        return f"a polynomial of degree {polynomial.total_degree()} with {len(polynomial)} terms"


def _supports(polynomial: Polynomial) -> set[int]:
    return {sum(1 << k for k, power in enumerate(powers) if power) for powers in polynomial.monoms()}
