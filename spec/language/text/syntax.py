"""An expression as it was written, before names are resolved. Equality ignores layout and brackets."""

from collections.abc import Iterator
from dataclasses import dataclass, field, fields
from fractions import Fraction

from .errors import Span


@dataclass(frozen=True)
class Node:
    span: Span = field(compare=False, repr=False)


@dataclass(frozen=True)
class Number(Node):
    value: Fraction
    text: str = field(compare=False)


@dataclass(frozen=True)
class Name(Node):
    name: str
    written: str = field(default="", compare=False, kw_only=True)  # before Unicode normalisation


@dataclass(frozen=True)
class Call(Node):
    function: Name
    arguments: tuple[Node, ...]


@dataclass(frozen=True)
class MemberCall(Node):
    """A call of one of an array of functions: `f[t](x)`."""

    function: "Index"
    arguments: tuple[Node, ...]


@dataclass(frozen=True)
class Typed(Node):
    """A parameter of a `let` with its type: `x: real[d]`."""

    name: Name
    type: Node


@dataclass(frozen=True)
class Arrow(Node):
    """The type of a function. Every other type is written like an expression."""

    parameters: tuple[Node, ...]
    result: Node


@dataclass(frozen=True)
class Slice(Node):
    start: Node | None
    stop: Node | None


@dataclass(frozen=True)
class Unary(Node):
    operator: str  # `-`, `+` or `not`
    operand: Node


@dataclass(frozen=True)
class Chain(Node):
    """Operands joined, left to right, by operators of one precedence. `a ** b` has exactly two."""

    operands: tuple[Node, ...]
    operators: tuple[str, ...]


@dataclass(frozen=True)
class Conditional(Node):
    then: Node
    condition: Node
    otherwise: Node


@dataclass(frozen=True)
class Index(Node):
    array: Node
    indices: tuple[Node, ...]


@dataclass(frozen=True)
class Transpose(Node):
    matrix: Node


@dataclass(frozen=True)
class List(Node):
    items: tuple[Node, ...]


@dataclass(frozen=True)
class Loop(Node):
    """`for index in domain`, with the `if` filters that follow it."""

    index: Name
    domain: Node  # a call of `range`, a type or a set
    filters: tuple[Node, ...]

    @property
    def bounds(self) -> tuple[Node, ...]:
        """The arguments of its `range`, if it runs over one."""
        is_range = isinstance(self.domain, Call) and self.domain.function.name == "range"
        return self.domain.arguments if isinstance(self.domain, Call) and is_range else ()


@dataclass(frozen=True)
class Comprehension(Node):
    body: Node
    loops: tuple[Loop, ...]
    is_list: bool  # in square brackets, so a vector and not a generator


def children(node: Node) -> Iterator[Node]:
    for item in fields(node):
        value = getattr(node, item.name)
        for child in value if isinstance(value, tuple) else (value,):
            if isinstance(child, Node):
                yield child


def walk(node: Node) -> Iterator[Node]:
    """The node and all its parts."""
    yield node
    for child in children(node):
        yield from walk(child)


def free_names(node: Node, bound: frozenset[str] = frozenset()) -> Iterator[Name]:
    """Yield each mention of a name that no enclosing `for` binds, function names included."""
    if isinstance(node, Name):
        if node.name not in bound:
            yield node
    elif isinstance(node, Comprehension):
        for loop in node.loops:
            for limit in loop.bounds or (loop.domain,):
                yield from free_names(limit, bound)
            bound |= {loop.index.name}
            for condition in loop.filters:
                yield from free_names(condition, bound)
        yield from free_names(node.body, bound)
    else:
        for child in children(node):
            yield from free_names(child, bound)
