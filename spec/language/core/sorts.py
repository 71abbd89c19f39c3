"""Whether a term is well formed. `make` builds whatever it is given, so terms from outside are checked here."""

from collections.abc import Callable

from .functions import signature
from .ranges import same_length
from .table import OPERATORS, Sort
from .terms import NUMERIC, Term

_HAS_SORT: dict[Sort, Callable[[Term], bool]] = {
    "term": lambda term: True,
    "function": lambda term: term.kind == "function",
    "any": lambda term: term.kind != "function",
    "truth": lambda term: term.kind == "bool" and not term.shape,
    "number": lambda term: term.kind in NUMERIC and not term.shape,
    "integer": lambda term: term.kind == "int" and not term.shape,
    "numeric": lambda term: term.kind in NUMERIC,
    "array": lambda term: bool(term.shape),
    "vector": lambda term: term.kind in NUMERIC and len(term.shape) == 1,
    "matrix": lambda term: len(term.shape) == 2,
    "table": lambda term: term.kind in NUMERIC and len(term.shape) == 2,
    "square": lambda term: term.kind in NUMERIC and len(term.shape) == 2 and same_length(*term.shape),
}
MAX_AXES = 4


def is_well_formed(term: Term) -> bool:
    """Whether the outermost node is that of a total term, given that its arguments are well formed."""
    if term.op not in OPERATORS or len(term.shape) > MAX_AXES:
        return False
    operands, rest, fits, _ = OPERATORS[term.op].signature
    if rest is not None:
        operands += (rest,) * (len(term.args) - len(operands))
    return (
        len(operands) == len(term.args)
        and all(_HAS_SORT[sort](arg) for sort, arg in zip(operands, term.args, strict=True))
        and fits(term)
    )


def are_alike(*terms: Term) -> bool:
    """Whether all have one shape and hold truth values, or hold numbers, or all are functions of one type."""
    first = terms[0]
    if any(term.kind == "function" for term in terms):
        return all(can_stand_for(term, first) or can_stand_for(first, term) for term in terms[1:])
    return all((term.kind == "bool") == (first.kind == "bool") and _same_shape(term, first) for term in terms[1:])


def can_stand_for(value: Term, wanted: Term) -> bool:
    """Whether `value` has the type of `wanted`. An integer is also a real."""
    if value.kind == wanted.kind == "function":
        (*given, result), (*needed, needed_result) = signature(value), signature(wanted)
        same = (a.kind == b.kind and _same_shape(a, b) for a, b in zip(given, needed, strict=True))
        return len(given) == len(needed) and all(same) and can_stand_for(result, needed_result)
    return (value.kind == wanted.kind or (value.kind, wanted.kind) == ("int", "real")) and _same_shape(value, wanted)


def _same_shape(first: Term, second: Term) -> bool:
    return len(first.shape) == len(second.shape) and all(map(same_length, first.shape, second.shape))
