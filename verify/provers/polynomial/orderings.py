"""Nonnegativity on an orthant by successive difference substitution.

The orthant is the union of the cones in which some variables come in a given order. In such a cone their
differences are new nonnegative variables; if then no coefficient is negative the polynomial is not, and
otherwise the cone is cut again. The corners of the cones reach simple rational points early, which is
where textbook inequalities are tight. On a box this is subdivision of the Bernstein form.
"""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import permutations, product
from math import factorial, prod
from typing import NamedTuple

from flint import fmpq

from ...kernel.proof import Proof
from ...toolkit.polynomials import Polynomial, Ring
from ...toolkit.scheduler import Context
from ...toolkit.sign_problems import Problem, Sign, variables_of
from ...toolkit.steps import follows
from ...toolkit.unknowns import unknown
from .arguments import Argument, in_turn
from .certificates import derived, each_derived, pulled_back

_Done = dict[tuple[str, int], tuple[Sequence[int], Proof]]  # up to symmetry: an order, and the proof for it

_MAX_GROUP = 6
_MAX_SIGNED = 4
_MAX_STRICT = 10
_MAX_DEPTH = 60
_CONE_COST = 60  # in monomials: the work of proving a cone, whatever its size


class _Cone(NamedTuple):
    """On the orthant, `polynomial` has the sign wanted wherever all of `positive` are positive."""

    polynomial: Polynomial
    positive: tuple[Polynomial, ...]
    depth: int = 0  # so that no cone stands in for one of its own parts

    def composed(self, values: Sequence[Polynomial]) -> "_Cone":
        positive = sorted((part.compose(*values) for part in self.positive), key=str)
        return _Cone(self.polynomial.compose(*values), tuple(positive), self.depth)

    def normalised(self) -> "_Cone":
        return self._replace(polynomial=self.polynomial / max(map(abs, self.polynomial.coeffs())))


class _Cut(NamedTuple):
    """A split by the order of a group of variables. Dividing the differences by their rank makes the cones shrink."""

    group: tuple[int, ...]
    is_centred: bool

    def in_differences(self, cone: _Cone) -> _Cone:
        """The part in which the variables decrease."""
        generators = cone.polynomial.context().gens()
        sums = list(generators)
        for rank, place in enumerate(self.group):
            sums[place] = sum(generators[x] / self._scale(k) for k, x in enumerate(self.group) if k >= rank)
        return cone.composed(sums).normalised()._replace(depth=cone.depth + 1)

    def differences(self, x: Sequence[Polynomial], order: Sequence[int]) -> list[Polynomial]:
        """The values of that part's variables, where those of the group decrease in another order."""
        values = list(x)
        for rank, place in enumerate(self.group):
            values[place] = (x[order[rank]] - sum(x[k] for k in order[rank + 1 : rank + 2])) * self._scale(rank)
        return values

    def _scale(self, rank: int) -> int:
        return rank + 1 if self.is_centred else 1


def by_orderings(problem: Problem, context: Context, budget: int) -> Argument | None:
    """Use only the signs of the variables. `budget` limits how many monomials are computed."""
    polynomial, relation = problem.claim
    places = variables_of(polynomial)
    signed = [k for k, place in enumerate(places) if place not in problem.nonnegative]
    if not places or len(signed) > _MAX_SIGNED:
        return None
    terms, groups = _graded({tuple(int(k[x]) for x in places): value for k, value in polynomial.terms()})
    if max(map(len, groups)) > _MAX_GROUP or (relation == ">" and len(places) > _MAX_STRICT):
        return None
    ring = Ring(unknown(f"d{k}") for k in range(len(next(iter(terms)))))
    generators, orthants = ring.context.gens(), _Orthants(ring, relation, context)
    start = _Cone(ring.context.from_dict(terms), _positive(problem, places, ring) if relation == ">" else ())
    cones = {}
    for flips in product((1, -1), repeat=len(signed)):
        signs = dict(zip(signed, flips, strict=True))
        cones[flips] = start.composed([signs.get(k, 1) * x for k, x in enumerate(generators)]).normalised()
    count = orthants.cover(list(cones.values()), [group for group in groups if len(group) > 1], budget)
    if count is None:
        return None

    def proved(case: Problem, flips: tuple[int, ...]) -> Proof:
        if flips not in cones:
            sign = Sign(case.generator(places[signed[len(flips)]]), ">=")
            sides = ((sign, 1), (sign.denied, -1))
            return in_turn(case.goal, [proved(case.assuming(side), (*flips, flip)) for side, flip in sides])
        signs = dict(zip(signed, flips, strict=True))
        values = [*(signs.get(k, 1) * case.generator(place) for k, place in enumerate(places)), case.ring.one]
        return pulled_back(
            case, orthants.problem(cones[flips]), values[: len(generators)], orthants.proof(cones[flips])
        )

    step = (
        f"The claim is that {problem.quote(polynomial)} is {'positive' if relation == '>' else 'not negative'}. "
        f"Split by the order of the variables{' and 1' * (len(generators) > len(places))} and take their differences "
        f"as new variables, as often as needed. In the end no coefficient is negative (distinct cases: {count})."
    )
    return Argument(proved(problem, ()), (step,))


