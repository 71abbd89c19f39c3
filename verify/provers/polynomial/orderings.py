"""Nonnegativity on an orthant by successive difference substitution.

The orthant is the union of the cones in which some variables come in a given order. In such a cone their
differences are new nonnegative variables; if then no coefficient is negative the polynomial is not, and
otherwise the cone is cut again. The corners of the cones reach simple rational points early, which is
where textbook inequalities are tight. On a box this is subdivision of the Bernstein form.
"""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from itertools import permutations, product
from math import factorial

from flint import fmpq, fmpq_mpoly_ctx

from ...toolkit.polynomials import Polynomial
from ...toolkit.sign_problems import Problem, variables_of
from .arguments import Argument

_MAX_GROUP = 6
_MAX_SIGNED = 4
_MAX_STRICT = 10
_MAX_DEPTH = 60


def by_orderings(problem: Problem, check: Callable[[], None], budget: int) -> Argument | None:
    """Use only the signs of the variables. `budget` limits how many monomials are computed."""
    polynomial, relation = problem.claim
    places = variables_of(polynomial)
    signed = [k for k, place in enumerate(places) if place not in problem.nonnegative]
    if not places or len(signed) > _MAX_SIGNED:
        return None
    terms, groups = _graded({tuple(int(k[x]) for x in places): value for k, value in polynomial.terms()})
    if max(map(len, groups)) > _MAX_GROUP or (relation == ">" and len(places) > _MAX_STRICT):
        return None
    ring = fmpq_mpoly_ctx.get(("x", len(next(iter(terms)))), "lex")
    start, cones = ring.from_dict(terms), []
    width = ring.nvars()
    for flips in product((1, -1), repeat=len(signed)):
        signs = dict(zip(signed, flips, strict=True))
        cones.append(start.compose(*(signs.get(k, 1) * x for k, x in enumerate(ring.gens()))))
    nonzero = _Nonzero(problem, places, width) if relation == ">" else None
    count = _cover(cones, groups, nonzero, check, budget)
    if count is None:
        return None
    step = (
        f"The claim is that {problem.quote(polynomial)} is {'positive' if relation == '>' else 'not negative'}. "
        f"Split by the order of the variables{' and 1' * (width > len(places))} and take their differences as new "
        f"variables, as often as needed. In the end no coefficient is negative (distinct cases: {count})."
    )
    return Argument((step,))


class _Nonzero:
    """Which points of the closed orthant a strict claim is about: those where these sets of variables are nonzero."""

    def __init__(self, problem: Problem, places: Sequence[int], width: int) -> None:
        unit = (1 << len(places)) * (width > len(places))
        self.patterns = [
            sum(1 << k for k, x in enumerate(places) if alive >> x & 1) | unit for alive in problem.patterns
        ]

    def is_positive(self, polynomial: Polynomial, corners: Sequence[int]) -> bool:
        """`corners[k]` has a bit for each original variable that is nonzero along the cone's k-th edge."""
        masks = {sum(1 << k for k, power in enumerate(powers) if power) for powers in polynomial.monoms()}
        for face in range(1 << len(corners)):
            alive = 0
            for k, corner in enumerate(corners):
                alive |= corner * (face >> k & 1)
            if any(not pattern & ~alive for pattern in self.patterns) and all(mask & ~face for mask in masks):
                return False
        return True


def _graded(terms: dict[tuple[int, ...], fmpq]) -> tuple[dict[tuple[int, ...], fmpq], list[tuple[int, ...]]]:
    """Split the variables into groups in each of which the polynomial is homogeneous, adding one for 1 if needed."""
    count = len(next(iter(terms)))
    left, groups = list(range(count)), []
    for size in (1, 2, 3, 4):
        for start in range(count):
            group = tuple(left[start : start + size])
            if len(group) == size and len({sum(powers[k] for k in group) for powers in terms}) == 1:
                groups.append(group)
                left = [k for k in left if k not in group]
    degrees = {sum(powers[k] for k in left) for powers in terms}
    if len(degrees) > 1:
        terms = {(*powers, max(degrees) - sum(powers[k] for k in left)): value for powers, value in terms.items()}
        left.append(count)
    return terms, [*groups, tuple(left)] if left else groups


def _cover(
    cones: Sequence[Polynomial],
    groups: Sequence[tuple[int, ...]],
    nonzero: _Nonzero | None,
    check: Callable[[], None],
    budget: int,
) -> int | None:
    """How many cones it took to leave no negative coefficient."""
    groups = [group for group in groups if len(group) > 1]
    corners = tuple(1 << k if nonzero else 0 for k in range(cones[0].context().nvars()))
    waiting = deque((cone, corners, (0,) * len(groups)) for cone in cones)
    seen, finished = set(), 0
    while waiting:
        polynomial, corners, cuts = waiting.popleft()
        check()
        polynomial /= max(map(abs, polynomial.coeffs()))
        key = str(polynomial), corners, sum(cuts)  # a cone must not stand in for its own part
        if key in seen:
            continue
        seen.add(key)
        if min(polynomial.coeffs()) >= 0:
            if nonzero is not None and not nonzero.is_positive(polynomial, corners):
                return None
            finished += 1
            continue
        if not groups or sum(cuts) > _MAX_DEPTH or _is_negative_at_a_corner(polynomial, groups):
            return None
        options = []
        for number, group in enumerate(groups):
            if budget < factorial(len(group)) * len(polynomial):
                return None
            parts = []
            for part in _parts(polynomial, corners, group, centred=len(group) > 2 and cuts[number] > 1):
                check()
                budget -= len(part[0]) + 10
                parts.append(part)
            unfinished = sum(min(part.coeffs()) < 0 for part, _ in parts)
            options.append((unfinished > 0, unfinished / len(parts) + cuts[number] / 8, number, parts))
        *_, chosen, parts = min(options, key=lambda option: option[:3])
        deeper = tuple(count + (number == chosen) for number, count in enumerate(cuts))
        waiting.extend((part, edges, deeper) for part, edges in parts)
    return finished


def _parts(
    polynomial: Polynomial, corners: tuple[int, ...], group: tuple[int, ...], *, centred: bool
) -> Iterator[tuple[Polynomial, tuple[int, ...]]]:
    """The polynomial on the cone of each order. Dividing the differences by their rank makes the cones shrink."""
    generators = polynomial.context().gens()
    seen = set()
    sums = list(generators)
    for rank, place in enumerate(group):
        sums[place] = sum(generators[x] / (k + 1 if centred else 1) for k, x in enumerate(group) if k >= rank)
    for order in permutations(group):
        renamed, edges, reached = list(generators), list(corners), 0
        for place, source in zip(group, order, strict=True):
            renamed[source] = generators[place]
            reached |= corners[source]
            edges[place] = reached
        ordered = polynomial.compose(*renamed)
        if (key := (str(ordered), tuple(edges))) not in seen:  # symmetric orders are one case
            seen.add(key)
            yield ordered.compose(*sums), tuple(edges)


def _is_negative_at_a_corner(polynomial: Polynomial, groups: Sequence[tuple[int, ...]]) -> bool:
    return any(
        value < 0 and all(sum(powers[k] > 0 for k in group) <= 1 for group in groups)
        for powers, value in polynomial.terms()
    )
