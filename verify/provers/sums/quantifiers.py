"""Conclusions about every index, and assumptions used at the indices that matter."""

from ....spec.language.algebra import and_, conjuncts, disjuncts, implies, not_, or_, rewrite
from ....spec.language.binders import fresh
from ....spec.language.entries import by_entries
from ....spec.language.terms import Term
from ...context import Context
from ...goals import Goal
from ...proof import Proof
from .instances import QUANTIFIERS, at, folds_in, instances
from .scalars import by_scalar_provers, by_solver


def generic_index(goal: Goal, context: Context) -> Proof | None:
    """Prove `all(...)`, alone or after `implies`, at an index of which only the range is known."""
    parts = disjuncts(goal.conclusion)
    every = next(part for part in parts if part.op == "all" or (part.op == "not" and part.args[0].op == "any"))
    place = fresh("i", "int")
    inside, body = at(every if every.op == "all" else every.args[0], place)
    others = [not_(part) for part in parts if part is not every]
    inner = Goal((*goal.assumptions, *others, inside), body if every.op == "all" else not_(body))
    proof = context.prove(inner)
    return None if proof is None else Proof(goal, "generic index", (f"Take any `{place}` with `{inside}`.",), (proof,))


def instantiate(goal: Goal, context: Context) -> Proof | None:
    """Use what is assumed of every index at the indices in the goal."""
    known = [by_entries(fact) for fact in goal.assumptions]
    claim = by_entries(goal.conclusion)
    premises: list[Proof] = []
    for total in folds_in(claim, ops=("sum", "prod")):
        place = fresh("i", "int")
        inside, body = at(total, place)
        for sign in (body > 0, body >= 0):
            if proof := context.prove(Goal((*known, inside), sign), only=("z3", "instances")):
                premises.append(proof)
                some = total.args[1] < total.args[2]
                known += [total >= 0, *([implies(some, total > 0)] if sign.op == "lt" else [])]
                break
    facts = instances([*known, not_(claim)], [claim, *known])
    inner = Goal((*known, *facts), claim)
    proof = by_solver(inner, context, context.left / 2)
    if proof is None:
        true = {fact: and_() for fact in known if fact.op in QUANTIFIERS}
        plain = [rewrite(fact, true.get) for fact in (*known, *facts)]
        settled = [_settled(fact, inner, context) for fact in conjuncts(and_(*plain))]
        proof = by_scalar_provers(Goal(tuple(settled), claim), context)
    step = "Use what is known of every index at the indices that occur here."
    return None if proof is None else Proof(goal, "instances", (step,), (*premises, proof))


def _settled(fact: Term, goal: Goal, context: Context) -> Term:
    """The fact without range conditions that are known to be met."""
    bounds = tuple(part for part in goal.assumptions if not part.height and part.args and part.args[0].kind == "int")
    parts = disjuncts(fact)
    if len(parts) > 1 and not parts[0].height and by_solver(Goal(bounds, not_(parts[0])), context, 0.3):
        return or_(*parts[1:])
    return fact
