"""A psd matrix of fixed size is `L @ D @ L.T`, with `L` unit lower triangular and `D` diagonal and nonnegative."""

from ....spec.language.core.algebra import eq
from ....spec.language.core.terms import Term
from ...kernel.errors import TooLarge
from ...kernel.goals import Goal
from ...kernel.proof import Proof
from ...toolkit.grounding import by_grounding, ground
from ...toolkit.scheduler import Context
from ...toolkit.sequents import assumed
from ...toolkit.steps import at_values, by_substitution, follows, instance, told
from . import factorable
from .laws.factors import Factors
from .laws.semidefinite import stated


def prove(goal: Goal, context: Context) -> Proof | None:
    """Trade the conditions on minors, which are hard to use, for signs of variables."""
    facts = sorted(filter(factorable, goal.assumptions), key=lambda fact: fact.op, reverse=True)  # `pd` overrides
    factored: dict[Term, Factors] = {fact.args[0]: Factors(stated(assumed(fact))) for fact in facts}
    if any(x in goal.variables for factors in factored.values() for x in factors.definitions):
        return None
    values = {matrix: factors.product for matrix, factors in factored.items()}
    signs = [sign for factors in factored.values() for sign in factors.signs]
    kept = Goal((*signs, *(fact for fact in goal.assumptions if fact not in facts)), goal.conclusion)
    try:
        proof = context.prove(ground(at_values(kept, values)))
    except TooLarge:
        return None
    if proof is None:
        return None
    proof = by_substitution(kept, values, by_grounding(at_values(kept, values), proof))
    definitions = {x: value for factors in factored.values() for x, value in factors.definitions.items()}
    defined = goal.assuming(*(eq(x, value) for x, value in definitions.items()))
    proof = follows(defined, *(step for factors in factored.values() for step in factors.proofs()), proof)
    for variable, value in reversed(definitions.items()):
        proof = instance(proof, {variable: value})
    steps = (f"Write `{x}` as `L @ D @ L.T`, with `L` unit lower triangular and `D` diagonal." for x in factored)
    return told(follows(goal, proof), "Cholesky factors", *steps)
