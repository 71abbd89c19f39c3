"""Keeping the promises of `steps.follows`: each routine step becomes steps that the kernel knows."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from ...spec.language.core.terms import Term
from ..kernel.errors import Rejected, TooLarge
from ..kernel.goals import Goal
from ..kernel.normal_form import NormalForms
from ..kernel.proof import Proof
from ..kernel.rules import consequences, is_among
from .arithmetic import by_linear_arithmetic
from .budget import Deadline, OutOfTime
from .cofactors import combination_of
from .deferred import Deferred
from .oracle import Oracle, solver_step
from .steps import ROUTINE, map_steps
from .tautologies import by_tautology

_FIRST_SECONDS = 0.1
_GROWTH = 5


class Routine:
    def __init__(self, oracle: Oracle, forms: NormalForms) -> None:
        self._oracle, self._forms = oracle, forms
        self._completed: dict[Proof, Proof] = {}
        self._settled: dict[Goal, Proof] = {}

    def completed(self, proof: Proof, deadline: Deadline) -> Proof:
        """The proof with no routine or deferred step left. Raises `Rejected` if one does not hold, or `OutOfTime`."""
        return map_steps(proof, lambda step: self._complete(step, deadline), self._completed)

    def _complete(self, step: Proof, deadline: Deadline) -> Proof:
        if isinstance(step, Deferred):
            return self.completed(step.built(), deadline)
        if step.rule != ROUTINE:
            return step
        deadline.check()
        known = consequences(step.goal.assumptions, (premise.goal for premise in step.premises))
        whole = Goal(tuple(known), step.goal.conclusion)
        near = Goal(tuple(fact for fact in known if fact not in step.goal.assumptions), whole.conclusion)
        if near in self._settled:
            return replace(step, rule="cut", premises=(*step.premises, self._settled[near]))
        if whole not in self._settled:
            goals = list(dict.fromkeys([near, whole] if step.premises else [whole]))
            proof = (
                next(filter(None, map(self.without_search, goals)), None)
                or self._by_simplex(whole, deadline)
                or self._by_solver(goals, deadline)
            )
            self._settled[whole] = self._settled[proof.goal] = proof
        return replace(step, rule="cut", premises=(*step.premises, self._settled[whole]))

    def without_search(self, goal: Goal) -> Proof | None:
        """A proof by logic and normal forms, with assumed equations and divisors that are assumed not to be zero."""
        claim = goal.conclusion
        if is_among(claim, goal.assumptions):
            return Proof(goal, "cut")
        with suppress(TooLarge):
            if proof := by_tautology(goal, self._forms):
                return proof
            if is_numeric_equation(claim):
                found = combination_of(claim, list(filter(is_numeric_equation, goal.assumptions)), self._forms)
                if found and self._forms.nonzero(found.conditions) <= self._forms.nonzero(goal.assumptions):
                    return Proof(goal, "identity", found.multiples)
        return None

    def _by_simplex(self, goal: Goal, deadline: Deadline) -> Proof | None:
        with suppress(OutOfTime):
            return by_linear_arithmetic(goal, self._forms, deadline.within(_FIRST_SECONDS).check)
        return None

    def _by_solver(self, goals: list[Goal], deadline: Deadline) -> Proof:
        waiting, seconds = self._wordings(goals), _FIRST_SECONDS
        while True:
            unfinished = []
            for goal, wording in waiting:
                deadline.check()
                answer = self._oracle.ask(wording, min(seconds, deadline.left))
                if proof := solver_step(wording, answer):
                    return proof if wording is goal else Proof(goal, "normal_form", (), (proof,))
                unfinished += [(goal, wording)] * (answer.status == "timeout")
            if not unfinished:
                raise Rejected(f"`{goals[-1]}` is not routine")
            if seconds >= deadline.left:
                raise OutOfTime
            waiting, seconds = iter(unfinished), seconds * _GROWTH

    def _wordings(self, goals: list[Goal]) -> Iterator[tuple[Goal, Goal]]:
        """As written, and then in normal form, where the solver sees that two sums or arguments are the same."""
        yield from ((goal, goal) for goal in goals)
        for goal in goals:
            *assumptions, conclusion = map(self._forms.formula, goal.terms)
            yield goal, Goal(tuple(assumptions), conclusion)


def is_numeric_equation(fact: Term) -> bool:
    return fact.op == "eq" and fact.args[0].kind != "bool" and not fact.args[0].shape
