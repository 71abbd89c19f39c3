"""Replaying a certificate in a worker. It only supplies findings, which `verdicts` judges as it does any others."""

import math
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace

from ....spec.language.core.binders import restart_fresh_names
from ....spec.language.core.terms import operators
from ...kernel.errors import Rejected, TooLarge, require
from ...kernel.goals import Goal
from ...kernel.proof import Proof
from ...kernel.statements import obligations
from ...kernel.unchecked import UNCHECKED_METHODS
from ...outcomes.evidence import Evidence
from ...provers import METHODS
from ...search.points import Ledger
from ...toolkit.arithmetic import without_solvers
from ...toolkit.budget import Deadline, OutOfTime, interrupting
from ...toolkit.library import library_lemma
from ...toolkit.oracle import Oracle
from ...toolkit.scheduler import Context, Disagreement, Session
from ...toolkit.solvers import isolate_short_runs
from ...toolkit.steps import map_steps
from ..citations import lemmas_of
from ..jobs import Task
from ..second_opinions import derivatives_by_sympy, replay_with_cvc5
from ..sizes import sizes_in
from ..verdicts import EXACT_REPLAY, Findings, disagreement, judge
from .contents import Certificate, decode, is_final

_GRACE = 0.3  # before a step that ignores the deadline is interrupted
_SLICES = (1.2, 5, math.inf)  # growing, as in a search: given more time, a method stays longer in its dead ends
_EXTRA_SECONDS = 3  # for each piece of work that the verdict can do without


def recheck(job: tuple[Task, bytes], report: Callable[[Evidence], None] = lambda evidence: None) -> Evidence | None:
    """What the file establishes about the task's statement. None if that is nothing final, for whatever reason."""
    with job[0].notation.in_force():
        return _recheck(*job, report)


def _recheck(task: Task, content: bytes, report: Callable[[Evidence], None]) -> Evidence | None:
    restart_fresh_names()
    isolate_short_runs(task.after_crash)
    deadline = Deadline(task.timeout * 0.95)
    try:
        with interrupting(deadline.left + _GRACE):
            findings = _findings(task, decode(content, task.statement, task.expect), deadline)
            evidence = replace(judge(findings), replayed=True)
        deadline.check()  # the kernel does not watch the clock
    except (Exception, OutOfTime):
        return None
    if not is_final(evidence, task.expect):
        return None
    if not task.second_opinion and "diff" not in operators(*task.statement.assumptions, task.statement.show):
        return evidence
    report(evidence)
    try:
        with suppress(OutOfTime), interrupting(deadline.left + _GRACE):
            valid = findings.ledger.valid
            findings.derivation = derivatives_by_sympy(task.statement, valid, deadline.within(_EXTRA_SECONDS))
            if task.second_opinion and findings.proof is not None:
                findings.second_opinion = replay_with_cvc5(findings.proof, deadline)
    except Disagreement as error:
        return disagreement(error)
    return replace(judge(findings), replayed=True)


def _findings(task: Task, certificate: Certificate, deadline: Deadline) -> Findings:
    statement, oracle = task.statement, Oracle(lemmas_of(task), library_lemma)
    oracle.deadline = deadline
    session = Session(METHODS, oracle=oracle)
    findings = Findings(ledger := Ledger(statement, session if statement.has_functions else None), session)
    renewal = _Renewal(
        Context(session, deadline), certificate.is_solver_free, task.second_opinion or task.exports_scripts
    )

    def renewed(proof: Proof) -> Proof:
        _keep_names_apart(step.goal for step in proof.walk() if step.rule == "method")
        return map_steps(proof, renewal, {})

    for found in certificate.evaluations:
        assert ledger.evaluations is not None
        ledger.evaluations.add(replace(found, proof=renewed(found.proof)))
    findings.sizes = sizes_in([part.goal for part in obligations(statement)], statement.sizes)
    if certificate.point is not None:
        ledger.stops_at = set()
        ledger.offer(certificate.point, EXACT_REPLAY)
        findings.link_witnesses = list(certificate.link_witnesses)
    if certificate.proof is not None:
        proof = renewed(certificate.proof)
        if certificate.point is None:
            findings.contradiction = proof
        else:
            findings.proof = proof
    return findings


@dataclass(frozen=True)
class _Renewal:
    """Makes each stored step one of this run: its route is a library that checks it now, and no gap is the file's."""

    context: Context
    is_solver_free: bool  # as the proof was when it was stored
    asks_finders: bool  # whether z3 repeats the steps that it once found, although the kernel can check them

    def __call__(self, step: Proof) -> Proof:
        if step.rule == "method":
            return replace(self._run_again(step), method=step.method, steps=step.steps)
        require(step.rule != "gap", "only a method that has just run may leave a gap")
        route = self._route(step)
        return step if route == step.route else replace(step, route=route)

    def _route(self, step: Proof) -> str:
        if step.rule == "smt":
            return str(step.arguments[0])
        if self.asks_finders and step.route == "z3" and self.context.ask(step.goal, _EXTRA_SECONDS).status == "unsat":
            return "z3"
        return "arb" if step.rule == "balls" else "lemmata"

    def _run_again(self, step: Proof) -> Proof:
        (method,), context = step.arguments, self.context
        require(method in UNCHECKED_METHODS, "this method may leave no gap")
        for seconds in _SLICES:
            if proof := context.prove(step.goal, seconds, only=(method,)):
                if self.is_solver_free:  # so that it trusts no more than it did
                    with suppress(OutOfTime, TooLarge):
                        return (
                            without_solvers(proof, context.forms, context.deadline.within(_EXTRA_SECONDS).check)
                            or proof
                        )
                return proof
            context.session.given_up.discard((step.goal, method))
        raise Rejected(f"`{method}` does not prove its step")


def _keep_names_apart(goals: Iterable[Goal]) -> None:
    """Unlike the kernel, a method may tell variables apart by their names, its own new ones included."""
    numbers = [0]
    for goal in goals:
        names = [variable.name for variable in goal.variables]
        require(len(set(names)) == len(names), "two variables have one name")
        numbers += [int(number) for name in names for number in re.findall(r"'([0-9]+)", name)]
    restart_fresh_names(after=max(numbers))
