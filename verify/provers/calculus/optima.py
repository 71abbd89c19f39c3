"""Where an assumption says that a function is least or greatest, its gradient is 0."""

from ....spec.language.core.algebra import and_, disjuncts, not_, substitute
from ....spec.language.core.binders import close_function, open_function
from ....spec.language.core.functions import apply
from ....spec.language.core.sorts import can_stand_for
from ....spec.language.core.terms import Term, make, subterms, variables
from ...kernel.goals import Goal
from ...kernel.proof import Proof
from ...toolkit.instances import said_at
from ...toolkit.scheduler import Context
from ...toolkit.scope import Scope
from ...toolkit.steps import axiom, follows, for_all, told
from . import may_state_optimum
from .conditions import scope_of, shown
from .gradients import gradient
from .sets import nearby


def prove(goal: Goal, context: Context) -> Proof | None:
    scope = scope_of(goal.assumptions, context)
    found = [proof for fact in goal.assumptions if may_state_optimum(fact) and (proof := _stationary(scope, fact))]
    rest = found and shown(scope.assuming(*(proof.goal.conclusion for proof in found)), goal.conclusion)
    return follows(goal, *found, rest) if rest else None


def _stationary(scope: Scope, fact: Term) -> Proof | None:
    variable, body = open_function(fact.args[0], "u")
    *outside, comparison = disjuncts(body)
    low, high = comparison.args
    fixed, value = (low, high) if variable in high.free else (-high, -low)
    places = (part for part in (*variables(fixed), *subterms(fixed)) if can_stand_for(part, variable))
    forms = scope.context.forms
    point = next((x for x in places if forms.of(substitute(value, {variable: x})) is forms.of(fixed)), None)
    function, members = close_function(variable, value), close_function(variable, and_(*map(not_, outside)))
    if point is None or (slope := gradient(scope, function, point)) is None:
        return None
    surrounds = make("nearby", members, point)
    if (inside := nearby(scope, surrounds, shown)) is None:
        return None
    rule = axiom("stationary_point", slope.exists.goal.conclusion, members)
    least = apply(rule.goal.assumptions[-1].args[0], variable)
    everywhere = for_all(scope.facts, variable, least, said_at(fact, variable))
    proof = scope.deduce(rule.goal.conclusion, slope.exists, inside, everywhere, rule)
    return told(proof, "Fermat's theorem", f"`{function}` is least at `{point}`, so its gradient there is 0.")
