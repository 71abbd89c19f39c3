"""Axioms about terms of every kind: equality, and what the operators' records say."""

from ....spec.language.core.algebra import and_, eq, substitute
from ....spec.language.core.entries import by_entries
from ....spec.language.core.operators import domain, facts_about, is_increasing
from ....spec.language.core.terms import BINDERS, NUMERIC
from ..errors import require
from ..goals import Goal
from ..written_out import written_out
from .schemas import Anything, Number, Pairs, axiom, require_fit


@axiom
def congruence(pattern: Anything, before: Pairs, after: Pairs) -> Goal:
    """Equal values in the holes of a pattern give equal results. Each pair is a hole and its value."""
    old, new = dict(before), dict(after)
    require_fit(old)
    require_fit(new)
    lengths = [length for x in pattern.free.union(old) for length in x.args]
    require(old.keys() == new.keys(), "the holes differ")
    require(all(length.free.isdisjoint(old) for length in lengths), "a hole is a variable's length")
    return Goal(tuple(eq(old[hole], new[hole]) for hole in old), eq(substitute(pattern, old), substitute(pattern, new)))


@axiom
def equal_arguments(first: Anything, second: Anything) -> Goal:
    """Two applications of one operator are equal if their arguments are."""
    require((first.op, first.data) == (second.op, second.data), "the operators differ")
    require(first.op not in BINDERS and first.op != "var", "it has no arguments to compare")
    pairs = [(a, b) for a, b in zip(first.args, second.args, strict=True) if a is not b]
    return Goal(
        tuple(eq(a, b) if a.shape or a.kind not in NUMERIC else eq(a - b, 0) for a, b in pairs), eq(first, second)
    )


@axiom
def operator_facts(term: Anything) -> Goal:
    return Goal((), and_(*facts_about(term)))


@axiom
def increasing(first: Number, second: Number) -> Goal:
    """Two values of a strictly increasing function are in the order of their arguments."""
    require(first.op == second.op and is_increasing(first.op), "they are not values of one increasing function")
    (a,), (b,) = first.args, second.args
    return Goal((domain(first), domain(second)), and_(eq(a < b, first < second), eq(b < a, second < first)))


@axiom
def entries(term: Anything) -> Goal:
    """Indexing, dot products, traces and equations between arrays are folds over entries."""
    return Goal((), eq(term, by_entries(term)))


@axiom
def fixed_size(term: Anything) -> Goal:
    """What has a fixed size may be written out."""
    return Goal((), eq(term, written_out(term)[0]))
