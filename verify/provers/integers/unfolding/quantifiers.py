"""What is assumed at every index, and which of its instances are worth unfolding."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from itertools import islice, product

from .....spec.language.core.algebra import add, and_, implies, or_
from .....spec.language.core.terms import TRUE, ZERO, Term, subterms
from ....kernel.goals import Goal
from ....kernel.proof import Proof
from ....toolkit.bounds import Bounds, split_offset
from ....toolkit.folds import Loop, opened_with, put
from ....toolkit.instances import matches, patterns_for, places_in
from ....toolkit.opening import is_quantified
from ....toolkit.steps import axiom, follows
from ....toolkit.unknowns import unused
from ..derivations import Fact
from ..parts import parts_of
from .folds import JOINS

_MAX_INSTANCES = 64
_STOP = "stop"

Position = tuple[Hashable, Term]  # an array and its axis, or `_STOP` for the end of a fold; and the place there


@dataclass(frozen=True)
class Universal:
    """`body` holds for all `indices` in their `ranges`."""

    indices: tuple[Term, ...]
    ranges: tuple[tuple[Term, Term], ...]
    body: Term
    source: Term = TRUE  # the fact that says so
    folds: tuple[Term, ...] = ()  # its quantifier for each index

    def at(self, places: Sequence[Term]) -> tuple[Term, Term]:
        """The condition that the places are in range, and the body there."""
        values = dict(zip(self.indices, places, strict=True))
        inside = and_(
            *(Loop(index, *ends).contains(index) for index, ends in zip(self.indices, self.ranges, strict=True))
        )
        return put(inside, values), put(self.body, values)

    def choices(self, index: Term, present: Sequence[Position], points: Iterable[Term]) -> list[Term]:
        """The values at which the index reads what is present. One that reads nothing on its own takes the `points`."""
        own = [(key, place) for key, place in positions([self.body]) if place.free & set(self.indices) == {index}]
        return list(dict.fromkeys(matches(patterns_for(index, own), present) if own else points))

    def proof_at(self, places: Sequence[Term]) -> Proof:
        """The body at these places. It assumes the source, and that they are in range."""
        inside, body = self.at(places)
        folds = (put(term, dict(zip(self.indices, places, strict=True))) for term in self.folds)
        rules = (axiom("at_index", term, place) for term, place in zip(folds, places, strict=True) if term.op == "all")
        return follows(Goal((self.source, inside), body), *rules)


@lru_cache(maxsize=512)
def universals(fact: Term) -> tuple[Universal, ...]:
    """What a fact says at every index, one conjunct at a time."""

    def walk(term: Term, outer: Universal) -> Iterator[Universal]:
        if term.op == "and":
            for part in term.args:
                yield from walk(part, outer)
        elif term.op == "all":
            inner = opened_with(term, unused([fact, *outer.indices], "ijlh"))
            ranges = (*outer.ranges, (inner.start, inner.stop))
            deeper = Universal((*outer.indices, inner.index), ranges, outer.body, fact, (*outer.folds, term))
            yield from walk(inner.body, deeper)
        elif term.op == "or" and term.args[-1].op in ("all", "and") and is_quantified(term.args[-1]):
            yield from walk(term.args[-1], replace(outer, body=or_(outer.body, *term.args[:-1])))
        else:
            yield replace(outer, body=or_(outer.body, term))

    return tuple(walk(fact, Universal((), (), or_(), fact)))


def positions(terms: Sequence[Term]) -> list[Position]:
    """Where the terms read arrays, at places that no fold of theirs moves; and where their folds end."""
    stops: list[Position] = [(_STOP, part.args[2]) for part in subterms(*terms) if part.op in JOINS]
    found = (*stops, *(pair for term in terms for pair in places_in(term)))
    return list(dict.fromkeys((key, add(place)) for key, place in found))


class Matcher:
    """Chooses instances that speak of entries already present, and that stay near those of the goal itself."""

    def __init__(self, bounds: Bounds, seeds: Sequence[Term], slack: int) -> None:
        self._bounds, self._slack = bounds, slack
        self._windows: dict[Term, tuple[int, int]] = {ZERO: (0, 0)}
        self._tried: set[tuple[Universal, tuple[Term, ...]]] = set()
        self.widen(seeds)

    def widen(self, seeds: Sequence[Term]) -> None:
        for key, place in positions(seeds):
            if key != _STOP:
                unit, offset = split_offset(place)
                low, high = self._windows.get(unit, (offset, offset))
                self._windows[unit] = (min(low, offset), max(high, offset))

    def instances(self, facts: Iterable[Universal], terms: Sequence[Term], points: Iterable[Term]) -> list[Fact]:
        present, found = positions(terms), []
        slots = {key for key, _ in present}
        for fact in facts:
            choices = [fact.choices(index, present, points) for index in fact.indices]
            for places in islice(product(*choices), _MAX_INSTANCES):
                if (fact, places) not in self._tried and all(map(self._bounds.whole, places)):
                    self._tried.add((fact, places))
                    inside, body = fact.at(places)
                    if not self._bounds.refutes(inside) and self._is_near(body, slots):
                        found.append(Fact(implies(inside, body), partial(_instance, fact, places)))
        return found

    def _is_near(self, body: Term, slots: set[Hashable]) -> bool:
        for key, place in positions([body]):
            unit, offset = split_offset(place)
            if len(parts_of([unit], "floordiv")) > 1 and unit not in self._windows:
                return False
            if key != _STOP and unit in self._windows:
                low, high = self._windows[unit]
                slack = self._slack * (unit is not ZERO or len(self._windows) == 1) + (key not in slots)
                if not low - slack <= offset <= high + slack:
                    return False
        return True


def _instance(fact: Universal, places: Sequence[Term]) -> list[Proof]:
    inside, body = fact.at(places)
    return [follows(Goal((fact.source,), implies(inside, body)), fact.proof_at(places))]
