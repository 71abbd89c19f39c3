"""Densities such as `p(y|x)`, which are named by their variables, and the product rule that links them."""

from typing import NamedTuple

from .cursor import Cursor, split
from .tree import Node, Quantity, Quotient, Symbol, Written, walk
from .vocabulary import DENSITIES, Vocabulary

_BARS = ("|", r"\mid")


class Density(NamedTuple):
    letter: str
    variables: tuple[Written, ...]
    given: tuple[Written, ...]

    @property
    def joint(self) -> tuple[str, frozenset[Written]]:
        return self.letter, frozenset((*self.variables, *self.given))


def density_in(node: Node) -> Density | None:
    if type(node) is not Quantity or node.written[0] not in DENSITIES or node.written[1:2] != ("(",):
        return None
    cursor = Cursor(node.written[1:])
    variables, *conditions = split(cursor.group(), _BARS)
    if cursor.peek() or len(conditions) > 1 or ";" in node.written:
        return None
    given = split(conditions[0], (",",)) if conditions else ()
    return Density(node.written[0], tuple(split(variables, (",",))), tuple(given))


def by_product_rule(density: Density, vocabulary: Vocabulary) -> Quotient:
    """A conditional density as a quotient of joint ones, which are spelled as the text spells them."""

    def joint(*variables: Written) -> Quantity:
        listed = [text for variable in sorted(variables) for text in (",", *variable)][1:]
        spelled = vocabulary.joints.get((density.letter, frozenset(variables)))
        return Quantity(spelled or (density.letter, "(", *listed, ")"))

    return Quotient(joint(*density.variables, *density.given), joint(*density.given))


def is_product_rule(statement: Node) -> bool:
    """Whether it has just the three densities of that rule."""
    densities = [density_in(part) for part in walk(statement) if isinstance(part, Quantity | Symbol)]
    return len(densities) == 3 and all(densities)
