"""Linear algebra over exact reals. A matrix is a sequence of rows."""

from collections.abc import Sequence
from fractions import Fraction

from ...core.table import Matrix
from .reals import Real, Undefined, compare, product, quotient, sign, total


def dot(left: Sequence[Real], right: Sequence[Real]) -> Real:
    return total(*(product(a, b) for a, b in zip(left, right, strict=True)))


def determinant(matrix: Matrix) -> Real:
    rows = [list(row) for row in matrix]
    result: Real = Fraction(1)
    for column in range(len(rows)):
        pivot = _pivot(rows, column)
        if pivot is None:
            return Fraction(0)
        rows[column], rows[pivot] = rows[pivot], rows[column]
        result = product(result, rows[column][column] if pivot == column else -rows[column][column])
        _eliminate(rows, column, range(column + 1, len(rows)))
    return result


def inverse(matrix: Matrix) -> tuple[tuple[Real, ...], ...]:
    size = len(matrix)
    rows = [[*row, *(Fraction(i == j) for j in range(size))] for i, row in enumerate(matrix)]
    for column in range(size):
        pivot = _pivot(rows, column)
        if pivot is None:
            raise Undefined("the inverse of a singular matrix")
        rows[column], rows[pivot] = rows[pivot], rows[column]
        _eliminate(rows, column, [row for row in range(size) if row != column])
    return tuple(tuple(quotient(value, row[i]) for value in row[size:]) for i, row in enumerate(rows))


def rank(matrix: Matrix) -> int:
    rows, count = [list(row) for row in matrix], 0
    while rows and rows[0]:
        if (pivot := _pivot(rows, 0)) is not None:
            rows[0], rows[pivot] = rows[pivot], rows[0]
            _eliminate(rows, 0, range(1, len(rows)))
            rows, count = rows[1:], count + 1
        rows = [row[1:] for row in rows]
    return count


def is_symmetric(matrix: Matrix) -> bool:
    return not any(compare(matrix[i][j], matrix[j][i]) for i in range(len(matrix)) for j in range(i))


def is_semidefinite(matrix: Matrix, *, strictly: bool) -> bool:
    """Symmetric, with Schur complements whose pivots are never negative."""
    size = len(matrix)
    if not is_symmetric(matrix):
        return False
    rows = [list(row) for row in matrix]
    for k in range(size):
        side = sign(rows[k][k])
        if side < 0 or (side == 0 and (strictly or any(map(sign, rows[k][k + 1 :])))):
            return False
        if side:
            _eliminate(rows, k, range(k + 1, size))
    return True


def _pivot(rows: Matrix, column: int) -> int | None:
    return next((row for row in range(column, len(rows)) if sign(rows[row][column])), None)


def _eliminate(rows: list[list[Real]], column: int, targets: Sequence[int]) -> None:
    for row in targets:
        factor = quotient(-rows[row][column], rows[column][column])
        if factor != 0:
            rows[row] = [total(a, product(factor, b)) for a, b in zip(rows[row], rows[column], strict=True)]
            rows[row][column] = Fraction(0)
