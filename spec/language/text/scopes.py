"""What a name may stand for inside an expression."""

from collections import ChainMap
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from ..core.terms import Term
from . import syntax


@dataclass(frozen=True, eq=False)
class Definition:
    """A `let`. Its body sees its parameters, the definitions in `earlier`, and the claim's variables."""

    name: str
    parameters: tuple[str, ...] | None  # None for a name without brackets
    body: syntax.Node
    earlier: Mapping[str, "Definition"]
    key: str  # this and `text`: as written
    text: str
    place: tuple[str | int, ...]
    types: Mapping[str, syntax.Node] = field(default_factory=dict)  # of those parameters that have one


@dataclass(frozen=True)
class Parameter:
    value: Term


Scope = Mapping[str, Term | Parameter | Definition]


class Elaborated(NamedTuple):
    """A piece of syntax, and the term that it gave in a scope."""

    node: syntax.Node
    scope: Scope
    term: Term
    depth: int


def within(outer: Scope, inner: Scope) -> Scope:
    return ChainMap(dict(inner), outer)  # type: ignore[arg-type]  # only ever read
