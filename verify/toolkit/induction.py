"""The principle of induction over a range of integers, upwards or downwards.

The goal's own variables, sizes among them, stay fixed and its assumptions stay whole. Only a new variable
moves, so no array changes its length.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from ...spec.language.core.algebra import eq, implies, or_
from ...spec.language.core.binders import fresh
from ...spec.language.core.terms import FOLDS, Term, subterms, variables
from ..kernel.axioms.folds import over
from ..kernel.goals import Goal
from ..kernel.proof import Proof
from .deferred import deferred
from .elementary import alike
from .folds import Loop, everywhere, put
from .sequents import equivalent, reworded
from .steps import axiom, follows, instance, told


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

    def _loop(self, place: Term) -> Loop:
        low, high = (self.first, place)[:: self.direction]
        return Loop(self.index, low, high + 1)

    def _up_to(self, place: Term) -> Term:
        return self._loop(place).all(self.statement)

    @property
    def _base_places(self) -> list[Term]:
        return [self.first + self.direction * number for number in range(self.delay + self.depth)]

    @property
    def bases(self) -> list[Goal]:
        return [Goal((*self.given, self.ordered(place, self.last)), self.at(place)) for place in self._base_places]

    @property
    def step(self) -> Goal:
        *earlier, following = (self.index + self.direction * number for number in range(self.depth + 1))
        inside = self.ordered(self.first + self.direction * self.delay, self.index), self.ordered(following, self.last)
        hypotheses = [self._up_to(earlier[-1])] if self.complete else map(self.at, earlier)
        return Goal((*self.given, *inside, *hypotheses), self.at(following))

    def prove(self, settle: Callable[[Goal], Proof | None]) -> Proof | None:
        if not _counts_in_integers(self.conclusion):  # a guess may have put a real bound for an entry in an index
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
        whole = deferred(Goal(self.given, self.conclusion), lambda: self._derived([proofs[0], *proofs[2:]], proofs[1]))
        return told(whole, "induction", *steps)

    def last_case(self, proof: Proof) -> Proof:
        """From a proof of the conclusion, the statement at `last`, if there is a case at all."""
        goal = Goal((*self.given, self.ordered(self.first, self.last)), self.at(self.last))
        verbatim = self._loop(self.last).verbatim("all", self.statement)
        return follows(goal, proof, axiom("at_index", verbatim, self.last))

    def _derived(self, bases: list[Proof], step: Proof) -> Proof:
        """By the axiom, for a variable that rises: at each of its values, one of the bases or the step applies."""
        sign, rising = self.direction, fresh("k", "int")
        loop, claim = Loop(rising, sign * self.first, sign * self.last + 1), self.at(sign * rising)
        whole = loop.verbatim("all", claim)
        earlier, inside = over(whole, loop.start, rising), loop.contains(rising)
        if earlier.op != "all" or self.conclusion.op != "all":
            return follows(Goal(self.given, self.conclusion))
        goal, late = Goal((*self.given, inside, earlier), claim), rising >= loop.start + len(bases)
        starts = [eq(place, sign * rising) for place in self._base_places]
        cases = [follows(Goal((inside,), or_(*starts, late)))]
        for place, here, base in zip(self._base_places, starts, bases, strict=True):
            exists = follows(Goal((inside, here), self.ordered(place, self.last)))
            same = alike(self.at, place, sign * rising), equivalent(self.at(place), claim)
            cases.append(follows(goal.assuming(here), exists, base, *same))
        if self.complete:
            hypotheses = [_mirrored(earlier)] if sign < 0 else []
        else:
            rules = (axiom("at_index", earlier, rising - back) for back in range(1, self.depth + 1))
            hypotheses = [_met(rule, late, earlier) for rule in rules]
        step = instance(step, {self.index: sign * (rising - self.depth)})
        cases.append(reworded(goal.assuming(late), step, *hypotheses))
        each = follows(Goal((*self.given, inside), implies(earlier, claim)), follows(goal, *cases))
        laws = everywhere(loop, each), axiom("induction", whole), *([_mirrored(whole)] if sign < 0 else [])
        return follows(Goal(self.given, self.conclusion), *laws)


def _met(rule: Proof, late: Term, earlier: Term) -> Proof:
    in_range = (follows(Goal((late,), need)) for need in rule.goal.assumptions if need is not earlier)
    return follows(Goal((late, earlier), rule.goal.conclusion), *in_range, rule)


def _mirrored(term: Term) -> Proof:
    law = axiom("reversed_range", term, 0)
    return follows(Goal((term,), law.goal.conclusion.args[1] if law.goal.conclusion.args else term), law)


def by_steps(
    given: Sequence[Term],
    claim: Callable[[Term], Term],
    first: Term,
    last: Term,
    laws: Callable[[Term], Iterable[Proof]],
) -> Proof:
    """`claim(last)`, if `first <= last`, where the `laws` at k make the step from k to k + 1 routine.

    Those at `first - 1` are offered for the first case.
    """
    index = fresh("k", "int")
    rule = Induction(tuple(given), index, claim(index), first, last)
    base, step = follows(rule.bases[0], *laws(first - 1)), follows(rule.step, *laws(index))
    return rule.last_case(rule._derived([base], step))


def _counts_in_integers(term: Term) -> bool:
    """Whether every index, end of a range and argument of a factorial or binomial coefficient is an integer."""
    for part in subterms(term, into_binders=True):
        counts = part.args if part.op in ("factorial", "binomial") else part.args[1:3]
        if part.op in (*FOLDS, "index", "factorial", "binomial") and any(x.kind != "int" for x in counts):
            return False
    return True
