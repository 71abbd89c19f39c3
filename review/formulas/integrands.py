"""Two integrals over one range are equal if their integrands are. The same goes for expectations."""

from dataclasses import replace
from itertools import chain

from .cursor import normalised
from .densities import density_in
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

Path = tuple[Written, ...]


def under_the_sign(statement: Node, vocabulary: Vocabulary) -> tuple[Node, set[Symbol]] | None:
    """An equation that implies the statement if it holds at every point, and the variables of integration.

    Each integral in which the statement is linear becomes its integrand times an unknown weight. That is the same for
    integrals over the same range.
    """
    if not isinstance(statement, Comparison) or statement.sign != "=":
        return None
    sides = _inside_equal_calls(statement.left, statement.right)
    openers = _Opener(vocabulary), _Opener(vocabulary)
    left, right = (opener.opened(side, (), ()) for opener, side in zip(openers, sides, strict=True))
    if not openers[0].weights or openers[0].weights != openers[1].weights:
        return None
    return Comparison("=", *_cancelled(left, right)), openers[0].variables


def is_weight(key: Node) -> bool:
    """No quantity of a text starts with two letters."""
    return type(key) is Quantity and key.written[0] == "d" and key.written[1].isalpha()


def _cancelled(left: Node, right: Node) -> tuple[Node, Node]:
    """Without the weights and densities that are factors of both sides."""
    for factor in [x for x in walk(left) if is_weight(x) or density_in(x)]:
        if (first := _without(left, factor)) and (second := _without(right, factor)):
            left, right = first, second
    return left, right


def _without(node: Node, factor: Node) -> Node | None:
    if not isinstance(node, Product):
        return None
    for place, part in enumerate(node.factors):
        rest = _without(part, factor)
        if rest or part == factor:
            kept = (*node.factors[:place], *((rest,) if rest else ()), *node.factors[place + 1 :])
            return kept[0] if len(kept) == 1 else replace(node, factors=kept)
    return None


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

    def opened(self, node: Node, path: Path, factors: tuple[Node, ...]) -> Node:
        """`path` spells the integrals around the node, and `factors` multiply it from outside."""
        match _as_integral(node):
            case Integral(variable=x) as integral if not any(mentions(factor, x.letter) for factor in factors):
                self.variables.add(x)
                return self._weighted(integral.body, (*path, _measure(integral)), factors)
            case Moment(name="E", arguments=(body,), law=law) if not path and not any(
                map(self._may_be_random, factors)
            ):
                return self._weighted(body, (("d", "P", *law),), factors)
        match node:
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

    def _weighted(self, body: Node, path: Path, factors: tuple[Node, ...]) -> Node:
        *outer, own = path
        is_rectangle = not any(x[1] in own or own[1] in x for x in outer)
        weight = own if is_rectangle else tuple(chain(*path))  # weights commute, which is Fubini's theorem
        self.weights.add(weight)
        return Product((self.opened(body, path, factors), Quantity(weight)))

    def _may_be_random(self, factor: Node) -> bool:
        return not isinstance(factor, Moment) and any(mentions(factor, x.letter) for x in self._known.random)


def _as_integral(node: Node) -> Node:
    """A mean under a density `q(x)` is the integral of its product with that, over all `x`."""
    if isinstance(node, Moment) and node.name == "E" and len(node.arguments) == 1 and node.law:
        weight = Quantity(normalised(node.law))
        if (density := density_in(weight)) and len(density.variables) == len(density.variables[0]) == 1:
            return Integral(node.written, Symbol(*density.variables[0]), (), (), Product((weight, *node.arguments)))
    return node


def _measure(integral: Integral) -> Written:
    """The set that bears the variable's own letter, as `Θ` does for `θ`, is by custom the set of all its values."""
    x = integral.variable
    region = integral.region
    named = set(region) - {"_", "{", "}", r"\mathcal"}
    is_whole = x.is_plain and x.letter.islower() and named <= {x.letter.upper()} and not integral.limits
    return ("d", x.letter, *x.marks, *x.subscript, *(() if is_whole else region))


def _has_mean(node: Node) -> bool:
    return any(isinstance(part, Integral | Moment) for part in walk(node))


def _ranges_mention(node: Node, index: str) -> bool:
    regions = (x.region if isinstance(x, Integral) else x.law for x in walk(node) if isinstance(x, Integral | Moment))
    return any(index in region for region in regions)
