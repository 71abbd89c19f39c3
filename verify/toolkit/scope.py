"""Side conditions: what is known at one place in an argument, and quick proofs of what follows from it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol, Self, TypeVar

from ...spec.language.core.algebra import conjuncts, ne
from ...spec.language.core.balls import decide
from ...spec.language.core.binders import fresh
from ...spec.language.core.terms import FALSE, TRUE, ZERO, Term
from ..kernel.goals import Goal
from ..kernel.proof import Proof
from .bounds import Bounds, is_linear
from .oracle import described, solver_step
from .scheduler import Context
from .sequents import assumed
from .solvers import Answer
from .steps import any_values, axiom, follows

Hints = Callable[["Scope", Term], Iterable[Proof]]

_SOLVER_SHARE = 0.06  # of the time left
_LEAST_SOLVER_SECONDS = 0.1
_LEAST_GUESS_SECONDS = 0.5
_BITS = 64


@dataclass
class Setting:
    """What a scope passes on to those inside it."""

    context: Context  # an argument that goes on in a later attempt puts that attempt's context here
    hints: Hints = lambda scope, claim: ()  # further facts for the solver, such as instances of assumptions


class Scope:
    """Every proof that it gives assumes no more than its `facts`, so `deduce` may use it here and in inner scopes."""

    def __init__(self, facts: Iterable[Term], setting: Setting, parent: Self | None = None) -> None:
        self.facts = Goal(tuple(facts), TRUE).assumptions
        self.setting, self.parent = setting, parent
        self.index = ZERO  # `inside` sets it
        self._stated = frozenset(self.facts)
        self._children: dict[tuple[Term, ...], Self] = {}
        self._answers: dict[Term, Proof | None] = {}

    @classmethod
    def of(cls, goal: Goal, context: Context) -> "Scope":
        return cls(goal.assumptions, Setting(context))

    @property
    def context(self) -> Context:
        return self.setting.context

    @cached_property
    def bounds(self) -> Bounds:
        return Bounds(filter(is_linear, self.facts))

    def goal(self, claim: Term) -> Goal:
        return Goal(self.facts, claim)

    def deduce(self, claim: Term, *premises: Proof) -> Proof:
        """A promise that the claim is a routine consequence of the facts and the premises."""
        return follows(self.goal(claim), *premises)

    def assuming(self, *facts: Term) -> Self:
        new = tuple(part for fact in facts for part in conjuncts(fact) if part not in self._stated)
        if new and (TRUE, *new) not in self._children:
            self._children[TRUE, *new] = type(self)((*self.facts, *new), self.setting, self)
        return self._children[TRUE, *new] if new else self

    def inside(self, start: Term, stop: Term) -> Self:
        """The scope of a new `index` in the range. Only it, and those inside it, may be asked about that index."""
        if (start, stop) not in self._children:
            used = {variable.name.partition("'")[0] for fact in self.facts for variable in fact.free}
            index = fresh(next((stem for stem in "ijlh" if stem not in used), "i"), "int")
            child = self._children[start, stop] = type(self)(
                (*self.facts, start <= index, index < stop), self.setting, self
            )
            child.index = index
        return self._children[start, stop]

    def apply(self, proof: Proof) -> Proof | None:
        """What an axiom or a lemma gives here, if its side conditions hold."""
        needs = self.all_hold(proof.goal.assumptions)
        return None if needs is None else self.deduce(proof.goal.conclusion, *needs, proof)

    def all_hold(self, claims: Iterable[Term]) -> list[Proof] | None:
        proofs = []
        for claim in claims:
            if (proof := self.holds(claim)) is None:
                return None
            proofs.append(proof)
        return proofs

    def nonzero(self, term: Term) -> Proof | None:
        positive = self.evident(term > 0)
        return self.deduce(ne(term, 0), positive) if positive else self.holds(ne(term, 0))

    def holds(self, claim: Term) -> Proof | None:
        """A proof of a side condition, if one is found at once: by signs, by the bounds, or by z3 with the hints."""
        if claim not in self._answers:
            proof, is_final = self.evident(claim), True
            if proof is None and claim.op == "and":
                parts = self.all_hold(claim.args)
                proof, is_final = None if parts is None else self.deduce(claim, *parts), parts is not None
            elif proof is None and is_linear(claim) and self.bounds.proves(claim):
                proof = self.deduce(claim, self.bounds.proof(claim))
            elif proof is None:
                proof, is_final = self._by_solver(claim)
            if not is_final:
                return None
            self._answers[claim] = proof
        return self._answers[claim]

    def evident(self, claim: Term) -> Proof | None:
        """A proof that needs no solver now: the claim is known, is about constants, or follows from signs of parts."""
        if claim is TRUE or claim in self._stated or FALSE in self._stated:
            return Proof(self.goal(claim), "cut")
        scope: Scope | None = self
        while scope is not None:
            if known := scope._answers.get(claim):
                return known
            scope = scope.parent
        if not claim.free and decide(claim, {}, _BITS):
            return Proof(Goal((), claim), "balls", (_BITS, (), ()), route="arb")
        if claim.op in ("lt", "le") and claim.args[0] is ZERO and (proof := self._by_signs(claim)):
            self._answers[claim] = proof
            return proof
        return None

    def _by_signs(self, claim: Term, prove: Callable[[Term], Proof | None] | None = None) -> Proof | None:
        """From the signs of its parts, which `prove` shows. By default they must be evident."""
        term, is_strict = claim.args[1], claim.op == "lt"
        if not is_strict and (term > 0) in self._stated:
            return self.deduce(claim, assumed(term > 0))
        for needs in _sufficient_signs(term, is_strict):
            proofs = []
            for need in needs:
                if (proof := (prove or self.evident)(need)) is None:
                    break
                proofs.append(proof)
            else:
                if term.op in ("add", "mul", "div") or _is_natural_power(term):
                    return self.deduce(claim, *proofs, any_values(Goal(tuple(needs), claim), *term.args))
                return self.deduce(claim, *proofs, follows(Goal(tuple(needs), claim), axiom("operator_facts", term)))
        return None

    def _by_solver(self, claim: Term) -> tuple[Proof | None, bool]:
        """With whether more time would make no difference."""
        hints = list(self.setting.hints(self, claim))
        goal = self.goal(claim).assuming(*(hint.goal.conclusion for hint in hints))
        answer = _ask(goal, self.context, _SOLVER_SHARE, _LEAST_SOLVER_SECONDS)
        step = solver_step(goal, answer)
        return step and self.deduce(claim, *hints, step), answer.status != "timeout"


def by_solver(goal: Goal, context: Context, share: float = 0.2) -> Proof | None:
    """Ask z3 about a goal that is only a guess, so that its models say nothing about the claim."""
    if goal in context.session.proved:
        return context.session.proved[goal]
    answer = _ask(goal, context, share, _LEAST_GUESS_SECONDS)
    step = solver_step(goal, answer)
    return step and described(step, answer)


def _ask(goal: Goal, context: Context, share: float, least: float) -> Answer:
    context.check()
    answer = context.ask(goal, max(least, share * context.left))
    context.wants_more_time |= answer.status == "timeout"
    return answer


def _is_natural_power(term: Term) -> bool:
    return term.op == "pow" and term.args[1].op == "num" and term.args[1].kind == "int" and term.args[1].data > 0


def _sufficient_signs(term: Term, is_strict: bool) -> list[Sequence[Term]]:
    """Alternative lists of signs of its parts, each of which makes the term positive, or at least 0."""
    args = term.args
    same = [arg > 0 if is_strict else arg >= 0 for arg in args if arg.kind != "bool" and not arg.shape]
    match term.op:
        case "add" if is_strict:
            return [[arg > 0 if arg is chosen else arg >= 0 for arg in args] for chosen in args[::-1]]
        case "add" | "mul" | "sqrt" | "ite":
            return [same]
        case "div":
            return [[same[0], args[1] > 0]]
        case "pow" if _is_natural_power(term):
            return [[]] if not is_strict and args[1].data % 2 == 0 else [same[:1]]
        case "pow":
            return [[args[0] > 0]] if is_strict else [[args[0] > 0], [args[0] >= 0, args[1] > 0]]
        case "exp" | "cosh":
            return [[]]
    return [[]] if term.op == "abs" and not is_strict else []


def shown(scope: Scope, claim: Term, share: float = 0.1) -> Proof | None:
    """A side condition, by any method if a quick look does not settle it."""
    return scope.holds(claim) or scope.context.prove(scope.goal(claim), share * scope.context.left)


class _WithProof(Protocol):
    @property
    def proof(self) -> Proof: ...


_Found = TypeVar("_Found", bound=_WithProof)


def remembered(scope: Scope, topic: str, subject: Term, find: Callable[[], _Found]) -> _Found:
    """What was found of the subject before, if its proof assumes only the scope's facts."""
    known: list[_Found] = scope.context.memo(topic).setdefault(subject, [])
    for found in known:
        if set(found.proof.goal.assumptions) <= set(scope.facts):
            return found
    found, context = find(), scope.context
    context.session.routine.completed(found.proof, context.deadline)  # a deferred step needs this attempt's time
    known.append(found)
    return found
