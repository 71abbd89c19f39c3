"""A rule's application: the subgoals that are left, and how to say that they suffice."""

from collections.abc import Sequence
from typing import NamedTuple

from .....spec.language.core.terms import Term
from ....kernel.goals import Goal
from ....kernel.proof import Proof
from ....toolkit.steps import gap
from ..region import Region, worth_printing

Subgoal = tuple[Region, Term]


class Step(NamedTuple):
    """The goal follows from the `subgoals` together with the side conditions that `premises` prove."""

    method: str
    sentence: str
    subgoals: Sequence[Subgoal] = ()
    premises: Sequence[Proof] = ()
    route: str = "lemmata"

    @property
    def looks_false(self) -> bool:
        return any(region.looks_false(claim) for region, claim in self.subgoals)

    def proof(self, goal: Goal, of_subgoals: Sequence[Proof] = ()) -> Proof:
        return gap(goal, self.method, (self.sentence,), worth_printing((*self.premises, *of_subgoals)), self.route)
