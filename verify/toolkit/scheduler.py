"""The proof search: it offers a goal to each method that applies, for longer and longer."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from importlib import import_module
from typing import Any

from ...spec.language.core.terms import FALSE, TRUE, Term
from ...spec.language.meaning.evaluate import Value
from ..kernel.checker import GAP, Checker
from ..kernel.errors import TooLarge
from ..kernel.goals import Goal
from ..kernel.normal_form import NormalForms
from ..kernel.proof import Proof
from .budget import Deadline, OutOfTime
from .library import library_lemma
from .oracle import Oracle
from .routine import Routine
from .solvers import Answer
from .steps import told, untold

Model = Mapping[Term, Value]

_FIRST_SLICE = 0.3
_GROWTH = 4
_DECIDING_FACTOR = 4
_WORTH_REPEATING = 1.5  # times as long as the attempt that failed
_MAX_DEPTH = 14
_LEAST_CHECKING_SECONDS = 1.0


class Disagreement(Exception):
    """Two routes contradict each other. That is a fault in lemmata or a library, and is never hidden."""


@dataclass(frozen=True, eq=False)
class Method:
    """One way to prove goals.

    `function` is "module:name" under `verify.provers`, imported on first use. It takes a `Goal` and a
    `Context`, and returns a `Proof` of that very goal, or None. `applies` must be quick.
    """

    name: str
    function: str
    applies: Callable[[Goal], bool]
    order: int = 50  # lower goes first
    weight: float = 1.0  # its share of time, beside the others
    exclusive: bool = False  # it loses nothing, so where it applies no other method need be tried
    takes_functions: bool = False  # otherwise it never sees a function, set, sequence or endless quantifier
    values: str = ""  # named like `function`, for `Context.worked_out`
    decides: Callable[[Goal], bool] = lambda goal: False  # where it is a decision procedure, and so gets more time

    def weight_for(self, goal: Goal) -> float:
        return self.weight * (_DECIDING_FACTOR if self.decides(goal) else 1)


@dataclass
class Session:
    """What all attempts on one claim share."""

    methods: Sequence[Method]
    on_model: Callable[[Model, str], None] = lambda model, route: None
    oracle: Oracle = field(default_factory=lambda: Oracle(library=library_lemma))
    forms: NormalForms = field(default_factory=NormalForms)  # the provers' own; the checker keeps its apart
    proved: dict[Goal, Proof] = field(default_factory=dict)  # only what the kernel has checked
    memos: dict[str, dict[Any, Any]] = field(default_factory=dict)
    aims: Sequence[Term] = ()  # all that the claim is to show, from which a method may take a guess
    given_up: set[tuple[Goal, str]] = field(default_factory=set)
    open_goals: set[Goal] = field(default_factory=set)
    remarks: dict[tuple[Goal, str], str] = field(default_factory=dict)  # why each method stopped
    faults: list[str] = field(default_factory=list)  # methods that raised: bugs, which prove nothing

    def __post_init__(self) -> None:
        self.routine, self.checker = Routine(self.oracle, self.forms), Checker(self.oracle)

    def checked(self, proof: Proof, deadline: Deadline, method: str = "") -> Proof:
        """The proof, complete and checked, with any gap put down to `method`. Raises `Rejected` or `OutOfTime`."""
        proof = self.routine.completed(proof, deadline)
        if GAP in self.checker.trusts(proof):
            self.oracle.record(method, proof.goal)
            whole = Proof(proof.goal, "method", (method,), (untold(proof),))
            proof = replace(whole, method=proof.method, steps=proof.steps)
        self.checker.check(proof)
        return proof


class Context:
    """A method's time, and its way to prove subgoals."""

    def __init__(self, session: Session, deadline: Deadline, depth: int = 0) -> None:
        self.session, self.deadline, self.depth = session, deadline, depth
        self.wants_more_time = False  # set when anything below was cut short: the method is then tried again
        self._remark = ""

    @property
    def left(self) -> float:
        return self.deadline.left

    @property
    def forms(self) -> NormalForms:
        return self.session.forms

    def memo(self, name: str) -> dict[Any, Any]:
        """A cache that lasts as long as this claim does. No prover keeps one for longer."""
        return self.session.memos.setdefault(name, {})

    def ask(self, goal: Goal, seconds: float, *, rough: bool = False) -> Answer:
        """z3's answer, within this method's time. `oracle.solver_step` makes a proof of it."""
        answer = self.session.oracle.ask(goal, min(seconds, self.left), rough=rough)
        self.wants_more_time |= answer.status == "timeout" and self.left < seconds
        return answer

    def check(self) -> None:
        """Call in every loop: it unwinds the method when its time is up."""
        self.deadline.check()

    def stuck(self, reason: str) -> None:
        """Say where the method stuck, for the reader of an inconclusive result."""
        self._remark = reason

    def suggest(self, model: Model, route: str = "lemmata") -> None:
        """Offer values that may refute the claim. They are replayed; a real witness ends the search."""
        self.session.on_model(model, route)

    def worked_out(self, term: Term, facts: Sequence[Term] = ()) -> Term:
        """A plainer form of a total term, which the methods could prove equal to it where the facts hold."""
        for method in self.session.methods:
            if method.values and term.has_functions:
                term = _load(method.values)(term, facts, self)
        return term

    def quickly(self, goal: Goal, seconds: float = 0.5) -> Proof | None:
        """Prove a side condition by z3 alone."""
        return self.prove(goal, seconds, only=("z3",))

    def glance(self, goal: Goal, seconds: float, only: Collection[str]) -> Proof | None:
        """An attempt of fixed length. If that is too short, a later round would do no better, so none is asked for."""
        wanted, proof = self.wants_more_time, self.prove(goal, seconds, only=only)
        self.wants_more_time = wanted or not self.left
        return proof

    def prove_all(self, goals: Sequence[Goal], *, without: Collection[str] = ()) -> tuple[Proof, ...] | None:
        proofs = []
        for goal in goals:
            proof = self.prove(goal, without=without)
            if proof is None:
                return None
            proofs.append(proof)
        return tuple(proofs)

    def prove(
        self,
        goal: Goal,
        seconds: float | None = None,
        *,
        only: Collection[str] = (),
        without: Collection[str] = (),
    ) -> Proof | None:
        """Prove a subgoal within `seconds`, by default all that is left.

        `only` names the methods for this goal; `without` bars methods for it and for all goals below it.
        """
        session = self.session
        if goal.conclusion is TRUE:
            return told(Proof(goal, "cut"), "arithmetic", "It holds once constants and like terms are collected.")
        if goal.conclusion in goal.assumptions or FALSE in goal.assumptions:
            return told(
                Proof(goal, "cut"), "assumption", "No such case." if FALSE in goal.assumptions else "It is assumed."
            )
        if goal in session.proved:
            return session.proved[goal]
        self.check()
        if not only and (goal in session.open_goals or self.depth >= _MAX_DEPTH):
            return None
        methods, was_open = session.methods, goal in session.open_goals
        session.methods = [method for method in methods if method.name not in without]
        session.open_goals.add(goal)
        try:
            return self._rounds(goal, self.deadline if seconds is None else self.deadline.within(seconds), only)
        finally:
            session.methods = methods
            if not was_open:
                session.open_goals.discard(goal)

    def _rounds(self, goal: Goal, deadline: Deadline, only: Collection[str]) -> Proof | None:
        session = self.session
        allowed = [method for method in session.methods if not only or method.name in only]
        waiting = [
            method for method in allowed if (method.takes_functions or not goal.has_functions) and method.applies(goal)
        ]
        waiting = [method for method in waiting if method.exclusive][:1] or waiting
        seconds, weights = _FIRST_SLICE, {method: method.weight_for(goal) for method in waiting}
        given: dict[Method, float] = {}
        while waiting := [method for method in waiting if (goal, method.name) not in session.given_up]:
            # When this is surely the last round, what is left is shared out instead.
            last = deadline.left < (1 + _GROWTH) * seconds * sum(weights[method] for method in waiting) / 2
            for number, method in enumerate(waiting):
                if not deadline.left:
                    break
                share = deadline.left * weights[method] / sum(weights[other] for other in waiting[number:])
                alone = all((goal, other.name) in session.given_up for other in waiting if other is not method)
                limit = deadline.left if alone else share if last else seconds * weights[method]
                proof, given[method] = self._attempt(method, goal, deadline.within(limit)), limit
                if proof is not None:
                    session.proved[goal] = proof
                    return proof
                last = last or alone
            if last:
                unfinished = [method for method in waiting if (goal, method.name) not in session.given_up]
                waiting = [] if self.depth else _worth_repeating(unfinished, weights, given, deadline.left)
                self.wants_more_time |= bool(unfinished) and not waiting
            seconds *= _GROWTH
        return None

    def _attempt(self, method: Method, goal: Goal, deadline: Deadline) -> Proof | None:
        function, left = _load(method.function), deadline.left
        inner = Context(self.session, self.deadline.within(left), self.depth + 1)
        is_found = False
        try:
            proof: Proof | None = function(goal, inner)
            if proof is not None:
                if proof.goal != goal:
                    raise Disagreement(f"`{method.name}` answered a goal that it was not asked")
                proof = proof if proof.method else told(proof, method.name)
                is_found = True
                return self.session.checked(proof, Deadline(max(2 * left, _LEAST_CHECKING_SECONDS)), method.name)
        except OutOfTime:
            inner.wants_more_time = True
        except Disagreement:
            raise
        except (RecursionError, MemoryError, TooLarge):
            inner._remark = "the goal is too large"
        except Exception as error:
            inner._remark = f"it failed with {error!r}"
            if inner.left or is_found:  # otherwise this is an interruption that a library dressed up
                self.session.faults.append(f"{method.name}: {error!r}")
        unfinished = inner.wants_more_time or not inner.left
        if not unfinished:
            self.session.given_up.add((goal, method.name))
        self.session.remarks[goal, method.name] = inner._remark or ("out of time" if unfinished else "no proof found")
        return None


def _worth_repeating(
    methods: Sequence[Method], weights: Mapping[Method, float], given: Mapping[Method, float], seconds: float
) -> list[Method]:
    """The heaviest that can share what the others left over, so that each gets clearly longer than it had."""
    chosen = sorted(methods, key=weights.__getitem__, reverse=True)
    while chosen and any(
        seconds * weights[method] / sum(map(weights.__getitem__, chosen)) <= _WORTH_REPEATING * given.get(method, 0)
        for method in chosen
    ):
        chosen.pop()
    return chosen


@cache
def _load(function: str) -> Any:
    module, _, name = function.partition(":")
    return getattr(import_module(f"..provers.{module}", __package__), name)
