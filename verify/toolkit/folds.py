"""Derived rules for sums, products and quantifiers over a range of integers.

A rule that takes a `Loop` and a proof goes from one term to the fold. That proof may assume that the loop's index is in
range, and nothing else about it; the result keeps its other assumptions. A rule that takes only terms is used like an
axiom: the assumptions of its goal are its side conditions. The axioms `last_term`, `split_range`, `shifted_range`,
`reversed_range` and `empty_range` need no derivation, and the kernel's normal form knows that sums are linear.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from ...spec.language.core.algebra import and_, build, eq, fold, implies, ite, not_, or_, substitute
from ...spec.language.core.binders import Fold, fresh, open_fold, replace
from ...spec.language.core.terms import ONE, ZERO, Operand, Term
from ..kernel.axioms.folds import at, over
from ..kernel.goals import Goal
from ..kernel.proof import Proof
from ..kernel.written_out import JOINS
from .sequents import assumed, conditional, hence, law
from .steps import axiom, follows, for_every, instance, with_witness


class Loop(NamedTuple):
    """`for variable in range(start, stop)`."""

    variable: Term
    start: Term
    stop: Term

    @classmethod
    def of(cls, each: Fold) -> "Loop":
        return cls(each.index, each.start, each.stop)

    def contains(self, place: Term) -> Term:
        return and_(self.start <= place, place < self.stop)

    def sum(self, body: Term) -> Term:
        return fold("sum", *self, body)

    def all(self, body: Term) -> Term:
        return fold("all", *self, body)

    def verbatim(self, op: str, body: Term) -> Term:
        """The fold even where it is trivial, as an axiom needs it."""
        return Fold(op, *self, body).close()


def opened(term: Term) -> tuple[Loop, Term]:
    """A fold's loop, with a new index, and its body."""
    each = open_fold(term)
    return Loop.of(each), each.body


def opened_with(term: Term, index: Term) -> Fold:
    """A fold with `index`, which must not be free in it, for its bound variable."""
    bound, start, stop, body, keep = term.args
    return Fold(term.op, index, start, stop, replace(body, {bound: index}), replace(keep, {bound: index}))


def put(term: Term, values: Mapping[Term, Operand]) -> Term:
    """Substitute, but leave arrays their lengths: an array is read as a function on all the integers."""
    return substitute(term, {**{array: array for array in term.free if array.shape}, **values})


def nested(loops: Sequence[Loop], body: Term, op: str = "sum") -> Term:
    for loop in reversed(loops):
        body = fold(op, *loop, body)
    return body


# From terms to folds


def everywhere(loop: Loop, proof: Proof) -> Proof:
    """What holds at a generic index holds at all."""
    outer = [fact for fact in proof.goal.assumptions if loop.variable not in fact.free]
    return for_every(outer, Fold("all", *loop, proof.goal.conclusion), proof)


def at_place(loop: Loop, proof: Proof, place: Term) -> Proof:
    """What holds at a generic index holds at `place`, if that is in range."""
    return instance(conditional(proof, loop.contains(loop.variable)), {loop.variable: place})


def equal_folds(op: str, loop: Loop, left: Term, right: Term, proof: Proof) -> Proof:
    """From `left == right`, the same for their folds."""
    claim = eq(fold(op, *loop, left), fold(op, *loop, right))
    rule = axiom("equal_terms", loop.verbatim(op, left), loop.verbatim(op, right))
    return hence(claim, everywhere(loop, hence(eq(left, right), proof)), conditional(rule))


def sums_in_order(loop: Loop, small: Term, large: Term, proof: Proof) -> Proof:
    """From `small <= large`, the same for their sums."""
    rule = axiom("nonnegative_terms", loop.verbatim("sum", large - small))
    return hence(loop.sum(small) <= loop.sum(large), everywhere(loop, hence(small <= large, proof)), conditional(rule))


def sums_in_strict_order(loop: Loop, small: Term, large: Term, proof: Proof) -> Proof:
    """From `small < large`, the same for their sums if there is a term."""
    gap = large - small
    positive = hence(gap > 0, proof)
    first, total = substitute(gap, {loop.variable: loop.start}), loop.sum(gap)
    return hence(
        implies(loop.start < loop.stop, loop.sum(small) < loop.sum(large)),
        at_place(loop, positive, loop.start),
        term_at_most_sum(loop, gap, weakened(positive), loop.start),
        law(lambda a, s: implies(and_(a > 0, a <= s), s > 0), first, total),
    )


