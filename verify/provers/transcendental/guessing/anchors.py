"""Choosing what to differentiate, and the point to start from."""

import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import cached_property, partial
from itertools import combinations, islice
from typing import NamedTuple

from .....spec.language.core.algebra import add, mul, substitute
from .....spec.language.core.calculus import derivative, regularity
from .....spec.language.core.terms import FALSE, ONE, ZERO, Term, num
from ....toolkit.polynomials import atoms
from ..forms.equivalents import log_sums
from ..forms.quotients import Quotient, as_quotient, plain
from ..parts import applications, is_transcendental, margin, root_degree
from ..region import Region
from ..roots import roots
from ..rules import cases
from ..rules.derivatives import concave_between, rising_from
from ..rules.sections import Section, section_of
from ..rules.steps import Step

_REMOVED_BY_DIFFERENTIATING = ("log", "atan", "asin")
_MAX_SLOPE_SIZE = 2_500
_MAX_ANCHORS = 2
_COST_OF_CASES = 2.5
_COST_OF_LARGE_ANCHOR = 5


class Form(NamedTuple):
    """The claim's margin over `divisors`, to be differentiated in x."""

    difficulty: float
    x: Term
    divisors: tuple[Term, ...]
    slope: Quotient
    quotient: Quotient


def forms(region: Region, claim: Term, quotient: Quotient, variables: list[Term]) -> list[Form]:
    """Easiest derivative first. Dividing by the coefficient of a logarithm lets the derivative lose it."""
    found, f = [], margin(claim)
    for x in variables:
        if FALSE in regularity(f, [x], smooth=True):
            continue
        options: dict[tuple[Term, ...], None] = {(): None}
        for atom in quotient.atoms:
            if x in atom.free or is_transcendental(atom):
                coefficients = quotient.coefficients(atom)
                factors = as_quotient(coefficients[max(coefficients)]).factors[1]
                divisors = tuple(factor for factor, power in factors for _ in range(power) if x in factor.free)
                options[divisors] = None
                if atom.op == "exp" and x in atom.free:
                    options[(*divisors, *[atom] * max(coefficients))] = None
                    options[(atom,) * max(coefficients)] = None
        for divisors in options:
            region.workspace.context.check()
            slope = as_quotient(derivative(f / mul(*divisors), x), lambda _: True)
            if slope.term.size <= _MAX_SLOPE_SIZE:
                changing = sum(len(region.samples.signs(divisor)) == 2 for divisor in set(divisors))
                found.append(Form(_difficulty(slope, x, region) + changing, x, divisors, slope, quotient))
    return sorted(found, key=lambda form: form.difficulty)


def _difficulty(slope: Quotient, x: Term, region: Region) -> float:
    """Roughly how many more steps the sign of the slope will take."""
    total = 0.0
    for factor, power in slope.factors[1]:
        if power > 0 and not region.evident(factor >= 0) and not region.evident(factor <= 0):
            total += math.log2(factor.size)
            if any(not gathered.rest.free for gathered in log_sums(as_quotient(factor))):
                continue
            parts = [atom for atom in atoms(factor) if atom.free]
            for part in filter(is_transcendental, parts):
                if any(part.free & other.free and part.args != other.args for other in parts):
                    total += 1 if x not in part.free else 3 if part.op in _REMOVED_BY_DIFFERENTIATING else 2
    return total


def landmarks(section: Section, quotient: Quotient) -> list[Term]:
    """Values of x at which the functions in a term take simple values, or agree with each other."""
    x, region = section.x, section.region
    parts = [atom for atom in quotient.atoms if is_transcendental(atom) or root_degree(atom)]
    equations = [part.args[0] - int(part.op not in ("exp", "sin", "cos", "atan", "asin")) for part in parts]
    equations += [a.args[0] - b.args[0] for a, b in combinations(parts[:6], 2) if a.op == b.op]
    others = [y for y in region.variables if y is not x]
    found = [root for equation in equations for root in roots(equation, x, region)]
    return list(dict.fromkeys([ZERO, *others, *found, ONE]))


def derivative_steps(candidates: list[Form], claim: Term, region: Region) -> Iterator[Step]:
    """The derivative rules that the samples allow, and case splits after which they may: likeliest first."""
    plans = [_Plan(form, region, claim) for form in candidates]
    options: list[tuple[float, Callable[[], Iterator[Step]]]] = [
        (plan.form.difficulty, partial(plan.direct_steps, simple=True)) for plan in plans
    ]
    options += [
        (plan.form.difficulty + _COST_OF_LARGE_ANCHOR, partial(plan.direct_steps, simple=False)) for plan in plans
    ]
    options += [(plan.form.difficulty + _COST_OF_CASES, plan.case_splits) for plan in plans]
    for _, steps in sorted(options, key=lambda option: option[0]):
        yield from steps()


