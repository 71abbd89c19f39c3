"""The search for an argument about sums, by counterexample-guided abstraction refinement (CEGAR).

Basic sums are unknowns to z3. Each time it finds values that break the claim, a guessed lemma that rules
them out is added. Once it finds none, the lemmas that it needs are proved, and only those.
"""

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np

from ....spec.language.core.terms import TRANSCENDENTAL, TRUE, Term, subterms
from ....spec.language.meaning.exact.reals import to_float
from ...kernel.errors import TooLarge
from ...kernel.goals import Goal
from ...kernel.proof import Proof
from ...toolkit.samples import Values, evaluate, has_counterexample
from ...toolkit.scheduler import Context
from ...toolkit.sequents import hence
from ...toolkit.solvers import Answer
from ...toolkit.steps import follows, told, untold
from .guesses.stages import stages
from .rules.ledger import Unproved
from .rules.lemmas import Lemma
from .rules.normal import normaliser
from .rules.preparation import prepare
from .rules.scalars import as_proof, ask, with_values
from .rules.scope import Background, SumScope, sums_in
from .rules.steps import (
    boundary_cases,
    by_normal_form,
    from_unknowns,
    handed_on,
    narrowed,
    scalar_goal,
    with_unknowns,
    without_common_factor,
)

_MAX_NESTING = 2
_MAX_ROUNDS = 25
_SOLVER_SHARE = 0.08  # of the time left, for one question
_SCALAR_SHARE = 0.5


def prove(goal: Goal, context: Context) -> Proof | None:
    """An argument whose time runs out goes on in the next attempt."""
    begun: dict[Goal, LemmaSearch] = context.memo("sums: arguments")
    try:
        with np.errstate(all="ignore"):
            if goal not in begun:
                begun[goal] = LemmaSearch(SumScope(goal.assumptions, Background(context)), goal.conclusion)
            argument = begun[goal]
            argument.scope.setting.context = context
            proof = argument.search()
    except TooLarge:
        context.stuck("the sums are too large to multiply out")
        return None
    except Unproved:
        context.stuck("a side condition of a normal form was not proved")
        return None
    if proof is None:
        del begun[goal]
        context.stuck(f"no fact that was found about its sums and entries gives `{argument.prepared.claim}`")
        return None
    return told(follows(goal, untold(proof)), proof.method, *proof.steps)


def _is_curved(*terms: Term) -> bool:
    """Whether z3 reads the terms only in part, even with their entries and folds as unknowns."""
    return any(
        part.op in TRANSCENDENTAL | {"factorial", "binomial"} or (part.op == "pow" and part.args[1].op != "num")
        for part in subterms(*terms)
    )


