"""A formula as it was written, before it is known which symbols are numbers, vectors or matrices."""

from collections.abc import Iterator
from dataclasses import dataclass, field, fields, replace
from typing import Any

Written = tuple[str, ...]  # tidy tokens


class Unreadable(Exception):
    """The message names the symbol or construct."""


class Ambiguous(Unreadable):
    """It can be read in two ways."""


@dataclass(frozen=True)
class Node:
    pass


@dataclass(frozen=True)
class Number(Node):
    text: str


@dataclass(frozen=True)
class Symbol(Node):
    letter: str  # or an upright word
    marks: tuple[str, ...] = ()  # fonts, accents and superscripts that are part of the name
    subscript: Written = ()

    @property
    def stem(self) -> "Symbol":
        return Symbol(self.letter, self.marks)

    @property
    def is_plain(self) -> bool:
        return not self.marks and not self.subscript


@dataclass(frozen=True)
class Sum(Node):
    signs: tuple[str, ...]
    terms: tuple[Node, ...]


@dataclass(frozen=True)
class Product(Node):
    factors: tuple[Node, ...]
    is_dotted: bool = False  # between two vectors, a dot is the inner product


@dataclass(frozen=True)
class Quotient(Node):
    top: Node
    bottom: Node


@dataclass(frozen=True)
class Power(Node):
    base: Node
    exponent: Node


@dataclass(frozen=True)
class Call(Node):
    """An operation or property with a fixed meaning, such as `log`, `transpose`, `bars` or `convex`."""

    name: str
    arguments: tuple[Node, ...]


@dataclass(frozen=True)
class Matrix(Node):
    width: int
    entries: tuple[Node, ...]


@dataclass(frozen=True)
class Fold(Node):
    """A sum or product. One without limits runs over the set that `over` describes, or over everything."""

    name: str
    index: str
    limits: tuple[Node, ...]
    over: Written
    body: Node


@dataclass(frozen=True)
class Comparison(Node):
    sign: str
    left: Node
    right: Node


@dataclass(frozen=True)
class Quantity(Node):
    """Something that is known only by how it is written, such as `p(y|x)`. Its subclasses are understood further."""

    written: Written


@dataclass(frozen=True)
class Application(Quantity):
    function: Symbol
    arguments: tuple[Node, ...]
    is_certain: bool = field(default=True, compare=False)  # that it is no product


@dataclass(frozen=True)
class Gradient(Quantity):
    function: Symbol
    point: Node


@dataclass(frozen=True)
class Derivative(Quantity):
    variable: Symbol
    body: Node


@dataclass(frozen=True)
class Integral(Quantity):
    variable: Symbol
    limits: tuple[Node, ...]  # none, if it runs over a set
    region: Written  # its scripts
    body: Node


@dataclass(frozen=True)
class Limit(Quantity):
    variable: Symbol
    point: Node
    body: Node


@dataclass(frozen=True)
class Moment(Quantity):
    name: str  # `E`, `Var` or `Cov`
    arguments: tuple[Node, ...]
    law: Written = ()  # in its subscript


INFINITY = Call("inf", ())


def children(node: Node) -> Iterator[Node]:
    for item in fields(node):
        value = getattr(node, item.name)
        yield from (child for child in (value if isinstance(value, tuple) else (value,)) if isinstance(child, Node))


def walk(node: Node) -> Iterator[Node]:
    yield node
    for child in children(node):
        yield from walk(child)


def mentions(node: Node, letter: str) -> bool:
    """Whether the letter occurs free, be it in a subscript."""
    if isinstance(node, Symbol):
        return letter == node.letter or letter in node.subscript
    if isinstance(node, Fold):
        inside = letter != node.index and (letter in node.over or mentions(node.body, letter))
        return inside or any(mentions(limit, letter) for limit in node.limits)
    if isinstance(node, Quantity):
        return letter in node.written
    return any(mentions(child, letter) for child in children(node))


def substituted(node: Node, symbol: Symbol, value: Node) -> Node:
    if node == symbol or not mentions(node, symbol.letter):
        return value if node == symbol else node
    if isinstance(node, Symbol | Quantity | Fold):
        raise Unreadable(f"`{symbol.letter}` cannot be replaced here")

    def changed(part: Any) -> Any:
        if isinstance(part, tuple):
            return tuple(map(changed, part))
        return substituted(part, symbol, value) if isinstance(part, Node) else part

    return replace(node, **{item.name: changed(getattr(node, item.name)) for item in fields(node)})


def spelling(written: Written) -> str:
    """TeX again, for people to read."""
    spaced = (f"{text} " if text[0] == "\\" and text[-1].isalpha() else text for text in written if text)
    return "".join(spaced).replace(" {", "{").strip()
