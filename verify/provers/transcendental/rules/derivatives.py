"""The two rules of calculus. Both are consequences of the mean value theorem.

A function that rises on the way from a point is at least its value, or limit, there. A concave function
is at least the smaller of its values, or limits, at two points on either side.
"""

from collections.abc import Sequence

from .....spec.language.core.algebra import ne, or_, substitute
from .....spec.language.core.calculus import derivative, regularity
from .....spec.language.core.terms import ONE, TRUE, Term, operators
from ....kernel.proof import Proof
from ....toolkit.polynomials import divisors
from ....toolkit.steps import gap
from ..forms.normal import Normaliser
from ..forms.quotients import as_quotient
from ..region import Region, worth_printing
from ..vocabulary import margin, positive
from .limits import limit
from .sections import Section, beyond
from .steps import Step, Subgoal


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
    ends = [_end(section, f, anchor, side, premises) for side in sides]
    goals: list[Subgoal] = [(region, divisor > 0)]
    for side, end in zip(sides, ends, strict=True):
        if end is None:
            return None
        shadow, value = end
        steep = strict and not all(ball > 0 for ball in shadow.samples[value])
        if steep and anchor is not None and not section.holds(ne(x, anchor)):
            return None
        segment = section.between(anchor, x) if side > 0 else section.between(x, anchor)
        if not _is_regular(region, segment, f, x, premises):
            return None
        slope = _factored(side * derivative(f, x), section)
        proof = _is_nowhere_constant(segment, slope, x) if steep else None
        premises += [] if proof is None else [proof]
        goals += [(shadow, positive(value, strict and not steep)), (segment, positive(slope, steep and not proof))]
    start = f"`{anchor}`" if anchor is not None else "minus infinity" if sides[0] > 0 else "infinity"
    sentence = f"{_subject(divisor)} has the right sign where `{x}` is {start}, and does not fall as `{x}` moves away."
    return Step("derivative", sentence, list(dict.fromkeys(goals)), (*section.premises, *premises))


def concave_between(section: Section, claim: Term, divisor: Term, low: Term | None, high: Term | None) -> Step | None:
    """The margin of the claim, over a positive divisor, is concave in x and has the right sign at both ends."""
    f, strict = margin(claim) / divisor, claim.op == "lt"
    x, premises = section.x, list[Proof]()
    segment = section.between(low, high)
    goals: list[Subgoal] = [(section.region, divisor > 0)]
    steep = False
    for point, side in ((low, 1), (high, -1)):
        if point is not None and (x in point.free or not section.holds(beyond(x, point, side, False))):
            return None
        if (end := _end(section, f, point, side, premises)) is None:
            return None
        shadow, value = end
        touches = strict and not all(ball > 0 for ball in shadow.samples[value])
        if touches and point is not None and not section.holds(ne(x, point)):
            return None
        steep |= touches
        goals.append((shadow, positive(value, strict and not touches)))
    if not _is_regular(section.region, segment, f, x, premises):
        return None
    goals.append((segment, positive(_factored(-derivative(derivative(f, x), x), section), steep)))
    ends = " and ".join("infinity" if point is None else f"`{point}`" for point in (low, high))
    sentence = f"{_subject(divisor)} has the right sign at {ends}, and is concave in `{x}` between them."
    return Step("concavity", sentence, goals, (*section.premises, *premises))


def _factored(slope: Term, section: Section) -> Term:
    """Smoothness keeps the divisors that depend on x from zero. The others need a proof before they cancel."""
    fixed = [divisor for divisor in divisors(slope) if section.x not in divisor.free]
    return as_quotient(slope).factored if all(section.holds(ne(divisor, 0)) for divisor in fixed) else slope


def _subject(divisor: Term) -> str:
    return "The difference of the two sides" + ("" if divisor is ONE else f", over `{divisor}`,")


def _is_nowhere_constant(segment: Region, slope: Term, x: Term) -> Proof | None:
    """A wave's slope may touch zero. It vanishes on no interval if its second derivative is not zero there."""
    if operators(slope).isdisjoint({"sin", "cos"}):
        return None
    return segment.holds(or_(ne(slope, 0), ne(derivative(derivative(slope, x), x), 0)), deep=False)


def _is_regular(region: Region, segment: Region, f: Term, x: Term, premises: list[Proof]) -> bool:
    """Whether f is smooth inside the segment, and continuous up to a point of the region that ends it."""
    for where, smooth in ((segment, True), (region, False)):
        proofs = where.all_hold(regularity(f, [x], smooth=smooth))
        if proofs is None:
            return False
        premises += proofs
    return True


def _end(section: Section, f: Term, point: Term | None, side: int, premises: list[Proof]) -> tuple[Region, Term] | None:
    """A term without x that f tends to, or in the end exceeds, as x nears the point; and where it lives."""
    x, shadow = section.x, section.shadow(point)
    if point is not None:
        proofs = shadow.all_hold(substitute(need, {x: point}) for need in regularity(f, [x], smooth=False))
        if proofs is not None:
            premises += proofs
            return shadow, substitute(f, {x: point})
        if not section.holds(ne(x, point)):
            return None
    normaliser = Normaliser(shadow)
    found = limit(f, x, point, side, normaliser)
    if found is None or (found.is_infinite and found.value is not ONE):
        return None
    target = f"`{point}` from {'above' if side > 0 else 'below'}" if point is not None else "that infinity"
    value = "infinity" if found.is_infinite else f"`{found.value}`"
    sentence = f"As `{x}` tends to {target}, `{f}` tends to {value}."
    premises.append(gap(shadow.goal(TRUE), "limit", (sentence,), worth_printing(normaliser.premises)))
    return shadow, found.value
