"""A sequence without variables has no limit if its steps do not vanish. Floats propose how large they stay."""

from fractions import Fraction

from ....spec.language.core.algebra import conjuncts, not_
from ....spec.language.core.functions import apply, signature
from ....spec.language.core.table import CannotTell
from ....spec.language.core.terms import Term, num
from ...kernel.goals import Goal
from ...kernel.proof import Proof
from ...search.closed_forms.estimates import estimate
from ...search.closed_forms.numerics import UNDEFINED
from ...toolkit.instances import at
from ...toolkit.scheduler import Context
from ...toolkit.steps import axiom, follows, told
from ...toolkit.unknowns import unknown
from .limit import Limit, Tail

_START = 4
_LATER = (*range(_START, 12), 30, 31)


def prove(goal: Goal, context: Context) -> Proof | None:
    supposed = conjuncts(not_(goal.conclusion))
    for approach in (
        fact
        for fact in supposed
        if fact.op == "tends_to" and not fact.free and signature(fact.args[0])[0].kind == "int"
    ):
        if (gap := _least_step(approach.args[0])) and (proof := _refuted(approach, gap, context)):
            why = f"From some index on, the square of each step is at least `{num(gap)}`, so there is no limit."
            return told(follows(goal, proof), "divergence", why)
    return None


def _least_step(terms: Term) -> Fraction | None:
    """A bound below the squares of the steps."""
    try:
        value = estimate(terms)
        least = min((value(n + 1.0) - value(float(n))) ** 2 for n in _LATER)
    except (CannotTell, *UNDEFINED):
        return None
    return Fraction(1, 1 + int(2 / least)) if least > 1e-3 else None


def _refuted(approach: Term, gap: Fraction, context: Context) -> Proof | None:
    tail, start = Tail(Goal((approach,), approach), context), num(_START)
    (known,), n = tail.known, tail.index
    shifted = Limit(tail.by_axiom(axiom("shifted_limit", known.terms, known.value, 1), known.proof))
    later, earlier = unknown("later"), unknown("earlier")
    if (steps := tail.of_expression((later - earlier) ** 2, {later: shifted, earlier: known}, start)) is None:
        return None
    after, before = apply(known.terms, n + 1), apply(known.terms, n)
    is_series = before.op == "sum" and before.args[2] is n and n not in before.args[3].free
    step = at(before, n)[1] if is_series else after - before
    if (is_large := context.prove(Goal((start <= n,), gap <= step**2))) is None:
        return None
    premises = [is_large, *([axiom("last_term", after)] if is_series else [])]
    return follows(Goal((), not_(approach)), tail.in_order(tail.constant(num(gap)), steps, start, *premises))
