"""Methods for averages and extremes: Markov chains and decision processes, and the 1- and max-norms."""

from ....spec.language.core.terms import COMPARISONS, Term, operators, subterms
from ...kernel.goals import Goal
from ...toolkit.scheduler import Method

_EXTREMES = frozenset({"maximum", "minimum"})


def determinant_in(claim: Term) -> Term | None:
    """The `det(A)` of a claim `det(A) != 0`."""
    sides = claim.args[0].args if claim.op == "not" and claim.args[0].op == "eq" else ()
    return sides[0] if sides and sides[0].op == "det" and sides[1].op == "num" and not sides[1].data else None


def _core(formula: Term) -> Term:
    """What it says under its quantifiers and conditions."""
    while formula.op in ("all", "forall", "function", "or"):
        formula = formula.args[3 if formula.op == "all" else -1]
    return formula


def _is_estimate(claim: Term) -> bool:
    """Whether it comes to comparisons of entries, or to a matrix being invertible."""
    claim = _core(claim)
    if claim.op == "and":
        return all(map(_is_estimate, claim.args))
    if claim.op in COMPARISONS and claim.args[0].kind != "bool":
        return any(x.shape or x.kind == "function" for x in claim.free) and "det" not in operators(claim)
    return determinant_in(claim) is not None


def _bounds_row_sums(fact: Term) -> bool:
    core = _core(fact)
    if core is fact or core.op not in COMPARISONS or core.args[0].op != "sum" or core.args[1].height:
        return False
    term = core.args[0].args[3]
    return (term.args[0] if term.op == "abs" else term).op == "index" and not core.args[1].args


def _is_in_reach(goal: Goal) -> bool:
    """A rate such as `gamma**T` needs induction, unless something is assumed of it."""
    powers = (x for x in subterms(goal.conclusion, into_binders=True) if x.op == "pow" and x.args[1].free)
    if any(x.args[1].kind == "int" for x in powers):
        assumed = subterms(*goal.assumptions, into_binders=True)
        return any(x.op == "pow" and x.args[1].free for x in assumed) and _is_estimate(goal.conclusion)
    return _is_estimate(goal.conclusion)


def _has_stochastic_matrix(goal: Goal) -> bool:
    return any(map(_bounds_row_sums, goal.assumptions)) and _is_in_reach(goal)


def _has_norms(goal: Goal) -> bool:
    if goal.operators.isdisjoint({"abs", *_EXTREMES}) or _has_stochastic_matrix(goal):
        return False
    folds = (part for part in subterms(*goal.terms, into_binders=True) if part.op in ("sum", *_EXTREMES))
    return any(x.op != "sum" or x.args[3].op == "abs" for x in folds) and _is_in_reach(goal)


METHODS = (
    Method("averages", "averages.argument:prove", _has_stochastic_matrix, order=15, weight=12, takes_functions=True),
    Method("norms", "averages.argument:prove", _has_norms, order=28, weight=3, takes_functions=True),
)
