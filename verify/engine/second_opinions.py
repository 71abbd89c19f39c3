"""Checks of a finished result by a library that had no part in it."""

from collections.abc import Sequence

from ...spec.language.core.statement import Statement
from ...spec.language.core.terms import subterms
from ...spec.language.meaning.evaluate import Point
from ..kernel.proof import Proof
from ..toolkit.budget import Deadline
from ..toolkit.scheduler import Disagreement
from ..toolkit.solvers import ask_cvc5

_POINTS = 3


def derivatives_by_sympy(statement: Statement, points: Sequence[Point], deadline: Deadline) -> tuple[str, ...]:
    """Each derivative in the statement as sympy derives it, checked against the evaluator's."""
    derivatives = [part for part in subterms(*statement.assumptions, statement.show) if part.op == "diff"]
    if not derivatives or not deadline.left:
        return ()
    from ..toolkit.symbolic import can_differentiate, derive

    return tuple(derive(term, points[-_POINTS:]) for term in derivatives if can_differentiate(term))


def replay_with_cvc5(proof: Proof, deadline: Deadline) -> tuple[int, int]:
    """How many of the proof's z3 steps cvc5 confirms in time, and how many there are."""
    steps = [step for step in proof.walk() if step.route == "z3" and step.smt]
    confirmed = 0
    for number, step in enumerate(steps):
        answer = ask_cvc5(step.smt or "", deadline.left / min(3, len(steps) - number))
        if answer == "sat":
            raise Disagreement(f"z3 proves `{step.goal}`, and cvc5 finds a model against it")
        confirmed += answer == "unsat"
    return confirmed, len(steps)
