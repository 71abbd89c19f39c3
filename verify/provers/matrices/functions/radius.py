"""The spectral radius is the least rate at which a matrix shrinks some quadratic norm."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import product

from .....spec.language.core.algebra import not_
from .....spec.language.core.terms import FALSE, ONE, Term, make
from ....kernel.axioms.spectra import decrease
from ....kernel.goals import Goal
from ....kernel.proof import Proof
from ....toolkit.scheduler import Context
from ....toolkit.steps import axiom, follows, told
from .. import FUNCTIONS
from ..laws.equality import transposed
from .known import ALGEBRA, Known, by_naming, by_witnesses, new_variable, onward, parts_with
from .thresholds import by_signs, thresholds

_RADIUS = ("spectral_radius",)
_SHARE = 0.4


def prove(goal: Goal, context: Context) -> Proof | None:
    radii = parts_with(_RADIUS, goal.conclusion)
    if radii and (split := by_signs(goal, context, _RADIUS)) is not False:
        return split
    if proof := _by_decrease(goal, context) or _from_stability(goal, context):
        return proof
    for bound in (bound for radius in radii for bound in thresholds(goal, radius, context, above=False)):
        known = Known(goal, context)
        if absurd := _from_stability(goal.assuming(not_(bound)).showing(FALSE), context):
            known.add(follows(goal.showing(bound), absurd))
            return known.closing(context.quickly(known.goal))
    known, radii = Known(goal, context), parts_with(_RADIUS, *goal.terms)
    for radius in radii:
        known.cite("radius-below-norm", A=radius.args[0])
    return known.by_naming(radii)


def _by_decrease(goal: Goal, context: Context, solutions: Sequence[Term] = ()) -> Proof | None:
    """An upper bound, from a pd matrix of the goal as Lyapunov function."""
    definite = [fact.args[0] for fact in goal.assumptions if fact.op == "pd"]
    for radius in parts_with(_RADIUS, goal.conclusion):
        (matrix,) = radius.args
        norms = [x for x in (*(make("inv", x) for x in solutions), *definite) if x.shape == matrix.shape]
        norms += [make("eye", matrix.shape[0])]
        for bound, norm, side in product(thresholds(goal, radius, context, above=True), norms, (0, 1)):
            known, step, rate = Known(goal, context), transposed(matrix) if side else matrix, bound.args[1]
            if parts_with(_RADIUS, rate) or (side and not known.cite("radius-transpose", A=matrix)):
                continue
            shrinks = goal.showing(make("pd" if bound.op == "lt" else "psd", decrease(step, norm, rate)))
            if known.add(axiom("lyapunov_bound", step, norm, rate)):
                only = () if parts_with(FUNCTIONS - {*_RADIUS}, *shrinks.terms) else ALGEBRA
                solve = partial(context.prove, seconds=_SHARE * context.left, only=only)
                if known.add(
                    by_naming(known.goal.showing(shrinks.conclusion), parts_with(_RADIUS, *goal.terms), solve)
                ):
                    proof = known.closing(context.quickly(known.goal))
                    text = f"`{step}` shrinks the norm that `{norm}` gives, so `{bound}`."
                    return proof and told(proof, "Lyapunov function", text)
    return None


def _from_stability(goal: Goal, context: Context) -> Proof | None:
    """Where the radius is below a rate, Lyapunov's equation has a pd solution. So has that of the transpose."""
    for is_turned in (False, True):
        known, witnesses = Known(goal, context), []
        for radius in parts_with(_RADIUS, *goal.assumptions):
            (matrix,) = radius.args
            if (rate := next(_rates(known, radius), None)) is not None:
                if is_turned and known.cite("stable-transpose", A=matrix, a=rate):
                    matrix = transposed(matrix)
                solution = new_variable(f"lyap({matrix})", matrix, goal.variables, matrix.shape)
                witnesses.append(("lyapunov_solution", solution, (matrix, rate)))
        solve = partial(_given_solutions, context, [x for _, x, _ in witnesses], 1.0 if is_turned else _SHARE)
        if witnesses and (proof := known.closing(by_witnesses(known.goal, witnesses, solve))):
            step = "Where `spectral_radius(A) < r`, some pd `P` has `r**2*P - A.T @ P @ A == eye(n)`."
            return told(proof, "Lyapunov's theorem", step)
    return None


def _given_solutions(context: Context, solutions: Sequence[Term], share: float, goal: Goal) -> Proof | None:
    known = Known(goal, context)
    known.detach()
    radii = parts_with(_RADIUS, *goal.terms)
    for radius in radii:
        known.add(axiom("operator_facts", radius))
    if parts_with(_RADIUS, goal.conclusion):
        return known.closing(_by_decrease(known.goal, context, solutions))
    return known.by_naming(radii, partial(onward, context=context, share=share))


def _rates(known: Known, radius: Term) -> Iterator[Term]:
    yield from (fact.args[1] for fact in known.goal.assumptions[::-1] if fact.op == "lt" and fact.args[0] is radius)
    if known.shows(radius < 1):
        yield ONE
