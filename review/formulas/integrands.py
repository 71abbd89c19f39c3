"""Two integrals over one range are equal if their integrands are. The same goes for expectations."""

from dataclasses import replace

from .tree import (
    Call,
    Comparison,
    Fold,
    Integral,
    Moment,
    Node,
    Product,
    Quantity,
    Quotient,
    Sum,
    Symbol,
    Written,
    mentions,
    walk,
)
from .vocabulary import Vocabulary


def under_the_sign(statement: Node, vocabulary: Vocabulary) -> tuple[Node, set[Symbol]] | None:
    """An equation that implies the statement if it holds at every point, and the variables of integration.

    Each integral in which the statement is linear becomes its integrand times an unknown weight. That is the same for
    integrals over the same range, nested in the same way.
    """
    if not isinstance(statement, Comparison) or statement.sign != "=":
        return None
    sides = _inside_equal_calls(statement.left, statement.right)
    openers = _Opener(vocabulary), _Opener(vocabulary)
    left, right = (opener.opened(side, (), ()) for opener, side in zip(openers, sides, strict=True))
    if not openers[0].weights or openers[0].weights != openers[1].weights:
        return None
    return Comparison("=", left, right), openers[0].variables


def _inside_equal_calls(left: Node, right: Node) -> tuple[Node, Node]:
    match left, right:
        case Call(name, (first,)), Call(other, (second,)) if name == other:
            return _inside_equal_calls(first, second)
    return left, right


class _Opener:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._known = vocabulary
        self.weights: set[Written] = set()
        self.variables: set[Symbol] = set()

    def opened(self, node: Node, path: Written, factors: tuple[Node, ...]) -> Node:
        """`path` spells the integrals around the node, and `factors` multiply it from outside."""
        match node:
            case Integral() if not any(mentions(factor, node.variable.letter) for factor in factors):
                self.variables.add(node.variable)
                return self._weighted(node.body, (*path, "d", node.variable.letter, *node.frame), factors)
            case Moment(name="E", arguments=(body,)) if not path and not any(map(self._may_be_random, factors)):
                return self._weighted(body, ("d", "P", *node.law), factors)
            case Sum():
                return replace(node, terms=tuple(self.opened(term, path, factors) for term in node.terms))
            case Call(name="trace" | "transpose", arguments=(inside,)):
                return replace(node, arguments=(self.opened(inside, path, factors),))
            case Quotient():
                return replace(node, top=self.opened(node.top, path, (*factors, node.bottom)))
            case Product() if len(places := [k for k, x in enumerate(node.factors) if _has_mean(x)]) == 1:
                before, after = node.factors[: places[0]], node.factors[places[0] + 1 :]
                inner = self.opened(node.factors[places[0]], path, (*factors, *before, *after))
                return replace(node, factors=(*before, inner, *after))
            case Fold(name="sum", limits=(_, Symbol() as last)) if not _ranges_mention(node.body, node.index):
                return replace(node, body=self.opened(node.body, path, (*factors, last)))
        return node

    def _weighted(self, body: Node, path: Written, factors: tuple[Node, ...]) -> Node:
        self.weights.add(path)
        return Product((self.opened(body, path, factors), Quantity(path)))

    def _may_be_random(self, factor: Node) -> bool:
        return not isinstance(factor, Moment) and any(mentions(factor, x.letter) for x in self._known.random)


def _has_mean(node: Node) -> bool:
    return any(isinstance(part, Integral | Moment) for part in walk(node))


def _ranges_mention(node: Node, index: str) -> bool:
    frames = (x.frame if isinstance(x, Integral) else x.law for x in walk(node) if isinstance(x, Integral | Moment))
    return any(index in frame for frame in frames)
