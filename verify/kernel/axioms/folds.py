"""Axioms about sums, products, quantifiers and extremes over a range of integers, and induction."""

from collections.abc import Callable

from ....spec.language.core.algebra import and_, build, eq, fold, implies, ite, not_, or_, substitute
from ....spec.language.core.binders import fresh, open_fold
from ....spec.language.core.terms import ONE, TRUE, Term
from ..errors import require
from ..goals import Goal
from ..written_out import JOINS
from .schemas import AnyFold, Binder, Integer, Product, Search, Sum, Total, Universal, axiom, witness


def at(term: Term, place: Term) -> tuple[Term, Term]:
    """When the fold takes in the index `place`, and its body there."""
    index, start, stop, body, keep = term.args
    return and_(start <= place, place < stop, substitute(keep, {index: place})), substitute(body, {index: place})


def over(term: Term, start: Term, stop: Term) -> Term:
    """The same fold over another range."""
    each = open_fold(term)
    return fold(term.op, each.index, start, stop, each.body, each.keep)


def every(term: Term, claim: Callable[[Term, Term], Term]) -> Term:
    """That a claim about the index and the body holds all over the fold's range."""
    each = open_fold(term)
    return fold("all", each.index, each.start, each.stop, claim(each.index, each.body))


@axiom
def empty_range(term: Total) -> Goal:
    return Goal((term.args[2] <= term.args[1],), eq(term, JOINS[term.op]()))


@axiom
def last_term(term: Total) -> Goal:
    start, stop = term.args[1:3]
    return Goal((start < stop,), eq(term, JOINS[term.op](over(term, start, stop - 1), at(term, stop - 1)[1])))


@axiom
def split_range(term: Total, middle: Integer) -> Goal:
    start, stop = term.args[1:3]
    parts = over(term, start, middle), over(term, middle, stop)
    return Goal((start <= middle, middle <= stop), eq(term, JOINS[term.op](*parts)))


@axiom
def shifted_range(term: AnyFold, offset: Integer) -> Goal:
    each = open_fold(term)
    body, keep = (substitute(part, {each.index: each.index - offset}) for part in (each.body, each.keep))
    return Goal((), eq(term, fold(term.op, each.index, each.start + offset, each.stop + offset, body, keep)))


@axiom
def reversed_range(term: AnyFold, total: Integer) -> Goal:
    each = open_fold(term)
    body, keep = (substitute(part, {each.index: total - each.index}) for part in (each.body, each.keep))
    return Goal((), eq(term, fold(term.op, each.index, total - each.stop + 1, total - each.start + 1, body, keep)))


@axiom
def equal_terms(first: Binder, second: Binder) -> Goal:
    """Folds of one kind are equal if their ranges, filters and terms are."""
    require(first.op == second.op, "the folds are of different kinds")
    one = open_fold(first)
    body, keep = (substitute(part, {second.args[0]: one.index}) for part in second.args[3:])
    alike = fold("all", one.index, one.start, one.stop, and_(eq(one.keep, keep), implies(one.keep, eq(one.body, body))))
    return Goal((*map(eq, first.args[1:3], second.args[1:3]), alike), eq(first, second))


@axiom
def at_index(term: Search, place: Integer) -> Goal:
    """What `all`, `any`, `min` and `max` say of each index in their range."""
    inside, body = at(term, place)
    if term.op in ("all", "any"):
        return Goal((inside, term), body) if term.op == "all" else Goal((inside, body), term)
    return Goal((inside,), body <= term if term.op == "maximum" else term <= body)


@witness
def deciding_index(place: Integer, term: Search) -> Term:
    """Some index breaks a false `all`, meets a true `any`, and attains the extreme of anything but nothing."""
    inside, body = at(term, place)
    if term.op in ("all", "any"):
        return or_(term, and_(inside, not_(body))) if term.op == "all" else implies(term, and_(inside, body))
    each = open_fold(term)
    some = each.start < each.stop if each.keep is TRUE else fold("any", each.index, each.start, each.stop, each.keep)
    return implies(some, and_(inside, eq(term, body)))


@axiom
def induction(term: Universal) -> Goal:
    """What holds at each index whenever it does at all earlier ones holds at every index."""
    return Goal((every(term, lambda index, body: implies(over(term, term.args[1], index), body)),), term)


@axiom
def number_of_terms(start: Integer, stop: Integer) -> Goal:
    return Goal((start <= stop,), eq(fold("sum", fresh("i", "int"), start, stop, ONE), stop - start))


@axiom
def nonnegative_terms(total: Sum) -> Goal:
    return Goal((every(total, lambda _, body: body >= 0),), total >= 0)


@axiom
def single_term(total: Sum, place: Integer) -> Goal:
    inside, there = at(total, place)
    return Goal(
        (every(total, lambda index, body: or_(eq(index, place), eq(body, 0))),), eq(total, ite(inside, there, 0))
    )


@axiom
def positive_factors(product: Product) -> Goal:
    each = open_fold(product)
    logs = fold("sum", each.index, each.start, each.stop, build("log", each.body))
    return Goal((every(product, lambda _, body: body > 0),), eq(product, build("exp", logs)))
