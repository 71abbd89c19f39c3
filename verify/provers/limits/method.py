"""Find each limit that a goal mentions, and go on with its value or its bounds."""

from ....spec.language.core.algebra import eq
from ....spec.language.core.functions import signature
from ....spec.language.core.intervals import tends_to
from ....spec.language.core.terms import Term, make, subterms
from ...kernel.goals import Goal
from ...kernel.proof import Proof
from ...toolkit.scheduler import Context
from ...toolkit.steps import axiom, follows, told
from .limit import Limit
from .sequences import Sequences


def prove(goal: Goal, context: Context) -> Proof | None:
    sequences, claim = Sequences(goal, context), goal.conclusion
    steps: list[Proof] = []
    for limit in (part for part in subterms(claim) if part.op == "limit" and _is_of_a_sequence(part)):
        (terms,) = limit.args
        if (found := sequences.limit_of(terms)) is None:
            context.stuck(f"nothing shows that `{limit}` exists")
            return None
        approach, exists = tends_to(terms, found.value), tends_to(terms, limit)
        steps += [found.proof, axiom("unique_limit", approach)]
        steps += [axiom("equal_arguments", approach, exists)] * (approach is not exists)
        steps.append(follows(goal.showing(make("and", exists, eq(limit, found.value))), *steps))
        if claim is not exists and found.value.op == "limit":
            steps += sequences.bounds_on(found)
    for fact in goal.assumptions if claim.op != "tends_to" else ():
        if fact.op == "tends_to" and _is_of_a_sequence(fact) and fact.args[1] not in subterms(claim) and not steps:
            steps += sequences.bounds_on(Limit(follows(goal.showing(fact))))
    if not steps:
        return None
    if claim.op == "tends_to" and claim.args[1] is make("limit", claim.args[0]):
        return told(follows(goal, *steps), "convergence", "The limit exists by the laws of limits.")
    facts = [step.goal.conclusion for step in steps if step.goal.assumptions == goal.assumptions]
    rest = context.prove(goal.assuming(*facts), without=("limits",))
    return rest and told(follows(goal, *steps, rest), "limits", "Pass to the limit.")


def _is_of_a_sequence(term: Term) -> bool:
    return signature(term.args[0])[0].kind == "int"
