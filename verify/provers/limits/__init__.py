"""Methods for the limits of sequences and series."""

from ...kernel.goals import Goal
from ...toolkit.scheduler import Method


def _has_limits(goal: Goal) -> bool:
    return goal.has_functions and goal.conclusion.op != "and" and "limit" in goal.operators


def _denies_a_limit(goal: Goal) -> bool:
    return goal.conclusion.op == "not" and not goal.conclusion.free and "tends_to" in goal.operators


METHODS = (
    Method("divergence", "limits.divergence:prove", _denies_a_limit, order=18, weight=6, takes_functions=True),
    Method("limits", "limits.method:prove", _has_limits, order=24, weight=6, takes_functions=True),
)
