"""The entry points that `METHODS` names."""

from ....spec.language.terms import Term
from ...context import Context
from ...goals import Goal
from ...proof import Proof
from .preparation import run
from .refinement import by_bounds, by_identity
from .region import Region


def _no_deeper(region: Region, formula: Term) -> Proof | None:
    return None


def identity(goal: Goal, context: Context) -> Proof | None:
    return run(by_identity, goal, context, _no_deeper)


def known_bounds(goal: Goal, context: Context) -> Proof | None:
    return run(by_bounds, goal, context, _no_deeper)
