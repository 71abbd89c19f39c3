"""Methods for quantifiers over whole types, and for what follows from the definitions of properties."""

from ...kernel.goals import Goal
from ...toolkit.scheduler import Method

_QUANTIFIED = ("forall", "exists", "supremum", "infimum", "lipschitz", "increasing", "convex_set")


def _has_quantifiers(goal: Goal) -> bool:
    return goal.conclusion.op != "and" and not goal.operators.isdisjoint(_QUANTIFIED)


METHODS = (
    Method(
        "instantiation",
        "quantifiers.instantiation:prove",
        lambda goal: goal.has_functions and goal.conclusion.op != "and",
        order=26,
        weight=2,
        takes_functions=True,
    ),
    Method("z3 with quantifiers", "quantifiers.solver:prove", _has_quantifiers, order=45, takes_functions=True),
)
