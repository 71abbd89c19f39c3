"""A product with a constant factor that may be 0, such as the root in front of a density."""

from ....spec.language.core.algebra import eq
from ....spec.language.core.terms import ZERO
from ...kernel.goals import Goal
from ...kernel.proof import Proof
from ...toolkit.equations import equal
from ...toolkit.rewriting import rewritten_where
from ...toolkit.scheduler import Context
from ...toolkit.scope import Scope
from ...toolkit.steps import follows, told
from . import root_factors


def prove(goal: Goal, context: Context) -> Proof | None:
    root, scope = next(root_factors(goal)), Scope.of(goal, context)
    if scope.holds(root > 0) or (signed := scope.holds(root >= 0)) is None:
        return None
    vanishing = scope.assuming(eq(root, 0))
    step = rewritten_where(
        vanishing, goal.conclusion, lambda x: x is root, lambda inner, x: equal(inner, x, ZERO) if x is root else None
    )
    cases = context.prove_all([goal.assuming(root > 0), vanishing.goal(step.after)])
    if cases is None:
        return None
    proof = follows(goal, signed, cases[0], vanishing.deduce(goal.conclusion, step.proof, cases[1]))
    return told(proof, "constant factor", f"Either `{root}` is positive and has a logarithm, or it is 0.")
