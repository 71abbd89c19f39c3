"""Congruence: two sums over one range are equal if their terms are, and so are two inverses or determinants."""

from contextlib import suppress

from ....spec.language.core.algebra import eq, substitute
from ....spec.language.core.terms import Term
from ...kernel.goals import Goal
from ...kernel.proof import Proof
from ...toolkit.equations import Equation, congruent, unchanged, under_binder
from ...toolkit.rewriting import rewritten_where
from ...toolkit.scheduler import Context
from ...toolkit.scope import Scope
from ...toolkit.steps import follows, told
from .shapes import parts_alike

NAME = "congruence"


class _Differ(Exception):
    pass


def prove(goal: Goal, context: Context) -> Proof | None:
    scope, equal = Scope.of(goal, context), dict[Term, Equation]()
    pairs = list(parts_alike(goal))
    for number, (first, second) in enumerate(pairs):
        if first not in equal:
            with suppress(_Differ):
                equal[first] = _equation(scope, first, second, context.left / (1 + len(pairs) - number))
    if not equal:
        return None
    step = rewritten_where(scope, goal.conclusion, equal.__contains__, lambda _, part: equal.get(part))
    if (rest := context.prove(goal.showing(step.after), without=(NAME,))) is None:
        return None
    sentences = (f"`{x.before} == {x.after}`, part by part." for x in equal.values())
    return told(follows(goal, step.proof, rest), NAME, *sentences)


def _equation(scope: Scope, first: Term, second: Term, seconds: float) -> Equation:
    def shown(inner: Scope, before: Term, after: Term) -> Equation:
        if before is after:
            return unchanged(before)
        if (proof := inner.context.prove(inner.goal(eq(before, after)), seconds)) is None:
            raise _Differ
        return Equation(before, after, proof)

    if first.op in ("inv", "det"):
        return congruent(scope, first, [shown(scope, first.args[0], second.args[0])])
    bound, body = second.args[0], second.args[3]
    return under_binder(scope, first, lambda inner, term: shown(inner, term, substitute(body, {bound: inner.index})))
