"""Potentials whose weights are polynomials in time. They are fitted at a few early times, and so are guesses."""

from collections.abc import Iterator

from ....spec.language.core.algebra import add, substitute
from ....spec.language.core.functions import apply, norm
from ....spec.language.core.terms import ZERO, Term, make
from ...kernel.goals import Goal
from ...toolkit.folds import put
from ...toolkit.gram import fit
from ...toolkit.polynomials import atoms
from ...toolkit.unknowns import unknown
from .lifting import Lift, Plan
from .margins import simplified
from .plans import Bound
from .reading import is_over_time

_DELAYS = (0, 1, 3, 12)  # after the first time; the last one keeps out weights that soon turn negative

Ingredient = tuple[Term, int]  # a quantity, and the degree of its weight


def fitted_plans(bound: Bound, claim: Term) -> Iterator[Plan]:
    if not bound.is_polynomial or not bound.moment.given or not bound.motion.points:
        return
    known, memo = next(bound.motion.presents(bound.start), ZERO), bound.moment.context.memo("fitted potentials")
    for ingredients in _ingredients(bound, known):
        terms = [quantity * bound.index**k for quantity, degree in ingredients for k in range(degree + 1)]
        weights = [unknown(f"weight {number}") for number in range(len(terms))]
        potential = add(known, *(weight * term for weight, term in zip(weights, terms, strict=True)))
        for plan in list(bound.telescoping(potential))[:1]:
            goals = tuple(_samples(bound, Lift(bound.moment, claim, plan), potential))
            if goals not in memo:
                memo[goals] = fit(goals, weights, bound.moment.context)
            if memo[goals] is not None:
                yield from bound.telescoping(simplified(substitute(potential, memo[goals])))


def _samples(bound: Bound, lift: Lift, potential: Term) -> Iterator[Goal]:
    first = int(lift.plan.first.data)
    moment = bound.moment.assuming(bound.last > first + max(_DELAYS) + 2)
    claims = [lift.base.claim]
    for time in (first + delay for delay in _DELAYS):
        claims += [put(lift.step.claim, {bound.index: time}), put(potential, {bound.index: time + 1}) >= 0]
    yield from (moment.near(claim)[0] for claim in claims if claim.op == "le")


def _ingredients(bound: Bound, known: Term) -> Iterator[list[Ingredient]]:
    """The distance to the target, the excess of the value, and the length of the last step or of the gradient."""
    motion = bound.motion
    point, targets = motion.points[0], motion.targets[:1]
    functions = [fact.args[0] for fact in bound.moment.given if fact.op in ("convex", "strongly_convex", "smooth")][:1]
    distances = [(norm(point - target) ** 2, 2) for target in targets if known is ZERO]
    has_fold = any(is_over_time(part, bound.moment.slots) for part in atoms(bound.small))
    if has_fold and distances:
        yield distances
    values = [(apply(f, point) - apply(f, target), 1) for f in functions for target in targets]
    if not distances and known is ZERO:
        return
    if not functions:
        yield from [[*distances, (bound.small, 1)]] * (not has_fold)
    elif any(fact.op == "smooth" for fact in bound.moment.given):
        yield [*distances, *values, (norm(make("grad", functions[0], point)) ** 2, 2)]
    else:
        yield [*distances, *values, (norm(point - motion.later(point, -1)) ** 2, 2)]
