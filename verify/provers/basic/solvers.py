"""Handing a whole goal to an SMT solver."""

from ...kernel.goals import Goal
from ...kernel.proof import Proof
from ...toolkit.oracle import described, solver_step
from ...toolkit.scheduler import Context

_SATISFIABLE = "the goal does not follow from what the solver can read of it"


def by_z3(goal: Goal, context: Context) -> Proof | None:
    answer = context.ask(goal, context.left)
    if proof := solver_step(goal, answer):
        return described(proof, answer)
    context.wants_more_time = answer.status == "timeout"
    if answer.status == "sat" and answer.script:
        context.stuck(_SATISFIABLE)
        context.session.given_up.add((goal, "cvc5"))  # it would read the same script
        context.suggest(answer.model, "z3")
        if answer.script.is_exact:  # the goal is false, so no method need try
            context.session.given_up.update((goal, method.name) for method in context.session.methods)
    return None


def by_cvc5(goal: Goal, context: Context) -> Proof | None:
    answer = context.session.oracle.ask_cvc5(goal, context.left)
    if answer.status == "sat":
        context.stuck(_SATISFIABLE)
    proof = solver_step(goal, answer, "cvc5")
    return proof and described(proof, answer)
