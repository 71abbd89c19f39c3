"""Suprema and infima for which the assumptions or earlier steps give a bound, and a point that attains it.

The parts are matched as they stand and never opened, so they may be as large as they like.
"""

from collections.abc import Iterator

from ....spec.language.core.algebra import conjuncts, implies
from ....spec.language.core.functions import apply, forall, parameter, signature
from ....spec.language.core.sorts import can_stand_for
from ....spec.language.core.terms import Term, subterms
from ...kernel.goals import Goal
from ...kernel.proof import Proof
from ...toolkit.instances import BOUNDS, at, said_at
from ...toolkit.scheduler import Context
from ...toolkit.steps import follows, told
from .optima import attained_at, domain_parts, within


def prove(goal: Goal, context: Context) -> Proof | None:
    claim = goal.conclusion
    for extreme in dict.fromkeys(
        x for x in subterms(claim, *context.session.aims, into_binders=True) if x.op in BOUNDS
    ):
        for point, best in _attaining(goal, extreme):
            attained, why = attained_at(goal, extreme, point, best), f"`{extreme}` is attained at `{point}`."
            if claim in domain_parts(extreme) or (claim.op == "eq" and set(claim.args) == {extreme, best}):
                return told(follows(goal, attained), "attained bound", why)
            if _says_attained(claim, extreme, point):
                return told(follows(goal, attained, said_at(claim, point)), "attained bound", why)
    return None


def _attaining(goal: Goal, extreme: Term) -> Iterator[tuple[Term, Term]]:
    """Each variable that is known to be in the set and to do best, with its value."""
    (function, members), x, known = extreme.args, parameter(extreme.args[0]), set(goal.assumptions)
    for point in (x for x in goal.variables if can_stand_for(x, signature(function)[0])):
        value = apply(function, point)
        equal = [side for fact in goal.assumptions if fact.op == "eq" and value in fact.args for side in fact.args]
        for best in dict.fromkeys([*equal, value]) if known.issuperset(conjuncts(apply(members, point))) else ():
            if forall(x, implies(apply(members, x), within(extreme, apply(function, x), best))) in known:
                yield point, best


def _says_attained(claim: Term, extreme: Term, point: Term) -> bool:
    if claim.op != "exists" or not can_stand_for(point, signature(claim.args[0])[0]):
        return False
    value, is_member = (apply(part, point) for part in extreme.args)
    rest = set(conjuncts(at(claim, point)[1])).difference(conjuncts(is_member))
    return all(part.op == "eq" and set(part.args) == {value, extreme} for part in rest)
