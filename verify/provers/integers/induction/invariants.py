"""Simple invariants of a recurrence: signs, bounds that the first entries meet, monotonicity and linear growth.

All candidates are assumed together, and those that do not survive a step are dropped until the rest do
(Flanagan and Leino's Houdini).
"""

from collections.abc import Iterator
from dataclasses import replace

from .....spec.language.core.algebra import and_, build, conjuncts, implies, swap
from .....spec.language.core.terms import COMPARISONS, ONE, TRANSCENDENTAL, TRUE, ZERO, Term
from ....kernel.goals import Goal
from ....kernel.proof import Proof
from ....toolkit.folds import put
from ....toolkit.induction import Induction
from ....toolkit.polynomials import atoms, in_lowest_terms
from ....toolkit.solve_for import solved_for
from ....toolkit.steps import follows, told
from ....toolkit.unknowns import unused
from ..parts import parts_of
from ..unfolding.direct import DirectProver, Effort
from ..unfolding.quantifiers import Universal
from .statements import offsets, order, recurrences

_MAX_CANDIDATES = 32
_MAX_PARAMETERS = 3


def invariants(goal: Goal, settler: DirectProver) -> list[Proof]:
    """Proofs that some invariants hold along the whole recurrence, from each end of which something is assumed."""
    facts = recurrences(goal)
    if not facts:
        return []
    index, (start, stop) = unused(goal.terms), facts[0].ranges[0]
    ends = (start + offsets(facts[0])[0], stop + offsets(facts[0])[-1] - 1)
    at_start, at_end = (any(x.args[1] - end is ZERO for x in _entries(goal.assumptions)) for end in ends)
    proofs = []
    for direction in [1] * (at_start or not at_end) + [-1] * at_end:
        first, last = ends[::direction]
        frame = Induction(goal.assumptions, index, TRUE, first, last, direction, order(goal))
        proofs.append(_surviving(list(dict.fromkeys(_candidates(goal, facts, frame))), frame, settler))
    return [proof for proof in proofs if proof is not None]


def _surviving(candidates: list[Term], frame: Induction, settler: DirectProver) -> Proof | None:
    def holds(part: Goal) -> bool:
        return settler.settle(part, Effort.LEAN) is not None

    def each(goal: Goal) -> Proof | None:
        proofs = [settler.settle(goal.showing(part), Effort.LEAN) for part in conjuncts(goal.conclusion)]
        step = "Each part is shown on its own."
        return None if None in proofs else told(follows(goal, *filter(None, proofs)), "each part", step)

    alive = [one for one in candidates[:_MAX_CANDIDATES] if all(map(holds, replace(frame, statement=one).bases))]
    following = frame.index + frame.direction * frame.depth
    while alive:
        joint = replace(frame, statement=and_(*alive))
        step = joint.step
        kept = [one for one in alive if holds(step.showing(put(one, {frame.index: following})))]
        if len(kept) == len(alive):
            return joint.prove(each)
        alive = kept
    return None


def _entries(terms: tuple[Term, ...]) -> list[Term]:
    return [part for part in parts_of(terms, "index") if len(part.args) == 2 and part.kind != "bool"]


def _candidates(goal: Goal, facts: list[Universal], frame: Induction) -> Iterator[Term]:
    index, first = frame.index, frame.first
    arrays = dict.fromkeys(
        entry.args[0]
        for fact in facts
        for entry in _entries((fact.body,))
        if entry.args[1] - fact.indices[0] - offsets(fact)[:: frame.direction][-1] is ZERO
    )
    moving = {build("index", array, first): build("index", array, index) for array in arrays}
    for entry in moving.values():
        yield from (entry > 0, entry >= 0)
    for fact in goal.assumptions:
        moved = fact if fact.height or parts_of([fact], *TRANSCENDENTAL) else swap(fact, moving)
        if index in moved.free and all(index in entry.free for entry in _entries((moved,))):
            yield from _weakenings(moved)
    for recurrence in facts:
        yield from _linear_growth(recurrence, frame)
    parameters = [x for x in goal.variables if x.kind == "real" and not x.shape and x in goal.conclusion.free]
    for initial, entry in moving.items():
        for bound in (initial, ONE, *parameters[:_MAX_PARAMETERS]):
            yield from (entry <= bound, entry >= bound)
        following = put(entry, {index: index + frame.direction})
        inside = frame.ordered(index + frame.direction, frame.last)
        yield from (entry <= 0, implies(inside, entry <= following), implies(inside, following <= entry))
    for low, high in zip(list(moving.values()), list(moving.values())[1:], strict=False):
        yield from (low <= high, high <= low)


def _weakenings(fact: Term) -> list[Term]:
    if fact.op == "eq" and fact.args[0].kind != "bool" and not fact.args[0].shape:
        return [fact.args[0] <= fact.args[1], fact.args[0] >= fact.args[1]]
    return [fact, fact.args[0] <= fact.args[1]] if fact.op == "lt" else [fact]


def _linear_growth(fact: Universal, frame: Induction) -> Iterator[Term]:
    """Where a quantity obeys `E(k + 1) = rate*E(k) + drift`, the solution as a bound from either side."""
    if fact.body.op not in COMPARISONS or fact.body.args[0].kind == "bool":
        return
    (own,), gap = fact.indices, fact.body.args[0] - fact.body.args[1]
    moving = [atom for atom in atoms(gap) if own in atom.free]
    for quantity in moving if len(moving) == 2 else ():
        later = put(quantity, {own: own + frame.direction})
        following = solved_for(gap, later)
        reach = offsets(replace(fact, body=quantity))[:: frame.direction]
        if following is None or not reach:
            continue
        drift = in_lowest_terms(swap(following, {quantity: ZERO}))
        rate = in_lowest_terms((following - drift) / quantity)
        if own in rate.free | drift.free:
            continue
        current, initial = (put(quantity, {own: place - reach[0]}) for place in (frame.index, frame.first))
        count = frame.direction * (frame.index - frame.first)
        fixed = ZERO if drift is ZERO or rate is ONE else drift / (1 - rate)
        solution = initial + count * drift if rate is ONE else fixed + rate**count * (initial - fixed)
        inside = TRUE if len(reach) == 1 else frame.ordered(frame.index + reach[-1] - reach[0], frame.last)
        yield from (implies(inside, current <= solution), implies(inside, current >= solution))
