"""Bounds after any number of steps: try each plan that the bound suggests, first briefly."""

from collections.abc import Iterator
from itertools import takewhile

from ....spec.language.core.terms import ONE, Term, operators
from ...kernel.goals import Goal
from ...kernel.proof import Proof
from ...toolkit.informed import Informed
from ...toolkit.scheduler import Context
from ...toolkit.sequents import assumed
from ...toolkit.steps import follows, told
from .fitting import fitted_plans
from .invariants import invariants
from .lifting import Lift, Reduction
from .margins import collected, simplified
from .moments import Effort, Moment
from .plans import Bound
from .reading import folds_in, horizons, is_over_time
from .squares import by_squares

_MAX_PLANS = 6
_MAX_FULL = 2
_MAX_SUMS = 3


def prove(goal: Goal, context: Context) -> Proof | None:
    moment, claim = Moment.of(goal, context), goal.conclusion
    if claim.op == "eq":
        ways = (prove(goal.showing(a <= b), context) for a, b in (claim.args, claim.args[::-1]))
        both = list(takewhile(bool, ways))
        return follows(goal, *filter(None, both)) if len(both) == 2 else None
    if squared := by_squares(moment, claim):
        return squared
    lemmas = invariants(moment, claim)
    moment = moment.assuming(*(lemma.goal.conclusion for lemma in lemmas))
    lifts = _lifts(moment, claim)
    if lifts:
        context.stuck(f"it is not shown that each step gives `{lifts[0].step.claim}`")
    proof = next(filter(None, _attempts(moment, claim, lifts)), None)
    return proof and follows(goal, *lemmas, proof)


def _bounds(moment: Moment, claim: Term) -> list[Bound]:
    return [Bound(moment, claim, last) for last in horizons(Goal(moment.given, claim))[:2]]


def _lifts(moment: Moment, claim: Term) -> list[Lift]:
    plans = (plan for bound in _bounds(moment, claim) for plan in list(dict.fromkeys(bound.plans()))[:_MAX_PLANS])
    return [Lift(moment, claim, plan) for plan in plans]


def _attempts(moment: Moment, claim: Term, lifts: list[Lift]) -> Iterator[Proof | None]:
    """A plan whose step is proved gets more effort first."""
    yield from (lift.proof(Effort.QUICK) for lift in lifts)
    early = [lift for lift in lifts if lift.has_step and lift.plan.ratio is not ONE]
    yield from (lift.proof(Effort.FULL) for lift in early)
    yield from _with_known_sums(moment, claim)
    for bound in _bounds(moment, claim):
        yield from (Lift(moment, claim, plan).proof(Effort.QUICK) for plan in fitted_plans(bound, claim))
    late = sorted((lift for lift in lifts if lift not in early), key=lambda lift: not lift.has_step)
    yield from (lift.proof(Effort.FULL) for lift in late[:_MAX_FULL] if lift.has_step or not _is_settled(lift, moment))


def _is_settled(lift: Lift, moment: Moment) -> bool:
    """Whether its step is one about a smooth or convex function that the quick attempt would have proved."""
    has_property = any(fact.op in ("convex", "strongly_convex", "smooth") for fact in moment.given)
    return has_property and operators(lift.step.claim).isdisjoint({"sum", "log", "exp", "abs", "min", "max"})


def _with_known_sums(moment: Moment, claim: Term) -> Iterator[Proof | None]:
    """Take away a multiple of an assumed bound on a sum, and follow what is left step by step."""

    def has_sum(term: Term) -> bool:
        return any(part.op == "sum" and is_over_time(part, moment.slots) for part in folds_in(term))

    def briefly(here: Moment, rest: Term) -> Proof | None:
        return next(filter(None, (lift.proof(Effort.QUICK) for lift in _lifts(here, rest))), None)

    is_hidden = any(fact.op == "forall" and fact not in moment.timed and has_sum(fact) for fact in moment.given)
    informed = Informed(Goal(moment.given, claim), unfolding=()) if is_hidden else None
    facts = [x for x in (informed.goal.assumptions if informed else moment.given) if x.op == "le" and has_sum(x)]
    margin = claim.args[1] - claim.args[0]
    for fact in facts[::-1][:_MAX_SUMS]:
        if (weight := _cancelling(claim, fact)) is not None:
            rest = Reduction(moment.assuming(fact), margin, margin)
            rest.subtract(weight, assumed(fact))
            if proof := rest.proof(claim, briefly):
                proof = informed.restored(proof) if informed else moment.deduce(claim, proof)
                yield told(proof, "comparison", f"Compare it with `{fact}`.")


def _cancelling(claim: Term, fact: Term) -> Term | None:
    """The multiple of the fact that shares a term with the claim, on the larger side if possible."""
    for side in (1, 0):
        wanted, known = (collected(x.args[side]) for x in (claim, fact))
        for quantity in sorted((x for x in wanted if x in known), key=lambda x: -x.size):
            return simplified(wanted[quantity] / known[quantity])
    return None
