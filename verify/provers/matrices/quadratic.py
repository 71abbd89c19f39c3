"""The definition of `psd` and `pd`, for matrices that are given by their entries."""

from ....spec.language.core.algebra import eq
from ...kernel.goals import Goal
from ...kernel.proof import Proof
from ...toolkit.scheduler import Context
from ...toolkit.sequents import conditional
from ...toolkit.steps import follows, told
from ...toolkit.unknowns import unknown
from .laws.equality import equal, times, transposed
from .laws.semidefinite import by_definition


def prove(goal: Goal, context: Context) -> Proof | None:
    claim, matrix = goal.conclusion, goal.conclusion.args[0]
    y = unknown(f"y'{len(goal.variables)}", "real", matrix.shape[:1])
    if y in goal.variables:
        return None
    form, is_nonzero = times(y, matrix, y), times(y, y) > 0
    positive = goal.showing(form >= 0) if claim.op == "psd" else goal.assuming(is_nonzero).showing(form > 0)
    if (premises := context.prove_all([goal.showing(eq(matrix, transposed(matrix))), positive])) is None:
        return None
    symmetric, sign = premises
    sign = sign if claim.op == "psd" else conditional(sign, is_nonzero)
    proof = by_definition(claim, equal(matrix, transposed(matrix), symmetric), y, sign)
    step = "The matrix is symmetric, and its quadratic form has the right sign at every vector `y`."
    return told(follows(goal, proof), "quadratic form", step)
