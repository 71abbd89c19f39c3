"""Opening `all` and `any`, and choosing the instances of what is assumed at every index."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from itertools import islice, product

from .....spec.language.core.algebra import add, and_, conjuncts, disjuncts, fold, implies, not_, or_
from .....spec.language.core.terms import TRUE, ZERO, Term, operators, subterms
from ....kernel.goals import Goal
from ....kernel.proof import Proof
from ....kernel.rules import unfolded
from ....toolkit.bounds import Bounds, is_linear, split_offset
from ....toolkit.folds import Loop, opened_with, put
from ....toolkit.instances import with_witnesses, witness_of
from ....toolkit.sequents import assumed
from ....toolkit.solve_for import isolate
from ....toolkit.steps import axiom, by_unfolding, follows, told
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

    def proof_at(self, places: Sequence[Term]) -> Proof:
        """The body at these places. It assumes the source, and that they are in range."""
        inside, body = self.at(places)
        folds = (put(term, dict(zip(self.indices, places, strict=True))) for term in self.folds)
        rules = (axiom("at_index", term, place) for term, place in zip(folds, places, strict=True) if term.op == "all")
        return follows(Goal((self.source, inside), body), *rules)


def is_quantified(term: Term) -> bool:
    return not operators(term).isdisjoint(("all", "any"))


def entrywise(goal: Goal) -> Goal:
    return unfolded(goal, "entries")


def introduced(goal: Goal) -> Goal:
    """An equivalent goal, with a new variable for the index of each `all` to be shown and each `any` assumed."""
    return _opening(goal)[0]


def restated(goal: Goal, proof: Proof) -> Proof:
    """The goal, from a proof of it with its quantifiers opened, and perhaps its arrays written entry by entry."""
    if proof.goal == goal:
        return proof
    plain, witnesses = _opening(goal)
    if plain != proof.goal:
        if entrywise(goal) == goal:
            raise ValueError("the proof is of another goal")
        whole = by_unfolding(goal, "entries", restated(entrywise(goal), proof))
        return told(whole, "entry by entry", "Write the vectors and matrices entry by entry.")
    proof = with_witnesses(goal, witnesses, *(assumed(witness_of(*pair)) for pair in witnesses.items()), proof)
    return told(proof, "generic index", "It is enough to show it in this form, for any index in range.")


def _opening(goal: Goal) -> tuple[Goal, dict[Term, Term]]:
    """With the fold that each new variable is the index of."""
    witnesses: dict[Term, Term] = {}
    given: list[Term] = []
    wanted: list[Term] = []
    scope = list(goal.terms)

    def enter(term: Term) -> Term:
        inner = opened_with(term, unused(scope, "jikl"))
        scope.append(inner.index)
        witnesses[inner.index] = term
        assume(Loop.of(inner).contains(inner.index))
        return inner.body

    def assume(fact: Term) -> None:
        for part in conjuncts(fact):
            if part.op == "any":
                assume(enter(part))
            elif part.op == "not" and part.args[0].op in ("all", "any"):
                assume(_denied(part.args[0]))
            else:
                given.append(part)

    def show(claim: Term) -> None:
        parts = disjuncts(claim)
        for number, part in enumerate(parts):
            if part.op == "all":
                show(enter(part))
            elif part.op == "any" or (part.op == "not" and is_quantified(part)):
                assume(_denied(part))
            elif number < len(parts) - 1 and _is_range_condition(part):
                assume(not_(part))
            else:
                wanted.append(part)

    for fact in goal.assumptions:
        assume(fact)
    show(goal.conclusion)
    return Goal(tuple(given), or_(*wanted)), witnesses


def _is_range_condition(term: Term) -> bool:
    return all(map(is_linear, conjuncts(not_(term))))


def _denied(term: Term) -> Term:
    if term.op not in ("all", "any"):
        return not_(term)
    inner = opened_with(term, unused([term]))
    return fold("any" if term.op == "all" else "all", inner.index, inner.start, inner.stop, _denied(inner.body))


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
    free = frozenset[Term]().union(*(term.free for term in terms))
    found: list[Position] = [(_STOP, add(part.args[2])) for part in subterms(*terms) if part.op in JOINS]
    for part in subterms(*terms, into_binders=True):
        if part.op == "index":
            found += [((part.args[0], axis), add(x)) for axis, x in enumerate(part.args[1:]) if x.free <= free]
    return found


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
        present: dict[Hashable, dict[Term, None]] = {}
        for key, place in positions(terms):
            present.setdefault(key, {})[place] = None
        found = []
        for fact in facts:
            patterns = positions([fact.body])
            choices = [_matches(index, fact, patterns, present, points) for index in fact.indices]
            for places in islice(product(*choices), _MAX_INSTANCES):
                if (fact, places) not in self._tried and all(map(self._bounds.whole, places)):
                    self._tried.add((fact, places))
                    inside, body = fact.at(places)
                    if not self._bounds.refutes(inside) and self._is_near(body, present):
                        found.append(Fact(implies(inside, body), partial(_instance, fact, places)))
        return found

    def _is_near(self, body: Term, present: dict[Hashable, dict[Term, None]]) -> bool:
        for key, place in positions([body]):
            unit, offset = split_offset(place)
            if len(parts_of([unit], "floordiv")) > 1 and unit not in self._windows:
                return False
            if key != _STOP and unit in self._windows:
                low, high = self._windows[unit]
                slack = self._slack * (unit is not ZERO or len(self._windows) == 1) + (key not in present)
                if not low - slack <= offset <= high + slack:
                    return False
        return True


def _instance(fact: Universal, places: Sequence[Term]) -> list[Proof]:
    inside, body = fact.at(places)
    return [follows(Goal((fact.source,), implies(inside, body)), fact.proof_at(places))]


def _matches(
    index: Term,
    fact: Universal,
    patterns: list[Position],
    present: dict[Hashable, dict[Term, None]],
    points: Iterable[Term],
) -> list[Term]:
    own = [(key, place) for key, place in patterns if place.free & set(fact.indices) == {index}]
    if not own:
        return list(points)
    hole = unused([*(place for places in present.values() for place in places), fact.body, *fact.indices])
    found = []
    for key, pattern in own:
        for place in present.get(key, ()):
            if (solution := isolate(put(pattern, {index: hole}) - place, hole)) is not None:
                found.append(solution[1])
    return list(dict.fromkeys(found))
