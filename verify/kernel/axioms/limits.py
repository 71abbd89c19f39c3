"""Axioms about the limits of sequences and series. What they ask of the terms need hold only from `start` on."""

from collections.abc import Callable
from typing import Annotated

from ....spec.language.core.algebra import and_, build, fold, implies, substitute
from ....spec.language.core.binders import close_function, fresh
from ....spec.language.core.calculus import regularity
from ....spec.language.core.functions import apply, forall, signature
from ....spec.language.core.terms import NUMERIC, Operand, Term, as_term, make
from ..errors import require
from ..goals import Goal
from .schemas import Integer, Number, axiom


def _is_sequence(term: Term) -> bool:
    types = signature(term) if term.kind == "function" else ()
    return (
        len(types) == 2 and types[0].kind == "int" and types[1].kind in NUMERIC and not types[0].shape + types[1].shape
    )


def _is_approach(item: tuple[Term, ...]) -> bool:
    hole, sequence, value = item
    is_number = value.kind in NUMERIC and not value.shape
    return hole.op == "var" and hole.kind == "real" and not hole.shape and _is_sequence(sequence) and is_number


Sequence = Annotated[Term, _is_sequence]
Approaches = Annotated[tuple[tuple[Term, Term, Term], ...], lambda items: all(map(_is_approach, items))]


def sequence(term_at: Callable[[Term], Term]) -> Term:
    n = fresh("n", "int")
    return close_function(n, term_at(n))


def tends_to(terms: Term, value: Operand) -> Term:
    return make("tends_to", terms, as_term(value))


def partial_sums(terms: Term, start: Term) -> Term:
    i = fresh("i", "int")
    return sequence(lambda n: fold("sum", i, start, n, apply(terms, i)))


def from_on(start: Term, claim: Callable[[Term], Term]) -> Term:
    n = fresh("n", "int")
    return forall(n, implies(start <= n, claim(n)))


@axiom
def limit_of_expression(pattern: Number, approaches: Approaches, start: Integer) -> Goal:
    """A continuous expression keeps limits. Each approach is a hole, the sequence that fills it, and its limit."""
    limits = {hole: value for hole, _, value in approaches}
    require(len(limits) == len(approaches), "a hole is filled twice")
    is_continuous = and_(*regularity(pattern, limits, smooth=False))

    def at(term: Term, n: Term) -> Term:
        return substitute(term, {hole: apply(terms, n) for hole, terms, _ in approaches})

    needs = [tends_to(terms, value) for _, terms, value in approaches]
    needs += [from_on(start, lambda n: at(is_continuous, n)), substitute(is_continuous, limits)]
    return Goal(tuple(needs), tends_to(sequence(lambda n: at(pattern, n)), substitute(pattern, limits)))


@axiom
def limits_in_order(low: Sequence, low_limit: Number, high: Sequence, high_limit: Number, start: Integer) -> Goal:
    in_order = from_on(start, lambda n: apply(low, n) <= apply(high, n))
    return Goal((tends_to(low, low_limit), tends_to(high, high_limit), in_order), low_limit <= high_limit)


@axiom
def squeeze(low: Sequence, middle: Sequence, high: Sequence, value: Number, start: Integer) -> Goal:
    return Goal(
        (tends_to(low, value), tends_to(high, value), _between(low, middle, high, start)), tends_to(middle, value)
    )


@axiom
def monotone_convergence(terms: Sequence, bound: Number, start: Integer) -> Goal:
    rises_below = from_on(start, lambda n: and_(apply(terms, n) <= apply(terms, n + 1), apply(terms, n) <= bound))
    return Goal((rises_below,), tends_to(terms, make("limit", terms)))


@axiom
def shifted_limit(terms: Sequence, value: Number, offset: Integer) -> Goal:
    return Goal((tends_to(terms, value),), tends_to(sequence(lambda n: apply(terms, n + offset)), value))


@axiom
def vanishing_reciprocals() -> Goal:
    return Goal((), tends_to(sequence(lambda n: 1 / n), 0))


@axiom
def vanishing_powers(base: Number) -> Goal:
    return Goal((build("abs", base) < 1,), tends_to(sequence(lambda n: base**n), 0))


@axiom
def comparison_test(
    low: Sequence, least: Number, terms: Sequence, high: Sequence, most: Number, start: Integer
) -> Goal:
    """A series converges if its terms lie between those of two that do."""
    sums = partial_sums(terms, start)
    outer = tends_to(partial_sums(low, start), least), tends_to(partial_sums(high, start), most)
    return Goal((*outer, _between(low, terms, high, start)), tends_to(sums, make("limit", sums)))


def _between(low: Term, middle: Term, high: Term, start: Term) -> Term:
    return from_on(start, lambda n: and_(apply(low, n) <= apply(middle, n), apply(middle, n) <= apply(high, n)))
