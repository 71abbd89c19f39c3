"""Adding up what is assumed at every index, so that neighbouring entries cancel."""

from collections.abc import Iterator

from .....spec.language.core.algebra import build, fold
from .....spec.language.core.terms import COMPARISONS, Term
from ....kernel.goals import Goal
from ....kernel.proof import Proof
from ....toolkit.scheduler import Context
from ....toolkit.steps import gap
from ..linear import Bounds
from ..tools import parts_of, unused
from ..unfolding.direct import DirectProver, Effort
from ..unfolding.facts import extreme_facts
from ..unfolding.folds import JOINS, opened
from ..unfolding.quantifiers import Universal, introduced, universals, restated, entrywise
from .principle import Induction
from .statements import general_facts, offsets, recurrences

_MAX_RANGES = 3


def prove(goal: Goal, context: Context) -> Proof | None:
    plain, settler = introduced(entrywise(goal)), DirectProver(context, spread=True)
    facts, bounds = general_facts(plain), Bounds(plain.assumptions)
    for extreme in parts_of([plain.conclusion], "minimum", "maximum"):
        inner = opened(extreme, unused(plain.terms))
        facts += universals(next(extreme_facts(inner, inner.index)))
    for start, stop in list(dict.fromkeys(_ranges(plain)))[:_MAX_RANGES]:
        for lemmas in _lemma_choices(plain, DirectProver(context)):
            known = [*facts, *(part for lemma in lemmas for part in universals(lemma.goal.conclusion))]
            sums = [total for fact in known for total in _added_up(fact, start, stop, bounds)]
            if proof := settler.settle(plain.assuming(*sums), Effort.RICH, splits=1):
                steps = tuple(f"Adding up over the range gives `{total}`." for total in sums)
                return restated(goal, gap(plain, "telescoping", steps, (*lemmas, proof)))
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


def _added_up(fact: Universal, start: Term, stop: Term, bounds: Bounds) -> Iterator[Term]:
    """The sum of a comparison over the range, or over the range moved by one, if it holds all along it."""
    if fact.body.op not in COMPARISONS or fact.body.args[0].kind == "bool" or fact.body.args[0].shape:
        return
    (index,), ((low, high),), (left, right) = fact.indices, fact.ranges, fact.body.args
    if index in start.free | stop.free:
        new = unused([start, stop, fact.body])
        index, (left, right) = new, fact.at([new])[1].args
    for shift in (0,) if len(offsets(fact)) > 1 else (0, 1):
        if bounds.proves(low <= start + shift) and bounds.proves(stop + shift <= high):
            total = fold("sum", index, start + shift, stop + shift, left - right)
            yield build("eq" if fact.body.op == "eq" else "le", total, 0)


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
