"""Methods for scalar goals with exp, log, trigonometric functions and real powers."""

from ....spec.language.terms import TRANSCENDENTAL, Term, subterms
from ...context import Method
from ...goals import Goal

_OF_INTEREST = TRANSCENDENTAL | {"pow"}
_SCALAR_FORMULAS = frozenset({"lt", "le", "eq", "not", "or", "ite", "bool"})


def _mentions_functions(*terms: Term) -> bool:
    return any(
        part.op in TRANSCENDENTAL or (part.op == "pow" and part.args[1].op != "num") for part in subterms(*terms)
    )


def _is_elementary(goal: Goal) -> bool:
    claim = goal.conclusion
    return (
        not goal.operators.isdisjoint(_OF_INTEREST)
        and claim.op in _SCALAR_FORMULAS
        and not any(side.shape for side in claim.args)
        and _mentions_functions(*goal.terms)
    )


def _is_equation(goal: Goal) -> bool:
    return goal.conclusion.op in ("eq", "le") and _is_elementary(goal)


METHODS = (
    Method("elementary identity", "transcendental.methods:identity", _is_equation, order=26),
    Method("known bounds", "transcendental.methods:known_bounds", _is_elementary, order=30, weight=1.5),
)
