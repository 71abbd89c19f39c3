"""The small edits of a written statement: a sign, factor, exponent, index, bound, transpose, symbol or direction."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, fields, replace
from fractions import Fraction
from typing import Any

from ....spec.language.core.precedence import COMPARISON, POWER, PRODUCT, SUM
from ....spec.language.text import syntax
from ....spec.language.text.syntax import Chain, Node
from ....spec.language.text.unparse import level, to_text

KINDS = ("sign", "direction", "exponent", "factor", "index", "bound", "transpose", "symbol")  # the likeliest first

_NOWHERE = (0, 0)
_OPPOSITES = {"+": "-", "-": "+", "<": ">", ">": "<", "<=": ">=", ">=": "<="}


@dataclass(frozen=True)
class Edit:
    kind: str
    before: Node  # the part that changes
    after: Node
    statement: Node  # the whole, edited

    def __str__(self) -> str:
        if self.kind == "direction":
            return "the inequality should point the other way"
        return f"`{to_text(self.before)}` should be `{to_text(self.after)}`"


def edits_of(statement: Node, symbols: Sequence[str]) -> list[Edit]:
    """Those of later parts come first, since a conclusion is more often wrong than its starting point."""
    named = [*(syntax.Name(_NOWHERE, name) for name in symbols), *dict.fromkeys(_entries(statement, symbols))]
    found = sorted(_within(statement, named, is_term=False), key=lambda edit: KINDS.index(edit.kind))
    found += _repeated(statement, found)
    return list({edit.statement: edit for edit in reversed(found)}.values())[::-1]


def _entries(node: Node, symbols: Sequence[str]) -> Iterator[Node]:
    """One that no sum runs over, such as `y[i]`, stands in print as one symbol."""
    if isinstance(node, syntax.Index) and all(name.name in symbols for name in syntax.free_names(node)):
        yield node
    for _, _, child in _children(node):
        yield from _entries(child, symbols)


def _repeated(statement: Node, edits: Sequence[Edit]) -> Iterator[Edit]:
    """A slip that was copied: one edit, wherever the same part stands in the last side."""
    if not isinstance(statement, Chain) or not sides_of(statement):
        return
    *others, last = statement.operands
    for edit in list(edits):
        is_in_last = isinstance(edit.statement, Chain) and list(edit.statement.operands[:-1]) == others
        if is_in_last and edit.kind in ("exponent", "index") and not isinstance(edit.before, syntax.Name):
            everywhere = replace(statement, operands=(*others, _replaced(last, edit.before, edit.after)))
            yield from [replace(edit, statement=everywhere)] * (everywhere != edit.statement)


def _replaced(node: Node, before: Node, after: Node) -> Node:
    if node == before:
        return after
    for name, place, child in list(_children(node)):
        node = _with_child(node, name, place, _replaced(child, before, after))
    return node


def _with_child(node: Node, name: str, place: int | None, child: Node) -> Node:
    old = getattr(node, name)
    changes: dict[str, Any] = {name: child if place is None else (*old[:place], child, *old[place + 1 :])}
    return replace(node, **changes)


def sides_of(statement: Node) -> tuple[Node, ...]:
    return statement.operands if isinstance(statement, Chain) and level(statement) == COMPARISON else ()


def difference(statement: Node) -> frozenset[tuple[Hashable, int]]:
    """The terms of one side less those of the other, whatever their order. It is empty if the sides only repeat."""
    terms: Counter[Hashable] = Counter()
    for sign, side in zip((1, -1), sides_of(statement) or (statement,), strict=False):
        _gather(side, sign, terms)
    return frozenset((term, count) for term, count in terms.items() if count)


def _gather(node: Node, sign: int, terms: Counter[Hashable]) -> None:
    if isinstance(node, Chain) and level(node) == SUM:
        for operator, operand in zip(("+", *node.operators), node.operands, strict=True):
            _gather(operand, sign if operator == "+" else -sign, terms)
    elif isinstance(node, syntax.Unary) and node.operator == "-":
        _gather(node.operand, -sign, terms)
    elif isinstance(node, Chain) and set(node.operators) <= {"*", "/"}:
        factors = Counter(zip(("*", *node.operators), map(difference, node.operands), strict=True))
        terms[frozenset(factors.items())] += sign
    elif node != _number(0) and not to_text(node).startswith("zeros("):
        terms[node] += sign


def _within(node: Node, symbols: Sequence[Node], *, is_term: bool, role: str = "") -> Iterator[Edit]:
    for kind, after in _at(node, symbols, role):
        yield Edit(kind, node, after, after)
    has_terms = isinstance(node, Chain) and level(node) in (COMPARISON, SUM)
    for name, place, child in reversed(list(_children(node))):
        inner = "index" if name == "indices" else "bound" if name == "domain" or role == "bound" else ""
        inner = "exponent" if level(node) == POWER and place == 1 else inner
        inner = "limit" if role == "bound" else inner
        for edit in _within(child, symbols, is_term=has_terms or name == "body", role=inner):
            if name == "domain" and edit.kind == "sign":
                continue  # which would mend a sum by leaving it without terms
            whole = _with_child(node, name, place, edit.statement)
            is_bare = edit.before is child and isinstance(child, syntax.Number | syntax.Name) and not has_terms
            is_bare &= not isinstance(node, syntax.Comprehension)
            yield Edit(edit.kind, node, whole, whole) if is_bare else replace(edit, statement=whole)
    if is_term and not role:  # last, so that `2*x` becomes `x` before it becomes `2*x/2`
        halved = Chain(_NOWHERE, (node, _number(2)), ("/",))
        for kind, after in (("sign", _negated(node)), ("factor", halved), ("factor", _doubled(node))):
            yield Edit(kind, node, after, after)


def _children(node: Node) -> Iterator[tuple[str, int | None, Node]]:
    for name in (item.name for item in fields(node) if item.name not in ("span", "function", "index")):
        value = getattr(node, name)
        if isinstance(value, Node):
            yield name, None, value
        elif isinstance(value, tuple):
            yield from ((name, place, child) for place, child in enumerate(value) if isinstance(child, Node))


def _at(node: Node, symbols: Sequence[Node], role: str) -> Iterator[tuple[str, Node]]:
    if role in ("index", "limit", "exponent") and not isinstance(node, syntax.Slice):
        kind = "bound" if role == "limit" else role
        shifted = (_shifted(node, by) for by in (1, -1))
        yield from ((kind, new) for new in shifted if role != "exponent" or new not in (_number(0), _number(1)))
    match node:
        case Chain() if level(node) == POWER:
            yield "exponent", node.operands[0]
            yield "sign", replace(node, operands=(node.operands[0], _negated(node.operands[1])))
        case Chain():
            yield from _of_chain(node)
        case syntax.Unary(operator="-"):
            yield "sign", node.operand
        case syntax.Number() if not role:
            yield from (("factor", _number(x)) for x in (node.value + 1, node.value - 1, 2 * node.value) if x > 0)
        case syntax.Transpose():
            yield "transpose", node.matrix
        case syntax.Name():
            yield from (("symbol", other) for other in symbols if other != node in symbols)
            yield "transpose", syntax.Transpose(_NOWHERE, node)
        case syntax.Call(arguments=(argument,)) if node.function.name in ("exp", "sin", "sinh", "tanh"):
            yield "sign", replace(node, arguments=(_negated(argument),))
    if not role and (isinstance(node, syntax.Name | syntax.Index | syntax.Call) or level(node) == SUM):
        yield "exponent", Chain(_NOWHERE, (node, _number(2)), ("**",))


def _of_chain(chain: Chain) -> Iterator[tuple[str, Node]]:
    operands, operators = chain.operands, chain.operators
    for place, operator in reversed(list(enumerate(operators))):
        if operator in _OPPOSITES:
            flipped = (*operators[:place], _OPPOSITES[operator], *operators[place + 1 :])
            yield "sign" if level(chain) == SUM else "direction", replace(chain, operators=flipped)
        if operator == "/" and (place == 0 or operators[place - 1] == "*"):
            inverted = (*operands[:place], operands[place + 1], operands[place], *operands[place + 2 :])
            yield "factor", replace(chain, operands=inverted)
    if level(chain) == PRODUCT:
        for place, operand in enumerate(operands):
            if isinstance(operand, syntax.Number) and operators[max(place - 1, 0)] in ("*", "/" if place else "*"):
                rest, gone = (*operands[:place], *operands[place + 1 :]), max(place - 1, 0)
                kept = (*operators[:gone], *operators[gone + 1 :])
                yield "factor", Chain(_NOWHERE, rest, kept) if kept else rest[0]


def _number(value: int | Fraction) -> Node:
    return syntax.Number(_NOWHERE, Fraction(value), str(value))


def _negated(node: Node) -> Node:
    if isinstance(node, syntax.Unary) and node.operator == "-":
        return node.operand
    if isinstance(node, Chain) and level(node) == PRODUCT:
        return replace(node, operands=(_negated(node.operands[0]), *node.operands[1:]))
    return syntax.Unary(_NOWHERE, "-", node)


def _doubled(node: Node) -> Node:
    if isinstance(node, Chain) and level(node) == PRODUCT:
        return Chain(_NOWHERE, (_number(2), *node.operands), ("*", *node.operators))
    return Chain(_NOWHERE, (_number(2), node), ("*",))


def _shifted(node: Node, by: int) -> Node:
    rest, offset = node, Fraction(by)
    if isinstance(node, syntax.Number):
        return _number(node.value + by) if node.value + by >= 0 else _negated(_number(-node.value - by))
    if isinstance(node, Chain) and level(node) == SUM and isinstance(last := node.operands[-1], syntax.Number):
        offset += last.value if node.operators[-1] == "+" else -last.value
        rest = Chain(_NOWHERE, node.operands[:-1], node.operators[:-1]) if node.operators[:-1] else node.operands[0]
    return Chain(_NOWHERE, (rest, _number(abs(offset))), ("+" if offset > 0 else "-",)) if offset else rest
