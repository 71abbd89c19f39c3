"""Methods for convex and smooth functions, minimisers and operators, at finitely many points."""

from ....spec.language.core.algebra import disjuncts
from ....spec.language.core.terms import FALSE, NUMERIC, Term, subterms
from ...kernel.goals import Goal
from ...toolkit.scheduler import Method

UNFOLDED = ("convex", "concave", "strongly_convex", "lipschitz", "subgradient", "increasing")
_PROPERTIES = frozenset({*UNFOLDED, "smooth", "convex_set", "grad"})


def _is_inequality(claim: Term) -> bool:
    """Whether inequalities between numbers would show it, once its quantifiers are opened."""
    if claim.op in ("forall", "function", "all", "or"):
        return _is_inequality(claim.args[3 if claim.op == "all" else -1])
    if claim.op in ("and", "not"):
        return all(_is_inequality(part) and (claim.op == "and" or part.op == "eq") for part in claim.args)
    return claim.op in ("le", "lt", *UNFOLDED) or claim is FALSE or (claim.op == "eq" and claim.args[0].kind in NUMERIC)


def _is_value(term: Term) -> bool:
    """Whether it is a gradient, or the value of a function at a point of a space."""
    return term.op == "grad" or (term.op == "apply" and any(arg.kind == "real" for arg in term.args))


def _may_apply(goal: Goal) -> bool:
    if not goal.has_functions or goal.conclusion.op == "and" or not _is_inequality(goal.conclusion):
        return False
    parts = (part for part in subterms(*goal.terms, into_binders=True) if part.op == "apply")
    return not goal.operators.isdisjoint(_PROPERTIES) or any(x.shape for part in parts for x in (part, *part.args))


def _concludes_about_points(goal: Goal) -> bool:
    parts = subterms(*disjuncts(goal.conclusion)[-1:], into_binders=True)
    return any(
        _is_value(part) or part.op in ("matmul", *UNFOLDED) or part.op == "eq" and part.args[0].shape for part in parts
    )


def _is_about_points(goal: Goal) -> bool:
    return _may_apply(goal) and _concludes_about_points(goal)


def _is_about_constants(goal: Goal) -> bool:
    """Most such goals are side conditions, which other methods take sooner."""
    return _may_apply(goal) and not _concludes_about_points(goal)


METHODS = (
    Method("convexity", "convex.points:prove", _is_about_points, order=19, weight=10, takes_functions=True),
    Method("convexity", "convex.points:prove", _is_about_constants, order=40, weight=3, takes_functions=True),
)
