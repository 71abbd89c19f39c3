"""The scalar coefficients of matrix expressions: rational functions, and what is known about them.

A denominator may enter only through `Scalars.reciprocal`, which proves that it is not zero.
"""

from collections.abc import Iterable, Sequence
from fractions import Fraction

from flint import fmpq, fmpq_mpoly_ctx

from ....spec.language.core.algebra import add, conjuncts, mul, ne
from ....spec.language.core.terms import TRUE, Term, var
from ...kernel.errors import TooLarge
from ...kernel.goals import Goal
from ...kernel.proof import Proof
from ...toolkit.polynomials import Polynomial, to_fraction
from ...toolkit.scheduler import Context

MAX_ATOMS = 64
_MAX_MONOMIALS = 3_000
_RING = fmpq_mpoly_ctx.get(("s", MAX_ATOMS), "degrevlex")
_ONE = _RING.constant(1)


class Ratio:
    """A rational function in lowest terms, with a monic denominator."""

    __slots__ = ("bottom", "top")

    def __init__(self, top: Polynomial, bottom: Polynomial = _ONE) -> None:
        if len(top) + len(bottom) > _MAX_MONOMIALS:
            raise TooLarge
        if bottom is not _ONE:
            common = top.gcd(bottom) * bottom.leading_coefficient()
            top, bottom = top / common, bottom / common
        self.top, self.bottom = top, _ONE if bottom.is_one() else bottom

    def __add__(self, other: "Ratio") -> "Ratio":
        if self.bottom is other.bottom:
            return Ratio(self.top + other.top, self.bottom)
        return Ratio(self.top * other.bottom + other.top * self.bottom, self.bottom * other.bottom)

    def __neg__(self) -> "Ratio":
        return Ratio(-self.top, self.bottom)

    def __sub__(self, other: "Ratio") -> "Ratio":
        return self + -other

    def __mul__(self, other: "Ratio") -> "Ratio":
        if self is UNIT or other is UNIT:
            return other if self is UNIT else self
        return Ratio(self.top * other.top, self.bottom if other.bottom is _ONE else self.bottom * other.bottom)

    def __bool__(self) -> bool:
        return not self.top.is_zero()

    def __str__(self) -> str:
        return f"({self.top})/({self.bottom})"

    def unchecked_inverse(self) -> "Ratio":
        """For searches, whose results are checked afterwards."""
        return Ratio(self.bottom, self.top)

    @property
    def is_constant(self) -> bool:
        return self.bottom is _ONE and self.top.is_constant()

    def at(self, point: Sequence[fmpq]) -> fmpq:
        value: fmpq = self.top.leading_coefficient() if self.is_constant else self.top(*point) / self.bottom(*point)
        return value


def constant(value: Fraction | fmpq | int) -> Ratio:
    return Ratio(_RING.constant(fmpq(value.numerator, value.denominator)))


NOUGHT, UNIT, HALF = constant(0), constant(1), constant(Fraction(1, 2))


class Scalars:
    """The atoms of the coefficients, and `facts` about them that follow from the goal's assumptions."""

    def __init__(self, goal: Goal, context: Context) -> None:
        self.context = context
        self.atoms: list[Term] = []
        self.facts: dict[Term, None] = {}
        self.proofs: dict[Term, Proof] = {}
        self._names = {variable.name for variable in goal.variables}
        self._failed: dict[Term, int] = {}

    def name(self, text: str, kind: str = "real") -> Term:
        """A new variable that prints as the expression it stands for."""
        name = text if text not in self._names else f"{text}'n{len(self._names)}"
        self._names.add(name)
        return var(name, kind)

    def atom(self, term: Term) -> Ratio:
        if term not in self.atoms:
            if len(self.atoms) == MAX_ATOMS:
                raise TooLarge
            self.atoms.append(term)
        return Ratio(_RING.gen(self.atoms.index(term)))

    def number(self, term: Term) -> Ratio:
        return constant(term.data) if term.op == "num" else self.atom(term)

    def learn(self, fact: Term) -> None:
        self.facts.update(dict.fromkeys(conjuncts(fact)))

    def term(self, value: Ratio) -> Term:
        return self._polynomial(value.top) / self._polynomial(value.bottom)

    def goal(self, conclusion: Term, more: Iterable[Term] = ()) -> Goal:
        """`conclusion`, given the facts that are connected to it through shared variables."""
        facts, reached, count = [*self.facts, *more], set(conclusion.free), -1
        while count != len(reached):
            count = len(reached)
            reached.update(*(fact.free for fact in facts if fact.free & reached))
        return Goal(tuple(fact for fact in facts if fact.free <= reached or not reached), conclusion)

    def holds(self, condition: Term) -> bool:
        if condition is TRUE or condition in self.facts or condition in self.proofs:
            return True
        if condition.op == "bool" or self._failed.get(condition) == len(self.facts):
            return False
        proof = self.context.quickly(self.goal(condition))
        if proof is None:
            self._failed[condition] = len(self.facts)
            return False
        self.proofs[condition] = proof
        return True

    def is_nonzero(self, polynomial: Polynomial) -> bool:
        return not polynomial.is_zero() and self.doubtful_factor(polynomial) is None

    def doubtful_factor(self, polynomial: Polynomial) -> Term | None:
        """A factor that may be zero."""
        if polynomial.is_constant():
            return None
        factors = (self._polynomial(factor) for factor, _ in polynomial.factor()[1])
        return next((factor for factor in factors if not self.holds(ne(factor, 0))), None)

    def reciprocal(self, value: Ratio) -> Ratio | None:
        return value.unchecked_inverse() if self.is_nonzero(value.top) else None

    def _polynomial(self, polynomial: Polynomial) -> Term:
        return add(
            *(
                mul(to_fraction(factor), *(atom ** int(k) for atom, k in zip(self.atoms, powers, strict=False) if k))
                for powers, factor in polynomial.terms()
            )
        )
