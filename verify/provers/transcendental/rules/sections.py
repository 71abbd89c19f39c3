"""A region seen along one variable: its edges, its shadow on the other variables, and segments through it."""

from copy import copy
from typing import NamedTuple

from .....spec.language.core.algebra import substitute
from .....spec.language.core.terms import ZERO, Term
from ....kernel.proof import Proof
from ..guessing.roots import roots
from ..region import Region
from ..vocabulary import applications, margin, unused

_MAX_SOLVED_VARIABLES = 2  # of an assumption whose edge is worth an argument beyond z3


class Edge(NamedTuple):
    """Throughout the region x lies above `point` (`side` 1) or below it (-1)."""

    point: Term
    side: int
    strict: bool


def beyond(x: Term, point: Term, side: int, strict: bool) -> Term:
    low, high = (point, x) if side > 0 else (x, point)
    return low < high if strict else low <= high


class Section:
    """`premises` gathers the proofs of what was used about the region."""

    def __init__(self, region: Region, x: Term) -> None:
        self.region, self.x = region, x
        self.premises: list[Proof] = []
        self._curved: list[Term] = []  # inequalities in x that gave no edge
        points = []
        for fact in region.assumptions:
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
        self._shadow = [fact for fact in region.assumptions if x not in fact.free]
        for low in self.edges:
            for high in self.edges:
                if low.side > high.side:
                    fact = beyond(high.point, low.point, 1, low.strict or high.strict)
                    self._shadow += [fact] * bool(fact.free)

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

    def between(self, low: Term | None, high: Term | None) -> Region:
        """A region that holds each point strictly between `low` and `high`, as the other variables stay.

        Either may be x itself, that is any point of this region, or None for no end.
        """
        x, facts = self.x, list(self._shadow)
        for end, side in ((low, 1), (high, -1)):
            if end is not None and end is not x:
                facts.append(beyond(x, end, side, True))
            for edge in self.edges:
                if edge.side == side and end is not None and end is not edge.point:
                    inside = end is x or self.holds(beyond(end, edge.point, side, False), deep=False)
                    facts += [beyond(x, edge.point, side, True)] * inside
        z = unused("z", self.region.variables)
        for fact in self._curved:
            ends = [beyond(z, end, side, True) for end, side in ((low, 1), (high, -1)) if end is not None]
            proof = self.region.workspace.by_z3(self.region.goal(substitute(fact, {x: z})).assuming(*ends))
            if proof is not None:
                facts.append(fact)
                self.premises.append(proof)
        return self.region.workspace.region(facts, self.region.variables)


def section_of(region: Region, x: Term) -> Section:
    """A section for one use: the edges are found once, and each use gathers its own premises."""
    if x not in region.sections:
        region.sections[x] = Section(region, x)
    section: Section = copy(region.sections[x])
    section.premises = list(section.premises)
    return section
