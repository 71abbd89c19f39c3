"""Signs of polynomials, each with the kernel step that derives it from others. Steps are built only when needed."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import gcd, lcm
from typing import NamedTuple

from flint import fmpq

from ....spec.language.core.algebra import not_
from ....spec.language.core.terms import FALSE, ZERO, Term, make
from ...kernel.goals import Goal
from ...kernel.normal_form import NormalForms
from ...kernel.polynomials import UNIT, Monomial, Polynomial, atoms_in, combination, product
from ...kernel.proof import Proof

Key = frozenset[tuple[Monomial, fmpq]]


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

    def denied(self) -> "Fact":
        return Fact(scaled(self.polynomial, -1), "le" if self.op == "lt" else "lt")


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
    best: dict[Key, Fact] = {}
    for fact in facts:
        if fact.polynomial.keys() <= {()} and fact.polynomial.get((), 0) >= (fact.op == "lt"):
            continue
        own, opposite = key(fact.polynomial), key(scaled(fact.polynomial, -1))
        if fact.op == "le" and opposite in best and best[opposite].op == "le":
            best[opposite] = Fact(best[opposite].polynomial, "eq", sources=(best[opposite], fact))
        elif fact.op == "le" and opposite in best and best[opposite].op == "eq":
            continue
        elif own not in best or (best[own].op == "le" and fact.op != "le"):
            best[own] = fact
        elif {best[own].op, fact.op} == {"lt", "eq"}:
            best[own | {None}] = fact
    return list(best.values())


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
