"""The parts of terms that the methods of this family look for."""

from collections.abc import Iterable

from ....spec.language.core.terms import Term, subterms

ROUNDING = frozenset({"floor", "ceil", "floordiv", "mod"})


def parts_of(terms: Iterable[Term], *ops: str) -> list[Term]:
    """The parts with one of these operators that stand outside all folds."""
    return [part for part in subterms(*terms) if part.op in ops]


def is_variable_power(term: Term) -> bool:
    """Whether it is a power whose exponent depends on an integer variable."""
    return term.op == "pow" and any(x.kind == "int" for x in term.args[1].free)
