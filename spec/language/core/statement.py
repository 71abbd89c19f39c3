"""A claim's mathematics, as terms: all that a prover or a search is given."""

from dataclasses import dataclass
from functools import cached_property

from .binders import Fold, fresh
from .ranges import Ranges
from .terms import ONE, ZERO, Term, make


@dataclass(frozen=True)
class Variable:
    name: str  # as declared; `term.name` is its normalised form, under which a point holds its value
    type: str  # as in `vars`, such as `size` or `real[n,2]`
    term: Term

    @property
    def is_size(self) -> bool:
        return self.type == "size"

    @property
    def is_simplex(self) -> bool:
        return self.type.startswith("simplex")

    @property
    def conditions(self) -> tuple[Term, ...]:
        """What the type says beyond kind and shape."""
        if self.is_size:
            return (make("le", ONE, self.term),)
        if not self.is_simplex:
            return ()
        place = fresh("i", "int")
        mass = Fold("sum", place, ZERO, self.term.shape[0], make("index", self.term, place))
        return mass._replace(op="all", body=make("le", ZERO, mass.body)).close(), make("eq", mass.close(), ONE)


@dataclass(frozen=True)
class Citation:
    """An entry of `uses`: another statement, with `values` for its variables, at every index of `loops`."""

    text: str
    claim_id: str
    statement: "Statement"
    values: tuple[tuple[Term, Term], ...]
    loops: tuple[Fold, ...]


@dataclass(frozen=True)
class Statement:
    variables: tuple[Variable, ...]  # sizes first
    assumptions: tuple[Term, ...]  # one for each entry of `assume`
    show: Term
    citations: tuple[Citation, ...] = ()

    @cached_property
    def premises(self) -> tuple[Term, ...]:
        """What the types say, then the assumptions: in the order in which they are read."""
        return (*(part for variable in self.variables for part in variable.conditions), *self.assumptions)

    @property
    def sizes(self) -> tuple[Term, ...]:
        return tuple(variable.term for variable in self.variables if variable.is_size)

    @property
    def ranges(self) -> Ranges:
        return Ranges(dict.fromkeys(self.sizes, (ONE, None)))
