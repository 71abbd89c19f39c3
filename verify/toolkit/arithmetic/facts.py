"""Signs of polynomials, each with the kernel step that derives it from others. Steps are built only when needed."""

import operator
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import gcd, lcm
from typing import NamedTuple

from flint import fmpq, fmpz

from ....spec.language.core.algebra import not_
from ....spec.language.core.terms import FALSE, ZERO, Term, make
from ...kernel.goals import Goal
from ...kernel.normal_form import NormalForms
from ...kernel.polynomials import UNIT, Monomial, Polynomial, atoms_in, combination, product
from ...kernel.proof import Proof

Key = frozenset[tuple[Monomial, fmpz, fmpz]]

_HOLDS = {"lt": operator.lt, "le": operator.le, "eq": operator.eq}


class Summand(NamedTuple):
    """`weight*root**2` times the facts. The weight is a positive constant unless a fact is an equation."""

    facts: tuple["Fact", ...] = ()
    root: Polynomial = UNIT
    weight: Polynomial = UNIT

    @property
    def polynomial(self) -> Polynomial:
        return product(self.weight, self.root, self.root, *(fact.polynomial for fact in self.facts))

    @property
    def is_strict(self) -> bool:
        return self.root is UNIT and all(fact.op == "lt" for fact in self.facts)

    def times(self, factor: fmpq) -> "Summand":
        return self._replace(weight=scaled(self.weight, factor))


@dataclass(eq=False)
class Fact:
    """`0 op polynomial`, where op is `lt`, `le` or `eq`. With no summands and no sources, it is assumed."""

    polynomial: Polynomial
    op: str
    summands: Sequence[Summand] = ()  # they add up to 0, and `denial` may stand among their facts
    denial: "Fact | None" = None
    sources: Sequence["Fact"] = ()  # or else these say the same, by their normal forms

    @cached_property
    def keys(self) -> tuple[Key, Key]:
        """Of the polynomial and of its negative."""
        return key(self.polynomial), key(scaled(self.polynomial, -1))

    def denied(self) -> "Fact":
        return Fact(scaled(self.polynomial, -1), "le" if self.op == "lt" else "lt")


def single(*atoms: int) -> Polynomial:
    """The monomial with these atoms, which are in order."""
    return {atoms: fmpq(1)}


def scaled(polynomial: Polynomial, factor: fmpq | int) -> Polynomial:
    return {monomial: value * factor for monomial, value in polynomial.items()}


def key(polynomial: Polynomial) -> Key:
    return frozenset((monomial, value.p, value.q) for monomial, value in polynomial.items())


def degree(polynomial: Polynomial) -> int:
    return max(map(len, polynomial), default=0)


def is_small(polynomial: Polynomial) -> bool:
    return len(polynomial) <= 6 and degree(polynomial) <= 2


def is_whole(polynomial: Polynomial, forms: NormalForms) -> bool:
    """Whether all its atoms are integers."""
    return all(forms.atoms[atom].kind == "int" for atom in atoms_in(polynomial))


def content(values: Iterable[fmpq]) -> fmpq:
    """The positive rational that divides them into coprime integers."""
    values = list(values)
    return fmpq(gcd(*(int(value.p) for value in values)) or 1, lcm(*(int(value.q) for value in values)))


def by_refuting(denial: Fact, summands: Sequence[Summand]) -> Fact:
    """The opposite of `denial`, given summands that refute it."""
    opposite = denial.denied()
    return Fact(opposite.polynomial, opposite.op, summands, denial)


def total(summands: Sequence[Summand]) -> Fact:
    """The sign of their sum, scaled to coprime coefficients."""
    polynomial = combination((1, summand.polynomial) for summand in summands)
    unit = content(polynomial.values())
    denial = Fact(scaled(polynomial, -1 / unit), "le" if any(summand.is_strict for summand in summands) else "lt")
    return by_refuting(denial, [*summands, Summand((denial,)).times(unit)])


def paired(facts: Iterable[Fact]) -> list[Fact]:
    """The facts without repeats, and with an equation for each two opposite inequalities."""
    strict: dict[Key, Fact] = {}
    weak: dict[Key, Fact] = {}
    for fact in facts:
        if not degree(fact.polynomial) and _HOLDS[fact.op](0, fact.polynomial.get((), 0)):
            continue
        own, opposite = fact.keys
        if fact.op == "lt":
            strict.setdefault(own, fact)
        elif opposite not in weak:
            weak[own] = fact if fact.op == "eq" else weak.get(own, fact)
        elif weak[opposite].op != "eq":
            weak[opposite] = Fact(weak[opposite].polynomial, "eq", sources=(weak[opposite], fact))
    return [*strict.values(), *(fact for own, fact in weak.items() if fact.op == "eq" or own not in strict)]


def inequalities(fact: Fact) -> list[Fact]:
    if fact.op != "eq":
        return [fact]
    return [Fact(scaled(fact.polynomial, sign), "le", sources=(fact,)) for sign in (1, -1)]


def lemma_from(summands: Sequence[Summand], forms: NormalForms) -> Proof:
    """That the assumed facts behind a refutation cannot all hold."""
    formulas: dict[Fact, Term] = {}
    assumed: list[Term] = []
    steps: list[Proof] = []

    def stated(fact: Fact) -> Term:
        if fact not in formulas:
            formula = make(fact.op, ZERO, forms.term(fact.polynomial))
            if fact.summands:
                steps.append(by_summands(fact.summands, formula, fact.denial))
            elif fact.sources:
                steps.append(Proof(Goal(tuple(map(stated, fact.sources)), formula), "tautology", ((),)))
            else:
                assumed.append(formula)
            formulas[fact] = formula
        return formulas[fact]

    def by_summands(summands: Sequence[Summand], conclusion: Term, denial: Fact | None) -> Proof:
        arguments = tuple(
            (forms.term(weight), forms.term(root), tuple(not_(conclusion) if f is denial else stated(f) for f in facts))
            for facts, root, weight in summands
        )
        used = (formulas[fact] for summand in summands for fact in summand.facts if fact is not denial)
        return Proof(Goal(tuple(used), conclusion), "positivstellensatz", arguments)

    last = by_summands(summands, FALSE, None)
    return Proof(Goal(tuple(assumed), FALSE), "cut", (), (*steps, last)) if steps else last
