"""Branch and bound: cover a bounded region with boxes, on each of which Arb shows the claim."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import product
from typing import Any

from flint import arb, ctx

from .....spec.language.core.algebra import and_, not_
from .....spec.language.core.balls import decide, enclose
from .....spec.language.core.calculus import derivative, regularity
from .....spec.language.core.terms import FALSE, Term, make, num, subterms
from ....kernel.goals import Goal
from ....kernel.proof import Proof
from ..balls import Balls, constant
from ..parts import margin
from ..region import Region
from .sections import Section, beyond, section_of
from .steps import Step

Box = tuple[tuple[Term, Term], ...]  # constant ends, for each variable

_MAX_VARIABLES = 4
_MAX_OPEN_BOXES = 6_000
_MAX_OPEN_INTERVALS = 400  # in one variable, so many mean that the claim is tight
_MAX_LEVELS = 22  # for each variable
_BITS = 64


def constant_edge(section: Section, side: int) -> Term | None:
    """A constant that is proved to bound the variable on one side."""
    points = [edge.point for edge in section.edges if edge.side == side and constant(edge.point).is_finite()]
    if points := [point for point in points if not point.free]:
        return max(points, key=lambda point: side * constant(point).mid())
    extreme = min((side * value for value in section.region.samples[section.x]), default=arb(0))
    for guess in (0, -1, -4, -64):
        if extreme >= guess and section.holds(beyond(section.x, num(side * guess), side, False), deep=False):
            return num(side * guess)
    return None


def by_boxes(region: Region, claim: Term) -> Step | None:
    variables = region.variables
    if not 0 < len(variables) <= _MAX_VARIABLES or any(x.kind != "real" for x in variables):
        return None
    bounds, premises = [], list[Proof]()
    for x in variables:
        section = section_of(region, x)
        low, high = constant_edge(section, 1), constant_edge(section, -1)
        if low is None or high is None:
            return None
        bounds.append((x, low, high))
        premises += section.premises
    goal = region.goal(claim).assuming(*(and_(low <= x, x <= high) for x, low, high in bounds))
    if goal.assumptions == (FALSE,):
        return None
    cover = (_CentredCover if region.workspace.allows_gaps else _Cover)(region, goal)
    whole = tuple((low, high) for _, low, high in bounds)
    with ctx.workprec(_BITS):
        if not cover.settles(whole):
            return None
    count = len(cover.cuts) + 1
    sentence = f"On each of {count} boxes, ball arithmetic shows this or breaks an assumption."
    if isinstance(cover, _CentredCover):
        return Step("subdivision", sentence, (), None, (*premises, *cover.radicands.values()), "arb")
    proof = Proof(goal, "balls", (_BITS, tuple(bounds), cover.tree(whole)))
    return Step("subdivision", sentence, premises=(*premises, proof), route="arb")


class _Cover:
    """Halves boxes until the kernel's own test settles each."""

    def __init__(self, region: Region, goal: Goal) -> None:
        self.region, self.variables, self.claim = region, region.variables, goal.conclusion
        self.failure = make("and", *goal.assumptions, not_(goal.conclusion))
        self.cuts: dict[Box, tuple[int, Term]] = {}

    def settles(self, whole: Box) -> bool:
        boxes, limit = [whole], _MAX_OPEN_BOXES if whole[1:] else _MAX_OPEN_INTERVALS
        specks = {x: side.rad() / 2 ** (_MAX_LEVELS + 2) for x, side in self._sides(whole).items()}

        def is_hopeless(point: Iterable[arb]) -> bool:
            """Whether even the smallest box around the point would not be settled."""
            sides = {x: centre + arb(0, specks[x]) for x, centre in zip(self.variables, point, strict=True)}
            return self.axis(sides, 0) is not None

        ends = zip(self.variables, whole, strict=True)
        corners = product(*((constant(low) + 2 * specks[x], constant(high) - 2 * specks[x]) for x, (low, high) in ends))
        if any(map(is_hopeless, corners)):
            return False
        for level in range(_MAX_LEVELS * len(whole)):
            halves: list[Box] = []
            for box in boxes:
                self.region.context.check()
                sides = self._sides(box)
                if (axis := self.axis(sides, level % len(box))) is not None:
                    if len(halves) > limit or is_hopeless(side.mid() for side in sides.values()):
                        return False
                    self.cuts[box] = axis, num(Fraction(float(sides[self.variables[axis]].mid())))
                    halves += self._halves(box)
            if not (boxes := halves):
                return True
        return False

    def axis(self, sides: dict[Term, arb], turn: int) -> int | None:
        """The number of the variable to cut along, or None if the box is settled."""
        return None if decide(self.failure, sides, _BITS) is False else turn

    def tree(self, box: Box) -> tuple[Any, ...]:
        if box not in self.cuts:
            return ()
        axis, middle = self.cuts[box]
        return self.variables[axis], middle, *map(self.tree, self._halves(box))

    def _sides(self, box: Box) -> dict[Term, arb]:
        ends = zip(self.variables, box, strict=True)
        return {x: enclose(low, {}, _BITS).union(enclose(high, {}, _BITS)) for x, (low, high) in ends}

    def _halves(self, box: Box) -> Iterator[Box]:
        axis, middle = self.cuts[box]
        low, high = box[axis]
        return ((*box[:axis], half, *box[axis + 1 :]) for half in ((low, middle), (middle, high)))


class _CentredCover(_Cover):
    """Also uses the mean value form, and the signs of radicands, which the kernel does not."""

    def __init__(self, region: Region, goal: Goal) -> None:
        super().__init__(region, goal)
        roots = (part.args[0] for part in subterms(self.claim) if part.op == "sqrt")
        self.radicands = {x: proof for x in roots if (proof := region.holds(x >= 0, deep=False))}
        self.assumed, self.smooth = and_(*region.facts), FALSE
        if self.claim.op in ("lt", "le"):
            self.smooth = and_(*regularity(margin(self.claim), self.variables, smooth=True))
        self.slopes = [] if self.smooth is FALSE else [derivative(margin(self.claim), x) for x in self.variables]

    def axis(self, sides: dict[Term, arb], turn: int) -> int | None:
        columns = {x: [side] for x, side in sides.items()}
        wide, centre = Balls(columns, 1), Balls({x: [side.mid()] for x, side in sides.items()}, 1)
        if wide[self.assumed][0] is False or Balls(columns, 1, self.radicands)[self.claim][0]:
            return None
        if not wide[self.smooth][0]:
            return turn
        spreads = [wide[slope][0] * arb(0, side.rad()) for slope, side in zip(self.slopes, sides.values(), strict=True)]
        if sum(spreads, centre[margin(self.claim)][0]) > 0:
            return None
        return max(range(len(sides)), key=lambda k: spreads[k].rad()) if wide[self.assumed][0] else turn
