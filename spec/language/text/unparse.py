"""The one spelling of a written expression: the same whatever its spacing and redundant brackets."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

from ..core.limits import deep_recursion
from ..core.precedence import ATOM, COMPARISON, CONDITIONAL, NOT, OR, POWER, PRODUCT, SIGN, SUM
from ..core.printer import fraction_text
from . import syntax
from .parser import PRECEDENCE, parse

_TIGHT = ("*", "/", "//", "**")
# After the key, a bracketed chain of these operators means the same without its brackets.
_ASSOCIATES = {"+": {"+", "-"}, "*": {"*", "/"}, "and": {"and"}, "or": {"or"}}


@dataclass(frozen=True)
class Printed(syntax.Name):
    """Finished text in the place of a name."""

    level: int


def to_text(node: syntax.Node) -> str:
    return _text(node)


def canonical(text: str) -> str:
    """
    >>> canonical("(x^2) + (1 + 0.50*y) ≥ 0")
    'x**2 + 1 + 0.5*y >= 0'
    """
    with deep_recursion():
        return _text(parse(text))


def type_text(node: syntax.Node) -> str:
    """
    >>> from .parser import parse_type
    >>> type_text(parse_type("( real[ n+1, 02 ],int->real )[T]"))
    '(real[n+1,2], int -> real)[T]'
    """
    match node:
        case syntax.Random():
            return f"random {type_text(node.values)}"
        case syntax.Arrow():
            return f"{', '.join(map(type_text, node.parameters))} -> {type_text(node.result)}"
        case syntax.Index(array=syntax.Arrow()):
            return f"({type_text(node.array)})[{','.join(map(type_text, node.indices))}]"
        case syntax.Index():
            return f"{type_text(node.array)}[{','.join(map(type_text, node.indices))}]"
    return _text(node).replace(" + ", "+").replace(" - ", "-")


def level(node: syntax.Node) -> int:
    """How tightly a node binds."""
    if isinstance(node, Printed):
        return node.level
    if isinstance(node, syntax.Chain):
        return PRECEDENCE[node.operators[0]]
    if isinstance(node, syntax.Unary):
        return NOT if node.operator == "not" else SIGN
    return CONDITIONAL if isinstance(node, syntax.Conditional) else ATOM


def _text(node: syntax.Node, weakest: int = CONDITIONAL) -> str:
    if level(node) < weakest:
        return f"({_text(node)})"
    match node:
        case syntax.Number():
            return _decimal(node.value)
        case syntax.Name():
            return node.name
        case syntax.Call(arguments=(syntax.Comprehension(is_list=False) as loop,)):
            return node.function.name + _text(loop)
        case syntax.Call():
            return f"{node.function.name}({_listed(node.arguments)})"
        case syntax.MemberCall():
            return f"{_text(node.function)}({_listed(node.arguments)})"
        case syntax.Typed():
            return f"{node.name.name}: {type_text(node.type)}"
        case syntax.Keyword():
            return f"{node.name}={_text(node.value)}"
        case syntax.Side():
            return f'"{node.sign}"'
        case syntax.Slice():
            return ":".join("" if end is None else _text(end) for end in (node.start, node.stop))
        case syntax.Unary(operator="-", operand=syntax.Chain() as product) if (
            weakest <= PRODUCT and set(product.operators) <= _ASSOCIATES["*"]
        ):
            first = syntax.Unary(node.span, "-", product.operands[0])
            return _text(syntax.Chain(node.span, (first, *product.operands[1:]), product.operators))
        case syntax.Unary():
            return ("not " if node.operator == "not" else node.operator) + _text(node.operand, level(node))
        case syntax.Chain() if level(node) == POWER:
            return f"{_text(node.operands[0], ATOM)}**{_text(node.operands[1], SIGN)}"
        case syntax.Chain():
            return "".join(_links(node))
        case syntax.Conditional():
            return f"{_text(node.then, OR)} if {_text(node.condition, OR)} else {_text(node.otherwise)}"
        case syntax.Index():
            return f"{_text(node.array, ATOM)}[{_listed(node.indices)}]"
        case syntax.Transpose():
            return f"{_text(node.matrix, ATOM)}.T"
        case syntax.List():
            return f"[{_listed(node.items)}]"
        case syntax.Loop():
            filters = "".join(f" if {_text(condition, OR)}" for condition in node.filters)
            return f" for {node.index.name} in {_text(node.domain, SUM)}{filters}"
        case syntax.Comprehension():
            inside = _text(node.body) + "".join(map(_text, node.loops))
            return f"[{inside}]" if node.is_list else f"({inside})"
    raise NotImplementedError(type(node).__name__)


def _links(chain: syntax.Chain) -> Iterator[str]:
    own = level(chain)
    yield _text(chain.operands[0], own + (own == COMPARISON))
    for operator, operand in zip(chain.operators, chain.operands[1:], strict=True):
        yield operator if operator in _TIGHT else f" {operator} "
        loose = isinstance(operand, syntax.Chain) and set(operand.operators) <= _ASSOCIATES.get(operator, set())
        yield _text(operand, own if loose else own + 1)


def _listed(nodes: tuple[syntax.Node, ...]) -> str:
    return ", ".join(map(_text, nodes))


def _decimal(value: Fraction) -> str:
    exponent = 0
    while value.denominator != 1:
        value, exponent = value * 10, exponent - 1
    digits = fraction_text(value)
    zeros = len(digits) - len(digits.rstrip("0"))
    if zeros > 9:
        return f"{digits[:-zeros]}e{zeros}"
    if -exponent > len(digits) + 6:
        return f"{digits}e{exponent}"
    digits = digits.rjust(1 - exponent, "0")
    return f"{digits[:exponent]}.{digits[exponent:]}" if exponent else digits
