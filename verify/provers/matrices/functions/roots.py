"""The square root of a psd matrix is the one psd matrix whose square it is."""

from .....spec.language.core.terms import make
from ....kernel.goals import Goal
from ....kernel.proof import Proof
from ....toolkit.scheduler import Context
from ....toolkit.steps import axiom, told
from ..goal_parts import is_array_equation
from .known import Known, parts_with


def prove(goal: Goal, context: Context) -> Proof | None:
    known, roots, claim = Known(goal, context), parts_with(("sqrtm",), *goal.terms), goal.conclusion
    for root in roots:
        known.add(axiom("square_root", root.args[0]))
        known.cite("root-definite", A=root.args[0])
    if is_array_equation(claim) and any(side.op == "sqrtm" for side in claim.args):
        known.cite("root-unique", A=claim.args[0], B=claim.args[1])
    for first in roots:
        for second in (x for x in goal.variables if x.shape == first.shape and x is not first.args[0]):
            if second in claim.free and any(make("matmul", first.args[0], second) in x.args for x in goal.assumptions):
                known.cite("root-commutes", A=first.args[0], B=second)
    proof = known.by_naming(roots)
    return proof and told(proof, "square roots", "`sqrtm(A)` is the psd matrix whose square is `A`.")
