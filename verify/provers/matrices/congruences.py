"""Squares that can be read off a term as it is written: sums, multiples and congruences of psd matrices."""

from collections.abc import Sequence

from ....spec.language.core.terms import Term
from .coefficients import UNIT, Ratio
from .squares import Square, Weight, plain
from .to_numbers import Reader
from .words import Matrix, identity

_Factor = tuple[Term, bool]  # and whether it is transposed


def evident_squares(reader: Reader, weights: Sequence[Weight], term: Term) -> list[Square] | None:
    """A candidate certificate, in which the signs of the coefficients have not been looked at."""
    matrix = reader.matrix(term)
    if matrix.rows is not matrix.columns:
        return None
    if (known := _known(reader, weights, matrix)) is not None:
        return known
    if term in reader.definitions:
        return evident_squares(reader, weights, reader.definitions[term].after)
    if term.op == "add":
        parts = [evident_squares(reader, weights, part) for part in term.args]
        return None if any(part is None for part in parts) else [square for part in parts for square in part or ()]
    scale, factors = _factors(reader, term, False)
    if factors == [(term, False)]:
        return None
    matrices = [reader.transpose(reader.matrix(x)) if flipped else reader.matrix(x) for x, flipped in factors]
    root = identity(matrix.rows)
    while True:
        middle = identity(root.rows)
        for factor in matrices:
            middle @= factor
        inner = _known(reader, weights, middle)
        if inner is None and len(factors) == 1:
            inner = evident_squares(reader, weights, factors[0][0])
        if inner is not None:
            return [Square(square.coefficient * scale, square.weight, square.root @ root) for square in inner]
        first, last = reader.transpose(matrices[0]), matrices[-1]
        if len(factors) < 2 or first.rows is not last.rows or not reader.is_zero(first - last):
            return None
        root, factors, matrices = last @ root, factors[1:-1], matrices[1:-1]


def _known(reader: Reader, weights: Sequence[Weight], matrix: Matrix) -> list[Square] | None:
    one = identity(matrix.rows)
    for weight in weights:
        if weight.matrix.rows is matrix.rows and reader.is_zero(matrix - weight.matrix):
            return [Square(UNIT, weight, one)]
    return [Square(matrix.terms[""], plain(matrix.rows), one)] if list(matrix.terms) == [""] else None


def _factors(reader: Reader, term: Term, flipped: bool) -> tuple[Ratio, list[_Factor]]:
    """`reader.matrix(term)`, or its transpose, as a number times a chain of factors."""
    args = term.args
    if term.op == "scale":
        scale, factors = _factors(reader, args[1], flipped)
        return scale * reader.scalar(args[0]), factors
    if term.op in ("transpose", "trace"):
        return _factors(reader, args[0], flipped != (term.op == "transpose" and len(term.shape) == 2))
    if term.op not in ("matmul", "outer"):
        return UNIT, [(term, flipped)]
    chain = [(args[0], False), (args[1], term.op == "outer")]
    if term.op == "matmul" and len(args[0].shape) == 1:
        chain = [(args[1], True), (args[0], False)] if term.shape else [(args[0], True), (args[1], False)]
    (a, left), (b, right) = (_factors(reader, x, own != flipped) for x, own in (chain[::-1] if flipped else chain))
    return a * b, left + right
