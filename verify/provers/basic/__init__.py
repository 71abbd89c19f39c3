"""The methods that all others rest on: logic, exact evaluation, identities and the SMT solvers."""

from ....spec.language.core.terms import BINDERS, ZERO
from ...kernel.goals import Goal
from ...toolkit.grounding import has_fixed_parts
from ...toolkit.polynomials import atoms
from ...toolkit.scheduler import Method
from .congruence import has_parts_alike
from .roots import defines_a_root


def is_scalar(goal: Goal) -> bool:
    """Whether the goal is free of folds, vectors and matrices."""
    return goal.operators.isdisjoint(BINDERS | {"vector", "eye"}) and not any(x.shape for x in goal.variables)


def _is_equation(goal: Goal) -> bool:
    claim = goal.conclusion
    return (
        claim.op in ("eq", "le")
        and claim.args[0].kind != "bool"
        and not claim.args[0].shape
        and bool(atoms(*claim.args))
    )


def _is_squared_length(goal: Goal) -> bool:
    """The guard of a norm."""
    claim = goal.conclusion
    return (
        claim.op == "le"
        and claim.args[0] is ZERO
        and claim.args[1].op == "matmul"
        and len(set(claim.args[1].args)) == 1
    )


METHODS = (
    Method("evaluation", "basic.logic:evaluate_constant", lambda goal: not goal.conclusion.free, order=0),
    Method(
        "split", "basic.logic:split", lambda goal: goal.conclusion.op == "and", order=25, weight=3, takes_functions=True
    ),
    Method("squared length", "basic.logic:squared_length", _is_squared_length, order=1, takes_functions=True),
    Method("identity", "basic.identities:prove", _is_equation, order=10),
    Method("z3", "basic.solvers:by_z3", lambda goal: True, order=20, weight=1.5, takes_functions=True),
    Method("entries", "basic.logic:write_out", has_fixed_parts, order=22, weight=4),
    Method("exact evaluation", "basic.logic:evaluate_exactly", lambda goal: not goal.conclusion.free, order=21),
    # It hands on a goal that says as much, so it gets the time that all the methods for that goal need.
    Method("defined roots", "basic.roots:prove", defines_a_root, order=24, weight=20),
    Method("congruence", "basic.congruence:prove", has_parts_alike, order=25, weight=3, takes_functions=True),
    Method("cvc5", "basic.solvers:by_cvc5", is_scalar, order=80, weight=0.7),
)
