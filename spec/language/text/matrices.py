"""Block matrices."""

from collections.abc import Callable, Sequence
from functools import reduce

from ..core.functions import filled
from ..core.ranges import same_length
from ..core.terms import ONE, ZERO, Term, make
from . import syntax
from .errors import ExpressionError, Span
from .operations import Operand

_BLOCK_HINT = "write `block([[A, B], [C, D]])`, or `block([x, y])` to join vectors"


def block(node: syntax.Node, operand: Callable[[syntax.Node], Operand]) -> Term:
    if not isinstance(node, syntax.List):
        raise ExpressionError("`block` takes a list that is written out", node.span, _BLOCK_HINT)
    rows = [item.items for item in node.items if isinstance(item, syntax.List)]
    if len(rows) < len(node.items):
        return _joined_vectors(list(map(operand, node.items)))
    return _joined_matrices([list(map(operand, row)) for row in rows], node.span)


def _joined_vectors(items: Sequence[Operand]) -> Term:
    """`block([x, y])`. A number is one entry."""
    for item in items:
        if len(item.numeric().shape) > 1:
            raise item.wrong("a vector or a number", _BLOCK_HINT)
    return _stacked("vstack", [item.term if item.term.shape else make("vector", item.term) for item in items])


def _joined_matrices(rows: Sequence[Sequence[Operand]], span: Span) -> Term:
    """`block([[A, B], [C, D]])`.

    A vector is a column beside a matrix, and otherwise a row. A number is 1 by 1, but 0 fills its place.
    """
    if not rows or not all(rows):
        raise ExpressionError("`block` needs at least one part in each row", span, _BLOCK_HINT)
    cells = [[_as_matrix(item, any(len(x.term.shape) == 2 for x in row)) for item in row] for row in rows]
    lines = []
    for row, parts in zip(rows, cells, strict=True):
        height = next((part.shape[0] for part in parts if part is not ZERO), ONE)
        blocks = []
        for place, (item, part) in enumerate(zip(row, parts, strict=True)):
            if part is ZERO:
                above = (other[place] for other in cells if len(other) == len(parts) and other[place] is not ZERO)
                part = filled([height, next((other.shape[1] for other in above), ONE)])
            if not same_length(part.shape[0], height):
                raise item.wrong(f"a block with {height} rows", "the blocks in one row need the same number of rows")
            blocks.append(part)
        lines.append(_stacked("hstack", blocks))
        if not same_length(lines[-1].shape[1], lines[0].shape[1]):
            message = f"this row of blocks has {lines[-1].shape[1]} columns, and the first has {lines[0].shape[1]}"
            raise ExpressionError(message, (row[0].span[0], row[-1].span[1]), "every row needs the same width")
    return _stacked("vstack", lines)


def _as_matrix(item: Operand, is_beside_matrix: bool) -> Term:
    term, one = item.numeric(), make("vector", ONE)
    if not term.shape:
        return ZERO if term is ZERO else make("scale", term, make("eye", ONE))
    if len(term.shape) == 1:
        return make("outer", term, one) if is_beside_matrix else make("outer", one, term)
    return item.table()


def _stacked(op: str, parts: Sequence[Term]) -> Term:
    return reduce(lambda rest, part: make(op, part, rest), reversed(parts))
