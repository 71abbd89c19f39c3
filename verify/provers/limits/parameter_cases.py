"""Cases for a parameter of an integral or limit, around a value at which its closed form changes."""

from collections.abc import Iterator

from ....spec.language.core.algebra import eq, ne, not_
from ....spec.language.core.terms import Term, variables
from ...kernel.goals import Goal
from ...kernel.proof import Proof
from ...toolkit.scheduler import Context
from ...toolkit.scope import Scope
from ...toolkit.solve_for import solutions
from ...toolkit.steps import at_values, by_substitution, follows, told
from .asymptotics.far import may_vanish


def by_parameter_cases(scope: Scope, goal: Goal, formula: Term, seconds: float) -> Proof | None:
    """For a formula that was not worked out because some number may be 0."""
    context, deadline = scope.context, scope.context.deadline.within(seconds)
    for parameter, value in _critical_values(scope, formula):
        if (there := context.prove(at_values(goal, {parameter: value}), deadline.left)) is None:
            return None
        steps = [by_substitution(goal, {parameter: value}, there)]
        for side in (parameter < value, parameter > value):
            _forget_mere_existence(context)
            if (proof := scope.holds(not_(side)) or context.prove(goal.assuming(side), deadline.left)) is None:
                return None
            steps.append(proof)
        return told(follows(goal, *steps), "cases", f"`{eq(parameter, value)}` and each side of it are taken in turn.")
    return None


def _forget_mere_existence(context: Context) -> None:
    """Within a case, an integral may have a value that it did not have before."""
    for known in context.memo("integrals").values():
        known[:] = [found for found in known if found.value is None or not found.value.has_functions]


def _critical_values(scope: Scope, formula: Term) -> Iterator[tuple[Term, Term]]:
    for number in [number for number in may_vanish(scope) if number.free <= formula.free]:
        for parameter in (x for x in variables(number) if x.kind == "real" and not x.shape):
            for zero in solutions(number, parameter):
                value = scope.context.forms.of(zero.value)
                if not scope.holds(ne(parameter, value)):
                    yield parameter, value
