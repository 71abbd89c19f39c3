"""Guessing what to induct on: a variable, where it starts, and which of its occurrences move."""

from collections.abc import Iterator
from dataclasses import replace

from .....spec.language.core.algebra import and_, build, fold, implies, rebuild, rewrite
from .....spec.language.core.binders import map_children, open_fold
from .....spec.language.core.terms import BINDERS, FALSE, FOLDS, ZERO, Term, num, operators, subterms
from ....kernel.goals import Goal
from ....toolkit.bounds import Bounds, is_linear, split_offset
from ....toolkit.folds import put
from ....toolkit.induction import Induction
from ....toolkit.opening import is_quantified
from ....toolkit.solve_for import isolate, mentions
from ....toolkit.unknowns import unused
from ..parts import ROUNDING
from ..unfolding.quantifiers import Universal, positions, universals

_MAX_VARIABLES = 3
_MAX_ORDER = 4
_REPEAT_BONUS = 0.01


def general_facts(goal: Goal) -> list[Universal]:
    """What is assumed at every value of one index."""
    found = [part for fact in goal.assumptions if is_quantified(fact) for part in universals(fact)]
    return [part for part in found if len(part.indices) == 1]


def offsets(fact: Universal) -> list[int]:
    """The distances from the index at which the fact reads arrays, in ascending order."""
    places = [split_offset(place) for key, place in positions([fact.body]) if isinstance(key, tuple)]
    return sorted({offset for unit, offset in places if unit is fact.indices[0]})


def recurrences(goal: Goal) -> list[Universal]:
    return [fact for fact in general_facts(goal) if len(offsets(fact)) > 1]


def order(goal: Goal) -> int:
    """How far back the assumed recurrences reach."""
    return min(_MAX_ORDER, max((offsets(fact)[-1] - offsets(fact)[0] for fact in recurrences(goal)), default=1))


def _counters(goal: Goal) -> list[Term]:
    """The integer variables in the ranges, indices, exponents and factorials of the conclusion, likeliest first."""
    scores: dict[Term, float] = {}
    facts = [part for fact in goal.assumptions if is_quantified(fact) for part in universals(fact)]
    has_recurrence = _halves(goal) or any(
        fact.body.height or len(offsets(replace(fact, indices=(index,)))) > 1
        for fact in facts
        for index in fact.indices
    )
    for part in subterms(goal.conclusion, into_binders=True):
        if part.op in BINDERS:
            places, score = part.args[1:3], 3
        elif part.op in ("pow", "index"):
            places, score = part.args[1:2], 2 if part.op == "pow" else 4 * has_recurrence
        else:
            places, score = part.args if part.op in ("factorial", "binomial", "sin", "cos") else (), 1
        for variable in goal.variables:
            if score and variable.kind == "int" and not variable.shape and any(mentions(x, variable) for x in places):
                scores[variable] = max(scores.get(variable, 0), score) + _REPEAT_BONUS
    if has_recurrence:  # a backward recurrence may end in a statement about the first entry alone
        lengths = [x for fact in recurrences(goal) for x in goal.variables if x in fact.ranges[0][1].free]
        scores |= {x: 0 for x in lengths if not scores and not x.shape}
    return sorted(scores, key=lambda variable: -scores[variable])[:_MAX_VARIABLES]


def _ends(goal: Goal, variable: Term, direction: int) -> list[Term]:
    """The bounds on the variable, from below or above, that no other bound surely beats."""
    bounds, found = Bounds(goal.assumptions), list[Term]()
    for fact in bounds.facts:
        solution = isolate(fact.args[1] - fact.args[0] - int(fact.op == "lt"), variable)
        if solution is not None and solution[0] == direction and is_linear(fact):
            found.append(solution[1])
    if direction > 0:
        literals = [int(end.data) for end in found if end.op == "num"]
        literals += [k for k in (0, 1, 2) if bounds.proves(variable >= k)]
        symbolic = [end for end in found if end.op != "num" and any(mentions(goal.conclusion, x) for x in end.free)]
        found = [*symbolic, *([num(max(literals))] if literals else [end for end in found if end not in symbolic])]
    return list(dict.fromkeys(found))[:2]


