"""What provers take as unknown. A tag keeps the variables that they name apart from those that a user can write."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, count

from ...spec.language.core.terms import BINDERS, Term, make, variables

_TAG = b"prover"


def unknown(name: str, kind: str = "real", shape: tuple[Term, ...] = ()) -> Term:
    """Unlike `fresh`, one name gives one variable, so that a repeated question is recognised."""
    return make("var", *shape, data=(name, kind, _TAG))


def unused(
    terms: Iterable[Term], stems: Sequence[str] = "kjmt", kind: str = "int", shape: tuple[Term, ...] = ()
) -> Term:
    """A variable that is not free in the terms. Unlike `fresh` it repeats, so goals can be remembered."""
    taken = {variable.name for variable in variables(*terms)}
    names = chain(stems, (f"{stems[0]}{number}" for number in count(1)))
    return unknown(next(name for name in names if name not in taken), kind, shape)


def holes_for(terms: Sequence[Term], taken: Collection[Term] = ()) -> dict[Term, Term]:
    """For each term, an unknown of its type that is not among those `taken`."""
    used = {variable.name for variable in taken}
    names: Iterator[str] = (name for number in count(1) if (name := f"u{number}") not in used)
    return {term: unknown(next(names), term.kind, term.shape) for term in dict.fromkeys(terms)}


def entry_variable(array: Term, places: Sequence[int]) -> Term:
    """The scalar variable that stands for one entry of an array variable."""
    name = f"{array.name}[{', '.join(map(str, places))}]"
    return make("var", data=(name, array.kind, b"".join([b"entry of ", *array.data[2:]])))


def is_unknown(term: Term) -> bool:
    return term.op == "var" or term.op in BINDERS or any(arg.shape for arg in term.args)


@lru_cache(maxsize=16384)
def unknowns(term: Term) -> tuple[Term, ...]:
    """The scalar variables, entries and folds that the term is built from."""
    if is_unknown(term):
        return (term,)
    return tuple(dict.fromkeys(part for arg in term.args for part in unknowns(arg)))
