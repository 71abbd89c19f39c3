"""A variable that the assumptions define as a root, as in `s >= 0, s**2 == e`, is replaced by that root."""

from fractions import Fraction

from ....spec.language.core.algebra import build, eq
from ....spec.language.core.terms import Term
from ...kernel.goals import Goal
from ...kernel.proof import Proof
from ...toolkit.scheduler import Context
from ...toolkit.steps import at_values, axiom, by_substitution, follows, instance, told
from ...toolkit.unknowns import unknown
from .shapes import root_definitions


def prove(goal: Goal, context: Context) -> Proof | None:
    values: dict[Term, Term] = {}
    premises, facts = list[Proof](), dict.fromkeys(goal.assumptions)
    for equation, variable, degree, radicand in root_definitions(goal):
        is_new = equation in facts and variable not in values and radicand.free.isdisjoint(values)
        if is_new and (sign := context.quickly(goal.showing(variable >= 0), 0.1)):
            values[variable] = _root(radicand, degree)
            power = follows(Goal((equation,), eq(variable**degree, radicand)))
            premises += [sign, power, _is_the_root(variable, degree, radicand)]
            # What is left of the definition is where the root exists. The equation would only hinder other methods.
            facts = {fact: None for fact in (*facts, radicand >= 0) if fact not in (equation, variable >= 0)}
    rest = Goal(tuple(facts), goal.conclusion)
    proof = context.prove(at_values(rest, values)) if values else None
    if proof is None:
        return None
    step = f"The assumptions say that {', '.join(f'`{eq(x, value)}`' for x, value in values.items())}."
    return told(follows(goal, *premises, by_substitution(rest, values, proof)), "substitution", step)


def _root(radicand: Term, degree: int) -> Term:
    return build("sqrt", radicand) if degree == 2 else radicand ** Fraction(1, degree)


def _is_the_root(variable: Term, degree: int, radicand: Term) -> Proof:
    s, x = unknown("s"), unknown("x")
    root = _root(x, degree)
    given = Goal((s >= 0, eq(s**degree, x)), x >= 0)
    both = follows(given.showing(build("and", eq(s, root), x >= 0)), follows(given), axiom("operator_facts", root))
    return instance(both, {s: variable, x: radicand})
