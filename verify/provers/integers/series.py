"""Partial sums of two classical series, whose limits no induction reaches."""

from collections.abc import Iterator

from ....spec.language.core.algebra import and_, build, eq, implies, ne
from ....spec.language.core.terms import ONE, PI, Term
from ...kernel.goals import Goal
from ...kernel.proof import Proof
from ...toolkit.polynomials import divisors
from ...toolkit.scheduler import Context
from ...toolkit.steps import gap
from .tools import parts_of, simplified, unused
from .unfolding.direct import DirectProver, Effort
from .unfolding.folds import opened
from .unfolding.quantifiers import introduced, restated

_SHIFTS = (0, 1, -1, 2)


def prove(goal: Goal, context: Context) -> Proof | None:
    plain, settler = introduced(goal), DirectProver(context)
    facts, steps, premises = [], [], []
    for whole in parts_of([plain.conclusion], "sum"):
        inner = opened(whole, unused(plain.terms))
        in_range = plain.assuming(inner.start <= inner.index, inner.index < inner.stop)
        for term, condition, limit in _series(inner.body, inner.index, inner.start):
            factor = simplified(inner.body / term)
            if inner.index in factor.free:
                continue
            same = and_(eq(inner.body, factor * term), *(ne(x, 0) for x in divisors(factor)))
            if proof := settler.settle(in_range.showing(same), Effort.LEAN):
                facts.append(implies(and_(condition, factor >= 0), whole <= factor * limit))
                if limit.op != "exp":  # infinitely many positive terms are left out
                    facts.append(implies(and_(condition, factor > 0), whole < factor * limit))
                steps.append(f"The terms are `{factor}` times those of a series of `{term}` with sum `{limit}`.")
                premises.append(proof)
    proof = settler.settle(plain.assuming(*facts), Effort.RICH) if facts else None
    return None if proof is None else restated(goal, gap(plain, "series", tuple(steps), (*premises, proof)))


def _series(body: Term, index: Term, start: Term) -> Iterator[tuple[Term, Term, Term]]:
    """Terms that are not negative under a condition, the condition, and the sum of all of them."""
    for shift in _SHIFTS:
        yield 1 / (index + shift) ** 2, start + shift >= 1, PI**2 / 6
    bases = [power.args[0] for power in parts_of([body], "pow") if power.args[1] is index]
    for base in (*bases, ONE):
        if index not in base.free:
            yield base**index / build("factorial", index), and_(start >= 0, base >= 0), build("exp", base)
