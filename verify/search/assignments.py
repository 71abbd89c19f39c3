"""Assumptions that set entries of an array: recurrences, fixed-point equations and greedy choices.

Few points meet such facts by chance or by repair. So their arrays are drawn like any other, and then overwritten.
"""

from collections.abc import Collection, Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

from ...spec.language.core.algebra import and_, eq, fold, ite, not_, rewrite
from ...spec.language.core.binders import Fold, fresh, open_fold
from ...spec.language.core.entries import entry
from ...spec.language.core.terms import ZERO, Term, make, operators, subterms
from ...spec.language.meaning.evaluate import Point, evaluate
from .linear import is_affine

_EXTREMES = frozenset({"maximum", "minimum"})
_MAX_STEPS = 200


class Assignment(NamedTuple):
    """`variable[place] = value` at each index of the loop. Without a place it sets the whole array."""

    variable: Term
    loop: Fold | None
    place: Term | None
    value: Term
    fact: Term
    is_choice: bool


class Step(NamedTuple):
    """An assignment at one index of its loop."""

    assignment: Assignment
    indices: Point
    place: tuple[int, ...]  # none or one


class Group(NamedTuple):
    """Steps that read one another's results, or one step alone."""

    steps: list[Step]
    is_cyclic: bool
    implicit: list[Step]  # those that Newton's method solves together, since they are piecewise affine


def assignment_in(fact: Term, distributions: Collection[Term]) -> Assignment | None:
    loops, body = _opened(fact)
    for slot, value in (body.args, body.args[::-1]) if body.op == "eq" and loops else ():
        if slot.op == "index" and slot.args[0].op == "var" and slot.args[0].kind == "real":
            found = _assignment(slot.args[0], slot.args[1:], loops, value, fact)
            if found and _is_worth_solving(found, distributions):
                return found
    return next(_choices(fact, loops, body, distributions), None)


def _opened(fact: Term) -> tuple[list[Fold], Term]:
    """The loops of a fact, with one for each axis of an equation between arrays, and what it says inside them."""
    loops = []
    while fact.op == "all":
        loops.append(open_fold(fact))
        fact = loops[-1].body
    if fact.op == "eq" and fact.args[0].shape:
        axes = [Fold("all", fresh("i", "int"), ZERO, length, fact) for length in fact.args[0].shape]
        return loops + axes, eq(*(entry(side, *(axis.index for axis in axes)) for side in fact.args))
    return loops, fact


def _assignment(
    variable: Term, places: Sequence[Term], loops: Sequence[Fold], value: Term, fact: Term, is_choice: bool = False
) -> Assignment | None:
    """None unless the places run through every axis but perhaps the first."""
    by_index = {loop.index: loop for loop in loops}
    spans = [
        place in by_index and by_index[place].start is ZERO and by_index[place].stop is length
        for place, length in zip(places, variable.shape, strict=False)
    ]
    others = [loop for loop in loops if loop.index not in places[1:]]
    if not all(spans[1:]) or len(set(places)) < len(places) or len(others) > 1 or places[0].free & set(places[1:]):
        return None
    if others and (
        others[0].index not in places[0].free or (others[0].start.free | others[0].stop.free) & set(places[1:])
    ):
        return None
    leads = _first_places(value, variable)
    in_turn = len(places) > 1 and leads and all(lead is not None and places[0] in lead.free for lead in leads)
    whole = spans[0] and not in_turn
    for place in reversed(places[0 if whole else 1 :]):
        value = by_index[place]._replace(op="array", body=value).close()
    if whole:
        return Assignment(variable, None, None, value, fact, is_choice)
    return Assignment(variable, others[0] if others else None, places[0], value, fact, is_choice)


def _is_worth_solving(found: Assignment, distributions: Collection[Term]) -> bool:
    """Bounds serve a sequence of numbers, and repair a linear equation that may have many solutions."""
    variable, fact = found.variable, found.fact
    if found.place is not None:
        return len(variable.shape) > 1
    if variable not in found.value.free:
        return fact.op == "all" and any(len(other.shape) > 1 for other in fact.free)
    is_linear = is_affine(fact, variable) and not any(len(x.shape) > 1 and x in distributions for x in fact.free)
    is_law = variable in distributions and len(variable.shape) > 1  # such as symmetry, which is no fixed point
    return is_affine(fact, variable, piecewise=True) and not is_linear and not is_law


