"""Proofs of problems, with the sentences that explain them."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from ....spec.language.core.algebra import not_
from ....spec.language.core.terms import FALSE
from ...kernel.goals import Goal
from ...kernel.proof import Proof
from ...toolkit.sign_problems import Problem
from ...toolkit.steps import follows


class Argument(NamedTuple):
    """Why a problem holds. The proof is of its `goal`."""

    proof: Proof
    steps: tuple[str, ...] = ()
    method: str = ""  # the name of its main idea, if that is more than the signs of coefficients


class Change(NamedTuple):
    """A problem that implies an earlier one. `back` turns its proof into one of that, and runs only on success."""

    problem: Problem
    steps: tuple[str, ...] = ()
    back: Callable[[Proof], Proof] = lambda proof: proof

    def then(self, other: "Change") -> "Change":
        return Change(other.problem, self.steps + other.steps, lambda proof: self.back(other.back(proof)))

    def concluded(self, argument: Argument) -> Argument:
        return Argument(self.back(argument.proof), self.steps + argument.steps, argument.method)


class Reduction(NamedTuple):
    """Problems that together imply an earlier one. `join` turns their proofs into one of that."""

    step: str
    parts: Sequence[Problem]
    join: Callable[[Sequence[Proof]], Proof]

    def concluded(self, arguments: Sequence[Argument]) -> Argument:
        steps = (step for argument in arguments for step in argument.steps)
        method = next((argument.method for argument in arguments if argument.method), "")
        return Argument(self.join([argument.proof for argument in arguments]), (self.step, *steps), method)


def in_turn(goal: Goal, cases: Sequence[Proof]) -> Proof:
    """Each case but the last assumes one thing more than the goal. Any may assume that those before it do not occur."""
    denial = not_(goal.conclusion)
    closed = [follows(Goal((*case.goal.assumptions, denial), FALSE), case) for case in cases]
    return follows(goal, Proof(goal.assuming(denial).showing(FALSE), "cut", (), tuple(closed)))
