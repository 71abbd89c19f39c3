"""What the kernel takes on trust for one claim: solvers' answers, unchecked methods' results and cited theorems."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from ..kernel.first_order import WITH_QUANTIFIERS, script_for
from ..kernel.goals import Goal
from ..kernel.proof import Proof
from ..kernel.smtlib import Script, encode
from ..kernel.theorem import Theorem
from .budget import Deadline, OutOfTime
from .solvers import Answer, ask_cvc5, ask_z3, run_z3

Library = Callable[[str], Theorem | Goal | None]


class Oracle:
    """Asks each question once. An answer counts only if the solver gave it here, for that very script."""

    def __init__(self, lemmas: Mapping[str, Theorem] | None = None, library: Library = lambda name: None) -> None:
        self.lemmas, self._library = dict(lemmas or {}), library
        self.deadline = Deadline(0)  # for questions that nobody has asked yet, as those of a stored proof
        self._unsatisfiable: set[tuple[str, str]] = set()
        self._answers: dict[tuple[str, bool], tuple[Answer, float]] = {}
        self._claimed: set[tuple[str, Goal]] = set()

    def ask(self, goal: Goal, seconds: float, *, rough: bool = False) -> Answer:
        """z3's answer. One that ran out of time is asked again only with clearly more."""
        script = encode(goal)
        answer, allowed = self._answers.get((script.body, rough), (Answer("timeout"), 0.0))
        if answer.status == "timeout" and seconds > 1.2 * allowed:
            answer = ask_z3(goal, seconds, rough=rough, script=script)
            self._answers[script.body, rough] = answer, seconds
            if answer.status == "unsat" and answer.script:
                self._unsatisfiable.add(("z3", answer.script.body))
        elif answer.status == "sat" and answer.script:  # it may have been given for a goal with other names
            names = {term: script.symbols.get(name, term) for name, term in answer.script.symbols.items()}
            model = {names[term]: value for term, value in answer.model.items()}
            return replace(answer, script=replace(script, is_exact=script.is_exact and not rough), model=model)
        return answer

    def ask_with_quantifiers(self, goal: Goal, seconds: float) -> tuple[Proof | None, str]:
        """The step, if z3 proves the goal when it may read its quantifiers, and z3's answer."""
        script = script_for(goal, WITH_QUANTIFIERS)
        status = "unsat" if ("z3", script.body) in self._unsatisfiable else run_z3(script, seconds).status
        if status != "unsat":
            return None, status
        self._unsatisfiable.add(("z3", script.body))
        return Proof(goal, "smt", ("z3", WITH_QUANTIFIERS), route="z3"), status

    def ask_cvc5(self, goal: Goal, seconds: float) -> Answer:
        script = encode(goal)
        status = ask_cvc5(script.body, seconds)
        if status == "unsat":
            self._unsatisfiable.add(("cvc5", script.body))
        return Answer(status, script)

    def record(self, method: str, goal: Goal) -> None:
        """Note that an unchecked method has just claimed the goal. Only the scheduler may."""
        self._claimed.add((method, goal))

    def is_unsatisfiable(self, solver: str, script: Script) -> bool:
        if (solver, script.body) not in self._unsatisfiable and (seconds := self.deadline.left):
            status = run_z3(script, seconds).status if solver == "z3" else ask_cvc5(script.body, seconds)
            if status == "unsat":
                self._unsatisfiable.add((solver, script.body))
            elif not self.deadline.left:
                raise OutOfTime
        return (solver, script.body) in self._unsatisfiable

    def has_proved(self, method: str, goal: Goal) -> bool:
        return (method, goal) in self._claimed

    def lemma(self, name: str) -> Theorem | Goal | None:
        return self.lemmas[name] if name in self.lemmas else self._library(name)


def solver_step(goal: Goal, answer: Answer, solver: str = "z3") -> Proof | None:
    """The step for an answer that the oracle gave about `goal`, if that answer proves it."""
    if answer.status != "unsat" or answer.script is None:
        return None
    return Proof(goal, "smt", (solver, int(answer.script.is_relaxed)), route=solver)


def described(step: Proof, answer: Answer) -> Proof:
    """A solver's step, with the sentence that reports print."""
    logic = f" ({answer.script.logic})" if answer.script else ""
    sentence = f"{step.route} finds no values that meet the assumptions and break this{logic}."
    return replace(step, method=step.route, steps=(sentence,))
