"""The set where some assumptions hold, and the side conditions that can be proved on it."""

import weakref
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any

from ....spec.language.core.algebra import linear_parts, ne
from ....spec.language.core.terms import FALSE, ONE, TRUE, Term, variables
from ...kernel.goals import Goal
from ...kernel.proof import Proof
from ...toolkit.scheduler import Context, Session
from ...toolkit.solvers import Answer, ask_z3
from ...toolkit.steps import gap
from .balls import Balls, constant
from .guessing.samples import at_model, draw
from .rules.bounds import signs_and_ranges
from .vocabulary import applications, margin, positive

_EVIDENT = "signs"
_Direction = frozenset[tuple[Term, Fraction]]


_answers: dict[int, dict[Goal, Answer]] = {}


def _answers_in(session: Session) -> dict[Goal, Answer]:
    """What z3 has said in this session, so that a longer attempt does not ask it all again."""
    if id(session) not in _answers:
        _answers[id(session)] = {}
        weakref.finalize(session, _answers.pop, id(session))
    return _answers[id(session)]


class Workspace:
    """What one attempt shares. `deeper` proves the side conditions that are beyond z3."""

    def __init__(self, context: Context, goal: Goal, deeper: Callable[["Region", Term], Proof | None]) -> None:
        self.context, self.variables, self.deeper = context, goal.variables, deeper
        self.patience = min(0.8, max(0.2, context.left / 20))  # seconds for one question to z3
        self._regions: dict[tuple[frozenset[Term], frozenset[Term]], Region] = {}
        self._answers = _answers_in(context.session)
        self._timed_out: set[Goal] = set()

    def region(self, assumptions: Sequence[Term], free: Iterable[Term]) -> "Region":
        """`free` are the variables that it must give values to, beside those of the assumptions."""
        names = variables(*assumptions, *free)
        facts = _strongest(Goal(tuple(assumptions), TRUE).assumptions)
        key = frozenset(facts), frozenset(names)
        if key not in self._regions:
            self._regions[key] = Region(self, facts, names)
        return self._regions[key]

    def ask(self, goal: Goal) -> Answer:
        if goal not in self._answers and goal not in self._timed_out:
            self.context.check()
            answer = ask_z3(goal, min(self.patience, self.context.left))
            if answer.status == "timeout":
                self._timed_out.add(goal)
                self.context.wants_more_time = True
            else:
                self._answers[goal] = answer
        return self._answers.get(goal, Answer("timeout"))

    def by_z3(self, goal: Goal, facts: Sequence[Term] = ()) -> Proof | None:
        """Prove the goal by z3, which is also told the `facts`. They must follow from the assumptions."""
        proved: dict[Goal, Proof] = self.context.memo("transcendental")
        if goal not in proved:
            answer = self.ask(goal.assuming(*facts))
            if answer.status != "unsat" or answer.script is None:
                return None
            steps = [f"It is known that {', '.join(f'`{fact}`' for fact in facts)}."] if facts else []
            steps.append(f"z3 finds no values that meet the assumptions and break this ({answer.script.logic}).")
            proved[goal] = gap(goal, "known bounds" if facts else "z3", tuple(steps), (), "z3")
        return proved[goal]


