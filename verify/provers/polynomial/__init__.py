"""Methods for inequalities between polynomials, rational functions and radicals."""

from ....spec.language.core.terms import Term, operators, subterms
from ...kernel.goals import Goal
from ...toolkit.scheduler import Method

PIECEWISE = frozenset({"abs", "min", "max", "ite"})

_ALGEBRAIC = frozenset({"num", "var", "add", "mul", "div", "pow", "sqrt", "lt", "le"})
_LOGICAL = frozenset({"eq", "not", "and", "or", "bool"})


def _is_plain(term: Term, allowed: frozenset[str]) -> bool:
    return operators(term) <= allowed and all(x.args[1].op == "num" for x in subterms(term) if x.op == "pow")


def _is_inequality(goal: Goal) -> bool:
    claim = goal.conclusion
    return claim.op in ("lt", "le") and bool(claim.free) and _is_plain(claim, _ALGEBRAIC)


def _has_fractions(goal: Goal) -> bool:
    parts = subterms(goal.conclusion)
    awkward = (x for x in parts if x.op in ("div", "sqrt") or (x.op == "pow" and x.args[1].data not in range(400)))
    return _is_inequality(goal) and len(list(awkward)) > 1


def _is_disjunction(goal: Goal) -> bool:
    return goal.conclusion.op == "or" and all(_is_plain(x, _ALGEBRAIC | _LOGICAL | PIECEWISE) for x in goal.terms)


def _is_piecewise(goal: Goal) -> bool:
    allowed = _ALGEBRAIC | _LOGICAL | PIECEWISE
    is_single = goal.conclusion.op in ("lt", "le", "eq")
    return is_single and not goal.operators.isdisjoint(PIECEWISE) and all(_is_plain(x, allowed) for x in goal.terms)


METHODS = (
    Method("signs", "polynomial.inequalities:by_signs", _is_inequality, order=27, weight=2),
    Method("bounding a sum", "polynomial.bounds:prove", _has_fractions, order=28, weight=8),
    Method("squares", "polynomial.inequalities:by_certificate", _is_inequality, order=29, weight=3),
    Method("fewer variables", "polynomial.inequalities:by_solver", _is_inequality, order=63, weight=0.8),
    Method("orderings", "polynomial.inequalities:by_subdivision", _is_inequality, order=64, weight=1),
    Method("disjunct", "polynomial.pieces:by_disjunct", _is_disjunction, order=59, weight=2),
    Method("pieces", "polynomial.pieces:prove", _is_piecewise, order=60, weight=3),
)
