"""Guessing a potential: a part of the slack of an inequality that pays for later terms, as in a telescoping sum."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

from .....spec.language.core.algebra import swap
from .....spec.language.core.terms import COMPARISONS, ZERO, Term
from ....kernel.goals import Goal
from ....toolkit.bounds import split_offset
from ....toolkit.folds import opened_with, put
from ....toolkit.induction import Induction
from ....toolkit.polynomials import divisors, in_lowest_terms
from ....toolkit.solve_for import isolate, solved_for
from ....toolkit.unknowns import unused
from ..parts import parts_of
from ..unfolding.rewriting import Rewriter
from .statements import from_place, general_facts


def slack(plain: Induction, place: Term) -> Term:
    low, high = plain.statement.args
    return put(high - low, {plain.index: place})


def increment(plain: Induction) -> Term:
    """How the slack of the inequality changes in a step."""
    rewriter = Rewriter((*plain.given, plain.first <= plain.index), lambda _, __: None)
    return in_lowest_terms(rewriter.rewrite([slack(plain, plain.index + 1) - slack(plain, plain.index)])[0])


def with_potential(goal: Goal, plain: Induction) -> Iterator[Induction]:
    for potential in dict.fromkeys((*_from_the_start(goal, plain), *_from_a_step(goal, plain), *_from_discount(plain))):
        if potential is not ZERO and ZERO not in divisors(potential):
            option = replace(plain, statement=potential <= slack(plain, plain.index))
            yield option
            if _reads_past_the_end(option):
                yield replace(option, first=plain.first - 1, last=plain.last - 1)


def _reads_past_the_end(option: Induction) -> bool:
    entries = parts_of([option.at(option.last)], "index")
    return any(entry.args[1] - entry.args[0].shape[0] is ZERO for entry in entries)


def _is_comparison(fact: Term) -> bool:
    return fact.op in COMPARISONS and fact.args[0].kind != "bool" and not fact.args[0].shape


def _instances(goal: Goal, place: Term) -> list[Term]:
    """The differences of the sides of what is assumed at this index."""
    found = [fact.at([place])[1] for fact in general_facts(goal)]
    return [fact.args[0] - fact.args[1] for fact in found if _is_comparison(fact)]


def _from_the_start(goal: Goal, plain: Induction) -> Iterator[Term]:
    """The slack before any term is added speaks of the first entries. Say the same of the current ones."""
    sums = [whole for whole in parts_of([plain.statement], "sum") if plain.index in whole.args[2].free]
    empty = isolate(sums[0].args[2] - sums[0].args[1], plain.index) if sums and "all" in goal.operators else None
    if empty is None:
        return
    starts = [slack(plain, empty[1])]
    for fact in filter(_is_comparison, goal.assumptions):  # a parameter may bound the first entries
        for side, other in (fact.args, fact.args[::-1]):
            if side.free and not any(x.shape for x in side.free) and any(x.shape for x in other.free):
                starts.append(swap(starts[0], {side: other}))
    for start in starts:
        moved = from_place(start, plain.index - empty[1], slide=False)
        if moved is not start:
            yield moved


def _from_discount(plain: Induction) -> Iterator[Term]:
    """Where each term is itself a discounted sum, the last one goes on contributing a geometric series."""
    for whole in parts_of(plain.statement.args[:1], "sum"):
        outer = opened_with(whole, unused([plain.statement]))
        for inner in parts_of([outer.body], "sum"):
            for base, exponent in (power.args for power in parts_of([inner.args[3]], "pow")):
                if outer.index in exponent.free and base.free <= whole.free:
                    yield put(outer.body, {outer.index: outer.stop - 1}) * base / (1 - base)


def _from_a_step(goal: Goal, plain: Induction) -> Iterator[Term]:
    """Keep the part of the last term that the next one would cancel."""
    index = plain.index
    changes = [increment(plain)]
    entries = parts_of(changes, "index")
    for entry, shift in product(entries, (0, -1, 1)):
        for gap in _instances(goal, index + shift):
            value = solved_for(gap, entry)
            if value is not None and len(parts_of([value], "index")) > 1:
                changes.append(in_lowest_terms(swap(changes[0], {entry: value})))
    for prefix in parts_of(_instances(goal, index), "sum"):  # summation by parts
        inner = opened_with(prefix, unused([prefix, index]))
        last = put(inner.body, {inner.index: inner.stop - 1})
        if last in entries:
            changes.append(swap(changes[0], {last: prefix - put(prefix, {index: index - 1})}))
    for change in dict.fromkeys(changes):
        states = parts_of([change], "index", "sum")
        for late in states:
            if index in late.free and put(late, {index: index - 1}) in states:
                place = late.args[1] if late.op == "index" else split_offset(late.args[2])[0]
                limits = [solved_for(gap, late) for gap in _instances(goal, place)]
                for limit in (*(x for x in limits if x is not None and index not in x.free), ZERO):
                    yield put(in_lowest_terms(change - swap(change, {late: limit})), {index: index - 1})
