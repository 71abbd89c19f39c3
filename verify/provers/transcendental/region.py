"""The set where some assumptions hold, and the side conditions that can be proved on it."""

from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any

from ....spec.language.core.algebra import build, implies, linear_parts, ne, not_
from ....spec.language.core.terms import FALSE, ONE, TRUE, ZERO, Term, num, operators, variables
from ...kernel.goals import Goal
from ...kernel.proof import Proof
from ...toolkit.oracle import described, solver_step
from ...toolkit.scheduler import Context
from ...toolkit.scope import Scope, Setting
from ...toolkit.sequents import law
from ...toolkit.solvers import Answer
from ...toolkit.steps import follows
from .angles import signs_of_waves
from .balls import Balls
from .parts import applications, margin, positive
from .samples import at_model, draw

_Direction = frozenset[tuple[Term, Fraction]]
_Floor = tuple[Fraction, bool]  # a lower bound, and whether it is strict

_WITH_SQUARE_ROOTS = frozenset({"num", "add", "mul", "sqrt", "lt", "le"})


class Unproved(Exception):
    """A step was chosen, but a side condition of its derivation is beyond proof."""


class Workspace:
    """What one attempt shares. `deeper` proves the side conditions that are beyond z3."""

    def __init__(
        self,
        context: Context,
        deeper: Callable[["Region", Term], Proof | None],
        *,
        allows_gaps: bool = False,
    ) -> None:
        self.context, self.deeper, self.allows_gaps = context, deeper, allows_gaps
        self.patience = min(0.8, max(0.2, context.left / 20))  # seconds for one question to z3
        self._regions: dict[tuple[frozenset[Term], frozenset[Term]], Region] = {}

    def region(self, assumptions: Sequence[Term], free: Iterable[Term]) -> "Region":
        """`free` are the variables that it must give values to, beside those of the assumptions."""
        names = variables(*assumptions, *free)
        facts = _strongest(Goal(tuple(assumptions), TRUE).assumptions)
        key = frozenset(facts), frozenset(names)
        if key not in self._regions:
            self._regions[key] = Region(self, facts, names)
        return self._regions[key]

    def ask(self, goal: Goal) -> Answer:
        self.context.check()
        answer = self.context.ask(goal, self.patience)
        self.context.wants_more_time |= answer.status == "timeout"
        return answer

    def by_z3(self, goal: Goal, known: Sequence[Proof] = ()) -> Proof | None:
        """Prove the goal by z3, which is also told what is `known`."""
        asked = goal.assuming(*(proof.goal.conclusion for proof in known))
        step = solver_step(asked, answer := self.ask(asked))
        return step and follows(goal, *known, described(step, answer))


