"""The two rules of calculus. Both are consequences of the mean value theorem.

A function that rises on the way from a point is at least its value, or limit, there. A concave function
is at least the smaller of its values, or limits, at two points on either side.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from .....spec.language.core.algebra import and_, eq, implies, ne, or_
from .....spec.language.core.binders import fresh
from .....spec.language.core.calculus import derivative, regularity
from .....spec.language.core.terms import ONE, TRUE, ZERO, Term, operators
from ....kernel.proof import Proof
from ....toolkit.elementary import alike
from ....toolkit.mean_value import at, by_mean_value, has_mean_slope, rises
from ....toolkit.polynomials import divisors
from ....toolkit.sequents import law
from ..forms.conditions import Conditions
from ..forms.normal import Normaliser
from ..forms.quotients import as_quotient
from ..parts import margin, positive
from ..region import Region, Unproved
from .limits import limit
from .sections import Section, Segment, beyond, in_order
from .steps import Step, Subgoal


class _End(NamedTuple):
    """A term without x that f tends to, or in the end exceeds, as x nears a point; and where it lives."""

    shadow: Region
    value: Term
    continuity: list[Proof] | None  # None if the value is only a limit

    def may_vanish(self) -> bool:
        return not all(ball > 0 for ball in self.shadow.samples[self.value])


class _Slope(NamedTuple):
    """A derivative whose sign is wanted on a segment."""

    segment: Segment
    term: Term
    strict: bool

    def subgoal(self) -> Subgoal:
        return self.segment.region, positive(self._factored(), self.strict)

    def sign(self, of_subgoal: Proof) -> Proof:
        region, factored = self.segment.region, self._factored()
        same = Conditions(region).rearranged(self.term, factored).proof
        either = alike(lambda u: positive(u, self.strict), self.term, factored)
        return region.deduce(positive(self.term, self.strict), of_subgoal, same, either)

    def _factored(self) -> Term:
        """Smoothness keeps the divisors that depend on x from zero. The others need a proof before they cancel."""
        fixed = [ne(divisor, 0) for divisor in divisors(self.term) if self.segment.x not in divisor.free]
        return self.term if self.segment.region.all_hold(fixed) is None else as_quotient(self.term).factored


def rising_from(section: Section, claim: Term, divisor: Term, anchor: Term | None, sides: Sequence[int]) -> Step | None:
    """The margin of the claim, over a positive divisor, rises as x moves away from `anchor`.

    `sides` says where x lies: above (1), below (-1) or both. Without an anchor x comes from infinity.
    """
    x, region, premises = section.x, section.region, list[Proof]()
    f, strict = margin(claim) / divisor, claim.op == "lt"
    if set(sides) not in ({1}, {-1}, {1, -1}) or (anchor is not None and x in anchor.free):
        return None
    if len(sides) == 1 and anchor is not None and not section.holds(beyond(x, anchor, sides[0], False)):
        sides = (1, -1)
    goals: list[Subgoal] = [(region, divisor > 0)]
    parts, is_derived = [], True
    for side in sides:
        if (end := _end(section, f, anchor, side)) is None:
            return None
        steep = strict and end.may_vanish()
        if steep and anchor is not None and not section.holds(ne(x, anchor)):
            return None
        segment = section.between(*(anchor, x)[::side])
        if (smooth := _smoothness(section, segment, f)) is None:
            return None
        slope = _Slope(segment, side * derivative(f, x), steep)
        if steep and (proof := _is_nowhere_constant(slope)):
            slope, is_derived = slope._replace(strict=False), False
            premises.append(proof)
        is_derived &= end.continuity is not None
        goals += [(end.shadow, positive(end.value, strict and not steep)), slope.subgoal()]
        parts.append((side, end, slope, smooth))

    def derive(_: Proof, *proofs: Proof) -> Iterator[Proof]:
        assert anchor is not None
        for (side, end, slope, smooth), of_slope in zip(parts, proofs[1::2], strict=True):
            (low, high), point = (anchor, x)[::side], fresh("t")
            inside = slope.segment.at(point, *smooth, slope.sign(of_slope))
            goal = region.goal(positive(f - end.value, slope.strict)).assuming(low < high)
            yield rises(goal, side * f, x, low, point, high, *section.premises, *(end.continuity or ()), *inside)
            yield in_order(ZERO, end.value, f, strict=(strict and not slope.strict, slope.strict))
        yield alike(lambda u: positive(at(f, x, u), strict), x, anchor)
        yield _sign_over(divisor, claim)

    start = f"`{anchor}`" if anchor is not None else "minus infinity" if sides[0] > 0 else "infinity"
    sentence = f"{_subject(divisor)} has the right sign where `{x}` is {start}, and does not fall as `{x}` moves away."
    return Step("derivative", sentence, goals, derive if is_derived else None, (*section.premises, *premises))


def concave_between(section: Section, claim: Term, divisor: Term, low: Term | None, high: Term | None) -> Step | None:
    """The margin of the claim, over a positive divisor, is concave in x and has the right sign at both ends."""
    f, strict, x = margin(claim) / divisor, claim.op == "lt", section.x
    goals: list[Subgoal] = [(section.region, divisor > 0)]
    steep, is_derived = False, True
    for point, side in ((low, 1), (high, -1)):
        if point is not None and (x in point.free or not section.holds(beyond(x, point, side, False))):
            return None
        if (end := _end(section, f, point, side)) is None:
            return None
        touches = strict and end.may_vanish()
        if touches and point is not None and not section.holds(ne(x, point)):
            return None
        steep, is_derived = steep or touches, is_derived and end.continuity is not None
        section.premises += end.continuity or ()
        goals.append((end.shadow, positive(end.value, strict and not touches)))
    bend = _Slope(section.between(low, high), -derivative(derivative(f, x), x), steep)
    if (smooth := _smoothness(section, bend.segment, f)) is None:
        return None
    goals.append(bend.subgoal())

    def derive(_: Proof, at_low: Proof, at_high: Proof, of_bend: Proof) -> Iterator[Proof]:
        assert low is not None and high is not None
        yield _above_its_ends(section, positive(f, strict), f, (low, high), (at_low, at_high), bend, smooth, of_bend)
        yield from (alike(lambda u: positive(at(f, x, u), strict), x, point) for point in (low, high))
        yield _sign_over(divisor, claim)

    ends = " and ".join("infinity" if point is None else f"`{point}`" for point in (low, high))
    sentence = f"{_subject(divisor)} has the right sign at {ends}, and is concave in `{x}` between them."
    return Step("concavity", sentence, goals, derive if is_derived else None, section.premises)


def _above_its_ends(
    section: Section,
    claim: Term,
    f: Term,
    ends: tuple[Term, Term],
    at_ends: tuple[Proof, Proof],
    bend: _Slope,
    smooth: list[Proof],
    of_bend: Proof,
) -> Proof:
    """Strictly between the ends: the mean slope from the low end to x is at least that from x to the high end."""
    x, (low, high), slope = section.x, ends, derivative(f, section.x)
    more = bend.segment.region.all_hold(
        need for wanted in (True, False) for need in regularity(slope, [x], smooth=wanted)
    )
    if more is None:
        raise Unproved
    p, q, r = map(fresh, "pqr")
    known = [*section.premises, *at_ends]
    for point, proofs in ((p, smooth), (q, smooth), (r, [bend.sign(of_bend)])):
        known += bend.segment.at(point, *proofs, *more)
    chains = (p, x, high), (low, x, q), (p, x, q), (low, p, r), (r, q, high)
    known += [in_order(*chain) for chain in chains]
    goal = section.region.goal(claim).assuming(low < x, x < high)
    first = goal.assuming(low < p, p < x, has_mean_slope(f, x, low, p, x))
    falling = first.showing(positive(at(slope, x, p) - at(slope, x, q), bend.strict)).assuming(x < q, q < high)
    is_strict = claim.op == "lt"

    def statement(a: Term, b: Term, c: Term, s: Term, t: Term, u: Term, v: Term) -> Term:
        means = eq(b - a, s * u), eq(c - b, t * v), u > 0, v > 0, positive(s - t, bend.strict)
        signs = (positive(y, is_strict and not bend.strict) for y in (a, c))
        return implies(and_(*means, *signs), positive(b, is_strict))

    values = [at(f, x, point) for point in (low, x, high)]
    last = [law(statement, *values, at(slope, x, p), at(slope, x, q), x - low, high - x)]
    last += [law(lambda u: implies(u > 0, u >= 0), value) for value in values[::2] if bend.strict]
    second = by_mean_value(first, f, x, x, q, high, *known, rises(falling, -slope, x, p, r, q, *known), *last)
    return by_mean_value(goal, f, x, low, p, x, *known, second)


def _sign_over(divisor: Term, claim: Term) -> Proof:
    def statement(top: Term, bottom: Term) -> Term:
        return implies(and_(bottom > 0, positive(top / bottom, claim.op == "lt")), positive(top, claim.op == "lt"))

    return law(lambda: TRUE) if divisor is ONE else law(statement, margin(claim), divisor)


def _subject(divisor: Term) -> str:
    return "The difference of the two sides" + ("" if divisor is ONE else f", over `{divisor}`,")


def _is_nowhere_constant(slope: _Slope) -> Proof | None:
    """A wave's slope may touch zero. It vanishes on no interval if its second derivative is not zero there."""
    region, x = slope.segment.region, slope.segment.x
    if not region.workspace.allows_gaps or operators(slope.term).isdisjoint({"sin", "cos"}):
        return None
    term = as_quotient(slope.term).factored
    return region.holds(or_(ne(term, 0), ne(derivative(derivative(term, x), x), 0)), deep=False)


def _smoothness(section: Section, segment: Segment, f: Term) -> list[Proof] | None:
    """That f is smooth inside the segment. It must also be continuous up to a point of the region that ends it."""
    smooth = segment.region.all_hold(regularity(f, [section.x], smooth=True))
    return smooth if smooth is not None and all(map(section.holds, regularity(f, [section.x], smooth=False))) else None


def _end(section: Section, f: Term, point: Term | None, side: int) -> _End | None:
    x, shadow = section.x, section.shadow(point)
    if point is not None:
        continuity = shadow.all_hold(at(need, x, point) for need in regularity(f, [x], smooth=False))
        if continuity is not None:
            return _End(shadow, at(f, x, point), continuity)
    if not shadow.workspace.allows_gaps or (point is not None and not section.holds(ne(x, point))):
        return None
    found = limit(f, x, point, side, Normaliser(shadow))
    return None if found is None or (found.is_infinite and found.value is not ONE) else _End(shadow, found.value, None)
