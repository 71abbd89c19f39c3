"""The laws by which folds are rewritten, and what stays known of a fold once it is replaced by a plain variable."""

from collections.abc import Callable, Iterator, Sequence
from itertools import starmap

from .....spec.language.core.algebra import and_, build, eq, implies, ne, or_
from .....spec.language.core.binders import Fold, fresh
from .....spec.language.core.terms import ONE, TRUE, ZERO, Term
from ....kernel.goals import Goal
from ....kernel.proof import Proof
from ....toolkit import folds
from ....toolkit.folds import Loop, put
from ....toolkit.induction import by_steps
from ....toolkit.instances import with_witnesses, witness_of
from ....toolkit.sequents import assumed, conditional, equal_holes, hence, law
from ....toolkit.steps import axiom, follows, instance
from ..derivations import Fact
from .folds import JOINS, power_sum


def _over(whole: Fold, start: Term, stop: Term) -> Term:
    return whole._replace(start=start, stop=stop).close()


def taken_apart(whole: Fold, first: Sequence[Term], core: Fold | None, last: Sequence[Term]) -> list[Proof]:
    """For a fold whose range is the `first` places, that of the `core` and the `last` places, in this order."""
    if whole.op in ("minimum", "maximum"):
        return [_extreme_apart(whole, core, [*last, *first])]
    stop = last[0] if last else whole.stop
    laws = [axiom("last_term", _over(whole, whole.start, place + 1)) for place in last]
    laws += [folds.first_term(_over(whole, place, stop)) for place in first]
    return laws if core else [*laws, axiom("empty_range", _over(whole, whole.start, stop))]


def _extreme_apart(whole: Fold, core: Fold | None, places: Sequence[Term]) -> Proof:
    """Each side is attained at an index at which the other is a bound."""
    term, best, inner = whole.close(), fresh("k", "int"), fresh("k", "int")
    witnesses, parts = {best: term}, [put(whole.body, {whole.index: place}) for place in places]
    laws = [axiom("at_index", term, place) for place in places]
    laws += [equal_holes(whole.body, {whole.index: (best, place)}) for place in places]
    if core:
        witnesses[inner], parts = core.close(), [core.close(), *parts]
        laws += [axiom("at_index", term, inner), axiom("at_index", core.close(), best)]
    goal = Goal((core.start < core.stop,) if core else (), eq(term, build(JOINS[whole.op], *parts)))
    return with_witnesses(goal, witnesses, *laws, *(assumed(witness_of(*pair)) for pair in witnesses.items()))


def of_a_constant(whole: Fold) -> Proof:
    term, body, start = whole.close(), whole.body, whole.start
    if whole.op == "sum":
        return hence(eq(term, body * (whole.stop - start)), axiom("number_of_terms", start, whole.stop))
    if whole.op == "prod":
        return _by_length(whole, lambda k: body ** (k - start), lambda k: [axiom("power_of_sum", body, k - start, 1)])
    fact = witness_of(place := fresh("k", "int"), term)
    return with_witnesses(Goal((start < whole.stop,), eq(term, body)), {place: term}, assumed(fact))


def _closed(whole: Fold) -> Term:
    closed = power_sum(whole)
    return whole.close() if closed is None else closed


def of_a_power(whole: Fold) -> Proof:
    return _by_length(whole, lambda k: _closed(whole._replace(stop=k)), lambda k: [])


def _by_length(whole: Fold, value: Callable[[Term], Term], more: Callable[[Term], list[Proof]]) -> Proof:
    def laws(k: Term) -> list[Proof]:
        return [*_growing(whole, k), *more(k)]

    return by_steps((), lambda k: eq(_over(whole, whole.start, k), value(k)), whole.start, whole.stop, laws)


def _growing(whole: Fold, k: Term) -> list[Proof]:
    """The value of the fold as far as the index k: none at all, or one more term than before."""
    is_first = k + 1 - whole.start is ZERO
    return [axiom("empty_range" if is_first else "last_term", _over(whole, whole.start, k + 1))]


def bounds_its_terms(inner: Fold) -> Fact:
    """Of a minimum or maximum."""
    whole = inner.close()
    bound = implies(inner.keep, whole <= inner.body if inner.op == "minimum" else inner.body <= whole)
    each = Goal((Loop.of(inner).contains(inner.index),), bound)
    return Fact(
        Loop.of(inner).all(bound),
        lambda: [folds.everywhere(Loop.of(inner), follows(each, axiom("at_index", whole, inner.index)))],
    )


