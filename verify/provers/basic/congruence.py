"""Congruence: two sums over one range are equal if their terms are, and so are two inverses or determinants."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import product

from ....spec.language.core.algebra import eq, substitute
from ....spec.language.core.terms import TRUE, Term, operators, subterms
from ...kernel.goals import Goal
from ...kernel.proof import Proof
from ...toolkit.equations import Equation, congruent, unchanged, under_binder
from ...toolkit.rewriting import rewritten_where
from ...toolkit.scheduler import Context
from ...toolkit.scope import Scope
from ...toolkit.steps import follows, told

NAME = "congruence"

_WHOLES = ("sum", "prod", "inv", "det")
_DEEP = ("matmul", "trace", "sum", "log")  # other terms are compared well enough by multiplying out
_MAX_PAIRS = 4


class _Differ(Exception):
    pass


def prove(goal: Goal, context: Context) -> Proof | None:
    scope, equal = Scope.of(goal, context), dict[Term, Equation]()
    pairs = list(_alike(goal))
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


def has_parts_alike(goal: Goal) -> bool:
    return any(_alike(goal))


def _alike(goal: Goal) -> Iterator[tuple[Term, Term]]:
    """Parts of one form, of which the first is only on the left of an equation and the second only on the right.

    If the conclusion says that something is not 0, the second is in an assumption that says the same.
    """
    claim = goal.conclusion
    if claim.op not in ("eq", "not") or goal.operators.isdisjoint(_WHOLES):
        return
    others = claim.args[1:] if claim.op == "eq" else [fact for fact in goal.assumptions if fact.op == "not"]
    left, right = _wholes(claim.args[0] if claim.op == "eq" else claim), _wholes(*others)
    pairs = [
        (first, second)
        for first, second in product(left, right)
        if first not in right and second not in left and _have_one_form(first, second)
    ]
    yield from pairs if len(pairs) <= _MAX_PAIRS else ()


def _wholes(*terms: Term) -> list[Term]:
    found = [part for part in subterms(*terms) if part.op in _WHOLES]
    inner = set(subterms(*(part.args[0] for part in found if part.op in ("inv", "det"))))
    return [part for part in found if part not in inner]


def _have_one_form(first: Term, second: Term) -> bool:
    if first.op != second.op:
        return False
    if first.op in ("inv", "det"):
        return first.args[0].shape == second.args[0].shape and "var" not in (first.args[0].op, second.args[0].op)
    own, other = operators(first.args[3]), operators(second.args[3])
    is_deep = not own.isdisjoint(_DEEP) and ("log" in own) == ("log" in other)
    return is_deep and first.args[1:3] == second.args[1:3] and first.args[4] is second.args[4] is TRUE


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
