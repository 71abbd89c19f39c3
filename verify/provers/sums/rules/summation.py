"""Ways to simplify the sum of one monomial, in which every factor depends on an index.

Nested sums are opened together, so that neither their order nor the place of a factor matters.
"""

from itertools import permutations

from .....spec.language.core.algebra import and_, build, eq, implies, ite, linear_parts, mul, not_, substitute, swap
from .....spec.language.core.binders import fresh
from .....spec.language.core.terms import ONE, ZERO, Term, subterms
from ....kernel.proof import Proof
from ....toolkit import folds
from ....toolkit.equations import Equation, unchanged
from ....toolkit.folds import Loop, nested
from ....toolkit.instances import at, places_in
from ....toolkit.sequents import assumed, law
from ....toolkit.steps import axiom
from .identities import Rewriting, added, as_filter, flipped, formal, multiplied, shown, summed_over, through
from .laws import by_rule
from .monomials import Monomial, factor_term, indicator, is_indicator, monomial_term, parted
from .scope import SumScope

_MAX_INDICES = 4


def number_of_terms(scope: SumScope, loop: Loop) -> Rewriting:
    _, start, stop = loop
    if scope.holds(start <= stop):
        return Rewriting(
            stop - start, lambda: by_rule(scope, loop.sum(ONE), stop - start, axiom("number_of_terms", start, stop))
        )
    count = build("max", stop - start, 0)
    return Rewriting(count, lambda: shown(loop.sum(ONE), count, folds.count(start, stop)))


def opened(first: Loop, monomial: Monomial) -> tuple[list[Loop], list[Term]]:
    """The loops and the factors, once the sums over fixed ranges are opened. Every index is new."""
    index = fresh("i", "int")
    loops, factors = [first._replace(variable=index)], []
    waiting = [substitute(factor, {first.variable: index}) for factor in _factors(monomial)]
    while waiting:
        factor = waiting.pop(0)
        if factor.op == "mul":
            waiting += factor.args
        elif factor.op != "sum" or any(loop.variable in end.free for loop in loops for end in factor.args[1:3]):
            factors.append(factor)
        else:
            loops.append(Loop(fresh("j", "int"), *factor.args[1:3]))
            waiting.append(at(factor, loops[-1].variable)[1])
    if len(loops) > _MAX_INDICES:
        return loops[:1], [substitute(monomial_term(monomial), {first.variable: index})]
    return loops, factors


def squared_off(inner: SumScope, first: Loop, monomial: Monomial) -> Rewriting | None:
    """A triangle is its square, with a filter. `inner` is the scope of the loop."""
    factors = _factors(monomial)
    for place, factor in enumerate(factors):
        if factor.op != "sum" or not any(first.variable in end.free for end in factor.args[1:3]):
            continue
        (index, start, stop), body = folds.opened(factor)
        if inner.holds(and_(first.start <= start, stop <= first.stop)):
            kept = and_(*[start - 1 < index] * (start is not first.start), *[index < stop] * (stop is not first.stop))
            square, rest = first._replace(variable=index), mul(*factors[:place], *factors[place + 1 :])
            return _widened(inner, first, factor, rest, square, ite(kept, body, 0))
    return None


def _widened(inner: SumScope, first: Loop, triangle: Term, rest: Term, square: Loop, term: Term) -> Rewriting:
    def why() -> Equation:
        return summed_over([first], multiplied(unchanged(rest), _filtered(inner, triangle, square, term)))

    return Rewriting(first.sum(rest * square.sum(term)), why)


def _filtered(scope: SumScope, total: Term, wider: Loop, term: Term) -> Equation:
    """`term` is the sum's own, with a filter that leaves out what goes without saying in the wider range."""
    inside, body = at(total, wider.variable)
    full, kept = ite(inside, body, 0), term.args[0]
    same = law(lambda a, b, x: implies(eq(a, b), eq(ite(a, x, 0), ite(b, x, 0))), inside, kept, body)
    plain = shown(full, term, assumed(wider.contains(wider.variable)), same)
    return through(
        by_rule(scope, total, wider.sum(full), folds.filtered(total, *wider[1:])), summed_over([wider], plain)
    )


def simpler(scope: SumScope, loops: list[Loop], factors: list[Term]) -> Rewriting | None:
    found = (
        _without_pinned_index(scope, loops, factors) or _counted(scope, loops, factors) or _separated(loops, factors)
    )
    return found or _shifted(loops, factors)


def _factors(monomial: Monomial) -> list[Term]:
    growth, rest = parted(monomial, lambda atom: atom.op == "exp")
    copies = ([atom] * int(k) if atom.op == "sum" and k in (1, 2, 3) else [factor_term(atom, k)] for atom, k in rest)
    return [factor for some in copies for factor in some] + [monomial_term(growth)] * bool(growth)


