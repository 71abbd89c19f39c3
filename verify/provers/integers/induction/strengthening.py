"""Guessing a stronger statement where the conclusion itself does not carry over from one case to the next."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import product

from .....spec.language.algebra import build, swap
from .....spec.language.evaluate import evaluate
from .....spec.language.exact.reals import CannotTell, Undefined, to_float
from .....spec.language.terms import COMPARISONS, ZERO, Term, num
from ....goals import Goal
from ..tools import parts_of, put, simplified, solved_for, unused
from ..unfolding.rewriting import Rewriter, opened
from .principle import Induction
from .statements import general_facts

_TAIL_FACTORS = tuple(map(Fraction, ("1/2", "1", "4/3", "3/2", "2", "3", "4", "10")))
_TAIL_DELAYS = (0, 1, 2, 4, 8, 16, 30)
_FAR = (40, 100, 400)


def stronger(goal: Goal, plain: Induction) -> Iterator[Induction]:
    if plain.statement.op in ("le", "lt") and plain.direction > 0:
        yield from _through_assumption(goal, plain)
        if parts_of([plain.statement], "sum"):
            increment = _increment(goal, plain)
            yield from _with_potential(goal, plain, increment)
            yield from _with_geometric_tail(plain)
            yield from _with_tail(plain, increment)


def _instances(goal: Goal, place: Term) -> list[Term]:
    found = [fact.at([place])[1] for fact in general_facts(goal)]
    return [fact for fact in found if fact.op in COMPARISONS and fact.args[0].kind != "bool"]


def _through_assumption(goal: Goal, plain: Induction) -> Iterator[Induction]:
    """Bound the sum that bounds an entry instead of the entry, as in Gronwall's lemma."""
    for entry in parts_of([plain.statement], "index"):
        for fact in general_facts(goal):
            for own in parts_of([fact.body], "index") if fact.body.height else ():
                place = entry.args[1] - own.args[1] + fact.indices[0]
                body = fact.at([place])[1]
                fits = own.args[0] is entry.args[0] and plain.index in place.free and body.op in COMPARISONS
                if fits and (bound := solved_for(body.args[0] - body.args[1], entry)) is not None:
                    yield replace(plain, statement=swap(plain.statement, {entry: bound}))


def _slack(plain: Induction, place: Term) -> Term:
    low, high = plain.statement.args
    return put(high - low, {plain.index: place})


def _increment(goal: Goal, plain: Induction) -> Term:
    """How the slack of the inequality changes in a step."""
    rewriter = Rewriter((*goal.assumptions, plain.first <= plain.index), lambda _, __: False)
    return simplified(rewriter.rewrite([_slack(plain, plain.index + 1) - _slack(plain, plain.index)])[0])


def _with_potential(goal: Goal, plain: Induction, increment: Term) -> Iterator[Induction]:
    """Keep the part of the last term that the next one would cancel, as in a telescoping sum."""
    index = plain.index
    increments = [increment]
    for entry, shift in product(parts_of([increment], "index"), (0, -1, 1)):
        for fact in _instances(goal, index + shift):
            value = solved_for(fact.args[0] - fact.args[1], entry)
            if value is not None and len(parts_of([value], "index")) > 1:
                increments.append(simplified(swap(increment, {entry: value})))
    for change in dict.fromkeys(increments):
        entries = parts_of([change], "index")
        for late in entries:
            if index not in late.free or put(late, {index: index - 1}) not in entries:
                continue
            limits = [solved_for(fact.args[0] - fact.args[1], late) for fact in _instances(goal, late.args[1])]
            for limit in dict.fromkeys([*(x for x in limits if x is not None and index not in x.free), ZERO]):
                try:
                    potential = simplified(change - swap(change, {late: limit}))
                except ZeroDivisionError:
                    continue
                if not any(part.args[1] is ZERO for part in parts_of([potential], "div")):
                    statement = put(potential, {index: index - 1}) <= _slack(plain, index)
                    yield replace(plain, statement=statement)


def _with_geometric_tail(plain: Induction) -> Iterator[Induction]:
    """A bound on a whole discounted sum leaves room for its tail, which is the bound discounted."""
    low, high = plain.statement.args
    for whole in parts_of([low], "sum") if plain.index not in high.free else ():
        inner = opened(whole, unused([plain.statement]))
        for power in parts_of([inner.body], "pow"):
            if inner.index in power.args[1].free and inner.index not in power.args[0].free:
                count = put(power.args[1], {inner.index: inner.stop}) - put(power.args[1], {inner.index: inner.start})
                if plain.index in count.free:
                    yield replace(plain, statement=low <= high * (1 - power.args[0] ** count))


def _value(term: Term, index: Term, place: int) -> float:
    return to_float(evaluate(term, {index.name: Fraction(place)}, 20_000))


def _with_tail(plain: Induction, increment: Term) -> Iterator[Induction]:
    """Leave room for all later terms, as `1/n` does in the sum of `1/k**2`. Floats choose how much."""
    index, slack = plain.index, _slack(plain, plain.index)
    if slack.free != {index} or plain.first.op != "num":
        return
    first = int(plain.first.data)
    try:
        losses = {
            k: -_value(increment, index, k)
            for k in (*range(first, first + 34), *(first + k + j for k in _FAR for j in (0, 1)))
        }
        slacks = [_value(slack, index, first)]
    except (Undefined, CannotTell):
        return
    for k in range(first, first + 32):
        slacks.append(slacks[-1] - losses[k])
    for delay, shift, factor in product(_TAIL_DELAYS, (None, 0, 1, 2, 3), _TAIL_FACTORS):
        tail = {k: float(factor) * (1 if shift is None else k + shift) * loss for k, loss in losses.items()}
        steps = [k for k in losses if k >= first + delay and k + 1 in losses]
        if 0 < tail[first + delay] < slacks[delay] and all(
            tail[k] - tail[k + 1] >= losses[k] * (1 - 1e-12) for k in steps
        ):
            room = -factor * (num(1) if shift is None else index + shift) * increment
            statement = build("and", plain.statement, build("or", index < first + delay, room <= slack))
            yield replace(plain, statement=statement, delay=delay)
            return
