"""The minimum principle: for a pd `P` there is a largest `c` that leaves `X - c*P` psd, and it has a null vector.

If the assumptions rule out `c < 0` at that vector, `X` is psd. This compares the solutions of Lyapunov equations, and
shows that the square root is monotone.
"""

from contextlib import suppress

from .....spec.language.core.algebra import eq, not_
from .....spec.language.core.terms import FALSE, ZERO, Term, make
from ....kernel.goals import Goal
from ....kernel.proof import Proof
from ....toolkit.scheduler import Context
from ....toolkit.steps import axiom, follows, instance, told
from ..laws.equality import plus, scaled, times, transposed
from .known import ALGEBRA, Known, Unproved, by_witnesses, cited, last_part, new_variable, parts_with

_SHARE = 0.7
_MAX_SCALES = 4


def prove(goal: Goal, context: Context) -> Proof | None:
    claim, known = goal.conclusion, Known(goal, context)
    matrix = claim.args[0] if claim.op != "eq" else plus(claim.args[0], -claim.args[1])
    if matrix.shape[0] is not matrix.shape[1] or not known.add(known.shows(eq(matrix, transposed(matrix)))):
        return None
    if claim.op == "eq":
        orders = (context.prove(goal.showing(make("psd", x)), only=("least direction",)) for x in (matrix, -matrix))
        return known.closing(context.prove(known.goal, only=ALGEBRA)) if all(map(known.add, orders)) else None
    scales = [x.args[0] for x in goal.assumptions[::-1] if x.op == "pd" and x.args[0].shape == matrix.shape]
    factors = {arg for product in parts_with(("matmul",), *goal.assumptions) for arg in product.args}
    scales.sort(key=lambda scale: (scale not in factors, scale in matrix.free))
    with suppress(Unproved):
        for scale in [*scales[:_MAX_SCALES], make("eye", matrix.shape[0])]:
            if proof := known.closing(_relative_to(known.goal, scale, context)):
                step = f"Take the largest `c` for which `{plus(matrix, -scaled(_rate(goal), scale))}` is psd."
                return told(proof, "least direction", step, "At a null vector of that matrix, `c` cannot be negative.")
    return None


def _rate(goal: Goal) -> Term:
    return new_variable("c", make("pi"), goal.variables)


def _relative_to(goal: Goal, scale: Term, context: Context) -> Proof | None:
    (matrix,), rate = goal.conclusion.args, _rate(goal)
    u, y = (new_variable(name, matrix, goal.variables, matrix.shape[:1]) for name in "uy")
    slack, root = plus(matrix, -scaled(rate, scale)), make("inv", make("sqrtm", scale))
    least = make("eigmin", times(root, matrix, root))
    law = cited("least-direction", A=matrix, B=scale, C=root.args[0], a=least, x=y)
    facts = make("psd", slack), eq(times(slack, u), scaled(ZERO, u)), times(u, u) > 0
    wrong = rate < 0 if goal.conclusion.op == "psd" else rate <= 0
    inner = Known(Goal((*goal.assumptions, *facts, wrong), FALSE), context)
    for step in _steps(goal, matrix):
        inner.add(last_part(axiom("semidefinite", slack, times(step, u))))
    if (absurd := inner.closing(context.prove(inner.goal, _SHARE * context.left, only=ALGEBRA))) is None:
        return None
    known = Known(Goal((*goal.assumptions, facts[0], not_(wrong)), goal.conclusion), context)
    if (enough := known.shows(goal.conclusion)) is None:
        return None
    values = {rate: least, u: times(root, y)}

    def solve(inner: Goal) -> Proof | None:
        known = Known(inner, context)
        known.add(cited("least-direction-defined", A=matrix, B=scale))
        known.add(axiom("square_root", scale))
        known.cite("root-definite", A=scale)
        known.add(axiom("spectral_bound", least))
        known.detach()
        if not known.add(law):
            return None
        return known.closing(follows(known.goal, instance(absurd, values), instance(enough, values)))

    outer = Known(goal, context)
    outer.add(outer.shows(make("pd", scale)))
    return outer.closing(by_witnesses(outer.goal, [("extreme_vector", y, (least,))], solve))


def _steps(goal: Goal, matrix: Term) -> list[Term]:
    """Each `A` of a product `A.T @ P @ A` in the assumptions: the form at `A @ u` is then of use."""
    products = [x for x in parts_with(("matmul",), *goal.assumptions) if x.args[0].op == "matmul"]
    found = (x.args[1] for x in products if x.args[0].args[0] is transposed(x.args[1]))
    return [step for step in dict.fromkeys(found) if step.shape == matrix.shape]
