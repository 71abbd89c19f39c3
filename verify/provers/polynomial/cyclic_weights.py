"""Weights for Hölder's inequality on a cyclic sum: many are tried in floating point, and the simplest that work kept.

The weight of the first term is a linear form times a few of the factors that occur. The others are its rotations.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations_with_replacement, islice, product
from math import gcd

import numpy as np

from ....spec.language.core.algebra import add, mul, substitute
from ....spec.language.core.terms import ONE, Term, variables
from ...toolkit.floats import Batch
from ...toolkit.polynomials import Ring, atoms
from ...toolkit.samples import TOLERANCE
from ...toolkit.scheduler import Context
from ...toolkit.sos.sdp import Array
from .from_goal import read
from .sampling import feasible_points
from .sums import Sum

_MAX_VARIABLES = 4
_MAX_FACTORS = 12
_COEFFICIENTS = range(5)
_KEPT = 3
_MIN_POINTS = 20


def cyclic_weights(total: Sum, k: int, powers: Sequence[Term], context: Context) -> list[list[Term]]:
    """`powers` are the k-th powers of the terms."""
    memo, key = context.memo("cyclic weights"), (total.goal, total.direction)
    if key not in memo:
        memo[key] = list(islice(_search(total, k, powers, context), _KEPT))
    return list(memo[key])


def _search(total: Sum, k: int, powers: Sequence[Term], context: Context) -> Iterator[list[Term]]:
    unknowns = sorted(variables(total.goal.conclusion), key=lambda x: x.name)
    rotations = _rotations(unknowns, powers, context) if len(powers) == len(unknowns) <= _MAX_VARIABLES else None
    batch = rotations and _samples(total, unknowns, context)
    if not rotations or not batch:
        return

    def rotated(term: Term) -> Array:
        with np.errstate(all="ignore"):
            return np.array([np.broadcast_to(batch.value(substitute(term, x)), batch.count) for x in rotations])

    terms, bound = rotated(powers[0]), rotated(total.raised_bound(k))[0]
    factors = {x**side: rotated(x) ** side for x in _factors(*powers, total.raised_bound(k)) for side in (1, -1)}
    forms = [ONE, *_linear_forms(unknowns)]
    linear = np.array([rotated(form) for form in forms])
    found = []
    for chosen in (x for count in range(3) for x in combinations_with_replacement(factors, count)):
        context.check()
        with np.errstate(all="ignore"):
            weights = linear * np.prod([factors[x] for x in chosen], axis=0)
            if total.direction > 0:
                ratios = weights.sum(axis=1) ** (k + 1) / (weights ** (k + 1) / terms).sum(axis=1) / bound
            else:
                ratios = bound / weights.sum(axis=1) ** (k - 1) / (terms / weights ** (k - 1)).sum(axis=1)
            works = (ratios > 1 - TOLERANCE).all(axis=1) & (weights > 0).all(axis=(1, 2))
            works &= (np.ptp(np.log(weights**k / terms), axis=1) > TOLERANCE).any(axis=1)  # or nothing is simpler
        found += [mul(forms[number], *chosen) for number in np.flatnonzero(works)[:_KEPT]]
    for weight in sorted(found, key=lambda weight: weight.size):
        yield [substitute(weight, rotation) for rotation in rotations]


def _rotations(unknowns: Sequence[Term], powers: Sequence[Term], context: Context) -> list[dict[Term, Term]] | None:
    """For each term, the rotation of the variables that turns the first into it."""
    shifts = [dict(zip(unknowns, [*unknowns[k:], *unknowns[:k]], strict=True)) for k in range(len(unknowns))]
    images = {context.forms.of(substitute(powers[0], shift)): shift for shift in shifts}
    keys = [context.forms.of(power) for power in powers]
    return [images[key] for key in keys] if images.keys() == set(keys) else None


def _samples(total: Sum, unknowns: Sequence[Term], context: Context) -> Batch | None:
    found = read(total.goal.showing(add(*unknowns) >= 0), context)
    if found is None or not set(unknowns) <= set(found.problem.ring.atoms):
        return None
    points, places = feasible_points(found.problem), found.problem.ring.atoms
    columns = {x.name: points[:, places.index(x)] for x in unknowns}
    return Batch(columns, len(points)) if len(points) >= _MIN_POINTS else None


def _factors(*terms: Term) -> list[Term]:
    ring = Ring(atoms(*terms))
    found = (ring.term(factor) for term in terms for side in ring.fraction(term) for factor, _ in side.factor()[1])
    return list(dict.fromkeys(found))[:_MAX_FACTORS]


def _linear_forms(unknowns: Sequence[Term]) -> list[Term]:
    """With small coefficients. Beyond three variables, only 0, 1 and 2."""
    rows = product(_COEFFICIENTS[: None if len(unknowns) <= 3 else 3], repeat=len(unknowns))
    return [add(*map(mul, row, unknowns)) for row in sorted(rows, key=sum) if gcd(*row) == 1]
