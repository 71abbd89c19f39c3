"""Sums of values of functions. Normal forms know that they are linear, but not how many terms they have."""

from ....spec.language.core.algebra import eq
from ....spec.language.core.terms import ONE, subterms
from ...kernel.goals import Goal
from ...kernel.proof import Proof
from ...toolkit import folds
from ...toolkit.scheduler import Context
from ...toolkit.steps import follows, told


def prove(goal: Goal, context: Context) -> Proof | None:
    claim = eq(*map(context.forms.of, goal.conclusion.args))
    counts = [folds.count(*part.args[1:3]) for part in subterms(claim) if part.op == "sum" and part.args[3] is ONE]
    if not counts:
        return None
    counted = goal.assuming(*(count.goal.conclusion for count in counts)).showing(claim)
    proof = context.prove(counted, only=("z3", "instantiation"))
    return proof and told(follows(goal, *counts, proof), "number of terms", "Split the sums, and count constant terms.")
