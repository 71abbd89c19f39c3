"""An expression as it was written, before names are resolved. Equality ignores layout and brackets."""

from collections.abc import Container, Iterator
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
class Keyword(Node):
    """An argument with its name: `given=X`."""

    name: str
    value: Node


@dataclass(frozen=True)
class Side(Node):
    """The side from which a limit is taken."""

    sign: str


@dataclass(frozen=True)
class Random(Node):
    """The type of a random variable."""

    values: Node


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


def bound_by(node: Node) -> Name | None:
    """The variable of an integral or a limit, if the call has one and its name has the built-in meaning."""
    is_binder = isinstance(node, Call) and node.function.name in ("integral", "limit") and len(node.arguments) > 2
    variable = node.arguments[1] if isinstance(node, Call) and is_binder else None
    return variable if isinstance(variable, Name) else None


def free_names(node: Node, bound: frozenset[str] = frozenset(), own: Container[str] | None = None) -> Iterator[Name]:
    """Yield each mention of a name that no enclosing `for` binds, function names included.

    The variable of an integral or a limit is left out only if `own` says which names the claim has taken.
    """
    if isinstance(node, Name):
        if node.name not in bound:
            yield node
    elif isinstance(node, Comprehension):
        for loop in node.loops:
            for limit in loop.bounds or (loop.domain,):
                yield from free_names(limit, bound, own)
            bound |= {loop.index.name}
            for condition in loop.filters:
                yield from free_names(condition, bound, own)
        yield from free_names(node.body, bound, own)
    elif isinstance(node, Call) and own is not None and node.function.name not in own and (x := bound_by(node)):
        yield from free_names(node.arguments[0], bound | {x.name}, own)
        for child in (node.function, *node.arguments[2:]):
            yield from free_names(child, bound, own)
    else:
        for child in children(node):
            yield from free_names(child, bound, own)