def term_at_most_sum(loop: Loop, body: Term, proof: Proof, place: Term) -> Proof:
    """From `body >= 0`: the term at `place`, if that is in range, is at most the sum."""
    if loop.variable in place.free:
        other = fresh("k", "int")
        return instance(term_at_most_sum(loop, body, proof, other), {other: place})
    here, there = eq(loop.variable, place), substitute(body, {loop.variable: place})
    only, inside = ite(here, body, 0), loop.contains(place)
    below = hence(only <= body, proof, law(lambda c, x: implies(x >= 0, ite(c, x, 0) <= x), here, body))
    rule = law(
        lambda c, x, part, total: implies(and_(c, eq(part, ite(c, x, 0)), part <= total), x <= total),
        *(inside, there, loop.sum(only), loop.sum(body)),
    )
    claim = implies(inside, there <= loop.sum(body))
    return hence(claim, sums_in_order(loop, only, body, below), only_term(loop, body, place), rule)


def term_below_sum(loop: Loop, body: Term, proof: Proof, place: Term) -> Proof:
    """From `body > 0`: the term at `place`, if that is in range and there is another, is less than the sum."""
    here, there = eq(loop.variable, place), substitute(body, {loop.variable: place})
    only, inside = ite(here, body, 0), loop.contains(place)
    rest, premises = body - only, [only_term(loop, body, place)]
    signed = hence(rest >= 0, proof, law(lambda c, x: implies(x > 0, x - ite(c, x, 0) >= 0), here, body))
    positive = hence(or_(here, rest > 0), proof, law(lambda c, x: implies(x > 0, or_(c, x > ite(c, x, 0))), here, body))
    for other in (loop.start, loop.start + 1):
        premises += [term_at_most_sum(loop, rest, signed, other), at_place(loop, positive, other)]
        value = substitute(rest, {loop.variable: other})
        premises.append(law(lambda a, s: implies(and_(a > 0, a <= s), s > 0), value, loop.sum(rest)))
    two = law(lambda a, b, k: and_(implies(a + 1 < b, a < b), not_(and_(eq(a, k), eq(a + 1, k)))), *loop[1:], place)
    rule = law(
        lambda c, x, part, total: implies(and_(c, eq(part, ite(c, x, 0)), part < total), x < total),
        *(inside, there, loop.sum(only), loop.sum(body)),
    )
    return hence(implies(and_(inside, loop.start + 1 < loop.stop), there < loop.sum(body)), *premises, two, rule)


def signs_of_sum(
    loop: Loop, body: Term, total: Term, signed: Proof, positive: Proof | None, *, strictly: bool = True
) -> dict[Term, Callable[[], Iterable[Proof]]]:
    """From `body >= 0`, and perhaps `body > 0`: facts about the sum `total`, each with the way to its premises.

    With `strictly`, one says that each positive term is less than the sum.
    """
    index, start, stop = loop

    def each(rule: Callable[[Loop, Term, Proof, Term], Proof], proof: Proof, claim: Term) -> list[Proof]:
        there = instance(rule(loop, body, proof, place := fresh("k", "int")), {place: index})
        return [everywhere(loop, hence(claim, assumed(loop.contains(index)), there))]

    found: dict[Term, Callable[[], Iterable[Proof]]] = {total >= 0: lambda: [sums_in_order(loop, ZERO, body, signed)]}
    found[loop.all(body <= total)] = lambda: each(term_at_most_sum, signed, body <= total)
    if positive:
        found[implies(start < stop, total > 0)] = lambda: [sums_in_strict_order(loop, ZERO, body, positive)]
    if positive and strictly:
        below = implies(start + 1 < stop, body < total)
        found[loop.all(below)] = lambda: each(term_below_sum, positive, below)
    return found


def vanishing_term(loop: Loop, body: Term, proof: Proof, place: Term) -> Proof:
    """From `body >= 0`: if the sum is at most 0, the term at `place` is 0, if that is in range."""
    there, total = substitute(body, {loop.variable: place}), loop.sum(body)
    return hence(
        implies(and_(total <= 0, loop.contains(place)), eq(there, 0)),
        at_place(loop, proof, place),
        term_at_most_sum(loop, body, proof, place),
        law(lambda x, s: implies(and_(x <= s, s <= 0), x <= 0), there, total),
    )


def positive_product(loop: Loop, body: Term, proof: Proof) -> Proof:
    """From `body > 0`, the same for the product."""
    product = loop.verbatim("prod", body)
    power = build("exp", loop.sum(build("log", body)))
    return hence(
        fold("prod", *loop, body) > 0,
        everywhere(loop, proof),
        conditional(axiom("positive_factors", product)),
        axiom("operator_facts", power),
        law(lambda a, b: implies(and_(eq(a, b), b > 0), a > 0), product, power),
    )