class LemmaSearch:
    """The search for one goal. It keeps its lemmas and z3's answers, so it can be interrupted and run again."""

    def __init__(self, base: SumScope, conclusion: Term, nesting: int = 0) -> None:
        self.prepared, self._nesting = prepare(base, conclusion), nesting
        self._found: Proof | None = None
        self.scope = self.prepared.scope
        self._proofs: dict[Lemma, Proof | None] = {}
        self._pool: list[Lemma] = []
        self._chosen: list[Lemma] = []
        self._answers: dict[tuple[Lemma, ...], tuple[Goal, Answer]] = {}
        self._inner: dict[tuple[SumScope, Term], LemmaSearch] = {}

    @property
    def context(self) -> Context:
        return self.scope.context

    def search(self) -> Proof | None:
        self._found = self._found or self._search()
        return self._found

    def _search(self) -> Proof | None:
        self._proofs = {lemma: proof for lemma, proof in self._proofs.items() if proof is not None}
        self._answers = {key: entry for key, entry in self._answers.items() if entry[1].status != "timeout"}
        if self._pool and (proof := self._refine()):
            return proof
        about_sums = bool(sums_in(self.prepared.claim))
        if proof := self.conclude([]) or (None if about_sums else self.hand_on([])):
            return proof
        for stage in stages(self.prepared, self._prove_term, lambda: self._pool, may_nest=self._nesting < _MAX_NESTING):
            known = {(lemma.statement, lemma.method) for lemma in self._pool if self._proofs.get(lemma, True)}
            new = [lemma for lemma in stage if lemma.statement is not TRUE and lemma.statement not in self.scope.facts]
            if new := [lemma for lemma in new if (lemma.statement, lemma.method) not in known]:
                self._pool = [*new, *self._pool]
                if proof := self._refine():
                    return proof
                for chord in (lemma for lemma in self._chosen if lemma in new and lemma.method == "chord"):
                    if proof := self.hand_on([chord]):
                        return proof
        curves = [lemma for lemma in self._pool if lemma.method == "tangent line"]
        for lemmas in dict.fromkeys((*[()] * about_sums, *((lemma,) for lemma in curves), tuple(self._chosen))):
            if (lemmas or about_sums) and (proof := self.hand_on(lemmas)):
                return proof
        return None

    def _refine(self) -> Proof | None:
        """Add lemmas from the pool for as long as some rule out z3's values."""
        chosen, passed = list[Lemma](), set[Lemma]()
        for _ in range(_MAX_ROUNDS):
            answer = self._ask(chosen)[1]
            if answer.status == "unsat":
                chosen = self._needed(chosen)
                if proof := self.conclude(chosen):
                    return proof
                chosen = [lemma for lemma in chosen if self._proofs.get(lemma, True)]
                continue
            if answer.status != "sat" and chosen:
                chosen.pop()
                continue
            waiting = [lemma for lemma in self._pool if lemma not in passed and self._proofs.get(lemma, True)]
            picked = _ruling_out([lemma for lemma in waiting if lemma not in chosen], answer, self.prepared.basis)
            if not picked:
                break
            chosen += picked
            if self._ask(chosen)[1].status not in ("sat", "unsat"):
                passed.add(chosen[-1])
        self._chosen = chosen
        return None

    def _needed(self, lemmas: list[Lemma]) -> list[Lemma]:
        for lemma in lemmas[:-1]:
            fewer = [other for other in lemmas if other is not lemma]
            if self._ask(fewer, share=0.25)[1].status == "unsat":
                lemmas = fewer
        return lemmas

    def _ask(self, lemmas: Sequence[Lemma], share: float = 1) -> tuple[Goal, Answer]:
        if (key := tuple(lemmas)) not in self._answers:
            goal = scalar_goal(self.scope, self.prepared.claim, [lemma.statement for lemma in lemmas], whole=True)
            seconds = max(0.1, share * _SOLVER_SHARE * self.context.left)
            self._answers[key] = goal, ask(with_unknowns(goal, self.prepared.basis), self.context, seconds)
        return self._answers[key]

    def conclude(self, lemmas: Sequence[Lemma]) -> Proof | None:
        goal, answer = self._ask(lemmas)
        last = as_proof(with_unknowns(goal, self.prepared.basis), answer)
        if last is None or not all(map(self._proof_of, lemmas)):
            return None
        return self._finish(lemmas, from_unknowns(self.scope, goal, self.prepared.basis_equations(), last))

    def hand_on(self, lemmas: Sequence[Lemma]) -> Proof | None:
        """Leave the last step to the provers of scalar goals, if z3 could not read it or could not finish."""
        goal, answer = self._ask(lemmas)
        if answer.status == "sat" and not _is_curved(*goal.terms):
            return None
        claim = self.prepared.claim
        is_scalar = not lemmas and not sums_in(claim) and claim.op != "bool"
        if is_scalar and (written := self._prove_scalar(self.scope, self.prepared.written_claim)):
            return self._finish([], written)
        goal = scalar_goal(self.scope, claim, [lemma.statement for lemma in lemmas], whole=True, logs=False)
        for scalar in narrowed(goal):
            if not has_counterexample(scalar.assumptions, scalar.conclusion) and all(map(self._proof_of, lemmas)):
                last = handed_on(self.scope, goal, scalar, _SCALAR_SHARE * self.context.left)
                return last and self._finish(lemmas, last)
        return None

    def _finish(self, lemmas: Sequence[Lemma], last: Proof) -> Proof:
        steps = [*self.prepared.steps, "Use what is known of every index at the indices that occur here."]
        if sums_in(*self.prepared.scope.facts, self.prepared.claim):
            steps.append(
                "A sum of terms of one sign has that sign and bounds each term. The sums are otherwise unknowns."
            )
        method = "sums" if sums_in(self.prepared.written_claim) or lemmas else "instances"
        return told(self.prepared.conclude(last), method, *steps)

    def _proof_of(self, lemma: Lemma) -> Proof | None:
        if lemma not in self._proofs:
            self._proofs[lemma] = proof = lemma.prove(self._prove_term)
            if proof is not None:
                self.scope.ledger.add(lemma.statement, lambda: [proof])
        return self._proofs[lemma]

    def _prove_term(self, scope: SumScope, claim: Term) -> Proof | None:
        """Prove a claim about the terms at a generic index."""
        if any(not total.free <= self._outer_variables for total in sums_in(claim)) and self._nesting < _MAX_NESTING:
            if (scope, claim) not in self._inner:
                self._inner[scope, claim] = LemmaSearch(scope, claim, self._nesting + 1)
            return self._inner[scope, claim].search()
        seconds = max(0.1, _SOLVER_SHARE * self.context.left)
        return by_normal_form(scope, claim, seconds) or self._prove_scalar(scope, claim)

    def _prove_scalar(self, scope: SumScope, claim: Term) -> Proof | None:
        if either := boundary_cases(scope, normaliser(scope).of(claim)):
            cases, proofs = either.goal.conclusion.args, []
            for case in cases:
                if (proof := self._prove_term(scope.assuming(case), claim)) is None:
                    return None
                proofs.append(scope.implication(case, proof))
            return told(hence(claim, either, *proofs), "cases", f"Either `{cases[0]}` or `{cases[1]}`.")
        plain, back = without_common_factor(scope, claim)
        goal = scalar_goal(scope, plain, logs=False)
        if not _is_curved(*goal.terms) and ask(goal, self.context, 0.1).status == "sat":
            return None
        for scalar in narrowed(goal):
            if not has_counterexample(scalar.assumptions, scalar.conclusion):
                proof = handed_on(scope, goal, scalar, _SCALAR_SHARE * self.context.left)
                return proof and back(proof)
        return None

    @cached_property
    def _outer_variables(self) -> frozenset[Term]:
        return self.prepared.claim.free.union(
            self.prepared.written_claim.free, *(fact.free for fact in self.scope.facts)
        )


def _has_logs_to_take(statement: Term) -> bool:
    return statement.op in ("le", "lt") and all(side.op not in ("add", "num") for side in statement.args)


def _ruling_out(lemmas: Sequence[Lemma], answer: Answer, basis: Mapping[Term, Term]) -> list[Lemma]:
    """The first lemma that z3's values break, or else the first that speaks of something without a value."""
    model: Mapping[Term, Values] = {
        term: np.bool_(value) if isinstance(value, bool) else np.float64(to_float(value))
        for term, value in answer.model.items()
    }
    unknown = []
    for lemma in lemmas:
        statement = with_values(lemma.statement, basis)
        try:
            if not evaluate(statement, model):
                return [lemma]
            if _is_curved(statement) or (
                _is_curved(*model) and _has_logs_to_take(statement)
            ):  # z3's values for logs and exponentials are no guide
                unknown.append(lemma)
        except KeyError:
            unknown.append(lemma)
    return unknown[:1]
