"""The definition of `psd` and `pd`, for matrices that are given by their entries."""

from ....spec.language.core.algebra import eq
from ....spec.language.core.terms import make, var
from ...kernel.goals import Goal
from ...kernel.proof import Proof
from ...toolkit.scheduler import Context
from ...toolkit.steps import gap


def prove(goal: Goal, context: Context) -> Proof | None:
    matrix, taken = goal.conclusion.args[0], {x.name for x in goal.variables}
    y = var(next(name for k in range(len(taken) + 1) if (name := f"y'q{k}") not in taken), "real", matrix.shape[:1])
    form = make("matmul", make("matmul", y, matrix), y)
    positive = goal.showing(form >= 0)
    if goal.conclusion.op == "pd":
        positive = goal.assuming(make("matmul", y, y) > 0).showing(form > 0)
    premises = context.prove_all([goal.showing(eq(matrix, make("transpose", matrix))), positive])
    step = "The matrix is symmetric, and its quadratic form has the right sign at every vector `y`."
    return None if premises is None else gap(goal, "quadratic form", (step,), premises)