def nonnegative_product(loop: Loop, body: Term, proof: Proof) -> Proof:
    """From `body >= 0`, the same for the product: either every factor is positive, or one is 0."""
    product, place = loop.verbatim("prod", body), fresh("k", "int")
    positive = loop.verbatim("all", body > 0)
    if_positive = conditional(positive_product(loop, body, axiom("at_index", positive, loop.variable)), positive)
    zero = conditional(zero_factor(product, place))
    outer = [fact for fact in proof.goal.assumptions if loop.variable not in fact.free]
    signs = law(lambda x: implies(x > 0, x >= 0), product)
    goal = Goal(tuple(outer), fold("prod", *loop, body) >= 0)
    return with_witness(
        goal, "deciding_index", place, [positive], if_positive, at_place(loop, proof, place), zero, signs
    )


def weakened(proof: Proof) -> Proof:
    """From `a < b`, `a <= b`."""
    claim = proof.goal.conclusion
    if claim.op != "lt":
        return proof
    return hence(claim.args[0] <= claim.args[1], proof, law(lambda a, b: implies(a < b, a <= b), *claim.args))


# Ranges


def only_term(loop: Loop, body: Term, place: Term) -> Proof:
    """A filter `index == place` leaves the term at `place`, if that is in range."""
    here = eq(loop.variable, place)
    only = ite(here, body, 0)
    others = hence(or_(here, eq(only, 0)), law(lambda c, x: or_(c, eq(ite(c, x, 0), 0)), here, body))
    claim = eq(loop.sum(only), ite(loop.contains(place), substitute(body, {loop.variable: place}), 0))
    return hence(claim, everywhere(loop, others), conditional(axiom("single_term", loop.verbatim("sum", only), place)))


def one_term(term: Term, place: Term) -> Proof:
    """A sum, product or quantifier over `range(place, place + 1)` is its term there."""
    loop, body = opened(term)
    short = Loop(loop.variable, place, place + 1).verbatim(term.op, body)
    return hence(eq(short, at(term, place)[1]), conditional(axiom("last_term", short)))


def first_term(term: Term) -> Proof:
    """A sum, product or quantifier with its first term split off."""
    start, stop = term.args[1:3]
    join, head, tail = JOINS[term.op], over(term, start, start + 1), over(term, start + 1, stop)
    first = at(term, start)[1]
    rule = law(
        lambda t, a, b, r: implies(and_(eq(t, join(a, r)), eq(a, b)), eq(t, join(b, r))), term, head, first, tail
    )
    split = conditional(axiom("split_range", term, start + 1))
    return follows(Goal((start < stop,), eq(term, join(first, tail))), split, one_term(term, start), rule)


def zero_factor(product: Term, place: Term) -> Proof:
    """A product is 0 if its factor at `place` is."""
    start, stop = product.args[1:3]
    inside, there = at(product, place)
    loop, body = opened(product)
    head = Loop(loop.variable, start, place + 1).verbatim("prod", body)
    rule = law(
        lambda p, h, t, r, x: implies(and_(eq(p, h * t), eq(h, r * x), eq(x, 0)), eq(p, 0)),
        *(product, head, over(product, place + 1, stop), over(product, start, place), there),
    )
    steps = map(conditional, (axiom("split_range", product, place + 1), axiom("last_term", head)))
    later = law(lambda a, k: implies(a <= k, a <= k + 1), start, place)
    return follows(Goal((inside, eq(there, 0)), eq(product, 0)), *steps, later, rule)


def count(start: Term, stop: Term) -> Proof:
    """The sum of ones over any range."""
    ones = Loop(fresh("i", "int"), start, stop).verbatim("sum", ONE)
    rule = law(
        lambda a, b, s: or_(
            and_(a <= b, not_(eq(s, b - a))), and_(b <= a, not_(eq(s, 0))), eq(s, build("max", b - a, 0))
        ),
        *(start, stop, ones),
    )
    cases = map(conditional, (axiom("number_of_terms", start, stop), axiom("empty_range", ones)))
    return hence(eq(ones, build("max", stop - start, 0)), *cases, rule)


def filtered(total: Term, start: Term, stop: Term) -> Proof:
    """A sum is one over any wider range, with a filter."""
    loop, body = opened(total)
    index, low, high = loop
    kept = ite(loop.contains(index), body, 0)
    choice = law(
        lambda c, x: and_(implies(c, eq(ite(c, x, 0), x)), or_(c, eq(ite(c, x, 0), 0))), loop.contains(index), body
    )

    def piece(first: Term, last: Term, value: Term, *given: Term) -> Proof:
        part = Loop(index, first, last)
        inside = hence(eq(kept, value), *map(assumed, (part.contains(index), *given)), choice)
        return conditional(equal_folds("sum", part, kept, value, inside))

    whole, tail = (Loop(index, first, stop).verbatim("sum", kept) for first in (start, low))
    pieces = (
        piece(start, low, ZERO),
        piece(low, high, body),
        piece(high, stop, ZERO),
        piece(start, stop, ZERO, high <= low),
    )
    rules = axiom("split_range", whole, low), axiom("split_range", tail, high), axiom("empty_range", total)
    goal = Goal((start <= low, high <= stop), eq(total, Loop(index, start, stop).sum(kept)))
    return follows(goal, *pieces, *map(conditional, rules))


