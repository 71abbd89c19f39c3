"""A comparison of numbers, as a bound on one of its parts."""

from collections.abc import Collection, Iterator
from itertools import islice
from typing import Literal

from .....spec.language.core.algebra import build, swap
from .....spec.language.core.terms import Term, subterms
from ....kernel.goals import Goal
from ....kernel.proof import Proof
from ....toolkit.scheduler import Context
from ....toolkit.solve_for import solutions
from ....toolkit.steps import follows, told
from ....toolkit.unknowns import unknown
from .known import parts_with

_MAX_SOLUTIONS = 2
_SECONDS = 0.3
_PLACE = unknown("threshold")


def thresholds(goal: Goal, part: Term, context: Context, *, above: bool) -> Iterator[Term]:
    """Bounds on the part, from above or from below, each of which gives the conclusion by arithmetic alone."""
    claim = goal.conclusion
    if claim.op in ("lt", "le"):
        gap = swap(claim.args[1] - claim.args[0], {part: _PLACE})
        for value, _ in islice(solutions(gap, _PLACE), _MAX_SOLUTIONS):
            bound = build(claim.op, part, value) if above else build(claim.op, value, part)
            if bound.op == claim.op and context.quickly(goal.assuming(bound), _SECONDS):
                yield bound


def by_signs(goal: Goal, context: Context, operators: Collection[str]) -> Proof | None | Literal[False]:
    """An equation as two bounds, and `abs`, `min` or `max` of these operators by cases. False if it has neither."""
    claim = goal.conclusion
    if claim.op == "eq" and not claim.args[0].shape:
        proofs = context.prove_all([goal.showing(a <= b) for a, b in (claim.args, claim.args[::-1])])
        return None if proofs is None else told(follows(goal, *proofs), "two bounds", "Neither side exceeds the other.")
    for part in subterms(claim) if claim.op in ("lt", "le") else ():
        if part.op in ("abs", "min", "max") and _is_to_be_small(claim, part) and parts_with(operators, part):
            values = (part.args[0], -part.args[0]) if part.op == "abs" else part.args
            if (proofs := context.prove_all([goal.showing(swap(claim, {part: x})) for x in values])) is None:
                return None
            return told(follows(goal, *proofs), "cases", f"Take each value that `{part}` may have.")
    return False


def _is_to_be_small(claim: Term, part: Term) -> bool:
    """Whether it stands where each of its values must meet the bound."""
    return part in subterms(claim.args[part.op == "min"])