def extreme_facts(inner: Fold, witness: Term) -> Iterator[Fact]:
    """A minimum or maximum bounds each of its terms, and equals one: that at the new variable `witness`."""
    yield bounds_its_terms(inner)
    if inner.keep is TRUE:
        whole, there = inner.close(), put(inner.body, {inner.index: witness})
        attained = and_(Loop.of(inner).contains(witness), eq(whole, there))
        yield Fact(implies(inner.start < inner.stop, attained), lambda: [assumed(witness_of(witness, whole))])


def sign_facts(inner: Fold, always: Callable[[Term], Proof | None]) -> Iterator[Fact]:
    """The signs of a sum or product, from what `always` proves of each of its terms."""
    whole, body, loop = inner.close(), inner.body, Loop.of(inner)
    empty = or_(inner.start < inner.stop, eq(whole, ZERO if inner.op == "sum" else ONE))
    yield Fact(empty, lambda: [conditional(axiom("empty_range", whole))])
    if inner.op == "sum":
        for sign in (1, -1):
            if signed := always(sign * body >= 0):
                positive = always(sign * body > 0)
                signs = folds.signs_of_sum(loop, sign * body, sign * whole, signed, positive, strictly=False)
                yield from starmap(Fact, signs.items())
                return
    elif large := always(body >= 1):
        yield from _within_factors(inner, lambda x: x >= 1, large, lambda x, product: x <= product)
    elif signed := always(body >= 0):
        if positive := always(body > 0):
            yield Fact(whole > 0, lambda: [folds.positive_product(loop, body, positive)])
        else:
            yield Fact(whole >= 0, lambda: [folds.nonnegative_product(loop, body, signed)])
        if small := always(body <= 1):
            both = hence(and_(body >= 0, body <= 1), signed, small)
            yield from _within_factors(inner, lambda x: and_(x >= 0, x <= 1), both, lambda x, product: product <= x)
    elif nonzero := always(ne(body, 0)):
        yield Fact(
            ne(whole, 0), lambda: [_like_its_factors(inner, lambda x: ne(x, 0), nonzero, inner.start, inner.stop)]
        )


def _like_its_factors(inner: Fold, holds: Callable[[Term], Term], each: Proof, start: Term, stop: Term) -> Proof:
    """What holds of 1 and of each factor, and passes to products, holds of the product over a part of the range."""
    part, loop = inner._replace(start=start, stop=stop), Loop.of(inner)
    given = [*(x for x in each.goal.assumptions if inner.index not in x.free), inner.start <= start, stop <= inner.stop]

    def grown(term: Term, product: Term, factor: Term) -> Term:
        return implies(and_(eq(term, product * factor), holds(product), holds(factor)), holds(term))

    def laws(k: Term) -> list[Proof]:
        values = _over(part, start, k + 1), _over(part, start, k), put(inner.body, {inner.index: k})
        inside = follows(Goal((*given[-2:], start <= k, k + 1 <= stop), loop.contains(k)))
        return [*_growing(part, k), inside, instance(each, {inner.index: k}), law(grown, *values)]

    filled = by_steps(given, lambda k: holds(_over(part, start, k)), start, stop, laws)
    return follows(Goal(tuple(given), holds(part.close())), filled, axiom("empty_range", part.close()))


def _within_factors(
    inner: Fold, holds: Callable[[Term], Term], each: Proof, compared: Callable[[Term, Term], Term]
) -> Iterator[Fact]:
    """Of a product whose factors are all on one side of 1, so that it lies beyond each."""
    whole, (_, index, start, stop, body, _) = inner.close(), inner

    def beyond(p: Term, head: Term, before: Term, x: Term, after: Term) -> Term:
        known = eq(p, head * after), eq(head, before * x), *map(holds, (before, x, after))
        return implies(and_(*known), compared(x, p))

    def at_each() -> list[Proof]:
        loop = Loop(k := fresh("k", "int"), start, stop)
        head, there = _over(inner, start, k + 1), put(body, {index: k})
        rules = [_like_its_factors(inner, holds, each, *ends) for ends in ((start, k), (k + 1, stop))]
        rules += [axiom("split_range", whole, k + 1), axiom("last_term", head), instance(each, {index: k})]
        rules.append(law(beyond, whole, head, _over(inner, start, k), there, _over(inner, k + 1, stop)))
        given = (*(x for x in each.goal.assumptions if index not in x.free), loop.contains(k))
        return [folds.everywhere(loop, follows(Goal(given, compared(there, whole)), *rules))]

    yield Fact(holds(whole), lambda: [_like_its_factors(inner, holds, each, start, stop)])
    yield Fact(Loop.of(inner).all(compared(body, whole)), at_each)
