"""Cases for `abs`, `min`, `max` and `if`, leaving out those that cannot occur."""

from collections.abc import Iterator
from itertools import count

from ....spec.language.core.algebra import and_, build, disjuncts, eq, not_, or_, substitute, swap
from ....spec.language.core.terms import FALSE, Term, make, operators, subterms
from ...kernel.goals import Goal
from ...kernel.proof import Proof
from ...toolkit.scheduler import Context
from ...toolkit.steps import axiom, follows, instance, told, untold
from ...toolkit.unknowns import holes_for, unknown
from . import PIECEWISE

_MAX_CASES = 200


def prove(goal: Goal, context: Context) -> Proof | None:
    step = "Take each way in which the branches of `abs`, `min`, `max` and `if` can be chosen."
    proof = _by_cases(goal, context, count())
    return proof and told(proof, "cases", step)


def by_disjunct(goal: Goal, context: Context) -> Proof | None:
    """Show one alternative where the others fail: the last, which is the conclusion of an implication, first."""
    parts = disjuncts(goal.conclusion)
    for part in parts[::-1]:
        others = [not_(other) for other in parts if other is not part]
        flat = [y for x in others for y in (map(not_, disjuncts(x.args[0])) if x.op == "not" else (x,))]
        proof = context.prove(goal.assuming(*flat).showing(part), context.left * (1 if part is parts[0] else 0.75))
        if proof is not None:
            return told(follows(goal, proof), "logic", "Suppose that the other alternatives fail.")
    return None


def _by_cases(goal: Goal, context: Context, numbers: Iterator[int]) -> Proof | None:
    context.check()
    part = next((x for x in subterms(goal.conclusion, *goal.assumptions) if x.op in PIECEWISE and not x.shape), None)
    if part is None:
        proof = context.prove(goal) if next(numbers) < _MAX_CASES else None
        if proof is None:
            context.stuck(f"this case was not shown: `{goal}`"[:400])
        return proof
    holes = [unknown(f"branch {number}", arg.kind) for number, arg in enumerate(part.args)]
    arguments, general = dict(zip(holes, part.args, strict=True)), make(part.op, *holes)
    (hole,) = holes_for([part], goal.variables).values()
    patterns = [swap(term, {part: hole}) for term in goal.terms]
    branches = list(_branches(general))
    premises = [instance(follows(Goal((), or_(*(condition for condition, _ in branches)))), arguments)]
    for condition, branch in branches:
        law = instance(follows(Goal((condition,), eq(general, branch)), axiom("operator_facts", general)), arguments)
        value = substitute(branch, arguments)
        changes = [axiom("congruence", x, ((hole, part),), ((hole, value),)) for x in patterns if hole in x.free]
        *assumptions, conclusion = (substitute(pattern, {hole: value}) for pattern in patterns)
        for option in _alternatives(substitute(condition, arguments)):
            case = Goal((*assumptions, option), conclusion)
            plain = tuple(x for x in case.assumptions if operators(x).isdisjoint(PIECEWISE))
            empty = context.quickly(Goal(plain, FALSE), 0.1)
            if (proof := untold(empty) if empty else _by_cases(case, context, numbers)) is None:
                return None
            premises.append(follows(goal.assuming(option), law, *changes, proof))
    return follows(goal, *premises)


def _branches(part: Term) -> Iterator[tuple[Term, Term]]:
    """Conditions that cover every point, each with the value of the part there."""
    args = part.args
    if part.op == "abs":
        yield from ((args[0] >= 0, args[0]), (args[0] < 0, -args[0]))
    elif part.op == "ite":
        yield from ((args[0], args[1]), (not_(args[0]), args[2]))
    else:
        for k, value in enumerate(args):
            pairs = [(value, other) if part.op == "min" else (other, value) for other in args]
            yield and_(*(build("lt" if j < k else "le", *pair) for j, pair in enumerate(pairs))), value


def _alternatives(condition: Term) -> tuple[Term, ...]:
    is_negated = condition.op == "not" and condition.args[0].op == "and"
    return tuple(map(not_, condition.args[0].args)) if is_negated else disjuncts(condition)
