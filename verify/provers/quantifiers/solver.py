"""Handing a goal to z3 with its quantifiers."""

from contextlib import suppress

from ....spec.language.core.terms import subterms
from ...kernel.errors import TooLarge
from ...kernel.goals import Goal
from ...kernel.proof import Proof
from ...kernel.rules import unfolded
from ...toolkit.grounding import has_fixed_parts
from ...toolkit.scheduler import Context
from ...toolkit.steps import axiom, by_unfolding, follows, told

# Their definitions have no tolerances, which a solver could only get lost in.
_DEFINED = ("lipschitz", "subgradient", "increasing", "convex", "convex_set", "differentiable")
_MOST_SECONDS = 1.5  # what it has not found by then, it hardly ever finds


def prove(goal: Goal, context: Context) -> Proof | None:
    definitions = [axiom("definition", part) for part in subterms(*goal.terms) if part.op in _DEFINED]
    informed = asked = goal.assuming(*(definition.goal.conclusion for definition in definitions))
    with suppress(TooLarge):
        asked = unfolded(informed, "fixed size") if has_fixed_parts(informed) else informed
    seconds = min(_MOST_SECONDS, context.left)
    proof, status = context.session.oracle.ask_with_quantifiers(asked, seconds)
    context.wants_more_time = status == "timeout" and seconds < _MOST_SECONDS
    if proof is None:
        return None
    proof = told(proof, "z3", "z3 derives it from instances of the quantified assumptions.", route="z3")
    return follows(goal, *definitions, proof if asked is informed else by_unfolding(informed, "fixed size", proof))
