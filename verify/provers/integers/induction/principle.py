"""The principle of induction over a range of integers, upwards or downwards.

The goal's own variables, sizes among them, stay fixed and its assumptions stay whole. Only a new variable
moves, so no array changes its length.
"""

from collections.abc import Callable
from dataclasses import dataclass

from .....spec.language.core.algebra import fold
from .....spec.language.core.terms import Term, variables
from ....kernel.goals import Goal
from ....kernel.proof import Proof
from ....toolkit.steps import gap
from ..tools import counts_in_integers, put


@dataclass(frozen=True)
class Induction:
    """That `statement` holds for every `index` from `first` to `last`, both included."""

    given: tuple[Term, ...]
    index: Term  # type: ignore[assignment,unused-ignore]
    statement: Term
    first: Term
    last: Term
    direction: int = 1
    depth: int = 1  # how many earlier cases the step assumes
    delay: int = 0  # how many further cases are shown before the step takes over
    complete: bool = False  # whether the step assumes all earlier cases instead

    def __post_init__(self) -> None:
        if self.index in variables(*self.given, self.first, self.last):
            raise ValueError("the variable of an induction must be new")

    def at(self, place: Term) -> Term:
        return put(self.statement, {self.index: place})

    def ordered(self, early: Term, late: Term) -> Term:
        return early <= late if self.direction > 0 else late <= early

    @property
    def conclusion(self) -> Term:
        return self._up_to(self.last)

    def _up_to(self, place: Term) -> Term:
        low, high = (self.first, place)[:: self.direction]
        return fold("all", self.index, low, high + 1, self.statement)

    @property
    def bases(self) -> list[Goal]:
        places = [self.first + self.direction * number for number in range(self.delay + self.depth)]
        return [Goal((*self.given, self.ordered(place, self.last)), self.at(place)) for place in places]

    @property
    def step(self) -> Goal:
        *earlier, following = (self.index + self.direction * number for number in range(self.depth + 1))
        inside = self.ordered(self.first + self.direction * self.delay, self.index), self.ordered(following, self.last)
        hypotheses = [self._up_to(earlier[-1])] if self.complete else map(self.at, earlier)
        return Goal((*self.given, *inside, *hypotheses), self.at(following))

    def prove(self, settle: Callable[[Goal], Proof | None]) -> Proof | None:
        if not counts_in_integers(self.conclusion):  # a guess may have put a real bound for an entry in an index
            return None
        first, *others = self.bases
        proofs = []
        for goal in (first, self.step, *others):  # the order in which a wrong guess is soonest found out
            if (proof := settle(goal)) is None:
                return None
            proofs.append(proof)
        count, way = len(others) + 1, "up" if self.direction > 0 else "down"
        earlier = "ones" if self.complete else "one" if self.depth == 1 else self.depth
        steps = (
            f"Show `{self.statement}` by induction on `{self.index}`, from `{self.first}` {way} to `{self.last}`.",
            f"{'The first case is' if count == 1 else f'The first {count} cases are'} checked directly. "
            f"Each later one follows from the {earlier} before it.",
        )
        return gap(Goal(self.given, self.conclusion), "induction", steps, (proofs[0], *proofs[2:], proofs[1]))
