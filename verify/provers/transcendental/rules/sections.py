"""A region seen along one variable: its edges, its shadow on the other variables, and segments through it."""

from collections.abc import Iterator, Sequence
from copy import copy
from typing import NamedTuple

from .....spec.language.core.algebra import and_, implies, substitute
from .....spec.language.core.terms import ZERO, Term
from ....kernel.proof import Proof
from ....toolkit.sequents import law
from ....toolkit.steps import instance
from ....toolkit.unknowns import unused
from ..parts import applications, margin
from ..region import Region
from ..roots import roots

_MAX_SOLVED_VARIABLES = 2  # of an assumption whose edge is worth an argument beyond z3


class Edge(NamedTuple):
    """Throughout the region x lies above `point` (`side` 1) or below it (-1)."""

    point: Term
    side: int
    strict: bool


def beyond(x: Term, point: Term, side: int, strict: bool) -> Term:
    low, high = (point, x) if side > 0 else (x, point)
    return low < high if strict else low <= high


def in_order(low: Term, middle: Term, high: Term, *, strict: Sequence[bool] = (True, True)) -> Proof:
    """What lies above a point that lies above another does so too. `strict` describes the two steps."""

    def statement(a: Term, b: Term, c: Term) -> Term:
        return implies(and_(beyond(b, a, 1, strict[0]), beyond(c, b, 1, strict[1])), beyond(c, a, 1, any(strict)))

    return law(statement, low, middle, high)


class Segment(NamedTuple):
    """A region that holds each point strictly between two ends, as the variables other than x stay."""

    region: Region
    x: Term
    enclosed: list[tuple[Term, Edge]]  # ends, with edges of the section that lie outside them
    curved: list[tuple[Term, Proof]]  # assumptions, shown for a variable that lies between the ends

    def at(self, point: Term, *proofs: Proof) -> Iterator[Proof]:
        """What proofs on the segment say of a point. They then need only the section's premises, and its place."""
        for end, edge in self.enclosed:
            yield in_order(*(edge.point, end, point)[:: edge.side], strict=(False, True)[:: edge.side])
        yield from (instance(proof, {z: point}) for z, proof in self.curved)
        yield from (instance(proof, {self.x: point}) for proof in proofs)


class Section:
    """`premises` gathers the proofs of what was used about the region."""

    def __init__(self, region: Region, x: Term) -> None:
        self.region, self.x = region, x
        self.premises: list[Proof] = []
        self._curved: list[Term] = []  # inequalities in x that gave no edge
        points = []
        for fact in region.facts:
            if x in fact.free and fact.op in ("lt", "le"):
                deep = len(fact.free) <= _MAX_SOLVED_VARIABLES
                found = [edge for point in roots(margin(fact), x, region) if (edge := self._edge(point, deep=deep))]
                points += found
                if not found and not any(x in part.free for part in applications(fact)):
                    self._curved.append(fact)
        if len({edge.side for edge in points}) < 2 and (zero := self._edge(ZERO, deep=False)):
            points += [zero] * all(edge.side != zero.side for edge in points)
        self.edges = list(dict.fromkeys(points))
        self._others = [variable for variable in region.variables if variable is not x]
        self._shadow = [fact for fact in region.facts if x not in fact.free]
        for low in self.edges:
            for high in self.edges:
                if low.side > high.side:
                    fact = beyond(high.point, low.point, 1, low.strict or high.strict)
                    if fact.free:
                        self._shadow.append(fact)
                        self.premises.append(in_order(low.point, x, high.point, strict=(low.strict, high.strict)))

    def holds(self, formula: Term, *, deep: bool = True) -> bool:
        proof = self.region.holds(formula, deep=deep)
        self.premises += [] if proof is None else [proof]
        return proof is not None

    def _edge(self, point: Term, *, deep: bool) -> Edge | None:
        for side in (1, -1):
            if self.holds(beyond(self.x, point, side, False), deep=deep):
                return Edge(point, side, self.holds(beyond(self.x, point, side, True), deep=False))
        return None

    def nearest(self, side: int) -> Term | None:
        """The edge on one side that the samples come closest to."""
        points = [edge.point for edge in self.edges if edge.side == side]
        samples = self.region.samples
        return max(
            points, key=lambda a: sum(not samples.refute(beyond(a, b, side, False)) for b in points), default=None
        )

    def shadow(self, point: Term | None = None) -> Region:
        """A region without x that holds this one. What is true with x at `point` is kept."""
        facts = list(self._shadow)
        for fact in self._curved:
            if point is not None and self.holds(moved := substitute(fact, {self.x: point}), deep=False):
                facts.append(moved)
        return self.region.workspace.region(facts, self._others)

    def between(self, low: Term | None, high: Term | None) -> Segment:
        """Either end may be x itself, that is any point of this region, or None for no end."""
        x, facts, enclosed, curved = self.x, list(self._shadow), [], []
        ends = [(end, side) for end, side in ((low, 1), (high, -1)) if end is not None]
        for end, side in ends:
            facts += [beyond(x, end, side, True)] * (end is not x)
            for edge in (edge for edge in self.edges if edge.side == side and end is not edge.point):
                if end is x or self.holds(beyond(end, edge.point, side, False), deep=False):
                    facts.append(beyond(x, edge.point, side, True))
                    enclosed.append((end, edge))
        z, workspace = unused(self.region.variables, "z", "real"), self.region.workspace
        inside = [beyond(z, end, side, True) for end, side in ends]
        for fact in self._curved:
            if proof := workspace.by_z3(self.region.goal(substitute(fact, {x: z})).assuming(*inside)):
                facts.append(fact)
                curved.append((z, proof))
        return Segment(workspace.region(facts, self.region.variables), x, enclosed, curved)


def section_of(region: Region, x: Term) -> Section:
    """A section for one use: the edges are found once, and each use gathers its own premises."""
    if x not in region.sections:
        region.sections[x] = Section(region, x)
    section: Section = copy(region.sections[x])
    section.premises = list(section.premises)
    return section
