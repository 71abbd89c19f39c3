"""One variable: Taylor's theorem in the middle, and a separate argument for each tail or singular end."""

from fractions import Fraction

from flint import arb

from .....spec.language.core.algebra import and_, or_, substitute, swap
from .....spec.language.core.balls import decide
from .....spec.language.core.calculus import regularity
from .....spec.language.core.terms import Term, subterms
from ....kernel.goals import Goal
from ....kernel.proof import Proof
from ....toolkit.elementary import exp, log
from ....toolkit.steps import instance
from ....toolkit.unknowns import holes_for
from ..balls import Balls, constant
from ..parts import margin, root_degree
from .cases import by_cases
from .covering import constant_edge
from .sections import Section, beyond
from .steps import Step
from .taylor import on_interval

_SHRINKING = 8  # an end that is cut again becomes so much smaller
_MAX_SHRINKINGS = 10
_BITS = 128


def by_taylor(section: Section, claim: Term) -> Step | None:
    low, high = constant_edge(section, 1), constant_edge(section, -1)
    f = margin(claim)
    if low is None or high is None or not all(_is_regular(f, section.x, end) for end in (low, high)):
        return None
    step = on_interval(section.region, f, claim.op == "lt", (low, high), [exp(1), exp(-1), log(2)])
    return None if step is None else step._replace(premises=(*section.premises, *step.premises))


def _is_regular(f: Term, x: Term, end: Term | None) -> bool:
    return end is not None and bool(Balls({x: [constant(end)]}, 1)[and_(*regularity(f, [x], smooth=True))][0])


def by_singular_end(section: Section, claim: Term) -> Step | None:
    """A ball around an end may leave the domain of a root or an arcsine. Near that end, each is a bounded unknown."""
    x, region = section.x, section.region
    for side in (1, -1):
        if (end := constant_edge(section, side)) is None or end.op != "num":
            continue
        around = Balls({x: [constant(end) + arb(0, _SHRINKING**-_MAX_SHRINKINGS)]}, 1)
        parts = [part for part in subterms(claim) if _leaves_its_domain(part, around)]
        if not parts or not constant(substitute(margin(claim), {x: end})) > 0:
            continue
        names = holes_for(parts, region.variables)
        general = swap(claim, names)
        for cut in (end + Fraction(side, _SHRINKING**k) for k in range(1, _MAX_SHRINKINGS)):
            box = [(name, *_values(part, x, end, cut)) for part, name in {x: x, **names}.items()]
            if decide(general, {name: constant(low).union(constant(high)) for name, low, high in box}, _BITS):
                bounds = Goal(tuple(and_(low <= name, name <= high) for name, low, high in box), general)
                proof = instance(Proof(bounds, "balls", (_BITS, tuple(box), ())), {u: v for v, u in names.items()})
                near, far = (region.assuming(beyond(x, cut, s, False)) for s in (-side, side))
                goals = [(region, or_(x <= cut, x >= cut)), *((near, fact) for fact in proof.goal.assumptions)]
                sentence = f"Between `{end}` and `{cut}`, the ranges of its parts show this."
                return Step("ends apart", sentence, [*goals, (far, claim)], premises=[proof], route="arb")
    return None


def _leaves_its_domain(part: Term, balls: Balls) -> bool:
    is_partial = root_degree(part) or part.op in ("asin", "acos")
    return bool(is_partial and not balls[part][0].is_finite() and balls[part.args[0]][0].is_finite())


def _values(part: Term, x: Term, *points: Term) -> list[Term]:
    """In increasing order."""
    return sorted((substitute(part, {x: point}) for point in points), key=lambda value: constant(value).mid())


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