class Region:
    def __init__(self, workspace: Workspace, assumptions: tuple[Term, ...], free: list[Term]) -> None:
        self.workspace, self.assumptions, self.variables = workspace, assumptions, free
        self._proofs: dict[tuple[Term, bool], Proof | None] = {}
        self.sections: dict[Term, Any] = {}  # kept here for `sections.section_of`
        self._false: set[Term] = set()
        self._floors: dict[_Direction, tuple[Fraction, bool]] = {}  # lower bounds, and whether they are strict
        for fact in assumptions:
            if fact.op in ("lt", "le"):
                direction, offset = _direction(margin(fact))
                floor = -offset, fact.op == "lt"
                self._floors[direction] = max(floor, self._floors.get(direction, floor))

    @cached_property
    def samples(self) -> Balls:
        return draw(self.variables, self.assumptions)

    def goal(self, conclusion: Term) -> Goal:
        return Goal(self.assumptions, conclusion)

    def assuming(self, *facts: Term) -> "Region":
        return self.workspace.region((*self.assumptions, *facts), self.variables)

    def without(self, fact: Term) -> "Region":
        return self.workspace.region([other for other in self.assumptions if other is not fact], self.variables)

    def holds(self, formula: Term, *, deep: bool = True) -> Proof | None:
        """Prove a side condition."""
        if (formula, deep) not in self._proofs:
            self._proofs[formula, deep] = None  # so that it cannot rest on itself
            self._proofs[formula, deep] = self._prove(formula, deep)
        return self._proofs[formula, deep]

    def all_hold(self, formulas: Iterable[Term]) -> list[Proof] | None:
        proofs = []
        for formula in formulas:
            if (proof := self.holds(formula)) is None:
                return None
            proofs.append(proof)
        return proofs

    def sign(self, term: Term, strict: bool = True) -> tuple[int, Proof] | None:
        """s, with a proof that `s*term` is positive or, if not `strict`, at least zero."""
        for sign in (1, -1):
            if (proof := self.holds(positive(sign * term, strict))) is not None:
                return sign, proof
        return None

    def _prove(self, formula: Term, deep: bool) -> Proof | None:
        goal = self.goal(formula)
        if self.is_evident(formula):
            return gap(goal, _EVIDENT, ("The signs of its parts show this.",))
        if not formula.free and constant(formula):
            return gap(goal, "ball arithmetic", ("It has no variables, and evaluates to true.",), route="arb")
        if self.looks_false(formula):
            return None
        if deep:
            proof = self.holds(formula, deep=False)
            is_hopeful = proof is None and applications(formula) and not self.looks_false(formula)
            return self.workspace.deeper(self, formula) if is_hopeful else proof
        facts = list(signs_and_ranges(applications(formula)))
        proof = self.workspace.by_z3(goal, facts)
        if proof is None and (answer := self.workspace.ask(goal.assuming(*facts))).status == "sat":
            point = at_model({x: answer.model.get(x, Fraction(0)) for x in self.variables if x.kind != "bool"})
            is_exact = answer.script is not None and answer.script.is_exact
            if is_exact or (all(point[fact][0] for fact in self.assumptions) and point.refute(formula)):
                self._false.add(formula)
        return proof

    def looks_false(self, formula: Term) -> bool:
        """Whether a point is known where it fails, or it is undefined at many of the samples."""
        if formula in self._false or self.samples.refute(formula):
            return True
        if formula.op not in ("lt", "le"):
            return False
        return 4 * sum(not value.is_finite() for value in self.samples[margin(formula)]) > self.samples.size

    def is_evident(self, formula: Term) -> bool:
        if formula is TRUE or formula in self.assumptions or FALSE in self.assumptions:
            return True
        if formula.op in ("and", "or"):
            return (all if formula.op == "and" else any)(map(self.is_evident, formula.args))
        if formula.op == "not" and formula.args[0].op == "eq" and formula.args[0].args[0].kind != "bool":
            difference = margin(formula.args[0])
            return self._is_positive(difference, True) or self._is_positive(-difference, True)
        return formula.op in ("lt", "le") and self._is_positive(margin(formula), formula.op == "lt")

    def _is_positive(self, term: Term, strict: bool) -> bool:
        if term.op == "num":
            return bool(term.data > 0 or (term.data == 0 and not strict))
        direction, offset = _direction(term)
        if direction in self._floors and self._floors[direction] >= (-offset, strict):
            return True
        args, test = term.args, self._is_positive
        match term.op:
            case "pi" | "exp" | "cosh":
                return True
            case "add":
                return all(test(arg, False) for arg in args) and (not strict or any(test(arg, True) for arg in args))
            case "mul" | "sqrt":
                return all(test(arg, strict) for arg in args)
            case "div":
                return test(args[0], strict) and test(args[1], True)
            case "log":
                return test(args[0] - 1, strict)
            case "pow" if args[1].op == "num" and args[1].data > 0:
                is_square = args[1].data % 2 == 0 and (not strict or ne(args[0], 0) in self.assumptions)
                return is_square or test(args[0], strict)
            case "pow":
                return test(args[0], True)
        return False


def worth_printing(proofs: Iterable[Proof]) -> tuple[Proof, ...]:
    """The premises, each once, without those that a reader sees at a glance."""
    return tuple({proof.goal: proof for proof in proofs if proof.method != _EVIDENT}.values())


def _strongest(facts: tuple[Term, ...]) -> tuple[Term, ...]:
    """Without the inequalities that another one plainly implies."""
    best: dict[object, tuple[tuple[Fraction, bool], Term]] = {}
    for fact in facts:
        direction, offset = _direction(margin(fact)) if fact.op in ("lt", "le") else (fact, Fraction(0))
        floor = -offset, fact.op == "lt"
        if direction not in best or floor > best[direction][0]:
            best[direction] = floor, fact
    return tuple(fact for _, fact in best.values())


def _direction(term: Term) -> tuple[_Direction, Fraction]:
    """d and c such that the term is a positive multiple of d + c."""
    parts = linear_parts(term)
    offset = parts.pop(ONE, Fraction(0))
    scale = max(map(abs, parts.values()), default=Fraction(1))
    return frozenset((part, weight / scale) for part, weight in parts.items()), offset / scale
