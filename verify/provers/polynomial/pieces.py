"""Cases for `abs`, `min`, `max` and `if`, leaving out those that cannot occur."""

from collections.abc import Iterator

from ....spec.language.core.algebra import build, conjuncts, disjuncts, not_, swap
from ....spec.language.core.terms import FALSE, TRUE, Term, subterms
from ...kernel.goals import Goal
from ...kernel.proof import Proof
from ...toolkit.scheduler import Context
from ...toolkit.steps import gap
from . import PIECEWISE

_MAX_CASES = 200


def prove(goal: Goal, context: Context) -> Proof | None:
    premises = []
    for number, case in enumerate(_cases(goal, context)):
        proof = case if isinstance(case, Proof) else context.prove(case) if number < _MAX_CASES else None
        if proof is None:
            context.stuck(f"this case was not shown: `{case}`"[:400])
            return None
        premises.append(proof)
    step = "Take each way in which the branches of `abs`, `min`, `max` and `if` can be chosen."
    return gap(goal, "cases", (step,), tuple(premises))


def by_disjunct(goal: Goal, context: Context) -> Proof | None:
    """Show one alternative where the others fail: the last, which is the conclusion of an implication, first."""
    parts = disjuncts(goal.conclusion)
    for part in parts[::-1]:
        others = [not_(other) for other in parts if other is not part]
        flat = [y for x in others for y in (map(not_, disjuncts(x.args[0])) if x.op == "not" else (x,))]
        proof = context.prove(goal.assuming(*flat).showing(part), context.left * (1 if part is parts[0] else 0.75))
        if proof is not None:
            return gap(goal, "logic", ("Suppose that the other alternatives fail.",), (proof,))
    return None


def _cases(goal: Goal, context: Context) -> Iterator[Goal | Proof]:
    context.check()
    part = next((x for x in subterms(goal.conclusion, *goal.assumptions) if x.op in PIECEWISE and not x.shape), None)
    if part is None:
        yield goal
        return
    for conditions, value in _branches(part):
        chosen = {part: value}
        case = Goal((*(swap(x, chosen) for x in goal.assumptions), *conditions), swap(goal.conclusion, chosen))
        plain = tuple(x for x in case.assumptions if all(y.op not in PIECEWISE for y in subterms(x)))
        empty = context.quickly(Goal(plain, FALSE), 0.1)
        yield from _cases(case, context) if empty is None else [empty]


def _branches(part: Term) -> Iterator[tuple[tuple[Term, ...], Term]]:
    """Conditions that cover every point, each with the value of the part there."""
    args = part.args
    if part.op == "abs":
        yield from (((args[0] >= 0,), args[0]), ((args[0] < 0,), -args[0]))
    elif part.op == "ite":
        for condition, value in ((args[0], args[1]), (not_(args[0]), args[2])):
            negated = condition.op == "not" and condition.args[0].op == "and"
            options = map(not_, condition.args[0].args) if negated else disjuncts(condition)
            yield from ((conjuncts(option) or (TRUE,), value) for option in options)
    else:
        for k, value in enumerate(args):
            pairs = [(value, other) if part.op == "min" else (other, value) for other in args]
            yield tuple(build("lt" if j < k else "le", *pair) for j, pair in enumerate(pairs)), value
