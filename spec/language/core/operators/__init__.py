"""The records of the operators. To add an operator, add one record; `table.Operator` explains its fields."""

from ..table import OPERATORS, Floats, register
from ..terms import Term, UnknownOperator
from . import (
    analysis,
    arithmetic,
    arrays,
    blocks,
    chance,
    elementary,
    folds,
    functions,
    gamma,
    integrals,
    leaves,
    logic,
    partial,
    piecewise,
    special,
    spectra,
)

for _family in (
    leaves,
    arithmetic,
    piecewise,
    elementary,
    special,
    logic,
    arrays,
    folds,
    partial,
    gamma,
    spectra,
    blocks,
    functions,
    analysis,
    integrals,
    chance,
):
    register(*_family.RECORDS)


def facts_about(term: Term) -> tuple[Term, ...]:
    """Total formulas that are true of the outermost operation for all values, inside its domain and outside."""
    return tuple(OPERATORS[term.op].facts(term))


def is_increasing(op: str) -> bool:
    """Whether `op` takes one number, and `a < b` gives `op(a) < op(b)` wherever both are defined."""
    return OPERATORS[op].increasing


def is_periodic(op: str) -> bool:
    """Whether `op` takes an angle."""
    inverse = OPERATORS[op].inverse
    return inverse is not None and inverse.periodic


def preimages(op: str, value: Term) -> list[tuple[Term, Term]]:
    """The arguments known in closed form at which `op` has this value, each with its condition. See `Inverse`."""
    inverse = OPERATORS[op].inverse
    return [] if inverse is None else inverse.preimages(value)


def domain(term: Term) -> Term:
    """A total formula that says exactly where the outermost operation of a total term is defined."""
    return OPERATORS[term.op].domain(term, lambda _: False)


def floats_of(op: str) -> Floats:
    """The float values of an operator that must have them."""
    floats = OPERATORS[op].floats
    if floats is None:
        raise UnknownOperator(op)
    return floats
