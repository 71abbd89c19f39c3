"""The search for a chain of rules that proves a claim.

The first step that the samples allow is usually right, so the search first tries no other, and then
allows itself more and more departures from that choice.
"""

from collections.abc import Iterator
from contextlib import suppress
from itertools import count, takewhile

from .....spec.language.core.terms import Term
from ....kernel.errors import TooLarge
from ....kernel.proof import Proof
from ..region import Region, Unproved
from ..rules.steps import Step, Subgoal
from .moves import Moves

_MAX_DEPARTURES = 4
_MAX_DEPTH = 26
_MAX_NESTED_CONDITIONS = 3
_MAX_REPEATS = {
    "replacement": 3,
    "cases": 4,
    "ends apart": 3,
    "change of variable": 2,
    "contraposition": 1,
    "multiplier": 2,
    "logarithms": 3,
    "derivative": 8,
}


class Search:
    def __init__(self) -> None:
        self._moves = Moves()
        self._steps: dict[Subgoal, tuple[list[Step], Iterator[Step | Proof | None]]] = {}
        self._failed: dict[Subgoal, int] = {}  # with how many departures
        self._open: set[Subgoal] = set()
        self._path: list[str] = []  # the methods of the steps above
        self._nested = 0

    def prove(self, region: Region, claim: Term) -> Proof | None:
        for departures in range(_MAX_DEPARTURES + 1):
            if (proof := self._prove(region, claim, departures)) is not None:
                return proof
        return None

    def side_condition(self, region: Region, claim: Term) -> Proof | None:
        if self._nested == _MAX_NESTED_CONDITIONS:
            return None
        self._nested += 1
        try:
            return self._prove(region, claim, 0) or self._prove(region, claim, 1)
        finally:
            self._nested -= 1

    def _prove(self, region: Region, claim: Term, departures: int) -> Proof | None:
        key, goal, context = (region, claim), region.goal(claim), region.context
        checked = context.memo("calculus")
        proved = context.memo("calculus with gaps") if region.workspace.allows_gaps else checked
        if (proof := checked.get(goal) or proved.get(goal) or region.holds(claim, deep=False)) is not None:
            return proof
        if self._failed.get(key, -1) >= departures or key in self._open or len(self._open) > _MAX_DEPTH:
            return None
        self._open.add(key)
        try:
            proof = self._by_some_step(region, claim, departures)
        finally:
            self._open.discard(key)
        if proof is None:
            self._failed[key] = departures
        else:
            proved[goal] = proof
        return proof

    def _by_some_step(self, region: Region, claim: Term, departures: int) -> Proof | None:
        for number in count():
            left = departures - (0 if number == 0 else 1 if number < 4 else 2)
            step = self._step(region, claim, number) if left >= 0 else None
            if step is None or isinstance(step, Proof):
                return step
            if (premises := self._premises(step, left)) is not None:
                with suppress(Unproved, TooLarge):
                    return step.proof(region.goal(claim), premises)
        return None

    def _premises(self, step: Step, departures: int) -> list[Proof] | None:
        if self._path.count(step.method) >= _MAX_REPEATS.get(step.method, _MAX_DEPTH):
            return None
        if any(where.holds(claim, deep=False) is None and where.looks_false(claim) for where, claim in step.subgoals):
            return None
        self._path.append(step.method)
        try:
            proofs = list(takewhile(bool, (self._prove(*subgoal, departures) for subgoal in step.subgoals)))
        finally:
            self._path.pop()
        return list(filter(None, proofs)) if len(proofs) == len(step.subgoals) else None

    def _step(self, region: Region, claim: Term, number: int) -> Step | Proof | None:
        """The next step whose subgoals survive their samples, or a whole proof."""
        if (region, claim) not in self._steps:
            self._steps[region, claim] = [], iter(()) if region.looks_false(claim) else self._moves.of(region, claim)
        found, source = self._steps[region, claim]
        try:
            while len(found) <= number:
                region.workspace.context.check()
                step = next(source)
                if isinstance(step, Proof):
                    return step
                if step is not None and not step.looks_false:
                    found.append(step)
        except (StopIteration, TooLarge, Unproved):
            return None
        return found[number]
