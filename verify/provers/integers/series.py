"""Partial sums of two classical series, whose limits no induction reaches."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from ....spec.language.core.algebra import and_, build, conjuncts, eq, implies
from ....spec.language.core.terms import ONE, PI, TRUE, ZERO, Term, num
from ...kernel.goals import Goal
from ...kernel.proof import Proof
from ...toolkit.elementary import exp
from ...toolkit.folds import Loop, equal_folds, opened_with, sums_in_order
from ...toolkit.library import lemma
from ...toolkit.opening import introduced, restated
from ...toolkit.polynomials import in_lowest_terms
from ...toolkit.scheduler import Context
from ...toolkit.sequents import conditional, hence, law
from ...toolkit.steps import axiom, follows, told
from ...toolkit.unknowns import unused
from .parts import parts_of
from .unfolding.direct import DirectProver, Effort

_SHIFTS = (0, 1, -1, 2)


def prove(goal: Goal, context: Context) -> Proof | None:
    plain, settler = introduced(goal), DirectProver(context)
    facts, steps = list[Proof](), []
    for whole in parts_of([plain.conclusion], "sum"):
        _, index, start, stop, body, _ = opened_with(whole, unused(plain.terms))
        loop = Loop(index, start, stop)
        for series in _series(body, index):
            term = series.term(index + series.shift)
            factor = in_lowest_terms(body / term)
            if index in factor.free:
                continue
            if same := settler.settle(
                plain.assuming(loop.contains(index)).showing(eq(body, factor * term)), Effort.LEAN
            ):
                scaled = equal_folds("sum", loop, body, factor * term, same)
                facts.append(_below_limit(loop, series, factor, scaled))
                steps.append(f"The terms are `{factor}` times those of a series of `{term}` with sum `{series.limit}`.")
    proof = settler.settle(plain.assuming(*(fact.goal.conclusion for fact in facts)), Effort.RICH) if facts else None
    return proof and restated(goal, told(follows(plain, *facts, proof), "series", *steps))


class _Series(NamedTuple):
    """Terms that are not negative from the index `first` on, if `given` holds. A sum reads them `shift` further on."""

    term: Callable[[Term], Term]
    first: int
    shift: int
    given: Term
    limit: Term
    partial_sums: Callable[[Term], Proof]  # the lemma that bounds the sum up to an index


def _series(body: Term, index: Term) -> Iterator[_Series]:
    for shift in _SHIFTS:
        yield _Series(lambda k: 1 / k**2, 1, shift, TRUE, PI**2 / 6, lambda stop: lemma("basel", {"n": stop}))
    bases = [power.args[0] for power in parts_of([body], "pow") if power.args[1] is index]
    yield from (_exponential(base) for base in (*bases, ONE) if index not in base.free)


def _exponential(base: Term) -> _Series:
    def partial_sums(stop: Term) -> Proof:
        return lemma("exponential-series", {"a": base, "n": stop})

    return _Series(lambda k: base**k / build("factorial", k), 0, 0, base >= 0, exp(base), partial_sums)


def _below_limit(loop: Loop, series: _Series, factor: Term, scaled: Proof) -> Proof:
    """From `scaled`, that a sum is `factor` times a stretch of the series: it is at most as many times the limit."""
    index, start, stop = loop.variable, loop.start + series.shift, loop.stop + series.shift
    term, first, given = series.term(index), num(series.first), and_(series.given, start >= series.first)
    stretch, head = loop.verbatim("sum", series.term(index + series.shift)), Loop(index, first, start)
    bounds = series.partial_sums(stop)
    compare = conjuncts(bounds.goal.conclusion)[-1].op
    signed = follows(Goal((series.given, head.contains(index)), term >= 0))
    laws = (
        axiom("shifted_range", stretch, series.shift),
        axiom("split_range", Loop(index, first, stop).verbatim("sum", term), start),
    )
    below = follows(
        Goal((given,), build(compare, stretch, series.limit)),
        bounds,
        *laws,
        sums_in_order(head, ZERO, term, signed),
        axiom("empty_range", stretch),
    )

    def scaled_bound(c: Term, total: Term) -> Term:
        return and_(implies(c >= 0, total <= c * series.limit), implies(c > 0, build(compare, total, c * series.limit)))

    whole = scaled.goal.conclusion.args[0] if scaled.goal.conclusion.args else stretch
    rule = law(
        lambda c, x, total: implies(and_(eq(total, c * x), build(compare, x, series.limit)), scaled_bound(c, total)),
        factor,
        stretch,
        whole,
    )
    return hence(implies(given, scaled_bound(factor, whole)), scaled, conditional(below), rule)
