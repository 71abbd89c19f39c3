"""Adding up what is assumed at every index, so that neighbouring entries cancel."""

from collections.abc import Iterator
from functools import partial

from .....spec.language.core.algebra import build
from .....spec.language.core.terms import COMPARISONS, ZERO, Term
from ....kernel.goals import Goal
from ....kernel.proof import Proof
from ....toolkit.bounds import Bounds
from ....toolkit.deferred import deferred
from ....toolkit.folds import Loop, equal_folds, opened_with, sums_in_order
from ....toolkit.induction import Induction
from ....toolkit.opening import entrywise, introduced, restated
from ....toolkit.scheduler import Context
from ....toolkit.sequents import hence
from ....toolkit.steps import follows, told
from ....toolkit.unknowns import unused
from ..parts import parts_of
from ..unfolding.direct import DirectProver, Effort
from ..unfolding.fold_laws import bounds_its_terms
from ..unfolding.folds import JOINS
from ..unfolding.quantifiers import Universal, universals
from .statements import general_facts, offsets, recurrences

_MAX_RANGES = 3


def prove(goal: Goal, context: Context) -> Proof | None:
    plain, settler = introduced(entrywise(goal)), DirectProver(context, spread=True)
    facts, bounds = general_facts(plain), Bounds(plain.assumptions)
    extremes = [
        bounds_its_terms(opened_with(x, unused(plain.terms)))
        for x in parts_of([plain.conclusion], "minimum", "maximum")
    ]
    facts += [part for extreme in extremes for part in universals(extreme.formula)]
    for start, stop in list(dict.fromkeys(_ranges(plain)))[:_MAX_RANGES]:
        for lemmas in _lemma_choices(plain, DirectProver(context)):
            known = [*facts, *(part for lemma in lemmas for part in universals(lemma.goal.conclusion))]
            sums = [total for fact in known for total in _added_up(fact, start, stop, bounds)]
            totals = [total.goal.conclusion for total in sums]
            if proof := settler.settle(plain.assuming(*totals), Effort.RICH, splits=1):
                premises = (*lemmas, *(hence(x.formula, *x.premises()) for x in extremes), *sums, proof)
                steps = (f"Adding up over the range gives `{total}`." for total in totals)
                return restated(goal, told(follows(plain, *premises), "telescoping", *steps))
    context.stuck("the assumptions, added up over their range, do not give it")
    return None


def _ranges(goal: Goal) -> Iterator[tuple[Term, Term]]:
    """Ranges of a recurrence's index that end where the conclusion does."""
    entries = parts_of([goal.conclusion], "index")
    for whole in parts_of([goal.conclusion], *JOINS):
        yield whole.args[1], whole.args[2]
    for fact in recurrences(goal):
        for entry in entries:
            if entry.args[1].free:
                yield fact.ranges[0][0], entry.args[1] + 1 - offsets(fact)[-1]
        yield fact.ranges[0]


def _added_up(fact: Universal, start: Term, stop: Term, bounds: Bounds) -> Iterator[Proof]:
    """The sum of a comparison over the range, or over the range moved by one, if it holds all along it."""
    if fact.body.op not in COMPARISONS or fact.body.args[0].kind == "bool" or fact.body.args[0].shape:
        return
    index, ((low, high),) = unused([start, stop, fact.source, *bounds.facts]), fact.ranges
    (inside, body), op = fact.at([index]), "eq" if fact.body.op == "eq" else "le"
    gap = body.args[0] - body.args[1]

    def derive(loop: Loop) -> Proof:
        each = hence(build(op, gap, 0), bounds.given(*loop.contains(index).args).proof(inside), fact.proof_at([index]))
        return equal_folds("sum", loop, gap, ZERO, each) if op == "eq" else sums_in_order(loop, gap, ZERO, each)

    for shift in (0,) if len(offsets(fact)) > 1 else (0, 1):
        if bounds.proves(low <= start + shift) and bounds.proves(stop + shift <= high):
            loop = Loop(index, start + shift, stop + shift)
            yield deferred(Goal((*bounds.facts, fact.source), build(op, loop.sum(gap), 0)), partial(derive, loop))


def _lemma_choices(goal: Goal, settler: DirectProver) -> Iterator[list[Proof]]:
    """No lemma; then that an entry of the conclusion is the least, or greatest, so far."""
    yield []
    index, facts = unused(goal.terms), recurrences(goal)
    for entry in parts_of([goal.conclusion], "index") if facts else ():
        if len(entry.args) == 2 and entry.args[1].free and entry.kind != "bool":
            other, first = build("index", entry.args[0], index), facts[0].ranges[0][0] + offsets(facts[0])[0]
            for statement in (entry <= other, other <= entry):
                if lemma := Induction(goal.assumptions, index, statement, entry.args[1], first, -1).prove(
                    settler.settle
                ):
                    yield [lemma]
