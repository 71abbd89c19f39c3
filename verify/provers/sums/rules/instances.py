"""What `all`, `any`, `max` and `min` say at the indices that a goal mentions.

Each fact is true of the fold whatever its value, or defines a new variable as a witness. So adding them
to a goal's assumptions is always sound, and the choice of indices only decides what can be proved.
"""

from collections.abc import Collection, Iterable, Iterator
from fractions import Fraction
from functools import lru_cache

from .....spec.language.core.algebra import (
    and_,
    conjuncts,
    disjuncts,
    eq,
    fold,
    implies,
    linear_parts,
    not_,
    or_,
    substitute,
)
from .....spec.language.core.binders import fresh, open_fold
from .....spec.language.core.terms import BINDERS, TRUE, ZERO, Term
from ....toolkit.samples import unknowns

QUANTIFIERS = frozenset({"all", "any"})
EXTREMES = frozenset({"minimum", "maximum"})

Slot = tuple[Term, int]  # an array, and one of its axes

_MAX_FACTS = 160
_MAX_PLACES = 10


@lru_cache(maxsize=8192)
def at(term: Term, place: Term) -> tuple[Term, Term]:
    """When the fold takes in the index `place`, and its body there."""
    index, start, stop, body, keep = term.args
    return and_(start <= place, place < stop, substitute(keep, {index: place})), substitute(body, {index: place})


@lru_cache(maxsize=8192)
def places_in(term: Term) -> tuple[tuple[Slot, Term], ...]:
    """The indices at which arrays are read, also inside folds, unless they depend on a fold's own index."""
    found = [pair for arg in term.args for pair in places_in(arg)]
    if term.op == "index":
        found += [((term.args[0], axis), place) for axis, place in enumerate(term.args[1:])]
    if term.op in BINDERS:
        found = [pair for pair in found if term.args[0] not in pair[1].free]
    return tuple(dict.fromkeys(found))


def witness(term: Term) -> Term:
    """The fact that a new index decides the quantifier, or attains the extreme."""
    inside, body = at(term, fresh("k", "int"))
    if term.op == "all":
        return or_(term, and_(inside, not_(body)))
    if term.op == "any":
        return implies(term, and_(inside, body))
    each = open_fold(term)
    some = each.start < each.stop if each.keep is TRUE else fold("any", each.index, each.start, each.stop, each.keep)
    return implies(some, and_(inside, eq(term, body)))


@lru_cache(maxsize=8192)
def instance(term: Term, place: Term) -> Term:
    inside, body = at(term, place)
    match term.op:
        case "all":
            return implies(term, implies(inside, body))
        case "any":
            return or_(term, not_(inside), not_(body))
    return implies(inside, body <= term if term.op == "maximum" else term <= body)


def signed_folds(formula: Term, sign: int = 1) -> Iterator[tuple[Term, int]]:
    """The outermost quantifiers and extremes, with 1 where their truth helps and -1 where their falsity does."""
    if not formula.height:
        return
    if formula.op in QUANTIFIERS | EXTREMES:
        yield from ((formula, side) for side in ((sign,) if sign else (1, -1)))
    elif formula.op not in BINDERS:
        inner = -sign if formula.op == "not" else sign if formula.op in ("and", "or") else 0
        for arg in formula.args:
            yield from signed_folds(arg, inner)


@lru_cache(maxsize=8192)
def _clauses(fact: Term) -> list[Term]:
    *guards, main = disjuncts(fact) or (fact,)
    return [or_(*guards, part) for part in conjuncts(main)]


def _ends(term: Term, *, both: bool) -> list[Term]:
    """At any one index, a quantifier may say something about the other unknowns: `a <= x[i] <= b` gives `a <= b`."""
    if both:
        return [term.args[1], term.args[2] - 1]
    others = (part for part in unknowns(term.args[3]) if part.kind == "real" and term.args[0] not in part.free)
    return [term.args[1]] if term.op in QUANTIFIERS and any(part.op == "var" for part in others) else []


class Instances:
    """Facts about the folds in the formulas `known`.

    Those in `witnessed` get no further witness, and with `lean` no quantifier gets one.
    """

    def __init__(self, known: Iterable[Term], witnessed: Collection[Term] = (), *, lean: bool = False) -> None:
        self._lean = lean
        self.facts: dict[Term, None] = {}
        self.witnessed = set(witnessed)
        self._general: dict[Term, set[Term]] = {}  # folds that speak of every index, with the indices used
        self._places: dict[tuple[Slot, Term], None] = {}
        self._loose: dict[Term, None] = {}  # witnesses, for folds that read no array
        for formula in known:
            self._take_in(formula, 1)

    def near(self, focus: Iterable[Term], rounds: int = 2, ends: bool = False) -> list[Term]:
        """Those at the indices read in `focus`. Each round also matches what the one before has added.

        With `ends`, the first and last index of every range are tried too.
        """
        self._places = {**dict.fromkeys(pair for term in focus for pair in places_in(term)), **self._places}
        for _ in range(rounds):
            places, done = list(self._places), 0
            while done < len(self._general) and len(self.facts) < _MAX_FACTS:  # an instance may hold further folds
                part = list(self._general)[done]
                done += 1
                used, extra = self._general[part], _ends(part, both=ends)
                for place in (*self._matches(part, places), *extra):
                    if place.kind == "int" and place not in used and len(used) < _MAX_PLACES:
                        used.add(place)
                        self._add(instance(part, place))
                        self._take_in(at(part, place)[1], {"all": 1, "any": -1}.get(part.op, 0))
        return [fact for fact in self.facts if fact is not TRUE]

    def _add(self, fact: Term) -> None:
        self.facts.update(dict.fromkeys(_clauses(fact)))
        self._places.update(dict.fromkeys(places_in(fact)))

    def _take_in(self, formula: Term, sign: int) -> None:
        for part, side in signed_folds(formula, sign):
            if part.op in EXTREMES or (part.op == "all") == (side > 0):
                self._general.setdefault(part, set())
            exists = not self._lean and (part.op == "any") == (side > 0)
            if (part.op in EXTREMES or exists) and part not in self.witnessed:
                self.witnessed.add(part)
                self._add(fact := witness(part))
                self._loose.update(dict.fromkeys(fact.free - part.free))
                for place in fact.free - part.free:
                    self._take_in(at(part, place)[1], side if part.op in QUANTIFIERS else 0)
                if part.op in EXTREMES:
                    self._take_in(fact, 1)

    def _matches(self, term: Term, places: list[tuple[Slot, Term]]) -> list[Term]:
        if not _patterns(term):
            return [*self._loose, *(place for _, place in places)]
        return [
            place if slope == 1 and offset is ZERO else slope * (place - offset) + 0
            for slot, slope, offset in _patterns(term)
            for other, place in places
            if other == slot
        ]


@lru_cache(maxsize=4096)
def _patterns(term: Term) -> list[tuple[Slot, Fraction, Term]]:
    """Where the fold reads an array at plus or minus its index, plus an offset."""
    index, found = term.args[0], []
    for slot, pattern in (pair for part in term.args[3:] for pair in places_in(part) if index in pair[1].free):
        slope = linear_parts(pattern).get(index, Fraction(0))
        offset = pattern - slope * index
        if abs(slope) == 1 and index not in offset.free:
            found.append((slot, slope, offset))
    return found
