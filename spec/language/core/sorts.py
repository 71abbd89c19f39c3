"""Whether a term is well formed. `make` builds whatever it is given, so terms from outside are checked here."""

from collections.abc import Callable

from .ranges import same_length
from .table import OPERATORS, Sort
from .terms import Term

_HAS_SORT: dict[Sort, Callable[[Term], bool]] = {
    "any": lambda term: True,
    "truth": lambda term: term.kind == "bool" and not term.shape,
    "number": lambda term: term.kind != "bool" and not term.shape,
    "integer": lambda term: term.kind == "int" and not term.shape,
    "numeric": lambda term: term.kind != "bool",
    "array": lambda term: bool(term.shape),
    "vector": lambda term: term.kind != "bool" and len(term.shape) == 1,
    "matrix": lambda term: len(term.shape) == 2,
    "table": lambda term: term.kind != "bool" and len(term.shape) == 2,
    "square": lambda term: term.kind != "bool" and len(term.shape) == 2 and same_length(*term.shape),
}
_MAX_AXES = 2


def is_well_formed(term: Term) -> bool:
    """Whether the outermost node is that of a total term, given that its arguments are well formed."""
    if term.op not in OPERATORS or len(term.shape) > _MAX_AXES:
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
    """Whether all have one shape, and all hold truth values or all hold numbers."""
    first = terms[0]
    return all(
        (term.kind == "bool") == (first.kind == "bool")
        and len(term.shape) == len(first.shape)
        and all(map(same_length, term.shape, first.shape))
        for term in terms[1:]
    )
