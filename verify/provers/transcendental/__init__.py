"""Methods for scalar goals with exp, log, trigonometric functions and real powers."""

from ....spec.language.core.terms import TRANSCENDENTAL, Term, operators, subterms
from ...kernel.goals import Goal
from ...toolkit.scheduler import Method

_OF_INTEREST = TRANSCENDENTAL | {"pow"}
_SCALAR_FORMULAS = frozenset({"lt", "le", "eq", "not", "or", "ite", "bool"})


def _is_function(term: Term) -> bool:
    """Whether it applies a transcendental function, or a power other than a whole one or a square root."""
    if term.op == "pow":
        return term.args[1].op != "num" or bool(term.args[1].data.denominator > 2)
    return term.op in TRANSCENDENTAL


def _is_elementary(goal: Goal) -> bool:
    claim = goal.conclusion
    return (
        not goal.operators.isdisjoint(_OF_INTEREST)
        and claim.op in _SCALAR_FORMULAS
        and not any(side.shape for side in claim.args)
        and any(map(_is_function, subterms(*goal.terms)))
    )


def _is_equation(goal: Goal) -> bool:
    return goal.conclusion.op == "eq" and _is_elementary(goal)


def _has_gammas(goal: Goal) -> bool:
    return "gamma" in goal.operators or "digamma" in goal.operators


def _has_gammas_and_factorials(goal: Goal) -> bool:
    found = operators(goal.conclusion)
    return "gamma" in found and not found.isdisjoint(("factorial", "binomial"))


METHODS = (
    Method("factorials", "transcendental.factorials:prove", _has_gammas_and_factorials, order=17, weight=8),
    Method("recurrence", "transcendental.recurrences:prove", _has_gammas, order=18, weight=3),
    Method("elementary identity", "transcendental.methods:identity", _is_equation, order=19, weight=2.5),
    Method("known bounds", "transcendental.methods:known_bounds", _is_elementary, order=30),
    Method("calculus", "transcendental.methods:calculus", _is_elementary, order=32, weight=8),
    Method("subdivision", "transcendental.methods:subdivision", _is_elementary, order=45),
    Method("limits and Taylor models", "transcendental.methods:with_limits", _is_elementary, order=47, weight=4),
)
