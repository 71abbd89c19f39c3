"""A sum as a combination of basic sums: those of one monomial, in which every factor depends on an index.

Nested sums are opened together, so that neither their order nor the place of a factor matters.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import permutations
from typing import TYPE_CHECKING, NamedTuple

from .....spec.language.core.algebra import and_, build, fold, ite, linear_parts, mul, substitute, swap
from .....spec.language.core.binders import fresh
from .....spec.language.core.terms import ONE, Term, make, subterms
from .instances import at, places_in
from .monomials import (
    Monomial,
    Poly,
    factor_term,
    indicator,
    is_indicator,
    monomial_term,
    moving_part,
    order,
    plus,
    scaled,
    single,
)

if TYPE_CHECKING:
    from .scope import Scope

_MAX_INDICES = 4


class Loop(NamedTuple):
    variable: Term
    start: Term
    stop: Term


def nested(loops: Sequence[Loop], body: Term, op: str = "sum") -> Term:
    for loop in reversed(loops):
        body = fold(op, *loop, body)
    return body


def expand_sum(scope: Scope, term: Term) -> Poly:
    normal = scope.normal
    start, stop = normal.whole(term.args[1]), normal.whole(term.args[2])
    inner, body = scope.open(make("sum", term.args[0], start, stop, *term.args[3:]))
    parts = []
    for monomial, coefficient in inner.normal.expand(body).items():
        moving, fixed = moving_part(monomial, [inner.index])
        # A fixed factor is read again out here, where the range may be empty and so less is known.
        total = _basic(scope, inner, start, stop, moving)
        parts.append(scaled(normal.times(normal.expand(monomial_term(fixed)), total), coefficient))
    return plus(*parts)


def _basic(scope: Scope, inner: Scope, start: Term, stop: Term, monomial: Monomial) -> Poly:
    expand = scope.normal.expand
    if not monomial:
        return expand(stop - start if scope.holds(start <= stop) else build("max", stop - start, 0))
    loops, factors = _opened(inner, Loop(inner.index, start, stop), monomial)
    index = fresh("i", "int")  # the inner scope's own index must stay out of the terms that this scope expands
    loops[0] = Loop(index, start, stop)
    factors = [substitute(factor, {inner.index: index}) for factor in factors]
    simpler = _without_pinned_index(loops, factors) or _counted(loops, factors) or _separated(loops, factors)
    simpler = simpler or _shifted(scope, loops, factors)
    if simpler:
        return expand(simpler[0])
    if len(loops) == 1:
        return single(fold("sum", inner.index, start, stop, monomial_term(monomial)))
    return _in_least_order(scope, loops, factors)


def _opened(inner: Scope, first: Loop, monomial: Monomial) -> tuple[list[Loop], list[Term]]:
    """The loops and the factors, once the sums among the factors are opened."""
    loops, factors = [first], []
    waiting = [
        factor
        for atom, power in monomial
        for factor in ([atom] * int(power) if atom.op == "sum" and power in (1, 2, 3) else [factor_term(atom, power)])
    ]
    while waiting:
        factor = waiting.pop(0)
        if factor.op == "mul":
            waiting += factor.args
        elif factor.op != "sum":
            factors.append(factor)
        else:
            start, stop = factor.args[1:3]
            moving = [loop.variable for loop in loops if loop.variable in start.free | stop.free]
            index = fresh("j", "int")
            if not moving:
                loops.append(Loop(index, start, stop))
            elif moving == [first.variable] and inner.holds(and_(first.start <= start, stop <= first.stop)):
                loops.append(Loop(index, first.start, first.stop))  # a triangle, inside its square
                factors += [] if start is first.start else [indicator(start - 1 < index)]
                factors += [] if stop is first.stop else [indicator(index < stop)]
            else:
                factors.append(factor)
                continue
            waiting.append(at(factor, index)[1])
    return (loops, factors) if len(loops) <= _MAX_INDICES else ([first], [monomial_term(monomial)])


def _without_pinned_index(loops: list[Loop], factors: list[Term]) -> list[Term]:
    """A filter `k == t` leaves only the term at `t`, and `k != t` leaves all but that."""
    for place, factor in enumerate(factors):
        condition = factor.args[0] if is_indicator(factor) else factor
        equation = condition.args[0] if condition.op == "not" else condition
        if equation.op != "eq" or any(side.kind != "int" or side.shape for side in equation.args):
            continue
        gap, rest = equation.args[0] - equation.args[1], mul(*factors[:place], *factors[place + 1 :])
        for loop in loops:
            slope = linear_parts(gap).get(loop.variable, 0)
            value = loop.variable - slope * gap
            if abs(slope) == 1 and loop.variable not in value.free:
                pinned = ite(and_(loop.start <= value, value < loop.stop), substitute(rest, {loop.variable: value}), 0)
                only = nested([other for other in loops if other is not loop], pinned)
                return [only if equation is condition else nested(loops, rest) - only]
    return []


def _counted(loops: list[Loop], factors: list[Term]) -> list[Term]:
    """An index that only has to be below, or above, another of the same range is counted."""
    for loop, other in permutations(loops, 2):
        j, i = loop.variable, other.variable
        counts = {indicator(j < i): i - loop.start, indicator(i < j): loop.stop - 1 - i}
        own = [factor for factor in factors if j in factor.free]
        if loop[1:] == other[1:] and len(own) == 1 and own[0] in counts:
            rest = [factor for factor in factors if j not in factor.free]
            return [nested([each for each in loops if each is not loop], mul(counts[own[0]], *rest))]
    return []


def _separated(loops: list[Loop], factors: list[Term]) -> list[Term]:
    """Where no factor ties some loops to the others, the sum is a product."""
    tied = {loops[0].variable}
    variables = {loop.variable for loop in loops}
    for _ in loops:
        tied = tied.union(*(factor.free & variables for factor in factors if factor.free & tied))
    if tied == variables:
        return []
    first = nested([loop for loop in loops if loop.variable in tied], mul(*(f for f in factors if f.free & tied)))
    others = [loop for loop in loops if loop.variable not in tied]
    return [mul(first, nested(others, mul(*(f for f in factors if not f.free & tied))))]


def _shifted(scope: Scope, loops: list[Loop], factors: list[Term]) -> list[Term]:
    """Shift, reflect or rotate the index, so that the first entry read is the one at the index itself."""
    (index, start, stop), body = loops[0], mul(*factors)
    places = [place for _, place in places_in(body) if index in place.free]
    if len(loops) > 1 or not places:
        return []
    for turn in (part for part in subterms(*places) if part.op == "mod" and part.args[1] is stop):
        offset, plain = turn.args[0] - index, fresh("i", "int")
        rotated = swap(body, {turn: plain})
        if offset.kind == "int" and index not in offset.free | rotated.free and scope.holds(build("eq", start, 0)):
            return [fold("sum", plain, start, stop, rotated)]
    for slope in (1, -1):
        offsets = [place - slope * index for place in places]
        if all(index not in offset.free and (offset - offsets[0]).op == "num" for offset in offsets):
            least = min(offsets, key=lambda offset: linear_parts(offset).get(ONE, 0))
            if slope == -1:
                return [
                    fold("sum", index, least - stop + 1, least - start + 1, substitute(body, {index: least - index}))
                ]
            if index not in places and linear_parts(least):
                return [fold("sum", index, start + least, stop + least, substitute(body, {index: index - least}))]
    return []


def _in_least_order(scope: Scope, loops: list[Loop], factors: list[Term]) -> Poly:
    """The sum with its loops in the order that sorts first, which does not depend on how it was written."""
    options = []
    for arrangement in permutations(loops):
        ranges = [(order(loop.start), order(loop.stop)) for loop in arrangement]
        if ranges != sorted(ranges):
            continue
        inner, renamed, names = scope, [], {}
        for loop in arrangement:
            inner = inner.inside(loop.start, loop.stop)
            renamed.append(loop._replace(variable=inner.index))
            names[loop.variable] = inner.index
        body = inner.normal.expand(substitute(mul(*factors), names))
        options.append(plus(*(scaled(single(nested(renamed, monomial_term(m))), c) for m, c in body.items())))
    return min(options, key=lambda poly: (len(poly), [order(monomial[0][0]) for monomial in poly]))
