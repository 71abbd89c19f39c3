"""Methods for gradients, and for the properties of functions and sets that are given by formulas."""

from functools import partial

from ....spec.language.core.algebra import disjuncts
from ....spec.language.core.terms import Term, subterms
from ...kernel.goals import Goal
from ...toolkit.scheduler import Method

_OF_FUNCTIONS = ("convex", "concave", "strongly_convex", "smooth", "lipschitz", "increasing", "continuous")
_PROPERTIES = (*_OF_FUNCTIONS, "differentiable", "has_gradient", "subgradient", "nearby", "closed", "convex_set")


def is_formula(function: Term) -> bool:
    """Whether a function is more than an unknown one, or a member of an unknown array of them."""
    if function.op != "function":
        return False
    variable, body = function.args
    return body.op != "apply" or len(body.args) == 2 or [arg for arg in body.args if variable in arg.free] != [variable]


def is_gradient_of_formula(term: Term) -> bool:
    return term.op == "grad" and is_formula(term.args[0])


def asks_for_property(claim: Term) -> bool:
    """Whether it is, or ends in, a property of a formula or the denial of one."""
    if claim.op in ("forall", "function", "all", "not"):
        return asks_for_property(claim.args[3 if claim.op == "all" else -1])
    if claim.op in ("and", "or"):
        return any(map(asks_for_property, claim.args))
    if claim.op == "eq" and claim.args[0].kind == "bool":
        return False
    return claim.op in _PROPERTIES and (claim.op == "continuous" or any(map(is_formula, claim.args)))


def may_state_optimum(fact: Term) -> bool:
    """Whether it bounds a function, over a space or a part of one, by something that does not move."""
    if fact.op != "forall" or fact.args[0].op != "function":
        return False
    variable, body = fact.args[0].args
    last = (disjuncts(body) or (body,))[-1]
    is_bound = last.op == "le" and sum(variable in side.free for side in last.args) == 1
    return is_bound and variable.kind == "real" and len(variable.shape) <= 2


def _has_optimum(goal: Goal) -> bool:
    return goal.has_functions and goal.conclusion.op != "and" and any(map(may_state_optimum, goal.assumptions))


def _is_about_property(goal: Goal) -> bool:
    return (
        goal.has_functions and goal.conclusion.op != "and" and any(map(asks_for_property, disjuncts(goal.conclusion)))
    )


def _formulas_with_gradients(goal: Goal) -> set[Term]:
    if not goal.has_functions or "grad" not in goal.operators or goal.conclusion.op == "and":
        return set()
    return {part.args[0] for part in subterms(*goal.terms, into_binders=True) if is_gradient_of_formula(part)}


def _has_gradients(goal: Goal, *, described: bool) -> bool:
    """If a property of the formula is assumed, that is more likely to be what the claim needs."""
    formulas = _formulas_with_gradients(goal)
    return bool(formulas) and described == any(
        x.op in _OF_FUNCTIONS and x.args[0] in formulas for x in goal.assumptions
    )


METHODS = (
    Method("calculus", "calculus.methods:show_property", _is_about_property, order=4, weight=12, takes_functions=True),
    Method("stationary point", "calculus.optima:prove", _has_optimum, order=27, weight=3, takes_functions=True),
    # It hands on a goal that says as much, so it gets the time that all the methods for that goal need.
    *(
        Method(
            "gradients",
            "calculus.methods:write_gradients",
            partial(_has_gradients, described=described),
            order=order,
            weight=weight,
            takes_functions=True,
        )
        for described, order, weight in ((False, 5, 20), (True, 40, 4))
    ),
)