def _is_small(point: Term) -> bool:
    return point.size <= (8 if any(part.free for part in applications(point)) else 24)


class _Plan:
    def __init__(self, form: Form, region: Region, claim: Term) -> None:
        self.form, self.region, self.claim, self.x = form, region, claim, form.x
        self.divisor = mul(*(add(-d) if region.samples.signs(d) == {-1} else d for d in form.divisors))
        self.f = margin(claim) / self.divisor
        self.slope = derivative(self.f, form.x)
        self.has_steps = False

    @cached_property
    def section(self) -> Section:
        return section_of(self.region, self.x)

    @cached_property
    def vanishing_divisor(self) -> Term | None:
        return next((divisor for divisor in self.form.divisors if not self.region.sign(divisor)), None)

    @cached_property
    def turning_points(self) -> list[Term]:
        return roots(self.form.slope.ring.term(self.form.slope.top), self.x, self.region)

    @cached_property
    def anchors(self) -> dict[Term, set[int]]:
        """Points to start from, those where the claim is tight first, each with the samples that rule it out."""
        x, samples = self.x, self.region.samples
        edges = [edge.point for edge in self.section.edges]
        middles = [plain((a + b) / 2) for a, b in combinations(edges[:3], 2)]
        mirrors = [point for y in self.region.variables if y is not x for point in (-y, 1 - y, 1 / y)]
        found = {}
        for point in (*self.turning_points, *landmarks(self.section, self.form.quotient), *edges, *middles, *mirrors):
            if point not in found and all(ball.is_finite() for ball in samples[point]):
                rows = zip(samples[(x - point) * self.slope], samples[substitute(self.f, {x: point})], strict=True)
                found[point] = {row for row, (growth, value) in enumerate(rows) if growth < 0 or value < 0}
        return {point: found[point] for point in sorted(found, key=lambda point: not self._is_tight(point))}

    def direct_steps(self, *, simple: bool) -> Iterator[Step]:
        """From the anchors that are small terms or make the claim tight; or from the others."""
        if self.vanishing_divisor is None:
            viable = (step for step in self._steps(simple) if step is not None and not step.looks_false)
            for step in islice(viable, _MAX_ANCHORS):
                self.has_steps = True
                yield step

    def _steps(self, simple: bool) -> Iterator[Step | None]:
        section, samples, claim, divisor = self.section, self.region.samples, self.claim, self.divisor
        for point, against in self.anchors.items():
            if not against and simple == (self._is_tight(point) or _is_small(point)):
                yield rising_from(section, claim, divisor, point, sorted(samples.signs(self.x - point), reverse=True))
        if simple and len(sides := list(samples.signs(self.slope))) == 1 and section.nearest(sides[0]) is None:
            yield rising_from(section, claim, divisor, None, sides)
        if simple and not self.has_steps and 1 not in samples.signs(derivative(self.slope, self.x)):
            yield concave_between(section, claim, divisor, section.nearest(1), section.nearest(-1))

    def _is_tight(self, point: Term) -> bool:
        values = self.region.samples[substitute(self.f, {self.x: point})]
        return all(ball.is_finite() and ball.contains(0) for ball in values)

    def case_splits(self) -> Iterator[Step]:
        """At the zeros of a divisor, or at a point on each side of which one anchor will do."""
        x, samples = self.x, self.region.samples
        if self.vanishing_divisor is not None:
            if not applications(self.vanishing_divisor):
                yield cases.by_sign(self.region, self.claim, self.vanishing_divisor)
            return
        if self.has_steps:
            return
        obstacles = list(self.anchors.values())
        for side in (1, -1):
            if self.section.nearest(side) is None:
                obstacles.append({row for row, slope in enumerate(samples[self.slope]) if side * slope < 0})
        points = [*filter(_is_small, self.anchors), num(Fraction(1, 2))] if all(obstacles) else []
        for point in sorted(points, key=lambda point: point.size):
            above = {row for row, is_above in enumerate(samples[x >= point]) if is_above}
            halves = above, set(range(samples.size)) - above
            if all(half and any(half.isdisjoint(rows) for rows in obstacles) for half in halves):
                yield cases.by_cases(self.region, self.claim, [x >= point, x < point])
                return
