"""Open the goal, use its quantifiers at the points that it mentions, and hand on what is left."""

from ....spec.language.core.algebra import not_
from ...kernel.goals import Goal
from ...kernel.proof import Proof
from ...toolkit.abstraction import Abstraction
from ...toolkit.instances import Instances, with_witnesses
from ...toolkit.opening import introduced, restated
from ...toolkit.scheduler import Context
from ...toolkit.scope import by_solver
from ...toolkit.steps import told

# Definitions that quantify only over points, so that matching finds their instances.
_UNFOLDED = ("smooth", "differentiable", "lipschitz", "subgradient", "increasing")


def prove(goal: Goal, context: Context) -> Proof | None:
    plain = introduced(goal)
    instances = Instances([*plain.assumptions, not_(plain.conclusion)], unfolding=_UNFOLDED)
    facts = instances.near(plain.terms[::-1])
    informed = plain.assuming(*facts)
    proof = by_solver(informed, context) or _without_functions(informed, context)
    if proof is None:
        return None
    proof = with_witnesses(plain, instances.witnesses, *map(instances.proof_of, facts), proof)
    return restated(goal, told(proof, "instantiation", "Use the assumptions at the points that occur."))


def _without_functions(goal: Goal, context: Context) -> Proof | None:
    abstraction = Abstraction(goal, context.forms)
    proof = None if abstraction.goal.has_functions else context.prove(abstraction.goal)
    return proof and abstraction.restored(proof)