def _positive(problem: Problem, places: Sequence[int], ring: Ring) -> tuple[Polynomial, ...]:
    """Polynomials that are evidently positive wherever the constraints hold, in the variables of the orthant."""
    generators = ring.context.gens()
    sizes = {place: x if place in problem.nonnegative else x**2 for place, x in zip(places, generators, strict=False)}
    always = [place for place in places if all(alive >> place & 1 for alive in problem.patterns)]
    rest = [[sizes[k] for k in places if alive >> k & 1 and k not in always] for alive in problem.patterns]
    sometimes = [sum(map(prod, rest))] if rest and all(rest) else []
    return (*(sizes[place] for place in always), *sometimes, *generators[len(places) :])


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


class _Orthants:
    """Finds how to cut each cone, and only then writes the proofs."""

    def __init__(self, ring: Ring, relation: str, context: Context) -> None:
        self._generators, self._check = ring.context.gens(), context.check
        self._orthant = Problem(ring, Sign(ring.one, relation), tuple(Sign(x, ">=") for x in self._generators))
        self._cuts: dict[str, _Cut | None] = {}
        # Writing takes far longer than finding, so an attempt that runs out of time leaves its cones to the next.
        self._proofs: dict[str, Proof] = context.memo(f"cones in {len(ring.atoms)} variables, {relation} 0")

    def cover(self, cones: Sequence[_Cone], groups: Sequence[tuple[int, ...]], budget: int) -> int | None:
        """How many cones it took to leave no negative coefficient."""
        waiting = deque((cone, (0,) * len(groups)) for cone in cones)
        while waiting:
            cone, counts = waiting.popleft()
            self._check()
            if (key := str(cone)) in self._cuts:
                continue
            if min(cone.polynomial.coeffs()) >= 0:
                if self._orthant.claim.relation == ">" and not self.problem(cone).is_evident(cone.polynomial, ">"):
                    return None
                self._cuts[key] = None
                continue
            if not groups or cone.depth > _MAX_DEPTH or _is_negative_at_a_corner(cone.polynomial, groups):
                return None
            options = []
            for number, group in enumerate(groups):
                if budget < factorial(len(group)) * len(cone.polynomial):
                    return None
                cut = _Cut(group, len(group) > 2 and counts[number] > 1)
                parts = list(self._parts(cone, cut))
                budget -= sum(len(part.polynomial) + _CONE_COST for part in parts)
                unfinished = sum(min(part.polynomial.coeffs()) < 0 for part in parts)
                options.append((unfinished > 0, unfinished / len(parts) + counts[number] / 8, number, cut, parts))
            *_, chosen, self._cuts[key], parts = min(options, key=lambda option: option[:3])
            deeper = tuple(count + (number == chosen) for number, count in enumerate(counts))
            waiting.extend((part, deeper) for part in parts)
        return sum(cut is None for cut in self._cuts.values())

    def problem(self, cone: _Cone, decreasing: Sequence[int] = ()) -> Problem:
        x, orthant = self._generators, self._orthant
        order = (Sign(x[high] - x[low], ">=") for high, low in zip(decreasing, decreasing[1:], strict=False))
        constraints = (*orthant.constraints, *(Sign(part, ">") for part in cone.positive), *order)
        return replace(orthant, claim=Sign(cone.polynomial, orthant.claim.relation), constraints=constraints)

    def proof(self, cone: _Cone) -> Proof:
        if (key := str(cone)) not in self._proofs:
            problem, cut = self.problem(cone), self._cuts[key]
            self._proofs[key] = self._sorted(cone, cut, cut.group[:1], {}) if cut else derived(problem, problem.claim)
        return self._proofs[key]

    def _parts(self, cone: _Cone, cut: _Cut) -> Iterator[_Cone]:
        seen = set()
        for order in permutations(cut.group):
            self._check()
            ordered = cone.composed(self._renaming(order, cut.group))
            if (key := str(ordered)) not in seen:  # symmetric orders are one case
                seen.add(key)
                yield cut.in_differences(ordered)

    def _renaming(self, old: Sequence[int], new: Sequence[int]) -> list[Polynomial]:
        places = dict(zip(old, new, strict=True))
        return [self._generators[places.get(k, k)] for k in range(len(self._generators))]

    def _sorted(self, cone: _Cone, cut: _Cut, order: Sequence[int], done: _Done) -> Proof:
        """The proof where the first few of the group decrease in this order. The next is inserted among them."""
        self._check()
        x, problem, first = self._generators, self.problem(cone, order), cut.group[: len(order)]
        ordered = cone.composed(self._renaming(order, first))
        if (key := (str(ordered), len(order))) in done:  # by symmetry
            other, proof = done[key]
            return pulled_back(problem, self.problem(cone, other), self._renaming(other, order), proof)
        if first == cut.group:
            part = cut.in_differences(ordered)
            proof = pulled_back(problem, self.problem(part), cut.differences(x, order), self.proof(part))
        else:
            new, case, cases = cut.group[len(order)], problem, []
            for rank in range(len(order), -1, -1):
                longer, below = (
                    (*order[:rank], new, *order[rank:]),
                    [Sign(x[k] - x[new], ">=") for k in order[:rank][-1:]],
                )
                needs = each_derived(case.assuming(*below), self.problem(cone, longer).constraints)
                cases.append(follows(case.assuming(*below).goal, *needs, self._sorted(cone, cut, longer, done)))
                case = case.assuming(*(sign.denied for sign in below))
            proof = in_turn(problem.goal, cases)
        done[key] = order, proof
        return proof


def _is_negative_at_a_corner(polynomial: Polynomial, groups: Sequence[tuple[int, ...]]) -> bool:
    return any(
        value < 0 and all(sum(powers[k] > 0 for k in group) <= 1 for group in groups)
        for powers, value in polynomial.terms()
    )
