"""Which arrays and functions of a goal run in time, and which integers say how far. Nothing here proves anything."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import combinations

from ....spec.language.core.functions import signature
from ....spec.language.core.terms import FOLDS, Term, subterms, variables
from ...kernel.goals import Goal
from ...toolkit.instances import Slot, at, places_in
from ...toolkit.unknowns import unknown

NOW = unknown("now", "int")  # stands for the index of a quantifier or fold while it is read


def runs_over_integers(term: Term) -> bool:
    if term.op != "forall":
        return term.op == "all"
    return signature(term.args[0])[0].kind == "int" and not signature(term.args[0])[0].shape


@lru_cache(maxsize=2048)
def reads(term: Term) -> tuple[tuple[Slot, Term], ...]:
    """Where variables are read at integers that may be times: by functions, and along the first axis of arrays."""
    return tuple(
        ((base, axis), place)
        for (base, axis), place in places_in(term)
        if base.op == "var" and place.kind == "int" and not place.shape and (base.kind == "function" or not axis)
    )


@lru_cache(maxsize=2048)
def moving_reads(term: Term) -> tuple[tuple[Slot, Term], ...]:
    """Those of a quantifier or fold that depend on its index, which is called `NOW`."""
    return tuple(pair for pair in reads(at(term, NOW)[1]) if NOW in pair[1].free)


@lru_cache(maxsize=2048)
def recurring(fact: Term) -> frozenset[Slot]:
    """What a quantified fact ties to its own neighbours, or to a fold that ends at the index."""
    if not runs_over_integers(fact):
        return frozenset()
    pairs = combinations(moving_reads(fact), 2)
    tied = {slot for (slot, a), (other, b) in pairs if slot == other and not (a - b).free}
    if any(part.op in FOLDS and NOW in part.args[2].free for part in subterms(at(fact, NOW)[1], into_binders=True)):
        tied.update(slot for slot, _ in moving_reads(fact))
    return frozenset(tied)


def folds_in(claim: Term) -> list[Term]:
    return [part for part in subterms(claim, into_binders=True) if part.op in FOLDS]


@lru_cache(maxsize=256)
def timed_slots(goal: Goal) -> frozenset[Slot]:
    """Iterates, and all that is read beside them. Recurrences of plain finite vectors are left to `integers`."""
    found = {slot for fact in goal.assumptions for slot in recurring(fact)}
    if not (goal.has_functions or any(len(base.shape) > 1 for base, _ in found)):
        return frozenset()
    if goal.conclusion.has_functions:
        totals = (part for part in folds_in(goal.conclusion) if part.op in ("sum", "prod") and part.has_functions)
        found.update(
            slot for total in totals for slot, _ in moving_reads(total) if slot[0].kind == "function" or not found
        )
    groups = [{slot for slot, _ in moving_reads(fact)} for fact in goal.assumptions if runs_over_integers(fact)]
    while joining := [group for group in groups if group & found and group - found]:
        found = found.union(*joining)
    return frozenset(found)


def times_in(terms: Iterable[Term], slots: frozenset[Slot]) -> list[Term]:
    return list(dict.fromkeys(place for term in terms for slot, place in reads(term) if slot in slots))


def is_over_time(term: Term, slots: frozenset[Slot]) -> bool:
    """Whether the index of a quantifier or fold is a time."""
    return (term.op in FOLDS or runs_over_integers(term)) and any(slot in slots for slot, _ in moving_reads(term))


@lru_cache(maxsize=256)
def horizons(goal: Goal) -> list[Term]:
    """The integer variables up to which the conclusion follows the iterates."""
    if not (slots := timed_slots(goal)):
        return []
    claim = goal.conclusion
    stops = [part.args[2] for part in folds_in(claim) if is_over_time(part, slots)]
    return [
        x for x in variables(*stops, *times_in([claim], slots)) if x.kind == "int" and not x.shape and x in claim.free
    ]


def spans_time(goal: Goal) -> bool:
    """Whether the conclusion relates times that are far apart, as a rate or a regret bound does."""
    claim, slots, ends = goal.conclusion, timed_slots(goal), horizons(goal)
    times = times_in([claim], slots)
    return (
        any(is_over_time(part, slots) for part in folds_in(claim))
        or any((a - b).free for a, b in combinations(times, 2))
        or any(_counts(claim, end) for end in ends)
    )


def _counts(term: Term, index: Term) -> bool:
    """Whether the index stands in the term other than as a place or a length."""
    if index not in term.free or term.op == "var":
        return term is index
    if term.op in ("index", "apply"):
        return any(_counts(arg, index) for arg in term.args if arg.kind != "int")
    return any(_counts(arg, index) for arg in term.args)


def is_scalar_sequence(variable: Term) -> bool:
    if variable.kind != "function" or len(types := signature(variable)) != 2:
        return False
    return types[0].kind == "int" and types[1].kind in ("real", "int") and not (types[0].shape or types[1].shape)


def innermost(term: Term) -> Term:
    """The entry of an array that is written entry by entry. Any other term is left as it is."""
    while term.op == "array":
        term = term.args[3]
    return term
