"""A random variable that an assumption sets equal to an expression gives way to that expression."""

from collections.abc import Callable
from typing import NamedTuple

from ....spec.language.core.algebra import and_, conjuncts, substitute
from ....spec.language.core.laws import LAWS
from ....spec.language.core.terms import Term
from ...kernel.goals import Goal
from ...kernel.proof import Proof
from ...toolkit.steps import follows, told
from .facts import W, attempted, random, value
from .independence import FAMILIES


class Reduced(NamedTuple):
    goal: Goal
    restored: Callable[[Proof], Proof]


def without_a_defined_variable(goal: Goal) -> Reduced | None:
    """Not one with a stated law or a stated independence, which is known best by its name."""
    described = {x for fact in goal.assumptions if fact.op in (*LAWS, *FAMILIES) for x in fact.args[0].free}
    described |= {x for fact in goal.assumptions if fact.op in FAMILIES for x in fact.free}
    for fact in (x for x in goal.assumptions if x.op == "surely" and value(x.args[0]).op == "eq"):
        sides = value(fact.args[0]).args
        for own, other in (sides, sides[::-1]):
            is_whole = own.op == "apply" and own.args[1:] == (W,) and own.args[0].op == "var"
            if is_whole and own.args[0] not in described | other.free and (found := _replaced(goal, fact, own, other)):
                return found
    return None


def _replaced(goal: Goal, definition: Term, own: Term, other: Term) -> Reduced | None:
    variable, function = own.args[0], random(other)
    formulas = [goal.conclusion, *(x for x in goal.assumptions if x is not definition)]
    rules = [attempted("almost_equal", x, variable, function) for x in formulas if variable in x.free]
    if not rules or not all(rules):
        return None
    claim, *facts = (substitute(x, {variable: function}) for x in formulas)
    why = f"`{own.args[0]}` is `{other}` almost surely."
    return Reduced(
        Goal(conjuncts(and_(*facts)), claim),
        lambda proof: told(follows(goal, *filter(None, rules), proof), "substitution", why),
    )
