"""The method for goals about random variables. It turns them into goals about numbers and arrays."""

from ....spec.language.core.operators.chance import OVER_OUTCOMES
from ...kernel.goals import Goal
from ...toolkit.scheduler import Method


def _is_about_chance(goal: Goal) -> bool:
    return goal.has_functions and not goal.operators.isdisjoint(OVER_OUTCOMES)


METHODS = (
    Method(
        "expectations",
        "chance.method:prove",
        _is_about_chance,
        order=2,
        exclusive=True,
        takes_functions=True,
        values="chance.method:value_of",
    ),
)
