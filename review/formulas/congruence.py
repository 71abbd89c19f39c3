"""One operator at equal arguments has equal values, whatever the operator is."""

from .cursor import Cursor, outside, split
from .parser import is_letter, parse
from .tree import Comparison, Matrix, Node, Quantity, Symbol, Unreadable, Written
from .vocabulary import DENSITIES, Vocabulary

_RELATIONS = ("=", "<", "≤", ">", "≥")
_SEPARATORS = (",", ";", *_RELATIONS)


def equal_arguments(statement: Node, vocabulary: Vocabulary) -> tuple[Node, set[Symbol]] | None:
    """An equation that implies the statement, and the letters that the operator may bind."""
    if not isinstance(statement, Comparison) or statement.sign != "=":
        return None
    if type(statement.left) is not Quantity or type(statement.right) is not Quantity:
        return None
    (head, first), (other_head, second) = _applied(statement.left.written), _applied(statement.right.written)
    marks = _separators(first)
    is_density = head[:1] and head[0] in DENSITIES and not set(marks) & set(_RELATIONS)
    if not head or head != other_head or marks != _separators(second) or is_density:
        return None
    try:
        sides = [tuple(parse(texts, vocabulary) for texts in split(side, _SEPARATORS)) for side in (first, second)]
    except Unreadable:
        return None
    bound = {Symbol(text) for text in head[head.index("_") :] if is_letter(text)} if "_" in head else set()
    return Comparison("=", *(Matrix(1, side) for side in sides)), bound


def _applied(written: Written) -> tuple[Written, Written]:
    """A name with its scripts, and what stands in the one bracket after it. Nothing, for any other form."""
    cursor = Cursor(written)
    if cursor.take() in (r"\mathcal", r"\mathbb"):
        cursor.group()
    cursor.scripts()
    head = written[: cursor.position]
    inside = cursor.group() if cursor.peek() == "(" else ()
    return (head, inside) if inside and not cursor.peek() else ((), ())


def _separators(inside: Written) -> list[str]:
    return [text for text in outside(inside) if text in _SEPARATORS]
