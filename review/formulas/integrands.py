"""Two integrals over one range are equal if their integrands are. The same goes for expectations."""

from dataclasses import replace

from .tree import Comparison, Fold, Integral, Moment, Node, Product, Quantity, Quotient, Sum, Symbol, Written, mentions
from .vocabulary import Vocabulary


def under_the_sign(statement: Node, vocabulary: Vocabulary) -> tuple[Node, Symbol | None] | None:
    """An equation that implies the statement if it holds at every point, and the variable of integration, if any.

    Each integral in which the statement is linear becomes its integrand times one unknown weight.
    """
    if not isinstance(statement, Comparison) or statement.sign != "=":
        return None
    left, right = _Opener(), _Opener()
    sides = left.opened(statement.left), right.opened(statement.right)
    frames = {*left.frames, *right.frames}
    if not left.frames or not right.frames or len(frames) != 1:
        return None
    ((_, variable),) = frames
    moving = [variable] if variable else vocabulary.random
    outer = (*left.outside, *right.outside)
    if any(
        mentions(node, symbol.letter) for node in outer for symbol in moving if variable or not isinstance(node, Moment)
    ):
        return None
    return Comparison("=", *sides), variable


class _Opener:
    def __init__(self) -> None:
        self.frames: list[tuple[Written, Symbol | None]] = []
        self.outside: list[Node] = []  # what must not change from point to point

    def opened(self, node: Node) -> Node:
        match node:
            case Integral():
                self.frames.append((node.frame, node.variable))
                return Product((node.body, Quantity(("d", node.variable.letter))))
            case Moment(name="E", arguments=(body,)):
                self.frames.append((("E",), None))
                return Product((body, Quantity(("d", "P"))))
            case Sum():
                return replace(node, terms=tuple(map(self.opened, node.terms)))
            case Quotient():
                self.outside.append(node.bottom)
                return replace(node, top=self.opened(node.top))
            case Product():
                places = [place for place, factor in enumerate(node.factors) if _is_linear(factor)]
                if len(places) == 1:
                    before, after = node.factors[: places[0]], node.factors[places[0] + 1 :]
                    self.outside += (*before, *after)
                    return replace(node, factors=(*before, self.opened(node.factors[places[0]]), *after))
            case Fold(name="sum", limits=(_, Symbol())) if not _has_moving_range(node):
                return replace(node, body=self.opened(node.body))
        self.outside.append(node)
        return node


def _is_linear(node: Node) -> bool:
    opener = _Opener()
    opener.opened(node)
    return bool(opener.frames)


def _has_moving_range(fold: Fold) -> bool:
    opener = _Opener()
    opener.opened(fold.body)
    return any(fold.index in frame for frame, _ in opener.frames)
