"""One variable: Taylor's theorem in the middle, and a separate argument for each tail or singular end."""

from fractions import Fraction

from .....spec.language.core.algebra import and_
from .....spec.language.core.calculus import regularity
from .....spec.language.core.terms import Term
from ....toolkit.elementary import exp, log
from ..balls import Balls, constant
from ..vocabulary import margin
from .cases import by_cases
from .covering import constant_edge
from .sections import Section
from .steps import Step
from .taylor import on_interval

_SHRINKING = 8  # an end that is cut again becomes so much smaller


def by_taylor(section: Section, claim: Term) -> Step | None:
    low, high = constant_edge(section, 1), constant_edge(section, -1)
    f = margin(claim)
    if low is None or high is None or not all(_is_regular(f, section.x, end) for end in (low, high)):
        return None
    step = on_interval(section.region, f, claim.op == "lt", (low, high), [exp(1), exp(-1), log(2)])
    return None if step is None else step._replace(premises=(*section.premises, *step.premises))


def _is_regular(f: Term, x: Term, end: Term | None) -> bool:
    return end is not None and bool(Balls({x: [constant(end)]}, 1)[and_(*regularity(f, [x], smooth=True))][0])


def by_cutting_ends(section: Section, claim: Term) -> Step | None:
    """Cases for the ends at which Taylor's theorem cannot be used, and for what lies between."""
    x, f = section.x, margin(claim)
    ends = constant_edge(section, 1), constant_edge(section, -1)
    low, high = (None if end is None else Fraction(float(constant(end))) for end in ends)
    cuts = []
    for end, own, other, side in ((ends[0], low, high, 1), (ends[1], high, low, -1)):
        if not _is_regular(f, x, end):
            cuts.append(_cut(own, other, side))
    if not cuts:
        return None
    cases = [x <= cuts[0], *([and_(x >= cuts[0], x <= cuts[1])] if cuts[1:] else []), x >= cuts[-1]]
    return by_cases(section.region, claim, cases)._replace(method="ends apart")


def _cut(end: Fraction | None, other: Fraction | None, side: int) -> Fraction:
    if end is None:
        return Fraction(-side * _SHRINKING * max(1, round(-side * (other or 0))))
    width = Fraction(1)
    while other is not None and width > abs(other - end) > 0:
        width /= 2
    step = width / _SHRINKING
    return (round(end / step) + side) * step
