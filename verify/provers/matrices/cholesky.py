"""A psd matrix of fixed size is `L @ D @ L.T`, with `L` unit lower triangular and `D` diagonal and nonnegative."""

from ....spec.language.core.algebra import add, substitute
from ....spec.language.core.terms import ONE, Term, make, var
from ...kernel.errors import TooLarge
from ...kernel.goals import Goal
from ...kernel.proof import Proof
from ...toolkit.grounding import ground
from ...toolkit.scheduler import Context
from ...toolkit.steps import gap
from . import factorable


def prove(goal: Goal, context: Context) -> Proof | None:
    """Trade the conditions on minors, which are hard to use, for signs of variables."""
    facts = list(filter(factorable, goal.assumptions))
    taken = {x.name for x in goal.variables}
    values: dict[Term, Term] = {}
    signs: list[Term] = []
    steps = []
    for fact in sorted(facts, key=lambda fact: fact.op):
        matrix = fact.args[0]
        if matrix in values:
            continue
        places = range(int(matrix.shape[0].data))
        pivots = [var(f"d_{matrix.name}[{k}]") for k in places]
        lower = [[var(f"l_{matrix.name}[{i}, {k}]") if k < i else ONE for k in places] for i in places]
        if any(x.name in taken for row in (pivots, *lower) for x in row if x is not ONE):
            return None
        rows = [
            make(
                "vector", *(add(*(pivots[k] * a[k] * b[k] for k in range(min(i, j) + 1))) for j, b in enumerate(lower))
            )
            for i, a in enumerate(lower)
        ]
        values[matrix] = make("vector", *rows)
        signs += [pivot > 0 if fact.op == "pd" else pivot >= 0 for pivot in pivots]
        steps.append(f"Write `{matrix}` as `L @ D @ L.T`, with `L` unit lower triangular and `D` diagonal.")
    kept = [substitute(fact, values) for fact in goal.assumptions if fact not in facts]
    try:
        written = ground(Goal((*signs, *kept), substitute(goal.conclusion, values)))
    except TooLarge:
        return None
    proof = context.prove(written)
    return None if proof is None else gap(goal, "Cholesky factors", tuple(steps), (proof,))
