"""Showing that something exists, by naming it."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import islice

from ....spec.language.core.algebra import add, build, linear_parts
from ....spec.language.core.functions import signature
from ....spec.language.core.sorts import can_stand_for
from ....spec.language.core.terms import COMPARISONS, NUMERIC, ONE, Term, subterms
from ...kernel.goals import Goal
from ...kernel.proof import Proof
from ...toolkit.informed import Informed
from ...toolkit.instances import at, places_in, said_at
from ...toolkit.opening import introduced
from ...toolkit.scheduler import Context
from ...toolkit.steps import follows, told
from ...toolkit.unknowns import unused
from .optima import natural_points

_MOST_CANDIDATES = 6
_MOST_PARTS = 8
_ROOM = 8


def prove(goal: Goal, context: Context) -> Proof | None:
    informed, claim = Informed(goal, rounds=0), goal.conclusion
    known = informed.goal
    for candidate in islice(dict.fromkeys(_candidates(known)), _MOST_CANDIDATES):
        if proof := context.prove(known.showing(at(claim, candidate)[1]), context.left / 2):
            proof = informed.restored(follows(known, proof, said_at(claim, candidate)))
            return told(proof, "witness", f"Take `{candidate}`.")
    return None


def _candidates(goal: Goal) -> Iterator[Term]:
    wanted = signature(goal.conclusion.args[0])[0]
    if wanted.kind == "real" and not wanted.shape and (bound := _generous_bound(goal)) is not None:
        yield from bound
        return
    places = (place for term in goal.terms[::-1] for _, place in places_in(term))
    yield from (term for term in (*places, *goal.variables) if can_stand_for(term, wanted))
    if wanted.kind in NUMERIC:
        yield from natural_points(wanted, goal.conclusion)


def _generous_bound(goal: Goal) -> list[Term] | None:
    """If the goal asks for a bound, numbers far beyond all that the assumptions compare the bounded term with."""
    bound = unused(goal.terms, "b", "real")
    bounded = goal.showing(at(goal.conclusion, bound)[1])
    if bounded.conclusion.op != "forall":
        return None
    opened = introduced(bounded)
    if opened.conclusion.op not in ("le", "lt") or bound not in opened.conclusion.args:
        return None
    comparisons = (x for x in subterms(*Informed(opened).goal.terms) if x.op in COMPARISONS)
    sides = (side for x in comparisons for side in x.args if side.kind in NUMERIC and not side.shape)
    summands = {part: abs(weight) for side in sides for part, weight in linear_parts(side).items()}
    fixed = [part for part in summands if part.kind == "real" and part.free <= set(goal.variables)][:_MOST_PARTS]
    scale = _ROOM * max([Fraction(1), *summands.values()])
    size = scale * add(ONE, *(build("abs", part) for part in fixed))
    return [far if bound is opened.conclusion.args[1] else -far for far in (size, size**2)]
