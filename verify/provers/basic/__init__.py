"""The methods that all others rest on: logic, exact evaluation, identities and the SMT solvers."""

from ....spec.language.core.terms import BINDERS, COMPARISONS, RANGED, ZERO, Term, subterms
from ...kernel.goals import Goal
from ...toolkit.grounding import has_fixed_parts
from ...toolkit.polynomials import atoms
from ...toolkit.scheduler import Method
from .shapes import defines_a_root, has_parts_alike

_CASES = {"bool", "not", "and", "or", "ite", "min", "max", "abs"}
_LINEAR = COMPARISONS | _CASES | (RANGED - {"prod"}) | {"num", "var", "add", "mul", "vector", "index"}


def is_scalar(goal: Goal) -> bool:
    """Whether the goal is free of folds, vectors and matrices."""
    return goal.operators.isdisjoint(BINDERS | {"vector", "eye"}) and not any(x.shape for x in goal.variables)


def _is_linear(goal: Goal) -> bool:
    """Whether it is linear arithmetic with cases, once its parts of fixed size are written out."""

    def is_linear(term: Term) -> bool:
        if term.op == "mul":
            return sum(factor.op != "num" for factor in term.args) == 1
        lengths = term.args[1:3] if term.op in RANGED else term.shape
        return all(length.op == "num" for length in lengths)

    return goal.operators <= _LINEAR and all(map(is_linear, subterms(*goal.terms, into_binders=True)))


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
    Method(
        "z3", "basic.solvers:by_z3", lambda goal: True, order=20, weight=1.5, takes_functions=True, decides=_is_linear
    ),
    Method("entries", "basic.logic:write_out", has_fixed_parts, order=22, weight=4, decides=_is_linear),
    Method("exact evaluation", "basic.logic:evaluate_exactly", lambda goal: not goal.conclusion.free, order=21),
    # It hands on a goal that says as much, so it gets the time that all the methods for that goal need.
    Method("defined roots", "basic.roots:prove", defines_a_root, order=24, weight=20),
    Method("congruence", "basic.congruence:prove", has_parts_alike, order=25, weight=3, takes_functions=True),
    Method("cvc5", "basic.solvers:by_cvc5", is_scalar, order=80, weight=0.7),
)