def _outside_bodies(term: Term, variable: Term, index: Term) -> Term:
    """Move the variable everywhere but in the bases of powers and the bodies of folds."""
    if term.op in BINDERS:
        start, stop = (put(end, {variable: index}) for end in term.args[1:3])
        return rebuild(term, (term.args[0], start, stop, *term.args[3:]))
    if term.op == "pow" and term.args[1].op != "num":
        return term.args[0] ** put(term.args[1], {variable: index})
    if term.op == "var":
        return index if term is variable else term
    return map_children(term, lambda part: _outside_bodies(part, variable, index), rebuild)


def from_place(term: Term, place: Term, *, slide: bool = True) -> Term:
    """What the term says of the arrays, said of their entries from `place` on.

    Without `slide` only entries at literal places move.
    """

    def move(part: Term) -> Term | None:
        if slide and part.op in FOLDS and "index" in operators(part):
            inner = open_fold(part)
            body, keep = (put(x, {inner.index: inner.index - place}) for x in (inner.body, inner.keep))
            return fold(part.op, inner.index, inner.start + place, inner.stop + place, body, keep)
        if part.op == "index" and (slide or not part.args[1].free):
            return build("index", part.args[0], part.args[1] + place, *part.args[2:])
        return None

    return rewrite(term, move)


def _for_all_others(goal: Goal, statement: Term, variable: Term, index: Term) -> Term:
    """The statement at every value in range of the other bounded integers, for steps that mix them."""
    for other in goal.variables:
        if other is not variable and other.kind == "int" and not other.shape and mentions(statement, other):
            lows, highs = _ends(goal, other, 1), _ends(goal, other, -1)
            if lows and highs and not any(other in array.free for array in goal.variables if array.shape):
                bound = unused([*goal.terms, index])
                start, stop = (put(end, {variable: index}) for end in (lows[-1], highs[0] + 1))
                statement = fold("all", bound, start, stop, put(statement, {other: bound}))
    return statement


def _halves(goal: Goal) -> bool:
    """Whether an assumption reads an entry at a rounded place, as `T[k] <= T[k//2] + 1` does."""
    return any(operators(place) & ROUNDING for fact in general_facts(goal) for _, place in positions([fact.body]))


def _runs_backwards(goal: Goal) -> bool:
    """Whether there is a recurrence, and something is assumed of a last entry."""
    simple = [fact for fact in goal.assumptions if not fact.height]
    return bool(recurrences(goal)) and any(split_offset(place)[0] is not ZERO for _, place in positions(simple))


def guesses(goal: Goal) -> Iterator[Induction]:
    """Inductions whose last case is the conclusion of an opened goal, or gives it at once."""
    claim, index = goal.conclusion, unused(goal.terms)
    if claim is FALSE:
        return
    backwards = _runs_backwards(goal) or any(part.op in BINDERS and part.args[1].free for part in subterms(claim))
    later: list[Induction] = []
    for variable in _counters(goal):
        moved = put(claim, {variable: index})
        conditions = [
            put(fact, {variable: index})
            for fact in goal.assumptions
            if mentions(fact, variable) and not is_linear(fact) and not is_quantified(fact)
        ]
        for direction in (1, -1) if backwards else (1,):
            for first in _ends(goal, variable, direction):
                plain = Induction(goal.assumptions, index, moved, first, variable, direction, complete=_halves(goal))
                if moved is not claim:
                    yield plain
                others = [
                    implies(and_(*conditions), moved),
                    _outside_bodies(claim, variable, index),
                    _for_all_others(goal, moved, variable, index),
                ]
                if _runs_backwards(goal) and direction > 0:
                    suffix = from_place(put(claim, {variable: variable - index}), index)
                    yield Induction(goal.assumptions, index, suffix, variable - first, ZERO, -1)
                new = [other for other in dict.fromkeys(others) if other is not moved and index in other.free]
                later += [replace(plain, statement=other) for other in new]
    yield from later
