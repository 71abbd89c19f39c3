"""The parts of a scalar goal: its kinds of operator, its applications of functions, and its margin."""

from functools import lru_cache
from typing import Any

from ....spec.language.core.terms import TRANSCENDENTAL, Term, subterms

ARITHMETIC = frozenset({"num", "pi", "var", "add", "mul", "div", "pow", "sqrt"})
PIECEWISE = frozenset({"abs", "min", "max", "ite"})
LOGICAL = frozenset({"bool", "lt", "le", "eq", "not", "and", "or"})
SMOOTH = ARITHMETIC | TRANSCENDENTAL


def is_transcendental(term: Term) -> bool:
    """Whether the outermost operation is."""
    return term.op in TRANSCENDENTAL or (term.op == "pow" and term.args[1].op != "num")


def applications(*terms: Term) -> list[Term]:
    """The transcendental parts outside folds, inner ones first."""
    return [part for part in subterms(*terms) if is_transcendental(part)]


def root_degree(term: Term) -> int:
    """q for a q-th root, and 0 for any other term."""
    if term.op == "pow" and term.args[1].op == "num" and term.args[1].data.numerator == 1:
        return int(term.args[1].data.denominator)
    return 2 if term.op == "sqrt" else 0


def positive(term: Term, strict: bool = True) -> Term:
    return term > 0 if strict else term >= 0


def margin(comparison: Term) -> Term:
    """The right side less the left: what an inequality says is positive, or not negative."""
    return comparison.args[1] - comparison.args[0]


@lru_cache(maxsize=20_000)
def rank(term: Term) -> tuple[Any, ...]:
    """A total order that depends on structure alone, with wholes before their parts."""
    return (-term.depth, term.op, str(term.data), *map(rank, term.args))
