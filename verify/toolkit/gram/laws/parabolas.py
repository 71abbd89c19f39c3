"""Interpolation inequalities: a parabola below a function is nowhere above a parabola that lies over it.

So their difference is a quadratic that is never negative, and its discriminant has a sign. A tangent at x and the
descent lemma at y give co-coercivity in this way, and a lower bound and the descent lemma a bound on the gradient.
"""

from typing import NamedTuple

from .....spec.language.core.algebra import substitute
from .....spec.language.core.binders import fresh
from .....spec.language.core.functions import apply, filled, inner, squared_norm, times
from .....spec.language.core.terms import ONE, TRUE, ZERO, Term
from ....kernel.polynomials import atoms_in, by_powers
from ....kernel.proof import Proof
from ...sequents import assumed
from ...steps import for_all, instance
from .combinations import Squared, added_up, joined
from .euclidean import curvature_sign, discriminant, positive_quotient, some_direction, zero_length
from .inequalities import growth
from .margins import Margins, expanded, slope_of
from .small_steps import as_step_vanishes, expansion


class Parabola(NamedTuple):
    """For every u, `side*value + height + slope @ u + curvature/2*norm(u)**2` is `scale` times what `proof` bounds."""

    u: Term
    value: Term  # of a function, at u
    side: int  # 1 if the parabola bounds the function from below
    height: Term
    slope: Term
    curvature: Term
    scale: Term
    proof: Proof

    def at(self, point: Term) -> Proof:
        return instance(self.proof, {self.u: point})


def parabola_in(proof: Proof, u: Term, margins: Margins) -> Parabola | None:
    """The inequality, which holds for every u, as a bound on one function."""
    forms = margins.forms
    parts = expanded(margins.of(proof.goal.conclusion), u, forms)
    if parts is None or len(parts.values) != 1:
        return None
    ((value, weight),) = parts.values.items()
    if (
        weight.op != "num"
        or value.op != "apply"
        or any(u in x.free for x in value.args[:-1])
        or value.args[-1] is not u
    ):
        return None
    scale = abs(1 / weight.data) * ONE
    quadratic = scale * parts.quadratic
    (square,) = atoms_in(forms.number(squared_norm(u)))
    rows = [*by_powers(forms.number(quadratic), square), {}, {}]
    curvature = 2 * forms.term(rows[1 if u.shape else 2])
    slope = slope_of(quadratic - curvature * squared_norm(u) / 2, u, forms)
    if slope is None or u in curvature.free:
        return None
    height = forms.of(substitute(quadratic, {u: filled(u.shape)}))
    return Parabola(u, value, 1 if weight.data > 0 else -1, height, slope, curvature, scale, proof)


def interpolation(lower: Parabola, upper: Parabola, margins: Margins) -> Proof:
    """It assumes that the two curvatures add up to at least 0."""
    return _from_both(discriminant(*_difference(lower, upper)), lower, upper, margins)


def curvature_order(lower: Parabola, upper: Parabola, margins: Margins) -> Proof:
    """That the curvatures add up to at least 0. It assumes that the space has a dimension."""
    direction, is_long = some_direction(lower.u.shape)
    return joined(_from_both(curvature_sign(*_difference(lower, upper), direction), lower, upper, margins), is_long)


def vanishing_slope(proof: Proof, u: Term, margins: Margins) -> Proof | None:
    """If the inequality, which holds for every u, is affine in it: that its slope is zero."""
    forms, origin = margins.forms, filled(u.shape)
    margin = forms.term(margins.of(proof.goal.conclusion))
    slope = slope_of(margin, u, forms)
    if slope is None or u not in margin.free:
        return None
    plane = Parabola(u, ZERO, 1, substitute(margin, {u: origin}), slope, ZERO, ONE, proof)
    nothing = Parabola(u, ZERO, -1, ZERO, origin, ZERO, ONE, assumed(TRUE))
    return joined(zero_length(slope + origin), interpolation(plane, nothing, margins))


def interpolated(lower: Parabola, upper: Parabola) -> Term:
    """What `interpolation` shows."""
    height, slope, curvature = _difference(lower, upper)
    return squared_norm(slope) <= 2 * curvature * height


def _difference(lower: Parabola, upper: Parabola) -> tuple[Term, Term, Term]:
    return lower.height + upper.height, lower.slope + upper.slope, lower.curvature + upper.curvature


def _from_both(rule: Proof, lower: Parabola, upper: Parabola, margins: Margins) -> Proof:
    u, (height, slope, curvature) = fresh("u", "real", lower.u.shape), _difference(lower, upper)
    body = height + inner(slope, u) + curvature * squared_norm(u) / 2 >= 0
    there = margins.added_up(body, *((part.scale, part.at(u)) for part in (lower, upper)))
    return joined(rule, for_all(there.goal.assumptions, u, body, there))


def bounded_slope(flat: Parabola, lipschitz: Proof, margins: Margins) -> Proof:
    """A plane below a Lipschitz function is no steeper than the constant allows, as points far along it show."""
    (f, constant), s = lipschitz.goal.conclusion.args, fresh("s")
    origin, far, moves = filled(flat.u.shape), times(-1 / s, flat.slope), assumed(s > 0)
    above = joined(growth(f, constant, origin, far, 1 / s), lipschitz, joined(positive_quotient(ONE, s), moves))
    slope, bend = (constant**2 - squared_norm(flat.slope)) / 2, apply(f, origin) + flat.height
    both = (Squared(s), above), (Squared(s), flat.scale, flat.at(far))
    short = margins.added_up(expansion(s, slope, bend), *both, knowing=[moves])
    return added_up(squared_norm(flat.slope) <= constant**2, [2, as_step_vanishes(s, slope, bend, (), short)])
