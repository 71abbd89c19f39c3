"""Summands of the form `weight*curve(moment/weight)`, for tangents and chords."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from .....spec.language.core.algebra import and_, build, swap
from .....spec.language.core.binders import fresh
from .....spec.language.core.terms import ONE, PI, TRUE, Term, num, subterms
from ....toolkit.samples import Values, at_most, close, evaluate
from ....toolkit.solve_for import solutions
from ....toolkit.unknowns import unknowns
from ..rules.convexity import Convex, chord, convex, derivatives, tangent
from ..rules.lemmas import Lemma, Prover, summed, vanishing
from ..rules.monomials import UNIT, Poly, monomial_term, moving_part, parted, product, raised, term_of
from ..rules.normal import normaliser
from .bounds import Bound, known_bounds
from .survey import Group, Survey
from .termwise import Spread

_MAX_SHAPES = 14
_GRID = (0, 1, -1, 0.5, -0.5, 0.1, 0.9, 1.5, 2, 3, -2, 3.5, 5, 7, -4)


class Shape(NamedTuple):
    summand: Term
    weight: Term
    moment: Term
    curve: Term  # in the variable `Tangents.ratio`


class Tangents:
    """Guesses for Jensen's inequality and for bounds by chords. Each curve's convexity is proved once."""

    def __init__(self, survey: Survey, found: list[Spread], prover: Prover) -> None:
        self._survey, self._spreads, self._prover = survey, found, prover
        self.ratio = fresh("u")
        self._curves: dict[tuple[Term, Term], Convex | None] = {}
        self._bounds: dict[Group, list[Bound]] = {}
        self._seen: set[tuple[Term, ...]] = set()

    def of_logs(self) -> Iterator[Lemma]:
        return self._lemmas(self._logarithms)

    def of_any_curve(self) -> Iterator[Lemma]:
        return self._lemmas(self._inversions)

    def _lemmas(self, find: Callable[[Group, list[Term]], Iterator[Shape]]) -> Iterator[Lemma]:
        for group in self._survey.groups:
            summands = [*group.summands[1:], *[spread.body for spread in self._spreads if spread.group is group][:3]]
            # A summand as it is written is likelier to matter than its pieces.
            for shape in islice(find(group, sorted(summands, key=lambda body: -body.size)), _MAX_SHAPES):
                if (key := tuple(map(group.normal.of, shape[:3]))) not in self._seen:
                    self._seen.add(key)
                    yield from self._use(group, shape)

    def _logarithms(self, group: Group, summands: list[Term]) -> Iterator[Shape]:
        """`weight*log(ratio)`, where the moment need not be among the goal's summands."""
        for summand in summands:
            poly = group.normal.expand(summand)
            if (
                len(poly) == 1
                and len({power > 0 for _, power in next(iter(poly))}) == 2
                and group.scope.positive(summand)
            ):
                yield Shape(build("log", summand), ONE, summand, build("log", self.ratio))  # the logs may cancel
            for monomial, coefficient in poly.items():
                logs, rest = parted(monomial, lambda atom: atom.op == "log" and group.moves(atom))
                if len(logs) != 1 or logs[0][1] != 1:
                    continue
                weight, fixed = moving_part(rest, group.indices)
                inner = group.scope.assuming(monomial_term(weight) > 0)
                for scale in (abs(coefficient), -abs(coefficient)):
                    exponent = term_of(product(poly, {raised(rest, -1): 1 / scale}))
                    moment = normaliser(inner).of(monomial_term(weight) * build("exp", exponent))
                    if not any(part.op == "log" and group.moves(part) for part in subterms(moment)):
                        body = term_of(product(poly, {raised(fixed, -1): 1 / scale}))
                        yield Shape(body, monomial_term(weight), moment, build("log", self.ratio))
                break

    def _inversions(self, group: Group, summands: list[Term]) -> Iterator[Shape]:
        """Solve `moment/weight == ratio` for an entry, and see whether that leaves a function of the ratio alone."""
        normal = group.normal
        group.values(*summands)
        for weight in (m for m in group.basic if at_most(0, group.values(monomial_term(m))[0])):
            for moment in group.summands[1:]:
                ratio = term_of(product(normal.expand(moment), {raised(weight, -1): UNIT}))
                solved = self._solved(group, ratio)
                for summand in summands if solved else ():
                    each = term_of(product(normal.expand(summand), {raised(weight, -1): UNIT}))
                    others = {part: ONE for part in unknowns(each) if group.moves(part)}
                    curve = swap(each, {**others, **solved})
                    f, w, g = group.values(summand, monomial_term(weight), moment)
                    if self.ratio in curve.free and not group.moves(curve) and self._fits(group, curve, f, w, g):
                        yield Shape(summand, monomial_term(weight), moment, curve)

    def _solved(self, group: Group, ratio: Term) -> dict[Term, Term]:
        entries = [part for part in unknowns(ratio) if group.moves(part)]
        for entry in entries:
            alone = swap(ratio, {other: ONE for other in entries if other is not entry})
            if entry.kind == "real" and (solution := next(solutions(alone - self.ratio, entry), None)):
                return {entry: solution.value}
        return {}

    def _at_samples(self, group: Group, term: Term, ratios: Values) -> Values:
        try:
            return np.broadcast_to(evaluate(term, {**group.samples.point, self.ratio: ratios}), len(ratios))
        except KeyError:
            return ratios * np.nan

    def _fits(self, group: Group, curve: Term, f: Values, w: Values, g: Values) -> bool:
        fit = w * self._at_samples(group, curve, g / w)
        defined = np.isfinite(fit) & np.isfinite(f) & (w > 0)
        if defined.sum() < (w > 0).sum() / 3 or not (close(f, fit) | close(np.abs(f), fit))[defined].all():
            return False
        bend = self._at_samples(group, derivatives(self.ratio, curve)[1], g / w)
        return bool((np.abs(bend[np.isfinite(bend)]) > 1e-6).any())

    def _use(self, group: Group, shape: Shape) -> Iterator[Lemma]:
        summand, weight, moment, curve = shape
        if group not in self._bounds:
            self._bounds[group] = known_bounds(group)
        ends = _ends(group, self._bounds[group], group.normal.of(term_of(_ratio(group, shape))))
        _, w, g, *_ = group.values(summand, weight, moment, *(end for side in ends for end in side))
        ratios = np.where(w > 0, g / w, np.nan)
        bend = self._at_samples(group, derivatives(self.ratio, curve)[1], ratios)
        for sign in (sign for sign in (1, -1) if at_most(0, sign * bend)):
            for interval in self._intervals(group, ratios, ends):
                if self._seems_convex(group, sign * curve, interval) and (
                    found := self._convex(sign * curve, interval)
                ):
                    yield tangent(group, found, sign * summand, weight, moment)
                    for low in ends[0][:2]:
                        yield from (
                            chord(group, found, sign * summand, weight, moment, (low, high)) for high in ends[1][:2]
                        )
                    yield from self._companions(group, shape, interval)
                    return

    def _intervals(self, group: Group, ratios: Values, ends: tuple[list[Term], list[Term]]) -> Iterator[Term]:
        """Intervals that hold the sampled ratios, perhaps at an end; the widest first."""
        u = self.ratio
        lows = [
            end for end in (num(0), num(-1), ONE, *ends[0]) if at_most(self._at_samples(group, end, ratios), ratios)
        ]
        tops = (ONE, num(0), PI, PI / 2, *ends[1])
        highs = [end for end in tops if at_most(ratios, self._at_samples(group, end, ratios))]
        yield TRUE
        yield from (bound for low in lows[:3] for bound in (low <= u, low < u))
        yield from (u < high for high in highs[:3])
        yield from (and_(low <= u, u <= high) for low in lows[:2] for high in highs[:2])
        yield from (and_(low < u, u < high) for low in lows[:2] for high in highs[:2])

    def _seems_convex(self, group: Group, curve: Term, interval: Term) -> bool:
        grid = np.resize(_GRID, len(next(iter(group.samples.point.values()))))
        inside = self._at_samples(group, interval, grid) > 0
        height, bend = (
            self._at_samples(group, term, grid)[inside] for term in (curve, derivatives(self.ratio, curve)[1])
        )
        return bool((np.isfinite(height + bend).mean() > 0.99) and at_most(0, bend))

    def _convex(self, curve: Term, interval: Term) -> Convex | None:
        if (curve, interval) not in self._curves:
            self._curves[curve, interval] = convex(self._survey.scope, self.ratio, curve, interval, self._prover)
        return self._curves[curve, interval]

    def _companions(self, group: Group, shape: Shape, interval: Term) -> Iterator[Lemma]:
        """What puts the mean into the interval, and what happens if it is at an end."""
        summand, weight, moment, _ = shape
        for size in (
            weight,
            *(
                swap(b.args[1] - b.args[0], {self.ratio: moment / weight})
                for b in subterms(interval)
                if b.op in ("lt", "le")
            ),
        ):
            gap = size if size is weight else normaliser(group.scope.assuming(weight > 0)).of(size * weight)
            if gap.op != "num" and group.samples.allows(gap >= 0):
                yield summed(group, gap > 0 if group.samples.allows(gap > 0) else gap >= 0)
                f, g, w = group.values(summand, gap, weight)
                for other, values in ((summand, f), (weight, w)):
                    if other is not gap and close(g, 0).any() and close(values[close(g, 0)], 0).all():
                        yield vanishing(group, gap, other)


def _ratio(group: Group, shape: Shape) -> Poly:
    (weight,) = group.normal.expand(shape.weight) or [()]
    return product(group.normal.expand(shape.moment), {raised(weight, -1): UNIT})


def _ends(group: Group, bounds: list[Bound], ratio: Term) -> tuple[list[Term], list[Term]]:
    """Known lower and upper bounds of the ratio that do not depend on the index."""
    lows, highs = [], []
    for bound in bounds:
        if bound.op != "eq" and not group.moves(low := group.normal.of(ratio - bound.term)):
            lows.append(low)
        if bound.op != "eq" and not group.moves(high := group.normal.of(ratio + bound.term)):
            highs.append(high)
    return sorted(lows, key=lambda end: end.height), sorted(highs, key=lambda end: end.height)
