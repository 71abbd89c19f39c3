"""Simple invariants of a recurrence: signs, bounds that the first entries meet, and linear growth.

All candidates are assumed together, and those that do not survive a step are dropped until the rest do
(Flanagan and Leino's Houdini).
"""

from collections.abc import Iterator
from dataclasses import replace

from .....spec.language.algebra import and_, build, conjuncts, swap
from .....spec.language.terms import COMPARISONS, ONE, TRANSCENDENTAL, TRUE, ZERO, Term
from ....goals import Goal
from ....proof import Proof
from ..tools import parts_of, put, simplified, solved_for, unused
from ..unfolding.quantifiers import Universal
from ..unfolding.settling import Effort, Settler
from .principle import Induction
from .statements import offsets, order, recurrences

_MAX_CANDIDATES = 28
_MAX_PARAMETERS = 3


def invariants(goal: Goal, settler: Settler) -> Proof | None:
    """A proof that some invariants hold along the whole recurrence."""
    facts = recurrences(goal)
    if not facts:
        return None
    index, (start, stop) = unused(goal.terms), facts[0].ranges[0]
    ends = (start + offsets(facts[0])[0], stop + offsets(facts[0])[-1] - 1)
    known = {entry.args[1] - end for end in ends[1:] for entry in _entries(goal.assumptions)}
    direction = -1 if ZERO in known else 1
    first, last = ends[::direction]
    frame = Induction(goal.assumptions, index, TRUE, first, last, direction, order(goal))

    def holds(part: Goal) -> bool:
        return settler.settle(part, Effort.LEAN) is not None

    candidates = list(dict.fromkeys(_candidates(goal, facts, frame)))[:_MAX_CANDIDATES]
    alive = [one for one in candidates if all(map(holds, replace(frame, statement=one).bases))]
    while alive:
        step = replace(frame, statement=and_(*alive)).step
        following = index + direction * frame.depth
        kept = [one for one in alive if holds(step.showing(put(one, {index: following})))]
        if len(kept) == len(alive):
            return replace(frame, statement=and_(*alive)).prove(lambda part: _each(part, settler))
        alive = kept
    return None


def _each(goal: Goal, settler: Settler) -> Proof | None:
    proofs = [settler.settle(goal.showing(part), Effort.LEAN) for part in conjuncts(goal.conclusion)]
    found = tuple(proof for proof in proofs if proof is not None)
    return Proof(goal, "each part", ("Each part is shown on its own.",), found) if len(found) == len(proofs) else None


def _entries(terms: tuple[Term, ...]) -> list[Term]:
    return [part for part in parts_of(terms, "index") if len(part.args) == 2]


def _candidates(goal: Goal, facts: list[Universal], frame: Induction) -> Iterator[Term]:
    index, first = frame.index, frame.first
    arrays = list(
        dict.fromkeys(
            entry.args[0]
            for fact in facts
            for entry in _entries((fact.body,))
            if entry.args[1] - fact.indices[0] - offsets(fact)[:: frame.direction][-1] is ZERO and entry.kind != "bool"
        )
    )
    moving = {build("index", array, first): build("index", array, index) for array in arrays}
    for entry in moving.values():
        yield from (entry > 0, entry >= 0)
    for fact in goal.assumptions:
        moved = fact if fact.height or parts_of([fact], *TRANSCENDENTAL) else swap(fact, moving)
        if index in moved.free:
            yield from _weakenings(moved)
    for recurrence in facts:
        yield from _linear_growth(recurrence, frame)
    parameters = [x for x in goal.variables if x.kind == "real" and not x.shape and x in goal.conclusion.free]
    for initial, entry in moving.items():
        for bound in (initial, ONE, *parameters[:_MAX_PARAMETERS]):
            yield from (entry <= bound, entry >= bound)
        yield entry <= 0
    for low, high in zip(list(moving.values()), list(moving.values())[1:], strict=False):
        yield from (low <= high, high <= low)


def _weakenings(fact: Term) -> list[Term]:
    if fact.op == "eq" and fact.args[0].kind != "bool":
        return [fact.args[0] <= fact.args[1], fact.args[0] >= fact.args[1]]
    return [fact, fact.args[0] <= fact.args[1]] if fact.op == "lt" else [fact]


def _linear_growth(fact: Universal, frame: Induction) -> Iterator[Term]:
    """The solution of `x[k + 1] = rate*x[k] + drift`, as a bound from either side."""
    entries = (
        sorted(_entries((fact.body,)), key=lambda entry: frame.direction * offsets(replace(fact, body=entry))[0])
        if _is_scalar_step(fact)
        else []
    )
    following = solved_for(fact.body.args[0] - fact.body.args[1], entries[1]) if entries else None
    if following is None:
        return
    drift = simplified(swap(following, {entries[0]: ZERO}))
    rate = simplified((following - drift) / entries[0])
    if fact.indices[0] in rate.free | drift.free:
        return
    entry, initial = (build("index", entries[0].args[0], place) for place in (frame.index, frame.first))
    count = frame.direction * (frame.index - frame.first)
    if rate is ONE:
        solution = initial + count * drift
    else:
        fixed = ZERO if drift is ZERO else drift / (1 - rate)
        solution = fixed + rate**count * (initial - fixed)
    yield from (entry <= solution, entry >= solution)


def _is_scalar_step(fact: Universal) -> bool:
    entries = _entries((fact.body,))
    same_array = len(entries) == 2 and entries[0].args[0] is entries[1].args[0] and entries[0].kind != "bool"
    return fact.body.op in COMPARISONS and same_array
