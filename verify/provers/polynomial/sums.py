"""An inequality read as a bound on a sum of awkward terms, and the powers that take radicals away."""

from collections.abc import Callable, Sequence
from math import lcm
from typing import NamedTuple

from ....spec.language.core.algebra import add, build, ne, not_
from ....spec.language.core.terms import Term
from ...kernel.goals import Goal
from ...kernel.proof import Proof
from ...toolkit.polynomials import divisors, is_whole_power
from ...toolkit.signs import by_powers, cancelling
from ...toolkit.steps import follows, instance
from ...toolkit.unknowns import unknown
from .from_goal import exponent_of


class Candidate(NamedTuple):
    """A way to bound a sum. Its law is written only if `main` looks true."""

    step: str
    main: Term  # the inequality that is left
    law: Callable[[], Proof | None]  # shows the goal's conclusion, assuming `main` and side conditions
    guards: Sequence[Term] = ()  # that divisors are not zero, which helps to show the others
    termwise: Sequence[Term] = ()  # the side conditions that a reader should see


class Sum(NamedTuple):
    """The goal says that the sum of the terms is above a bound (direction 1), or below it (-1)."""

    goal: Goal
    terms: Sequence[Term]
    direction: int

    @property
    def whole(self) -> Term:
        return add(*self.terms)

    @property
    def bound(self) -> Term:
        low, high = self.goal.conclusion.args
        return self.whole - self.direction * (high - low)

    def raised_bound(self, k: int) -> Term:
        return raised(self.bound, k) if radical_index(self.bound) > 1 else self.bound**k

    def guards(self, k: int, *others: Term) -> list[Term]:
        return [ne(divisor, 0) for divisor in divisors(self.raised_bound(k), *others)]

    def main(self, k: int, top: Term, bottom: Term) -> Term:
        """What is left if the k-th power of the sum is beyond `top/bottom`."""
        return build(self.goal.conclusion.op, *self._ordered(self.raised_bound(k) * bottom, top))

    def by_power(self, k: int, top: Term, bottom: Term, estimate: Proof) -> Proof:
        """From an estimate of `whole**k * bottom` by `top`, to the comparison of the sum with its bound."""
        values = (self.whole, self.bound, self.raised_bound(k), top, bottom)
        holes = [unknown(f"part {number}") for number in range(len(values))]
        law = instance(self._by_chain(k, *holes), dict(zip(holes, values, strict=True)))
        shown = build("le", *self._ordered(top, self.whole**k * bottom))
        needs = [x for x in law.goal.assumptions if x is not shown and x is not (self.whole >= 0)]
        goal = Goal((*estimate.goal.assumptions, *needs), law.goal.conclusion)
        return follows(goal, estimate, follows(estimate.goal.showing(shown), estimate), law)

    def _by_chain(self, k: int, whole: Term, bound: Term, power: Term, top: Term, bottom: Term) -> Proof:
        """`bound**k`, `power`, `top/bottom` and `whole**k` are in order, and so are `bound` and `whole`."""
        op, (low, high) = self.goal.conclusion.op, self._ordered(bound, whole)
        claim = build(op, low**k, high**k)
        chain = [
            [not_(claim), bottom > 0],
            [build("le", *self._ordered(bound**k, power)), bottom > 0],
            [build(op, *self._ordered(power * bottom, top))],
            [build("le", *self._ordered(top, whole**k * bottom))],
        ]
        powers, roots = cancelling(claim, [(1, 1, facts) for facts in chain]), by_powers(op, low, high, k)
        return follows(Goal((*powers.goal.assumptions, high >= 0), roots.goal.conclusion), powers, roots)

    def _ordered(self, bound: Term, whole: Term) -> tuple[Term, Term]:
        return (bound, whole) if self.direction > 0 else (whole, bound)


def radical_index(term: Term) -> int:
    """The power that removes the radicals among the factors of a term."""
    if term.op in ("mul", "div"):
        return lcm(*map(radical_index, term.args))
    power = exponent_of(term)
    return 1 if power is None else radical_index(term.args[0]) if is_whole_power(term) else power.denominator


def raised(term: Term, power: int) -> Term:
    """What `term**power` is wherever it is defined. Whoever uses this must show it."""
    if term.op in ("mul", "div"):
        return build(term.op, *(raised(arg, power) for arg in term.args))
    exponent = exponent_of(term)
    if exponent is None or (whole := exponent * power).denominator > 1:
        return term**power
    return raised(term.args[0], int(whole)) if whole > 0 else term.args[0] ** whole
