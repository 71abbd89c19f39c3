"""Branch and bound: cover a bounded region with boxes, on each of which Arb shows the claim."""

from flint import arb

from .....spec.language.core.algebra import and_
from .....spec.language.core.calculus import derivative, regularity
from .....spec.language.core.terms import Term, num, subterms
from ....kernel.proof import Proof
from ..balls import Balls, constant
from ..region import Region
from ..vocabulary import margin
from .sections import Section, beyond, section_of
from .steps import Step

Box = list[tuple[arb, arb]]

_MAX_VARIABLES = 4
_MAX_OPEN_BOXES = 6_000
_MAX_LEVELS = 22  # for each variable
_BATCH = 256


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
    premises: list[Proof] = []
    whole: Box = []
    for x in variables:
        section = section_of(region, x)
        low, high = constant_edge(section, 1), constant_edge(section, -1)
        if low is None or high is None:
            return None
        whole.append((constant(low).lower(), constant(high).upper()))
        premises += section.premises
    radicands = [part.args[0] for part in subterms(claim) if part.op == "sqrt"]
    known = {x: proof for x in radicands if (proof := region.holds(x >= 0, deep=False)) is not None}
    cover, boxes, count = _Cover(region, claim, set(known)), [whole], 0
    for level in range(_MAX_LEVELS * len(variables)):
        count += len(boxes)
        halves: list[Box] = []
        for start in range(0, len(boxes), _BATCH):
            region.workspace.context.check()
            undecided = cover.undecided(boxes[start : start + _BATCH], level % len(variables))
            if undecided is None or len(halves) > _MAX_OPEN_BOXES:
                return None
            halves += undecided
        if not (boxes := halves):
            sentence = (
                f"Subdivision ends after {count} boxes: on each, ball arithmetic shows this or breaks an assumption."
            )
            return Step("subdivision", sentence, (), (*premises, *known.values()), "arb")
    return None


class _Cover:
    def __init__(self, region: Region, claim: Term, nonnegative: set[Term]) -> None:
        self.variables, self.claim, self.nonnegative = region.variables, claim, nonnegative
        self.assumed = and_(*region.assumptions)
        self.slopes: list[Term] = []
        if claim.op in ("lt", "le"):
            self.smooth = and_(*regularity(margin(claim), self.variables, smooth=True))
            if self.smooth.op != "bool" or self.smooth.data:
                self.slopes = [derivative(margin(claim), x) for x in self.variables]

    def undecided(self, boxes: list[Box], turn: int) -> list[Box] | None:
        """The halves of the boxes that are not settled. None if the claim is false, or as good as tight."""
        sides = {x: [box[k][0].union(box[k][1]) for box in boxes] for k, x in enumerate(self.variables)}
        wide, clipped = Balls(sides, len(boxes)), Balls(sides, len(boxes), self.nonnegative)
        centres = Balls({x: [side.mid() for side in column] for x, column in sides.items()}, len(boxes))
        halves = []
        for row, box in enumerate(boxes):
            if wide[self.assumed][row] is False or clipped[self.claim][row]:
                continue
            if centres[self.assumed][row] and not centres[self.claim][row]:
                return None
            axis = turn
            if self.slopes and wide[self.smooth][row]:  # the mean value form
                spreads = [wide[d][row] * arb(0, sides[x][row].rad()) for x, d in zip(sides, self.slopes, strict=True)]
                if sum(spreads, centres[margin(self.claim)][row]) > 0:
                    continue
                if wide[self.assumed][row]:
                    axis = max(range(len(box)), key=lambda k: spreads[k].rad())
            low, high = box[axis]
            middle = ((low + high) / 2).mid()
            halves += [[*box[:axis], half, *box[axis + 1 :]] for half in ((low, middle), (middle, high))]
        return halves
