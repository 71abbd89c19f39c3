"""Methods for the limits of sequences and series."""

from ...kernel.goals import Goal
from ...toolkit.scheduler import Method


def _has_limits(goal: Goal) -> bool:
    return goal.has_functions and goal.conclusion.op != "and" and "limit" in goal.operators


METHODS = (Method("limits", "limits.method:prove", _has_limits, order=24, weight=6, takes_functions=True),)
