"""A variable that the assumptions define as a root, as in `s >= 0, s**2 == e`, is replaced by that root."""

from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

from ....spec.language.core.algebra import add, build, eq, linear_parts, mul
from ....spec.language.core.terms import Term
from ...kernel.goals import Goal
from ...kernel.proof import Proof
from ...toolkit.scheduler import Context
from ...toolkit.steps import at_values, axiom, by_substitution, follows, instance, told
from ...toolkit.unknowns import unknown

_DEGREES = range(2, 7)
_POLYNOMIAL = frozenset({"num", "var", "add", "mul", "div", "pow", "sqrt", "lt", "le", "eq", "not"})


class _Definition(NamedTuple):
    equation: Term
    variable: Term
    degree: int
    radicand: Term


def defines_a_root(goal: Goal) -> bool:
    """Polynomial goals are left alone: their methods would only name the root again."""
    return not goal.operators <= _POLYNOMIAL and any(_definitions(goal))


def prove(goal: Goal, context: Context) -> Proof | None:
    values: dict[Term, Term] = {}
    premises, facts = list[Proof](), dict.fromkeys(goal.assumptions)
    for equation, variable, degree, radicand in _definitions(goal):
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


def _definitions(goal: Goal) -> Iterator[_Definition]:
    for fact in goal.assumptions:
        if fact.op == "eq" and fact.args[0].kind != "bool" and not fact.args[0].shape:
            parts = linear_parts(fact.args[0] - fact.args[1])
            for power in (part for part in parts if _is_power_of_variable(part)):
                radicand = add(*(mul(-c / parts[power], part) for part, c in parts.items() if part is not power))
                if power.args[0] not in radicand.free:
                    yield _Definition(fact, power.args[0], int(power.args[1].data), radicand)


def _is_power_of_variable(term: Term) -> bool:
    if term.op != "pow":
        return False
    base, exponent = term.args
    return base.op == "var" and base.kind == "real" and exponent.op == "num" and exponent.data in _DEGREES


def _root(radicand: Term, degree: int) -> Term:
    return build("sqrt", radicand) if degree == 2 else radicand ** Fraction(1, degree)


def _is_the_root(variable: Term, degree: int, radicand: Term) -> Proof:
    s, x = unknown("s"), unknown("x")
    root = _root(x, degree)
    given = Goal((s >= 0, eq(s**degree, x)), x >= 0)
    both = follows(given.showing(build("and", eq(s, root), x >= 0)), follows(given), axiom("operator_facts", root))
    return instance(both, {s: variable, x: radicand})
