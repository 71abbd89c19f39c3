"""Jensen's inequality for any number of points: the supporting plane at their average lies below each value."""

from .....spec.language.core.algebra import eq
from .....spec.language.core.binders import fresh
from .....spec.language.core.functions import apply, inner, squared_norm, times
from .....spec.language.core.terms import Term, make
from ....kernel.goals import Goal
from ....kernel.proof import Proof
from ...folds import Loop, sums_in_order
from ...instances import specialised
from ...sequents import assumed, hence
from ...steps import axiom, with_witness, witness_fact
from .combinations import added_up, meaning
from .inequalities import convex_part, modulus_of, side_of


def jensen(curved: Term, loop: Loop, weight: Term, point: Term, average: Term) -> Proof:
    """The value at the average against the average of the values, for one of the `CURVED` properties.

    The weight and the point depend on the loop's variable, and by the entries' normal forms `average` must be the sum
    of their products. It assumes the property, that all weights are at least 0, and that their sum is 1.
    """
    f, side, modulus = curved.args[0], side_of(curved), modulus_of(curved)
    convex, g = convex_part(assumed(curved)), fresh("g", "real", average.shape)
    arguments = convex.goal.conclusion.args[0], average
    exists = witness_fact("supporting_plane", g, *arguments)
    plane = specialised(meaning(hence(make("subgradient", g, *arguments), convex, assumed(exists))), point)
    slope, signs, total = g + times(modulus, average), loop.all(weight >= 0), eq(loop.sum(weight), 1)
    there, here = apply(f, point) - modulus * squared_norm(point - average) / 2, apply(f, average)
    small, large = weight * (side * here + inner(slope, point - average)), side * weight * there
    if signs.op == "all":
        each = added_up(small <= large, [plane, specialised(assumed(signs), loop.variable)])
    else:
        each = added_up(small <= large, [plane, weight])
    moments = loop.sum(weight * inner(slope, point)), inner(slope, average)
    same = hence(eq(*moments), *(axiom("entries", moment) for moment in moments))
    claim = here <= loop.sum(weight * there) if side > 0 else loop.sum(weight * there) <= here
    summed = sums_in_order(loop, small, large, each)
    proof = added_up(claim, [summed], [-1, same], [moments[1] - side * here, assumed(total)])
    goal = Goal(tuple(fact for fact in proof.goal.assumptions if fact is not exists), claim)
    return with_witness(goal, "supporting_plane", g, arguments, proof)
