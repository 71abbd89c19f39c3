"""Whether an integrand is defined between the ends, but for a few points."""

from contextlib import suppress
from fractions import Fraction
from itertools import pairwise

from .....spec.language.core.algebra import not_
from .....spec.language.core.intervals import inside, is_finite
from .....spec.language.core.terms import ZERO, Term
from ....kernel.proof import Proof
from ....toolkit.instances import with_witnesses, witness_of
from ....toolkit.scope import Scope
from ....toolkit.sequents import assumed
from ....toolkit.steps import axiom
from ..asymptotics.far import Stuck
from .interval import Interval
from .values import special_points

_NEAR = Fraction(1, 16)


def nearly_everywhere_or_not(scope: Scope, claim: Term) -> Proof:
    """A proof of the claim, or of its negation. Raises `Stuck`."""
    interval = Interval(scope, claim)
    x, condition = interval.x, interval.body
    if interval.inner.holds(condition):
        return interval.by_axiom(axiom("few_exceptions", claim, ()))
    points = special_points(scope, x, condition)
    inner = tuple(point for point in points if not scope.holds(not_(inside(point, interval.low, interval.high))))
    with suppress(Stuck):
        return interval.by_axiom(axiom("few_exceptions", claim, inner))
    places = [*filter(is_finite, claim.args[1:]), *points] or [ZERO]
    for low, high in (
        pair for place in places for pair in pairwise((place - 1, place - _NEAR, place, place + _NEAR, place + 1))
    ):
        if fails := scope.assuming(inside(x, low, high)).holds(not_(condition)):
            with suppress(Stuck):
                there = Interval(scope.assuming(claim), claim).by_axiom(axiom("somewhere_between", claim, low, high))
                steps = there, assumed(witness_of(x, there.goal.conclusion)), fails
                return with_witnesses(scope.goal(not_(claim)), {x: there.goal.conclusion}, *steps)
    raise Stuck(f"nothing shows that `{condition}` between the ends")
