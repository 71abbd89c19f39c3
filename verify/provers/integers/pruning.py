"""Finding which of its assumptions a proof needs, so that the others need not be derived."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeVar

from ....spec.language.core.algebra import conjuncts, not_
from ....spec.language.core.terms import FALSE, Term
from ...kernel.goals import Goal
from ...kernel.normal_form import NormalForms
from ...kernel.proof import Proof
from ...toolkit.oracle import Oracle, solver_step
from ...toolkit.sequents import hence

_SECONDS = 0.1
_FEW = 4

Item = TypeVar("Item")


def needed(proof: Proof, items: Sequence[Item], formula: Callable[[Item], Term], forms: NormalForms) -> list[Item]:
    """The first items whose formulas give what the proof assumes, up to normal forms."""
    if proof.goal.assumptions == (FALSE,):  # some of them contradict each other on sight
        known = {part for item in items for part in conjuncts(formula(item))}
        return [item for item in items if any(x is FALSE or not_(x) in known for x in conjuncts(formula(item)))]
    missing, found = {part for fact in proof.goal.assumptions for part in conjuncts(forms.formula(fact))}, []
    for item in items:
        parts = set(conjuncts(forms.formula(formula(item)))) if missing else set()
        if FALSE in parts or missing & parts:
            missing -= parts
            found.append(item)
    return found


def pruned(proof: Proof, oracle: Oracle) -> Proof:
    if proof.rule == "cut" and proof.premises:
        shorter = hence(proof.goal.conclusion, *(pruned(premise, oracle) for premise in proof.premises))
        if not set(shorter.goal.assumptions) <= set(proof.goal.assumptions):
            return proof
    elif proof.rule == "smt" and proof.route == "z3" and len(proof.goal.assumptions) > _FEW:
        shorter = _by_halving(proof, oracle)
    else:
        return proof
    return replace(shorter, method=proof.method, steps=proof.steps, route=proof.route)


def _by_halving(proof: Proof, oracle: Oracle) -> Proof:
    """Drop ever smaller runs of the assumptions, the latest first, as long as z3 still succeeds at once."""
    waiting: list[Sequence[Term]] = [proof.goal.assumptions]
    while waiting:
        run = waiting.pop()
        halves = run[: len(run) // 2], run[len(run) // 2 :]
        for half in reversed(halves):
            goal = Goal(tuple(fact for fact in proof.goal.assumptions if fact not in half), proof.goal.conclusion)
            if shorter := solver_step(goal, oracle.ask(goal, _SECONDS)):
                proof = shorter
            elif len(half) > _FEW:
                waiting.append(half)
    return proof
