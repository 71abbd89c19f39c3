"""Opening the quantifiers of a goal with new variables, and the way back from the opened goal."""

from ...spec.language.core.algebra import conjuncts, disjuncts, fold, not_, or_
from ...spec.language.core.functions import exists, forall, signature
from ...spec.language.core.terms import FOLDS, Term, operators
from ..kernel.goals import Goal
from ..kernel.proof import Proof
from ..kernel.rules import unfolded
from .bounds import is_linear
from .folds import Loop, opened_with
from .instances import EXISTENTIAL, QUANTIFIERS, UNIVERSAL, at, with_witnesses, witness_of
from .sequents import assumed
from .steps import by_unfolding, told
from .unknowns import unused


def is_quantified(term: Term) -> bool:
    return not operators(term).isdisjoint(QUANTIFIERS)


def entrywise(goal: Goal) -> Goal:
    return unfolded(goal, "entries")


def introduced(goal: Goal) -> Goal:
    """An equivalent goal, with a new variable for the index of each `all` to be shown and each `any` assumed."""
    return _opening(goal)[0]


def restated(goal: Goal, proof: Proof) -> Proof:
    """The goal, from a proof of it with its quantifiers opened, and perhaps its arrays written entry by entry."""
    if proof.goal == goal:
        return proof
    plain, witnesses = _opening(goal)
    if plain != proof.goal:
        if entrywise(goal) == goal:
            raise ValueError("the proof is of another goal")
        whole = by_unfolding(goal, "entries", restated(entrywise(goal), proof))
        return told(whole, "entry by entry", "Write the vectors and matrices entry by entry.")
    proof = with_witnesses(goal, witnesses, *(assumed(witness_of(*pair)) for pair in witnesses.items()), proof)
    return told(proof, "generic index", "It is enough to show it in this form, for any index in range.")


def _opening(goal: Goal) -> tuple[Goal, dict[Term, Term]]:
    """With the fold that each new variable is the index of."""
    witnesses: dict[Term, Term] = {}
    given: list[Term] = []
    wanted: list[Term] = []
    scope = list(goal.terms)

    def enter(term: Term) -> Term:
        if term.op not in FOLDS:
            scope.append(point := _unused_point(term, scope))
            witnesses[point] = term
            return at(term, point)[1]
        inner = opened_with(term, unused(scope, "jikl"))
        scope.append(inner.index)
        witnesses[inner.index] = term
        assume(Loop.of(inner).contains(inner.index))
        return inner.body

    def assume(fact: Term) -> None:
        for part in conjuncts(fact):
            if part.op == "any":  # an `exists` stays, since it may be the condition for a supremum
                assume(enter(part))
            elif part.op == "not" and part.args[0].op in QUANTIFIERS:
                assume(_denied(part.args[0]))
            else:
                given.append(part)

    def show(claim: Term) -> None:
        parts = disjuncts(claim)
        for number, part in enumerate(parts):
            if part.op in UNIVERSAL:
                show(enter(part))
            elif part.op == "exists" and number == len(parts) - 1:
                wanted.append(part)
            elif part.op in EXISTENTIAL or (part.op == "not" and is_quantified(part)):
                assume(_denied(part))
            elif number < len(parts) - 1 and (goal.has_functions or _is_range_condition(part)):
                assume(not_(part))
            else:
                wanted.append(part)

    for fact in goal.assumptions:
        assume(fact)
    show(goal.conclusion)
    return Goal(tuple(given), or_(*wanted)), witnesses


def _is_range_condition(term: Term) -> bool:
    return all(map(is_linear, conjuncts(not_(term))))


def _denied(term: Term) -> Term:
    if term.op not in QUANTIFIERS:
        return not_(term)
    if term.op not in FOLDS:
        point = _unused_point(term, [term])
        return (exists if term.op == "forall" else forall)(point, _denied(at(term, point)[1]))
    inner = opened_with(term, unused([term]))
    return fold("any" if term.op == "all" else "all", inner.index, inner.start, inner.stop, _denied(inner.body))


def _unused_point(quantifier: Term, scope: list[Term]) -> Term:
    wanted = signature(quantifier.args[0])[0]
    return unused(scope, "tskj" if wanted.kind == "int" else "uvwz", wanted.kind, wanted.shape)
