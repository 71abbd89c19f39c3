"""The one passage to a limit that first-order conditions need, from the definition of a gradient."""

from collections.abc import Sequence
from fractions import Fraction
from functools import partial
from typing import NamedTuple

from .....spec.language.core.algebra import add, and_, build, implies
from .....spec.language.core.binders import fresh
from .....spec.language.core.functions import apply, exists, forall, inner, squared_norm, times
from .....spec.language.core.terms import FALSE, ONE, Term, make
from ....kernel.goals import Goal
from ....kernel.proof import Proof
from ...deferred import deferred
from ...instances import said_at, specialised, with_witnesses, witness_of
from ...sequents import assumed, hence
from ...steps import any_values, for_all, instance
from .combinations import Squared, added_up, by_cancelling, by_contradiction, general, joined, meaning
from .euclidean import ordered_roots, positive_quotient, square_sign


class Remainder(NamedTuple):
    """`weight` times the error of the linear approximation of f, after a step from x along v."""

    weight: Term
    f: Term
    x: Term
    v: Term

    def after(self, step: Term) -> Term:
        change = apply(self.f, self.x + times(step, self.v)) - apply(self.f, self.x)
        return self.weight * (change - step * inner(make("grad", self.f, self.x), self.v))


def has_gradient(f: Term, x: Term) -> Term:
    return make("has_gradient", f, x, make("grad", f, x))


def expansion(step: Term, slope: Term, curvature: Term, remainders: Sequence[Remainder] = ()) -> Term:
    return add(step * slope, step**2 * curvature, *(part.after(step) for part in remainders)) >= 0


def as_step_vanishes(step: Term, slope: Term, curvature: Term, remainders: Sequence[Remainder], proof: Proof) -> Proof:
    """`slope >= 0`, from a proof of the `expansion` that may assume `step > 0` and `step <= 1`.

    It also assumes that each remainder's function has a gradient at its point.
    """
    kept = [fact for fact in proof.goal.assumptions if step not in fact.free]
    goal = Goal((*kept, *(has_gradient(part.f, part.x) for part in remainders)), slope >= 0)
    return deferred(goal, partial(_in_the_limit, step, slope, curvature, remainders, proof))


def _in_the_limit(step: Term, slope: Term, curvature: Term, remainders: Sequence[Remainder], proof: Proof) -> Proof:
    """If the slope were negative, the other terms would not make up for it after a short enough step."""
    share = Fraction(1, len(remainders) + 2)
    falls, allowed = assumed(slope < 0), -share * slope
    is_allowed = added_up(allowed > 0, [share, falls])
    small = [_square_is_small(curvature, allowed), *(_remainder_is_small(*part, allowed) for part in remainders)]
    radii = {fresh("r"): joined(part, is_allowed) for part in small}
    opened = [_opened(radius, part) for radius, part in radii.items()]
    bounds = [[_at(universal, step)] for _, universal in opened]
    contradiction = by_cancelling(FALSE, [proof], *bounds, [share, falls, assumed(step > 0)])
    least = build("min", ONE, *radii)
    fits = Goal(tuple(radius > 0 for radius in radii), and_(least > 0, *(least <= limit for limit in (ONE, *radii))))
    chosen = joined(instance(contradiction, {step: least}), *(sign for sign, _ in opened), any_values(fits, *radii))
    return by_contradiction(slope >= 0, _closed({r: part.goal.conclusion for r, part in radii.items()}, chosen))


def _opened(radius: Term, proof: Proof) -> tuple[Proof, Proof]:
    """From "there is a positive radius such that...", both parts for the variable that stands for it."""
    term = proof.goal.conclusion
    both = hence(apply(term.args[0], radius), proof, assumed(witness_of(radius, term)))
    sign, rest = both.goal.conclusion.args
    return hence(sign, both), hence(rest, both)


def _closed(witnesses: dict[Term, Term], proof: Proof) -> Proof:
    kept = tuple(fact for fact in proof.goal.assumptions if fact.free.isdisjoint(witnesses))
    return with_witnesses(Goal(kept, proof.goal.conclusion), witnesses, proof)


def _at(universal: Proof, point: Term) -> Proof:
    """An implication for all points, at one. Its conditions become assumptions."""
    there = specialised(universal, point)
    *denials, claim = there.goal.conclusion.args
    return hence(claim, *(assumed(build("not", denial)) for denial in denials), there)


def _for_short_steps(step: Term, radius: Term, is_positive: Proof, proof: Proof) -> Proof:
    """That what `proof` shows holds for all steps up to 1 and up to some positive radius."""

    def within(reach: Term) -> Term:
        return implies(and_(step > 0, step <= 1, step <= reach), proof.goal.conclusion)

    reach = fresh("r")
    claim = exists(reach, and_(reach > 0, forall(step, within(reach))))
    each = for_all([fact for fact in proof.goal.assumptions if step not in fact.free], step, within(radius), proof)
    return hence(claim, is_positive, each, said_at(claim, radius))


@general
def _square_is_small(b: Term, allowed: Term) -> Proof:
    s, size = fresh("s"), b**2 + 1
    is_positive, moves = added_up(size > 0, [Squared(b)], [1]), assumed(s > 0)
    squares = (Squared(s * (b - Fraction(1, 2))),), (Fraction(3, 4), Squared(s))
    bound = added_up(s**2 * b <= allowed * s, [moves, is_positive, assumed(s <= allowed / size)], *squares)
    return _for_short_steps(s, allowed / size, joined(positive_quotient(allowed, size), is_positive), bound)


@general
def _remainder_is_small(weight: Term, f: Term, x: Term, v: Term, allowed: Term) -> Proof:
    s, reach, length = fresh("s"), fresh("r"), square_sign(v)
    moves, is_allowed = assumed(s > 0), assumed(allowed > 0)
    scale, size = weight**2 * squared_norm(v) + 1, squared_norm(v) + 1
    has_scale, has_size = added_up(scale > 0, [Squared(weight), length], [1]), added_up(size > 0, [length], [1])
    is_tolerance = joined(positive_quotient(allowed**2, scale), added_up(allowed**2 > 0, [is_allowed] * 2), has_scale)
    near = meaning(joined(_at(meaning(assumed(has_gradient(f, x))), allowed**2 / scale), is_tolerance))
    reaches, universal = _opened(reach, near)
    y = x + times(s, v)
    short = [has_size, assumed(s <= reach / size)], [length, moves, assumed(s <= 1)], [moves]
    close = joined(_at(universal, y), added_up(squared_norm(y - x) < reach, *short))
    error, limit = Remainder(weight, f, x, v).after(s), allowed * s
    squares = added_up(error**2 <= limit**2, [Squared(weight), close], [Squared(s), is_tolerance], knowing=[has_scale])
    bound = joined(ordered_roots(error, limit), squares, added_up(limit >= 0, [is_allowed, moves]))
    whole = _for_short_steps(s, reach / size, joined(positive_quotient(reach, size), reaches, has_size), bound)
    return _closed({reach: near.goal.conclusion}, whole)
