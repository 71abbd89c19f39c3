"""Comparisons with zero in normal form, and the two ways to make new ones: combining them, and summing over an index.

A search makes hundreds and uses a dozen, so each proof is built only when it is asked for.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from ....spec.language.core.algebra import build, conjuncts
from ....spec.language.core.terms import FALSE, ONE, TRUE, ZERO, Term
from ...kernel.goals import Goal
from ...kernel.normal_form import NormalForms
from ...kernel.polynomials import UNIT, Polynomial, combination, product
from ...kernel.proof import Proof
from ...kernel.rules import is_among
from ...toolkit import folds
from ...toolkit.deferred import Lazy
from ...toolkit.sequents import hence


@dataclass(frozen=True, eq=False)
class Fact:
    """`0 op polynomial`. The proof shows some comparison whose right side less its left is that polynomial."""

    polynomial: Polynomial
    op: str
    proof: Lazy[Proof]
    cost: int = 0  # how unlikely it is to be of use
    ideas: frozenset[str] = frozenset()  # sentences for the reader


Summand = tuple[Polynomial, Sequence[Fact]]  # a weight times facts; without an equation it is a positive rational

MINUS = combination([(-1, UNIT)])


def is_constant(polynomial: Polynomial) -> bool:
    return not any(polynomial)


def stated(forms: NormalForms, claim: Term, proof: Lazy[Proof], *ideas: str) -> Fact:
    if claim.op == "bool":
        return Fact({} if claim is TRUE else MINUS, "le", proof)
    return Fact(forms.margin(claim), claim.op, proof, 0, frozenset(ideas))


def shown(forms: NormalForms, proof: Proof, *ideas: str) -> Fact:
    return stated(forms, proof.goal.conclusion, Lazy(lambda: proof), *ideas)


def combined(forms: NormalForms, *summands: Summand, cost: int = 0, ideas: Sequence[str] = ()) -> Fact:
    used = [fact for _, facts in summands for fact in facts]
    total = combination((1, product(weight, *(fact.polynomial for fact in facts))) for weight, facts in summands)
    kinds = [{fact.op for fact in facts} for _, facts in summands]
    op = "eq" if all("eq" in own for own in kinds) else "lt" if any(own <= {"lt"} for own in kinds) else "le"
    proof = Lazy(lambda: certified(forms, build(op, ZERO, forms.term(total)), summands, total))
    return Fact(total, op, proof, cost + sum(x.cost for x in used), frozenset(ideas).union(*(x.ideas for x in used)))


def certified(
    forms: NormalForms, claim: Term, summands: Sequence[Summand], total: Polynomial, divisors: Sequence[Proof] = ()
) -> Proof:
    """The claim, since the summands add up to `total`, its margin. `divisors` show that those are not zero."""
    premises = [*divisors, *(fact.proof() for _, facts in summands for fact in facts)]
    goal = Goal(tuple(part for premise in premises for part in conjuncts(premise.goal.conclusion)), claim)
    if is_among(claim, goal.assumptions):
        return hence(claim, *premises)
    rows = []
    for weight, facts in summands:
        trivial = [fact for fact in facts if fact.proof().goal.conclusion is TRUE]
        if weight := product(weight, *(fact.polynomial for fact in trivial)):
            rows.append((forms.term(weight), [x.proof().goal.conclusion for x in facts if x not in trivial]))
    if claim.op == "eq":
        return hence(claim, *premises, Proof(goal, "identity", tuple(_multiple(*row) for row in rows)))
    terms = [(weight, ONE, tuple(claims)) for weight, claims in rows]
    if claim is not FALSE:
        terms.append((ONE, ONE, (build("not", claim),)))
    elif total:
        terms.append((-forms.term(total), ONE, ()))
    return hence(claim, *premises, Proof(goal, "positivstellensatz", tuple(terms)))


def _multiple(weight: Term, claims: Sequence[Term]) -> tuple[Term, Term]:
    others = list(claims)
    equation = others.pop(next(place for place, claim in enumerate(claims) if claim.op == "eq"))
    return build("mul", weight, *(claim.args[1] - claim.args[0] for claim in others)), equation


def summed(forms: NormalForms, loop: folds.Loop, fact: Fact) -> Fact:
    """From a fact at the loop's generic index, the same of the sums."""
    body = forms.term(fact.polynomial)

    def derive() -> Proof:
        if fact.op == "eq":
            return folds.equal_folds("sum", loop, ZERO, body, fact.proof())
        return folds.sums_in_order(loop, ZERO, body, fact.proof())

    return Fact(forms.number(loop.sum(body)), "eq" if fact.op == "eq" else "le", Lazy(derive), fact.cost, fact.ideas)