def _choices(fact: Term, loops: Sequence[Fold], body: Term, distributions: Collection[Term]) -> Iterator[Assignment]:
    """Where the fact compares with every option, an integer or a distribution takes the first one that serves."""
    for depth in range(len(loops), 0, -1):
        indices = {loop.index for loop in loops[:depth]}
        condition = loops[depth - 1].body if depth < len(loops) and loops[depth].body.op != "eq" else body
        if condition is body and depth < len(loops):
            continue
        parts = list(subterms(condition, into_binders=True))
        ranges = [
            part.args[1:3] for part in reversed(parts) if part is condition and part.op == "all" or part.op in _EXTREMES
        ]
        ranges = [ends for ends in ranges if ends[0].free | ends[1].free <= fact.free]
        for slot in (part for part in parts if ranges and part.op == "index" and part.args[0].op == "var"):
            variable, *places = slot.args
            is_mixed = variable in distributions and (ZERO, variable.shape[-1]) in ranges
            places = places[:-1] if is_mixed else places
            own = frozenset().union(*(place.free for place in places)) - fact.free
            if own == indices and (
                variable.kind == "int" or (is_mixed and operators(condition) & {"sum", "matmul", "or"})
            ):
                ends = (ZERO, variable.shape[-1]) if is_mixed else ranges[0]
                value = _first_option(variable, tuple(places), condition, *ends)
                if found := _assignment(variable, places, loops[:depth], value, fact, is_choice=True):
                    yield found


def _first_option(variable: Term, places: tuple[Term, ...], condition: Term, start: Term, stop: Term) -> Term:
    """The entry or row as it is if it meets the condition, or if no option does."""
    option, column = fresh("a", "int"), fresh("j", "int")

    def chosen(part: Term) -> Term | None:
        if part.op != "index" or part.args[: len(places) + 1] != (variable, *places):
            return None
        return option if len(places) == len(variable.shape) else ite(eq(part.args[-1], option), 1, 0)

    serves = rewrite(condition, chosen)
    first = Fold("minimum", option, start, stop, option, serves).close()
    changes = and_(not_(condition), fold("any", option, start, stop, serves))
    if len(places) == len(variable.shape):
        return ite(changes, first, make("index", variable, *places))
    share = ite(changes, ite(eq(column, first), 1, 0), make("index", variable, *places, column))
    return Fold("array", column, ZERO, variable.shape[-1], share).close()


def _first_places(term: Term, variable: Term) -> list[Term | None]:
    """The first index of each entry that the term reads of the variable, and None where it takes it whole."""
    parts = (part for part in subterms(term, into_binders=True) if variable in part.args)
    return [part.args[1] if part.op == "index" else None for part in parts]


def schedule(assignments: Sequence[Assignment], sizes: Point) -> list[Group]:
    """The steps at these sizes, each group after those whose results it reads."""
    steps = list({(step.assignment.variable, step.place): step for step in _steps(assignments, sizes)}.values())
    if len(steps) > _MAX_STEPS:
        return []
    needs = []
    for step in steps:
        read = {other.variable: _places_read(step, other.variable, sizes) for other in assignments}
        needs.append({k for k, other in enumerate(steps) if _overlaps(other.place, read[other.assignment.variable])})
    for middle, through in enumerate(needs):
        for own in (own for own in needs if middle in own):
            own |= through
    groups: dict[frozenset[int], list[int]] = {}
    for number, own in enumerate(needs):
        groups.setdefault(frozenset({number, *own}), []).append(number)
    ordered = (groups[key] for key in sorted(groups, key=len))
    return [_group([steps[k] for k in members], members[0] in needs[members[0]]) for members in ordered]


def _group(steps: list[Step], is_cyclic: bool) -> Group:
    equations = [step for step in steps if not step.assignment.is_choice]
    unknowns = {step.assignment.variable for step in equations}
    is_cyclic = is_cyclic and bool(equations)  # a choice reads its own entry only to keep it
    is_solvable = all(is_affine(step.assignment.fact, x, piecewise=True) for step in equations for x in unknowns)
    return Group(sorted(steps, key=lambda step: step.place), is_cyclic, equations if is_cyclic and is_solvable else [])


def _steps(assignments: Sequence[Assignment], sizes: Point) -> Iterator[Step]:
    for assignment in assignments:
        loop, cases = assignment.loop, list[Point]([{}])
        if loop is not None:
            cases = [{loop.index.name: Fraction(k)} for k in range(*(int(evaluate(x, sizes)) for x in loop[2:4]))]
        for indices in cases:
            if assignment.place is None:
                yield Step(assignment, indices, ())
            elif (
                0
                <= (k := int(evaluate(assignment.place, {**sizes, **indices})))
                < evaluate(assignment.variable.shape[0], sizes)
            ):
                yield Step(assignment, indices, (k,))


def _places_read(step: Step, variable: Term, sizes: Point) -> set[int | None]:
    known = {**sizes, **step.indices}
    return {
        int(evaluate(place, known)) if place is not None and all(x.name in known for x in place.free) else None
        for place in _first_places(step.assignment.value, variable)
    }


def _overlaps(written: tuple[int, ...], read: set[int | None]) -> bool:
    return bool(read) and (not written or None in read or written[0] in read)
