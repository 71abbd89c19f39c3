"""What `all`, `any`, `max` and `min` say at the indices that a goal mentions.

Each fact is true of the fold whatever its value, or defines a new variable as a witness. So adding them
to a goal's assumptions is always sound, and the choice of indices only decides what can be proved.
"""

from collections.abc import Iterable, Iterator
from functools import lru_cache

from ....spec.language.algebra import and_, eq, fold, implies, linear_parts, not_, or_, substitute
from ....spec.language.binders import fresh, open_fold
from ....spec.language.terms import BINDERS, TRUE, Term, subterms

QUANTIFIERS = frozenset({"all", "any"})
EXTREMES = frozenset({"minimum", "maximum"})

Slot = tuple[Term, int]  # an array, and one of its axes

_MAX_FACTS = 160
_MAX_PLACES = 10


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


def witness(term: Term) -> tuple[Term, Term]:
    """A new index, and the fact that it decides the quantifier or attains the extreme."""
    place = fresh("k", "int")
    inside, body = at(term, place)
    if term.op == "all":
        return place, or_(term, and_(inside, not_(body)))
    if term.op == "any":
        return place, implies(term, and_(inside, body))
    each = open_fold(term)
    some = each.start < each.stop if each.keep is TRUE else fold("any", each.index, each.start, each.stop, each.keep)
    return place, implies(some, and_(inside, eq(term, body)))


def instance(term: Term, place: Term) -> Term:
    inside, body = at(term, place)
    match term.op:
        case "all":
            return implies(term, implies(inside, body))
        case "any":
            return or_(term, not_(inside), not_(body))
    return implies(inside, body <= term if term.op == "maximum" else term <= body)


def signed_folds(formula: Term, sign: int = 1) -> Iterator[tuple[Term, int]]:
    """The outermost quantifiers and extremes, with 1 where only their truth helps, -1 for falsity, else both."""
    if not formula.height:
        return
    if formula.op in QUANTIFIERS | EXTREMES:
        yield from ((formula, side) for side in ((sign,) if sign else (1, -1)))
    elif formula.op not in BINDERS:
        inner = -sign if formula.op == "not" else sign if formula.op in ("and", "or") else 0
        for arg in formula.args:
            yield from signed_folds(arg, inner)


def instances(known: Iterable[Term], focus: Iterable[Term], rounds: int = 2, extra: Iterable[Term] = ()) -> list[Term]:
    """Facts about the folds in the formulas `known`, at indices that match those read in `focus`.

    `extra` indices are tried in every fold. Each round also matches what the one before has added.
    """
    facts: dict[Term, None] = {}
    general: dict[Term, set[Term]] = {}  # folds that speak of every index, with those already used
    witnessed: set[Term] = set()
    places = dict.fromkeys(pair for term in focus for pair in places_in(term))
    anywhere = dict.fromkeys(extra)

    def take_in(formula: Term, sign: int = 1) -> None:
        for part, side in signed_folds(formula, sign):
            if part.op in EXTREMES or (part.op == "all") == (side > 0):
                general.setdefault(part, set())
            if (part.op in EXTREMES or (part.op == "any") == (side > 0)) and part not in witnessed:
                witnessed.add(part)
                place, fact = witness(part)
                facts[fact] = anywhere[place] = None
                places.update(dict.fromkeys(places_in(fact)))
                take_in(at(part, place)[1], side if part.op in QUANTIFIERS else 0)
                take_in(fact if part.op in EXTREMES else TRUE)

    for formula in known:
        take_in(formula)
    for _ in range(rounds):
        matched, loose, done = list(places), list(anywhere), 0
        while done < len(general) and len(facts) < _MAX_FACTS:  # an instance may hold further folds
            part = list(general)[done]
            done += 1
            for place in _matches(part, matched, loose):
                if place not in general[part] and len(general[part]) < _MAX_PLACES:
                    general[part].add(place)
                    facts[fact := instance(part, place)] = None
                    places.update(dict.fromkeys(places_in(fact)))
                    take_in(at(part, place)[1], {"all": 1, "any": -1}.get(part.op, 0))
    return [fact for fact in facts if fact is not TRUE]


def _matches(term: Term, places: list[tuple[Slot, Term]], loose: list[Term]) -> list[Term]:
    index = term.args[0]
    patterns = [pair for part in term.args[3:] for pair in places_in(part) if index in pair[1].free]
    found = []
    for slot, pattern in patterns:
        slope = linear_parts(pattern).get(index, 0)
        offset = pattern - slope * index
        if abs(slope) == 1 and index not in offset.free:
            found += [slope * (place - offset) + 0 for other, place in places if other == slot]
    if not patterns:
        found += [place for _, place in places]
    return list(dict.fromkeys([*found, *loose]))


def folds_in(*terms: Term, ops: Iterable[str]) -> list[Term]:
    """The folds of the given kinds that stand inside no other."""
    return [part for part in subterms(*terms) if part.op in ops]
