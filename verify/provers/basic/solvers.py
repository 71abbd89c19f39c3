"""Handing a whole goal to an SMT solver."""

from ...kernel.goals import Goal
from ...kernel.proof import Proof
from ...kernel.smtlib import encode
from ...toolkit.scheduler import Context
from ...toolkit.solvers import ask_cvc5, ask_z3

_SATISFIABLE = "the goal does not follow from what the solver can read of it"


def by_z3(goal: Goal, context: Context) -> Proof | None:
    answer = ask_z3(goal, context.left)
    if answer.status == "unsat" and answer.script:
        step = f"z3 finds no values that meet the assumptions and break this ({answer.script.logic})."
        return Proof(goal, "z3", (step,), route="z3", smt=answer.script.text)
    context.wants_more_time = answer.status == "timeout"
    if answer.status == "sat" and answer.script:
        context.stuck(_SATISFIABLE)
        context.session.given_up.add((goal, "cvc5"))  # it would read the same script
        context.suggest(answer.model, "z3")
        if answer.script.is_exact:  # the goal is false, so no method need try
            context.session.given_up.update((goal, method.name) for method in context.session.methods)
    return None


def by_cvc5(goal: Goal, context: Context) -> Proof | None:
    script = encode(goal)
    status = ask_cvc5(script.text, context.left)
    if status == "unsat":
        step = f"cvc5 finds no values that meet the assumptions and break this ({script.logic})."
        return Proof(goal, "cvc5", (step,), route="cvc5", smt=script.text)
    if status == "sat":
        context.stuck(_SATISFIABLE)
    return None
