"""Guessing a stronger statement where the conclusion itself does not carry over from one case to the next."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import product

from .....spec.language.core.algebra import and_, or_, swap
from .....spec.language.core.terms import COMPARISONS, ONE, Term
from .....spec.language.meaning.evaluate import evaluate
from .....spec.language.meaning.exact.reals import CannotTell, Undefined, to_float
from ....kernel.goals import Goal
from ....toolkit.folds import opened_with, put
from ....toolkit.induction import Induction
from ....toolkit.solve_for import solved_for
from ....toolkit.unknowns import unused
from ..parts import parts_of
from .potentials import increment, slack, with_potential
from .statements import general_facts

_TAIL_FACTORS = tuple(map(Fraction, ("1/2", "1", "4/3", "3/2", "2", "3", "4", "10")))
_TAIL_DELAYS = (0, 1, 2, 4, 8, 16, 30)
_NEAR = 34
_FAR = (40, 41, 100, 101, 400, 401)
_ROUNDING_ERROR = 1e-12


def stronger(goal: Goal, plain: Induction) -> Iterator[Induction]:
    if plain.statement.op in ("le", "lt") and plain.direction > 0:
        yield from _through_assumption(goal, plain)
        yield from _with_geometric_tail(goal, plain)
        if parts_of([plain.statement], "sum", "prod"):
            potentials = list(with_potential(goal, plain))
            yield from potentials
            yield from _with_tail(plain)
            for option in (plain, *potentials):
                yield from _a_step_behind(option)


def _through_assumption(goal: Goal, plain: Induction) -> Iterator[Induction]:
    """Bound the sum that bounds an entry instead of the entry, as in Gronwall's lemma."""
    for entry, fact in product(parts_of([plain.statement], "index"), general_facts(goal)):
        for own in parts_of([fact.body], "index") if fact.body.height else ():
            place = entry.args[1] - own.args[1] + fact.indices[0]
            body = fact.at([place])[1]
            fits = own.args[0] is entry.args[0] and plain.index in place.free and body.op in COMPARISONS
            if fits and (bound := solved_for(body.args[0] - body.args[1], entry)) is not None:
                yield replace(plain, statement=swap(plain.statement, {entry: bound}))


def _with_geometric_tail(goal: Goal, plain: Induction) -> Iterator[Induction]:
    """A bound on the whole of what shrinks geometrically leaves room for its tail: the bound, shrunk likewise."""
    low, high = plain.statement.args
    if plain.index in high.free:
        return
    folds = [opened_with(whole, unused([plain.statement])) for whole in parts_of([low], "sum")]
    sources = [(inner.index, inner.body, inner.start, inner.stop) for inner in folds]
    sources += [(fact.indices[0], fact.body, plain.first, plain.index) for fact in general_facts(goal)]
    for index, body, start, stop in sources:
        for base, exponent in (power.args for power in parts_of([body], "pow")):
            count = put(exponent, {index: stop}) - put(exponent, {index: start})
            if plain.index in count.free and index not in base.free | count.free - {plain.index}:
                yield replace(plain, statement=low <= high * (1 - base**count))


def _a_step_behind(option: Induction) -> Iterator[Induction]:
    """A concave bound such as `log(n + 1)` may grow too slowly for the step, where `log(n)` does not."""
    index = option.index
    curved = [part for part in parts_of([option.statement], "log", "sqrt") if index in part.free and not part.height]
    if curved and not any(x.shape for part in curved for x in part.free):
        behind = swap(option.statement, {part: put(part, {index: index - 1}) for part in curved})
        yield _from_later(option, behind, 1)


def _from_later(plain: Induction, extra: Term, delay: int) -> Induction:
    statement = and_(plain.statement, or_(plain.index < plain.first + delay, extra))
    return replace(plain, statement=statement, delay=delay)


def _with_tail(plain: Induction) -> Iterator[Induction]:
    """Leave room for all later terms, as `1/n` does in the sum of `1/k**2`. Floats choose how much."""
    index, room = plain.index, slack(plain, plain.index)
    if any(x.shape or x.kind == "bool" for x in room.free) or plain.first.op != "num":
        return
    first, loss = int(plain.first.data), -increment(plain)

    def value(term: Term, place: int) -> float:
        point = {x.name: Fraction(place) if x is index else Fraction(1) for x in room.free}
        return to_float(evaluate(term, point, 20_000))

    try:
        losses = {first + k: value(loss, first + k) for k in (*range(_NEAR), *_FAR)}
        rooms = [value(room, first)]
    except (Undefined, CannotTell):
        return
    for k in range(first, first + _NEAR):
        rooms.append(rooms[-1] - losses[k])
    for delay, shift, factor in product(_TAIL_DELAYS, (None, 0, 1, 2, 3), _TAIL_FACTORS):
        tail = {k: float(factor) * (1 if shift is None else k + shift) * lost for k, lost in losses.items()}
        steps = (k for k in losses if k >= first + delay and k + 1 in losses)
        pays = all(tail[k] - tail[k + 1] >= losses[k] * (1 - _ROUNDING_ERROR) for k in steps)
        if pays and 0 < tail[first + delay] < rooms[delay]:
            yield _from_later(plain, factor * (ONE if shift is None else index + shift) * loss <= room, delay)
            return
