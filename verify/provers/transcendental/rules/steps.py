"""A rule's application: the subgoals that are left, and why they suffice."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from .....spec.language.core.terms import Term
from ....kernel.goals import Goal
from ....kernel.proof import Proof
from ....toolkit.steps import follows, gap, told
from ..region import Region

Subgoal = tuple[Region, Term]


class Step(NamedTuple):
    """The goal follows by logic from the `subgoals`, the `premises`, and what `derive` makes of the subgoals' proofs.

    With None for `derive`, the step is a gap.
    """

    method: str
    sentence: str
    subgoals: Sequence[Subgoal] = ()
    derive: Callable[..., Iterable[Proof]] | None = lambda *proofs: ()
    premises: Sequence[Proof] = ()
    route: str = "lemmata"

    @property
    def looks_false(self) -> bool:
        return any(region.looks_false(claim) for region, claim in self.subgoals)

    def proof(self, goal: Goal, of_subgoals: Sequence[Proof] = ()) -> Proof:
        """Raises `Unproved`."""
        premises = (*self.premises, *of_subgoals)
        if self.derive is None:
            return gap(goal, self.method, (self.sentence,), premises, self.route)
        proof = follows(goal, *premises, *self.derive(*of_subgoals))
        return told(proof, self.method, self.sentence, route=self.route)