def _without_pinned_index(scope: SumScope, loops: list[Loop], factors: list[Term]) -> Rewriting | None:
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
                return _pinned(scope, loops, loop, value, rest, is_excluded=equation is not condition)
    return None


def _pinned(scope: SumScope, loops: list[Loop], loop: Loop, value: Term, body: Term, *, is_excluded: bool) -> Rewriting:
    others, here = [other for other in loops if other is not loop], eq(loop.variable, value)
    term = ite(loop.contains(value), substitute(body, {loop.variable: value}), 0)

    def why() -> Equation:
        marked = summed_over([loop], flipped(as_filter(scope, [here], unchanged(body))))
        only = summed_over(others, through(marked, shown(marked.after, term, folds.only_term(loop, body, value))))
        if not is_excluded:
            return only
        mark = shown(
            indicator(not_(here)), 1 - indicator(here), law(lambda c: eq(indicator(not_(c)), 1 - indicator(c)), here)
        )
        all_but = summed_over(loops, multiplied(mark, unchanged(body)))
        return through(all_but, added((1, unchanged(nested(loops, body))), (-1, only)))

    return Rewriting(nested(loops, body) - nested(others, term) if is_excluded else nested(others, term), why)


def _counted(scope: SumScope, loops: list[Loop], factors: list[Term]) -> Rewriting | None:
    """An index that only has to be below, or above, another of the same range is counted."""
    for loop, other in permutations(loops, 2):
        j, i = loop.variable, other.variable
        ranges = {indicator(j < i): (loop.start, i), indicator(i < j): (i + 1, loop.stop)}
        own = [factor for factor in factors if j in factor.free]
        if loop[1:] == other[1:] and len(own) == 1 and own[0] in ranges:
            rest = mul(*(factor for factor in factors if j not in factor.free))
            others, short = [each for each in loops if each is not loop], Loop(j, *ranges[own[0]])
            return _count(scope.assuming(other.contains(i)), others, rest, short, loop, own[0])
    return None


def _count(inner: SumScope, loops: list[Loop], rest: Term, short: Loop, whole: Loop, mark: Term) -> Rewriting:
    def why() -> Equation:
        ones = flipped(_filtered(inner, short.sum(ONE), whole, mark))
        return summed_over(loops, multiplied(through(ones, number_of_terms(inner, short).why()), unchanged(rest)))

    return Rewriting(nested(loops, (short.stop - short.start) * rest), why)


def _separated(loops: list[Loop], factors: list[Term]) -> Rewriting | None:
    """Where no factor ties some loops to the others, the sum is a product."""
    tied = {loops[0].variable}
    variables = {loop.variable for loop in loops}
    for _ in loops:
        tied = tied.union(*(factor.free & variables for factor in factors if factor.free & tied))
    if tied == variables:
        return None
    first = nested([loop for loop in loops if loop.variable in tied], mul(*(f for f in factors if f.free & tied)))
    others = [loop for loop in loops if loop.variable not in tied]
    after = mul(first, nested(others, mul(*(f for f in factors if not f.free & tied))))
    return Rewriting(after, lambda: formal(nested(loops, mul(*factors)), after))


def _shifted(loops: list[Loop], factors: list[Term]) -> Rewriting | None:
    """Shift, reflect or rotate the index, so that the first entry read is the one at the index itself."""
    (index, start, stop), body = loops[0], mul(*factors)
    total, places = loops[0].sum(body), [place for _, place in places_in(body) if index in place.free]
    if len(loops) > 1 or not places:
        return None
    for turn in (part for part in subterms(*places) if part.op == "mod" and part.args[1] is stop and start is ZERO):
        offset, plain = turn.args[0] - index, fresh("i", "int")
        straight = swap(body, {turn: plain})
        if offset.kind == "int" and index not in offset.free | straight.free:
            return _by_rule(folds.rotated(Loop(plain, start, stop).sum(straight), offset))
    for slope, name in ((1, "shifted_range"), (-1, "reversed_range")):
        offsets = [place - slope * index for place in places]
        if all(index not in offset.free and (offset - offsets[0]).op == "num" for offset in offsets):
            least = min(offsets, key=lambda offset: linear_parts(offset).get(ONE, 0))
            if slope == -1 or (index not in places and linear_parts(least)):
                return _by_rule(axiom(name, total, least))
    return None


def _by_rule(rule: Proof) -> Rewriting:
    before, after = rule.goal.conclusion.args
    return Rewriting(after, lambda: Equation(before, after, rule))
