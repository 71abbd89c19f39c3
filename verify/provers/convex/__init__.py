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
    parts = subterms(*goal.terms, into_binders=True)
    return not goal.operators.isdisjoint(_PROPERTIES) or any(map(_involves_arrays, parts))


def _involves_arrays(term: Term) -> bool:
    """Whether it applies a function to an array or gives one, or says something of all arrays."""
    if term.op == "forall":
        return term.args[0].op == "function" and bool(term.args[0].args[0].shape)
    return term.op == "apply" and any(part.shape for part in (term, *term.args))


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


def has_sum(term: Term) -> bool:
    """Whether it is made of sums, or of products that are sums."""
    if term.op in ("sum", "matmul"):
        return True
    return term.op in ("array", "add", "mul", "div", "scale") and any(map(has_sum, term.args))


def _has_value_at_average(goal: Goal) -> bool:
    if not _may_apply(goal) or goal.operators.isdisjoint(UNFOLDED[:3]):
        return False
    points = [x.args[-1] for x in subterms(goal.conclusion, into_binders=True) if _is_value(x) and not x.shape]
    named = {fact.args[0] for fact in goal.assumptions if fact.op == "eq" and has_sum(fact.args[1])}
    return any(has_sum(point) or point in named for point in points)


def _has_sum_of_values(goal: Goal) -> bool:
    totals = (part for part in subterms(goal.conclusion) if part.op == "sum" and part.has_functions)
    return _may_apply(goal) and any(_is_value(x) for total in totals for x in subterms(total, into_binders=True))


METHODS = (
    # It hands on most of the work, so it gets the time that all the methods for that goal need.
    Method("jensen", "convex.jensen:prove", _has_value_at_average, order=18, weight=20, takes_functions=True),
    Method("convexity", "convex.points:prove", _is_about_points, order=19, weight=8, takes_functions=True),
    Method("each term", "convex.terms:prove", _has_sum_of_values, order=35, weight=8, takes_functions=True),
    Method("convexity", "convex.points:prove", _is_about_constants, order=40, weight=3, takes_functions=True),
)