def difference(total: Term, base: Term, start: Term, stop: Term) -> Proof:
    """The sum from `start` to `stop`, less the sum back, is the difference of the sums from `base` to each."""
    loop, body = opened(total)
    ranges = (start, stop), (stop, start), (base, start), (base, stop)
    forth, back, short, long = sums = [Loop(loop.variable, *ends).verbatim("sum", body) for ends in ranges]
    rules = (
        axiom("split_range", long, start),
        axiom("split_range", short, stop),
        *(axiom("empty_range", x) for x in sums),
    )
    return follows(Goal((base <= start, base <= stop), eq(forth - back, long - short)), *map(conditional, rules))


def rotated(total: Term, offset: Term) -> Proof:
    """A sum over `range(n)` is the same with `(i + offset) % n` for its index."""
    loop, body = opened(total)
    index, size = loop.variable, loop.stop
    turn, rest = build("mod", index + offset, size), build("mod", offset, size)
    turned = loop.verbatim("sum", substitute(body, {index: turn}))
    in_range = _remainder(offset, size)
    steps = [hence(and_(rest >= 0, rest < size), in_range)]
    for laps, ends in enumerate(((ZERO, size - rest), (size - rest, size))):
        part, shift = Loop(index, *ends), rest - laps * size
        place = index + shift
        left, right = (substitute(body, {index: x}) for x in (turn, place))
        quotients = build("floordiv", offset, size) + laps - build("floordiv", index + offset, size)
        remainders = in_range, _remainder(index + offset, size)
        same = hence(
            eq(turn, place),
            hence(and_(place >= 0, place < size), assumed(part.contains(index)), steps[0]),
            *remainders,
            hence(eq(turn - place, size * quotients), *remainders),
            law(_one_remainder, turn, place, size, quotients),
        )
        terms = hence(eq(left, right), same, axiom("congruence", body, ((index, turn),), ((index, place),)))
        steps.append(equal_folds("sum", part, left, right, terms))
        steps.append(axiom("shifted_range", part.verbatim("sum", right), shift))
    steps += [axiom("split_range", turned, size - rest), axiom("split_range", total, rest)]
    steps += [axiom("empty_range", total), axiom("empty_range", turned)]
    return follows(Goal((eq(loop.start, 0),), eq(turned, total)), *map(conditional, steps))


def _remainder(dividend: Term, divisor: Term) -> Proof:
    def statement(k: Term, n: Term) -> Term:
        rest = build("mod", k, n)
        return and_(rest >= 0, rest < n, eq(rest, k - n * build("floordiv", k, n)))

    rule = law(lambda k, n: implies(n > 0, statement(k, n)), dividend, divisor)
    return hence(statement(dividend, divisor), assumed(divisor > 0), rule)


def _one_remainder(a: Term, b: Term, n: Term, times: Term) -> Term:
    return implies(and_(a >= 0, a < n, b >= 0, b < n, eq(a - b, n * times)), eq(a, b))


def transitive(loop: Loop, op: str, value: Term, proof: Proof, *, backward: bool = False) -> Proof:
    """From `value` at each index against the next, by `op`: the same against every later one, by induction.

    With `backward` the later value is on the left.
    """
    index, later = loop.variable, Loop(fresh("j", "int"), loop.variable + 1, loop.stop + 1)
    j = later.variable

    def related(first: Term, second: Term) -> Term:
        return build(op, *(first, second)[:: -1 if backward else 1])

    before, last = (substitute(value, {index: place}) for place in (j - 1, j))
    earlier = Loop(j, index + 1, j).verbatim("all", related(value, last))
    step = hence(
        related(value, last),
        *map(assumed, (loop.contains(index), later.contains(j), earlier)),
        law(
            lambda a, i, k: implies(and_(a <= i, i < k), and_(a < k, or_(eq(i, k - 1), i < k - 1))),
            loop.start,
            index,
            j,
        ),
        at_place(loop, proof, j - 1),
        conditional(axiom("at_index", earlier, j - 1)),
        conditional(axiom("congruence", related(value, last), ((index, index),), ((index, j - 1),))),
        law(lambda a, b, c: implies(and_(related(a, b), related(b, c)), related(a, c)), value, before, last),
    )
    claim = later.all(related(value, last))
    rule = conditional(axiom("induction", claim))
    return everywhere(loop, hence(claim, everywhere(later, conditional(step, earlier)), rule))
