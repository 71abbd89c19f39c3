"""The entry points that `METHODS` names."""

from functools import partial

from ....spec.language.core.terms import Term
from ...kernel.goals import Goal
from ...kernel.proof import Proof
from ...toolkit.scheduler import Context
from .guessing.search import Search
from .preparation import over_the_reals, run
from .refinement import by_bounds, by_identity
from .region import Region
from .rules.covering import by_boxes

_FAIR_SECONDS = 0.65


def identity(goal: Goal, context: Context) -> Proof | None:
    return run(by_identity, goal, context, partial(over_the_reals, Search().side_condition))


def known_bounds(goal: Goal, context: Context) -> Proof | None:
    return run(by_bounds, goal, context, partial(over_the_reals, Search().side_condition))


def calculus(goal: Goal, context: Context) -> Proof | None:
    offered = context.memo("seconds offered to calculus")
    offered[goal] = offered.get(goal, 0) + context.left
    proof = _by_search(goal, context, allows_gaps=False)
    if not context.wants_more_time:
        offered.pop(goal, None)
    return proof


def with_limits(goal: Goal, context: Context) -> Proof | None:
    """Calculus again, now also with the steps that the kernel cannot check. It waits until that has had a fair try."""
    if context.memo("seconds offered to calculus").get(goal, _FAIR_SECONDS) < _FAIR_SECONDS:
        context.wants_more_time = True
        return None
    return _by_search(goal, context, allows_gaps=True)


def _by_search(goal: Goal, context: Context, *, allows_gaps: bool) -> Proof | None:
    search = Search()
    prover, deeper = partial(over_the_reals, search.prove), partial(over_the_reals, search.side_condition)
    proof = run(prover, goal, context, deeper, allows_gaps=allows_gaps)
    if proof is None:
        context.stuck("no chain of derivatives, cases and Taylor bounds settles the sign")
    return proof


def subdivision(goal: Goal, context: Context) -> Proof | None:
    return run(partial(over_the_reals, _by_boxes), goal, context, lambda region, claim: None)


def _by_boxes(region: Region, claim: Term) -> Proof | None:
    step = by_boxes(region, claim)
    if step is None:
        region.workspace.context.stuck("the region is not bounded, or the claim is too nearly tight on it")
    return None if step is None else step.proof(region.goal(claim))
