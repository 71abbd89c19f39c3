"""Inequalities between integrals over one interval, from the same inequality between their integrands."""

from contextlib import suppress

from .....spec.language.core.algebra import add
from .....spec.language.core.functions import apply
from .....spec.language.core.intervals import is_finite
from .....spec.language.core.terms import ONE, ZERO, Term, subterms
from ....kernel.proof import Proof
from ....toolkit.scope import Scope
from ....toolkit.solve_for import linear_in
from ....toolkit.steps import axiom, told
from ..asymptotics.far import Stuck
from .interval import Interval
from .values import integrated


def by_integrands(scope: Scope, claim: Term) -> Proof | None:
    """For `a <= b`. What is no integral is spread evenly over the interval."""
    totals = [part for part in subterms(claim) if part.op == "integral"]
    if claim.op != "le" or len({total.args[1:] for total in totals}) != 1:
        return None
    interval, rest, parts = Interval(scope, totals[0]), claim.args[1] - claim.args[0], []
    for total in totals:
        if (found := linear_in(rest, total)) is None:
            return None
        parts.append((found[0], apply(total.args[0], interval.x)))
        rest = found[1]
    with suppress(Stuck):
        steps = [integrated(scope, total).proof for total in totals]
        if rest is not ZERO and is_finite(interval.low) and is_finite(interval.high):
            parts.append((rest / (interval.high - interval.low), ONE))
            steps.append(integrated(scope, interval.of(ONE)).proof)
        body = add(*(weight * part for weight, part in parts))
        steps += [interval.linear(parts, *steps), interval.by_axiom(axiom("nonnegative_mean", interval.of(body)))]
        if proof := scope.assuming(*(step.goal.conclusion for step in steps)).holds(claim):
            return told(
                scope.deduce(claim, *steps, proof), "monotonicity", f"`{body}` is never negative between the ends."
            )
    return None
