"""How a total term depends on some of its parts: whether it is affine in them, and whether they determine it."""

from collections.abc import Callable, Collection, Sequence

from ...spec.language.core.algebra import and_, eq, fold, linear_parts, or_
from ...spec.language.core.binders import open_fold, open_function
from ...spec.language.core.functions import apply, forall
from ...spec.language.core.terms import FALSE, RANGED, TRUE, Term

Known = Callable[[Term], Term]  # for a random term, a condition on which its value is given outright

_LINEAR = ("add", "vector", "transpose", "trace", "diag", "vstack", "hstack")
PRODUCTS = ("mul", "scale", "matmul", "outer")
_LINEAR_IN = {"div": {0}, "index": {0}, "ite": {1, 2}, "sum": {3}, "array": {3}}


def is_affine(term: Term, variables: Collection[Term]) -> bool:
    """It looks only at how the term is written."""
    if term.free.isdisjoint(variables) or term in variables:
        return True
    moving = {place for place, arg in enumerate(term.args) if not arg.free.isdisjoint(variables)}
    fits = term.op in _LINEAR or (term.op in PRODUCTS and len(moving) == 1) or moving <= _LINEAR_IN.get(term.op, set())
    return fits and all(is_affine(term.args[place], variables) for place in moving)


def determined(term: Term, outcome: Term, known: Known) -> Term:
    """A condition without the outcome, on which the term is a function of what is known."""
    if outcome not in term.free:
        return TRUE
    if term is outcome:
        return FALSE
    if term.op in RANGED:
        each = open_fold(term)
        body, keep, start, stop = (determined(x, outcome, known) for x in (each.body, each.keep, *each[2:4]))
        is_fixed = outcome not in each.start.free | each.stop.free
        inside = fold("all", *each[1:4], and_(body, keep)) if is_fixed else forall(each.index, and_(body, keep))
        parts = and_(start, stop, inside)
    elif term.op == "function":
        variable, body = open_function(term)
        parts = forall(variable, determined(body, outcome, known))
    elif term.op == "conditional" and term.args[1] is outcome:
        is_fixed = all(outcome not in arg.free for arg in (term.args[0], *term.args[2:]))
        parts = and_(*(determined(apply(x, outcome), outcome, known) for x in term.args[2:])) if is_fixed else FALSE
    else:
        parts = and_(*(determined(arg, outcome, known) for arg in term.args))
    return or_(known(term), parts)


def position(term: Term, outcome: Term) -> tuple[Term, Term, tuple[Term, ...]] | None:
    """For an entry of a random array or sequence: that, its first index, and any others. None if those are random."""
    whole, places = (term.args[0], term.args[1:]) if term.op == "index" else (term, ())
    if whole.op == "apply" and whole.args[2:] == (outcome,) and outcome not in whole.args[0].free:
        whole, places = whole.args[0], (whole.args[1], *places)
    return (whole, places[0], places[1:]) if places and all(outcome not in x.free for x in places) else None


def family_of(value: Term, outcome: Term) -> Term:
    """What `position` calls a random array or sequence, given its value at the outcome."""
    if value.op != "function":
        return value
    place, body = open_function(value)
    found = position(body, outcome) if body.op == "apply" else None
    return found[0] if found and found[1] is place and place not in found[0].free else value


def given(values: Sequence[Term], outcome: Term) -> Known:
    """What these values at the outcome show: themselves and, for a slice, row or entry, the entries that it has."""
    values = [part for value in values for part in _listed(value)]
    spans = [span for value in values if (span := _span(value, outcome))]

    def known(term: Term) -> Term:
        if term in values:
            return TRUE
        found = position(term, outcome)
        return or_(*(has(found[1]) for family, has in spans if family is found[0])) if found else FALSE

    return known


def _listed(value: Term) -> list[Term]:
    """A vector that is written out shows each of its entries."""
    return [value, *(part for entry in value.args if value.op == "vector" for part in _listed(entry))]


def _span(value: Term, outcome: Term) -> tuple[Term, Callable[[Term], Term]] | None:
    """The family of which the value has whole parts, and the condition on their first index."""
    if value.op == "function":
        return family_of(value, outcome), lambda place: place >= 0
    loops, entry = [], value
    while entry.op == "array":
        loops.append(each := open_fold(entry))
        entry = each.body
    if (found := position(entry, outcome)) is None:
        return None
    family, first, rest = found
    outer, inner = loops[: len(loops) - len(rest)], loops[len(loops) - len(rest) :]
    lengths = entry.args[0].shape[-len(rest) :] if rest else ()
    is_whole = tuple(x.index for x in inner) == rest and tuple(x.stop for x in inner) == lengths
    if not is_whole or len(outer) > 1 or any(x.index in family.free or x.index in first.free for x in inner):
        return None
    if not outer:
        return family, lambda place: eq(place, first)
    (each,), offset = outer, first - outer[0].index
    if each.index in offset.free | family.free or outcome in each.stop.free or linear_parts(first).get(each.index) != 1:
        return None
    return family, lambda place: and_(offset <= place, place < offset + each.stop)
