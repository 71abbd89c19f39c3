"""A claim's mathematics, as terms: all that a prover or a search is given."""

from dataclasses import dataclass
from functools import cached_property

from .binders import Fold
from .chance import is_random_variable
from .ranges import Ranges
from .terms import ONE, Term


@dataclass(frozen=True)
class Variable:
    name: str  # as declared; `term.name` is its normalised form, under which a point holds its value
    type: str  # as in `vars`, such as `size` or `real[n,2]`
    term: Term
    conditions: tuple[Term, ...] = ()  # what the type says beyond kind and shape

    @property
    def is_size(self) -> bool:
        return self.type == "size"

    @property
    def is_simplex(self) -> bool:
        return self.type.startswith("simplex") and bool(self.term.shape)


@dataclass(frozen=True)
class Citation:
    """An entry of `uses`: another statement, with `values` for some of its variables, at every index of `loops`."""

    text: str
    claim_id: str
    statement: "Statement"
    values: tuple[tuple[Term, Term], ...]
    loops: tuple[Fold, ...]  # one whose `op` is `forall` has no range: its filter says where its variable runs


@dataclass(frozen=True)
class Statement:
    variables: tuple[Variable, ...]  # sizes first
    assumptions: tuple[Term, ...]  # one for each entry of `assume`
    show: Term
    citations: tuple[Citation, ...] = ()
    lengths: tuple[Term, ...] = ()  # that the lengths in the types of bound variables are at least 1

    @cached_property
    def premises(self) -> tuple[Term, ...]:
        """What the types say, then the assumptions: in the order in which they are read."""
        return (
            *(part for variable in self.variables for part in variable.conditions),
            *self.lengths,
            *self.assumptions,
        )

    @property
    def has_functions(self) -> bool:
        """Whether it has a function, set or sequence, or ranges over infinitely many values."""
        return any(term.has_functions for term in (*(x.term for x in self.variables), *self.premises, self.show))

    @property
    def is_random(self) -> bool:
        return any(is_random_variable(variable.term) for variable in self.variables)

    @property
    def sizes(self) -> tuple[Term, ...]:
        return tuple(variable.term for variable in self.variables if variable.is_size)

    @property
    def ranges(self) -> Ranges:
        return Ranges(dict.fromkeys(self.sizes, (ONE, None)))
