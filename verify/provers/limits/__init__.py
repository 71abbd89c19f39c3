"""Methods for limits, series and integrals."""

from ....spec.language.core.terms import operators
from ...kernel.goals import Goal
from ...toolkit.scheduler import Method

CLOSED_FORMS = "closed forms"
OPERATORS = ("integral", "converges", "nearly_everywhere", "limit", "tends_to", "tends_to_infinity", "eventually")


def _has_formulas(goal: Goal) -> bool:
    if not goal.has_functions or goal.conclusion.op == "and" or goal.operators.isdisjoint(OPERATORS):
        return False
    return not operators(goal.conclusion).isdisjoint(OPERATORS) or "integral" in goal.operators


def _has_limits(goal: Goal) -> bool:
    return goal.has_functions and goal.conclusion.op != "and" and "limit" in goal.operators


def _denies_a_limit(goal: Goal) -> bool:
    return goal.conclusion.op == "not" and not goal.conclusion.free and "tends_to" in goal.operators


METHODS = (
    # It hands on a goal that says as much, so it gets the time that all the methods for that goal need.
    Method(
        CLOSED_FORMS,
        "limits.formulas:prove",
        _has_formulas,
        3,
        60,
        takes_functions=True,
        values="limits.formulas:value_of",
    ),
    Method("divergence", "limits.divergence:prove", _denies_a_limit, order=18, weight=6, takes_functions=True),
    Method("limits", "limits.method:prove", _has_limits, order=24, weight=6, takes_functions=True),
)