class Region(Scope):
    def __init__(self, workspace: Workspace, facts: tuple[Term, ...], free: list[Term]) -> None:
        super().__init__(facts, Setting(workspace.context))
        self.workspace, self.variables = workspace, free
        self.sections: dict[Term, Any] = {}  # kept here for `sections.section_of`
        self._proofs: dict[tuple[Term, bool], Proof | None] = {}
        self._evident: dict[Term, Proof | None] = {}
        self._false: set[Term] = set()
        self._bounds = {_bound(fact)[0]: fact for fact in facts if fact.op in ("lt", "le")}

    @cached_property
    def samples(self) -> Balls:
        return draw(self.variables, self.facts)

    def assuming(self, *facts: Term) -> "Region":
        return self.workspace.region((*self.facts, *facts), self.variables)

    def without(self, fact: Term) -> "Region":
        return self.workspace.region([other for other in self.facts if other is not fact], self.variables)

    def holds(self, claim: Term, *, deep: bool = True) -> Proof | None:
        """Prove a side condition."""
        if (claim, deep) not in self._proofs:
            self._proofs[claim, deep] = None  # so that it cannot rest on itself
            self._proofs[claim, deep] = self.evident(claim) or self._prove(claim, deep)
        return self._proofs[claim, deep]

    def sign(self, term: Term) -> int:
        """1 or -1 if the term is proved to have that sign, and otherwise 0."""
        return next((sign for sign in (1, -1) if self.holds(sign * term > 0)), 0)

    def _prove(self, formula: Term, deep: bool) -> Proof | None:
        if self.looks_false(formula) or (not self.samples.size and self.evident(not_(formula))):
            return None
        if deep:
            proof = self.holds(formula, deep=False)
            is_hopeful = proof is None and applications(formula) and not self.looks_false(formula)
            return self.workspace.deeper(self, formula) if is_hopeful else proof
        goal, known = self.goal(formula), list(signs_of_waves(applications(formula)))
        if proof := self.workspace.by_z3(goal, known):
            return (self.workspace.by_z3(goal) if known else None) or proof  # what is known rests on bounds for pi
        answer = self.workspace.ask(goal.assuming(*(proof.goal.conclusion for proof in known)))
        if answer.status == "sat":
            point = at_model({x: answer.model.get(x, Fraction(0)) for x in self.variables if x.kind != "bool"})
            is_exact = answer.script is not None and answer.script.is_exact
            if is_exact or (all(point[fact][0] for fact in self.facts) and point.refute(formula)):
                self._false.add(formula)
        return None

    def looks_false(self, formula: Term) -> bool:
        """Whether a point is known where it fails, or it is undefined at many of the samples."""
        if formula in self._false or self.samples.refute(formula):
            return True
        if formula.op not in ("lt", "le"):
            return False
        return 4 * sum(not value.is_finite() for value in self.samples[margin(formula)]) > self.samples.size

    def evident(self, claim: Term) -> Proof | None:
        """Also through connectives, and from an assumed bound on the same sum."""
        if claim not in self._evident:
            is_stated = claim is TRUE or claim in self.facts or FALSE in self.facts
            proof = (None if is_stated else self._by_parts(claim)) or super().evident(claim)
            is_algebraic = proof is not None and proof.rule == "balls" and operators(claim) <= _WITH_SQUARE_ROOTS
            self._evident[claim] = follows(Goal((), claim)) if is_algebraic else proof  # then Arb need not be trusted
        return self._evident[claim]

    def _by_parts(self, claim: Term) -> Proof | None:
        options: Sequence[Sequence[Term]] = ()
        if claim.op in ("and", "or"):
            options = [claim.args] if claim.op == "and" else [[part] for part in claim.args]
        elif claim.op == "not" and claim.args[0].op == "eq" and claim.args[0].args[0].kind != "bool":
            options = [[sign * margin(claim.args[0]) > 0] for sign in (1, -1)]
        elif claim.op in ("lt", "le") and claim.args[0] is not ZERO:
            options = [[positive(margin(claim), claim.op == "lt")]]
        elif claim.op in ("lt", "le"):
            term, is_strict = claim.args[1], claim.op == "lt"
            if proof := self._by_bound(claim) or self._by_signs(claim):
                return proof
            if term.op == "log" or (term.op == "pow" and term.args[1].op == "num" and term.args[1].data > 0):
                return self._by_argument(claim, term, is_strict)
        for needs in options:
            if all(map(self.evident, needs)):
                return self.deduce(claim, *filter(None, map(self.evident, needs)))
        return None

    def _by_argument(self, claim: Term, term: Term, is_strict: bool) -> Proof | None:
        """The sign of a logarithm, or of a positive rational power."""
        x, *power = term.args

        def condition(u: Term) -> Term:
            return ne(u, 0) if power and power[0].data % 2 == 0 else positive(u if power else u - 1, is_strict)

        if (proof := self.evident(condition(x))) is None:
            return None
        sign = law(lambda u: implies(condition(u), positive(build(term.op, u, *power), is_strict)), x)
        return self.deduce(claim, proof, sign)

    def _by_bound(self, claim: Term) -> Proof | None:
        direction, floor, scale = _bound(claim)
        fact = self._bounds.get(direction)
        if fact is None or (known := _bound(fact))[1] < floor:
            return None
        if known[1] == floor or fact is claim:
            return follows(Goal((fact,), claim))
        parts = [(1 / known[2], (fact,)), (1 / scale, (not_(claim),)), (known[1][0] - floor[0], ())]
        summands = tuple((num(weight), ONE, facts) for weight, facts in parts if weight)
        return Proof(Goal((fact,), claim), "positivstellensatz", summands)


def _strongest(facts: tuple[Term, ...]) -> tuple[Term, ...]:
    """Without the inequalities that another one plainly implies."""
    best: dict[object, tuple[_Floor, Term]] = {}
    for fact in facts:
        direction, floor, _ = _bound(fact) if fact.op in ("lt", "le") else (fact, (Fraction(0), False), None)
        if direction not in best or floor > best[direction][0]:
            best[direction] = floor, fact
    return tuple(fact for _, fact in best.values())


def _bound(inequality: Term) -> tuple[_Direction, _Floor, Fraction]:
    """The sum that it bounds below, that bound, and the positive factor by which both were divided."""
    parts = linear_parts(margin(inequality))
    offset = parts.pop(ONE, Fraction(0))
    scale = max(map(abs, parts.values()), default=Fraction(1))
    direction = frozenset((part, weight / scale) for part, weight in parts.items())
    return direction, (-offset / scale, inequality.op == "lt"), scale
