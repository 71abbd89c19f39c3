"""What convexity, smoothness and Lipschitz continuity say of two points, derived from their definitions.

Each rule assumes the property that it takes, and whatever else it needs of its points.
"""

from collections.abc import Callable
from fractions import Fraction
from functools import cache

from .....spec.language.core.algebra import and_, conjuncts
from .....spec.language.core.binders import fresh
from .....spec.language.core.functions import apply, filled, inner, norm, signature, squared_norm, times
from .....spec.language.core.terms import ONE, ZERO, Term, make, num
from ....kernel.goals import Goal
from ....kernel.proof import Proof
from ...instances import specialised
from ...sequents import assumed, hence
from ...steps import with_witness, witness_fact
from .combinations import Squared, added_up, general, joined, meaning
from .euclidean import below_absolute, cauchy_schwarz, norm_sign, norm_squared, some_direction
from .small_steps import Remainder, as_step_vanishes, expansion

CURVED = ("convex", "concave", "strongly_convex")
_HALF = Fraction(1, 2)


def side_of(curved: Term) -> int:
    """1 if the function lies above its tangents, and -1 if below."""
    return -1 if curved.op == "concave" else 1


def modulus_of(curved: Term) -> Term:
    return curved.args[1] if curved.op == "strongly_convex" else ZERO


def convex_part(proof: Proof) -> Proof:
    """From one of the `CURVED` properties, that a function is `convex`."""
    return proof if proof.goal.conclusion.op == "convex" else meaning(proof)


def _of_curved(derive: Callable[..., Proof]) -> Callable[..., Proof]:
    """`general`, for a rule whose first argument is one of the `CURVED` properties."""

    @cache
    def rule(op: str, count: int) -> Callable[..., Proof]:
        return general(lambda *terms: derive(make(op, *terms[:count]), *terms[count:]))

    return lambda curved, *terms: rule(curved.op, len(curved.args))(*curved.args, *terms)


@_of_curved
def chord(curved: Term, x: Term, y: Term, s: Term) -> Proof:
    """The value at `x + s*(y - x)` against those at x and y, for s from 0 to 1."""
    f, side = curved.args[0], side_of(curved)
    defined = specialised(meaning(convex_part(assumed(curved))), y, x, s)
    between = hence(defined.goal.conclusion.args[-1], assumed(and_(s >= 0, s <= 1)), defined)
    ends = side * ((1 - s) * apply(f, x) + s * apply(f, y)) - modulus_of(curved) * s * (1 - s) * squared_norm(y - x) / 2
    return added_up(side * apply(f, x + times(s, y - x)) <= ends, [between])


def is_step(s: Term) -> Proof:
    """`s >= 0`, for a step that is assumed to be positive."""
    return added_up(s >= 0, [assumed(s > 0)])


@_of_curved
def tangent(curved: Term, x: Term, y: Term) -> Proof:
    """The first-order condition: the slopes of the chords from x tend to the gradient."""
    f, side, s = curved.args[0], side_of(curved), fresh("s")
    bend, remainders = modulus_of(curved) * squared_norm(y - x) / 2, [Remainder(num(-side), f, x, y - x)]
    linear = apply(f, x) + inner(make("grad", f, x), y - x)
    slope = side * (apply(f, y) - linear) - bend
    short = added_up(expansion(s, slope, bend, remainders), [joined(chord(curved, x, y, s), is_step(s))])
    claim = linear + bend <= apply(f, y) if side > 0 else apply(f, y) <= linear
    return added_up(claim, [as_step_vanishes(s, slope, bend, remainders, short)])


def parts_of_smooth(proof: Proof) -> list[Proof]:
    """That the function is differentiable, and that its gradient is Lipschitz."""
    both = meaning(proof)
    return [hence(part, both) for part in conjuncts(both.goal.conclusion)]


def gradient_at(differentiable: Proof, x: Term) -> Proof:
    return specialised(meaning(differentiable), x)


@general
def descent(f: Term, constant: Term, x: Term, y: Term) -> Proof:
    """The descent lemma: a smooth function lies below a parabola that touches it at x."""
    return _near_tangent(1, f, constant, x, y)


@general
def ascent(f: Term, constant: Term, x: Term, y: Term) -> Proof:
    """The same from below."""
    return _near_tangent(-1, f, constant, x, y)


def _near_tangent(side: int, f: Term, constant: Term, x: Term, y: Term) -> Proof:
    smooth, s, slope = make("smooth", f, constant), fresh("s"), make("grad", f, x)
    differentiable, lipschitz = parts_of_smooth(assumed(smooth))
    bend = side * constant * squared_norm(y - x) / 2
    arguments = f, x, y, bend
    mean_value = witness_fact("mean_value_on_segment", s, *arguments)
    moves, _, is_mean = (hence(part, differentiable, assumed(mean_value)) for part in mean_value.args[-1].args)
    z = x + times(s, y - x)
    parabola = apply(f, x) + inner(slope, y - x) + bend
    claim = apply(f, y) <= parabola if side > 0 else parabola <= apply(f, y)
    move = z - x
    proof = added_up(
        claim,
        [cauchy_schwarz(make("grad", f, z) - slope, move, side)],
        [specialised(meaning(lipschitz), z, x), norm_sign(move)],
        [constant, norm_squared(move)],
        [side * s, is_mean],
        times=[moves],
    )
    return with_witness(Goal((smooth,), claim), "mean_value_on_segment", s, arguments, proof)


@general
def growth(f: Term, constant: Term, x: Term, y: Term, width: Term) -> Proof:
    """A Lipschitz function lies below a parabola of any positive width, if that is raised enough."""
    rise, is_wide = apply(f, y) - apply(f, x), assumed(width > 0)
    bound = specialised(meaning(assumed(make("lipschitz", f, constant))), y, x)
    return added_up(
        rise <= constant**2 * width / 2 + squared_norm(y - x) / (2 * width),
        [is_wide, bound],
        [is_wide, hence(rise <= norm(rise), below_absolute(rise))],
        [_HALF, Squared(constant * width - norm(y - x))],
        [_HALF, norm_squared(y - x)],
        times=[is_wide],
    )


@general
def bounded_gradient(f: Term, constant: Term, x: Term) -> Proof:
    """The gradient of a Lipschitz function is no longer than its constant."""
    g, s = make("grad", f, x), fresh("s")
    slope, remainders = (constant**2 - squared_norm(g)) / 2, [Remainder(-ONE, f, x, g)]
    bound = growth(f, constant, x, x + times(s, g), s)
    short = added_up(expansion(s, slope, ZERO, remainders), [bound], knowing=[assumed(s > 0)])
    return added_up(squared_norm(g) <= constant**2, [2, as_step_vanishes(s, slope, ZERO, remainders, short)])


def constant_sign(lipschitz: Proof) -> Proof:
    """A Lipschitz constant is at least 0, since the space has two points."""
    f, constant = lipschitz.goal.conclusion.args
    shape = signature(f)[0].shape
    direction, is_long = some_direction(shape)
    return joined(_constant_sign(f, constant, direction), lipschitz, is_long)


@general
def _constant_sign(f: Term, constant: Term, v: Term) -> Proof:
    origin = filled(v.shape)
    bound = specialised(meaning(assumed(make("lipschitz", f, constant))), v, origin)
    signs = [bound, norm_sign(v)], [norm_sign(apply(f, v) - apply(f, origin)), norm_sign(v)]
    return added_up(constant >= 0, *signs, [constant, norm_squared(v)], times=[assumed(squared_norm(v) > 0)])
