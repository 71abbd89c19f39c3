"""Replaying a certificate in a worker. It only supplies findings, which `verdicts` judges as it does any others."""

import math
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace

from ....spec.language.core.binders import restart_fresh_names
from ....spec.language.core.terms import operators
from ...kernel.errors import Rejected, require
from ...kernel.goals import Goal
from ...kernel.proof import Proof
from ...kernel.statements import obligations
from ...kernel.unchecked import UNCHECKED_METHODS
from ...outcomes.results import Evidence
from ...provers import METHODS
from ...search.points import Ledger
from ...toolkit.budget import Deadline, OutOfTime, interrupting
from ...toolkit.library import cited_name, library_lemma
from ...toolkit.oracle import Oracle
from ...toolkit.scheduler import Context, Disagreement, Session
from ...toolkit.solvers import isolate_short_runs
from ...toolkit.steps import map_steps
from ..jobs import Task
from ..second_opinions import derivatives_by_sympy, replay_with_cvc5
from ..sizes import sizes_in
from ..verdicts import EXACT_REPLAY, Findings, disagreement, judge
from .contents import Certificate, decode, is_final

_GRACE = 0.3  # before a step that ignores the deadline is interrupted
_SLICES = (1.2, 5, math.inf)  # growing, as in a search: given more time, a method stays longer in its dead ends
_DERIVATION_SECONDS = 3


def recheck(job: tuple[Task, bytes], report: Callable[[Evidence], None] = lambda evidence: None) -> Evidence | None:
    """What the file establishes about the task's statement. None if that is nothing final, for whatever reason."""
    task, content = job
    restart_fresh_names()
    isolate_short_runs(task.after_crash)
    deadline = Deadline(task.timeout * 0.95)
    try:
        with interrupting(deadline.left + _GRACE):
            findings = _findings(task, decode(content, task.statement, task.expect), deadline)
            evidence = replace(judge(findings), replayed=True)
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
            findings.derivation = derivatives_by_sympy(task.statement, valid, deadline.within(_DERIVATION_SECONDS))
            if task.second_opinion and findings.proof is not None:
                findings.second_opinion = replay_with_cvc5(findings.proof, deadline)
    except Disagreement as error:
        return disagreement(error)
    return replace(judge(findings), replayed=True)


def _findings(task: Task, certificate: Certificate, deadline: Deadline) -> Findings:
    statement, ledger = task.statement, Ledger(task.statement)
    oracle = Oracle({cited_name(name): theorem for name, theorem in task.theorems.items()}, library_lemma)
    oracle.deadline = deadline
    findings = Findings(ledger, Session(METHODS, oracle=oracle))
    findings.sizes = sizes_in([part.goal for part in obligations(statement)], statement.sizes)
    if certificate.point is not None:
        ledger.stops_at = set()
        ledger.offer(certificate.point, EXACT_REPLAY)
    if certificate.proof is not None:
        _keep_names_apart(step.goal for step in certificate.proof.walk() if step.rule == "method")
        context = Context(findings.session, deadline)
        proof = map_steps(certificate.proof, lambda step: _as_of_this_run(step, context), {})
        if certificate.point is None:
            findings.contradiction = proof
        else:
            findings.proof = proof
    return findings


def _as_of_this_run(step: Proof, context: Context) -> Proof:
    """The step with an unchecked method's work done again, and as its route the library that is about to check it."""
    if step.rule == "method":
        return replace(_run_again(step, context), method=step.method, steps=step.steps)
    require(step.rule != "gap", "only a method that has just run may leave a gap")
    route = step.arguments[0] if step.rule == "smt" else "arb" if step.rule == "balls" else "lemmata"
    return step if route == step.route else replace(step, route=route)


def _run_again(step: Proof, context: Context) -> Proof:
    (method,) = step.arguments
    require(method in UNCHECKED_METHODS, "this method may leave no gap")
    for seconds in _SLICES:
        if proof := context.prove(step.goal, seconds, only=(method,)):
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
