"""Handing a goal about entries and folds to the provers of scalar goals."""

import re
from collections.abc import Sequence
from itertools import count

from ....spec.language.algebra import swap
from ....spec.language.terms import BINDERS, Term, var
from ...context import Context
from ...goals import Goal
from ...proof import Proof
from ...smt.encoding import encode
from ...smt.solving import Answer, ask_z3

_COMMENT = re.compile(r" ;.*")
_MAX_REMEMBERED = 4000
_answers: dict[str, Answer] = {}  # by script, so that a second attempt with other fresh names costs nothing


def by_solver(goal: Goal, context: Context, seconds: float) -> Proof | None:
    """z3 on a goal as it stands. Its models mean nothing here, so none is offered as a witness."""
    context.check()
    key = _COMMENT.sub("", encode(goal).text)
    answer = _answers.get(key) or ask_z3(goal, min(seconds, context.left))
    if answer.status == "timeout":
        context.wants_more_time = True
        return None
    if len(_answers) > _MAX_REMEMBERED:
        _answers.clear()
    _answers[key] = answer
    if answer.status != "unsat" or answer.script is None:
        return None
    step = f"z3 finds no values that meet the assumptions and break this ({answer.script.logic})."
    return Proof(goal, "z3", (step,), route="z3", smt=answer.script.text)


def unknowns(*terms: Term) -> list[Term]:
    """The scalar variables, entries and folds that the terms are built from."""
    found: dict[Term, None] = {}
    seen: set[Term] = set()

    def visit(term: Term) -> None:
        if term not in seen:
            seen.add(term)
            if term.op == "var" or term.op in BINDERS or any(arg.shape for arg in term.args):
                found[term] = None
            else:
                for arg in term.args:
                    visit(arg)

    for term in terms:
        visit(term)
    return list(found)


def connected(facts: Sequence[Term], conclusion: Term) -> list[Term]:
    """The facts that share an unknown with the conclusion, directly or through each other."""
    reached, waiting = set(unknowns(conclusion)), {fact: set(unknowns(fact)) for fact in facts}
    while joined := [fact for fact, parts in waiting.items() if not parts.isdisjoint(reached)]:
        reached.update(*(waiting.pop(fact) for fact in joined))
    return [fact for fact in facts if fact not in waiting]


def by_scalar_provers(goal: Goal, context: Context, seconds: float | None = None) -> Proof | None:
    """Prove the goal for all values of its entries and folds, by any method for scalars."""
    kept = Goal(tuple(connected(goal.assumptions, goal.conclusion)), goal.conclusion)
    taken = {variable.name for variable in kept.variables if not variable.shape}
    names = {}
    for part in unknowns(*kept.terms):
        if part.op != "var":
            stem = part.args[0].name if part.op == "index" and part.args[0].op == "var" else "S"
            name = next(name for k in count(1) if (name := f"{stem}_{k}") not in taken)
            taken.add(name)
            names[part] = var(name, part.kind)
    general = Goal(tuple(swap(fact, names) for fact in kept.assumptions), swap(kept.conclusion, names))
    proof = context.prove(general, seconds)
    if proof is None:
        return None
    written = ", ".join(f"`{name}` for `{part}`" for part, name in names.items())
    return Proof(goal, "any values", (f"Write {written}." if names else "Drop what is not needed.",), (proof,))
