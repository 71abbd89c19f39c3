"""Exact eigenvalues, square roots and ranks.

A rational matrix has its eigenvalues as roots of its characteristic polynomial. With other entries it must be made of
diagonal blocks that are rational or at most 2 by 2.
"""

from fractions import Fraction
from functools import cmp_to_key
from itertools import pairwise
from math import prod

from flint import fmpq, fmpq_mat, fmpz_poly

from ...core.table import CannotTell, Matrix
from .balls import real_roots
from .matrices import determinant, dot, is_semidefinite, is_symmetric
from .reals import Real, Undefined, compare, polynomial_root, power, product, quotient, sign, total

_HALF = Fraction(1, 2)
_IRRATIONAL = "the eigenvalues of a large matrix with irrational entries are out of reach"
_by_size = cmp_to_key(compare)


def extreme_eigenvalue(matrix: Matrix, *, largest: bool) -> Real:
    if not matrix or not is_symmetric(matrix):
        raise Undefined(f"`{'eigmax' if largest else 'eigmin'}` of a matrix that is not symmetric, or is empty")
    ends = [_real_eigenvalues(_part(matrix, places), [-largest])[0] for places in _blocks(matrix)]
    return (max if largest else min)(ends, key=_by_size)


def spectral_radius(matrix: Matrix) -> Real:
    return max((_radius(_part(matrix, places)) for places in _blocks(matrix)), key=_by_size, default=Fraction(0))


def matrix_root(matrix: Matrix) -> Matrix:
    if not is_semidefinite(matrix, strictly=False):
        raise Undefined("`sqrtm` of a matrix that is not psd")
    rows: list[list[Real]] = [[Fraction(0)] * len(matrix) for _ in matrix]
    for places in _blocks(matrix):
        for i, row in zip(places, _root(_part(matrix, places)), strict=True):
            for j, value in zip(places, row, strict=True):
                rows[i][j] = value
    return tuple(map(tuple, rows))


def _blocks(matrix: Matrix) -> list[list[int]]:
    """The sets of indices that reach one another through entries. In their order the matrix is block triangular."""
    places = range(len(matrix))
    reach = [{i, *(j for j in places if matrix[i][j] != 0)} for i in places]
    for k in places:
        reach = [row | reach[k] if k in row else row for row in reach]
    blocks = (tuple(j for j in places if j in reach[i] and i in reach[j]) for i in places)
    return list(map(list, dict.fromkeys(blocks)))


def _part(matrix: Matrix, places: list[int]) -> Matrix:
    return [[matrix[i][j] for j in places] for i in places]


def _mean_and_spread(matrix: Matrix) -> tuple[Real, Real]:
    """The eigenvalues of a 2 by 2 matrix are the first, plus or minus the square root of the second."""
    (a, b), (c, d) = matrix
    half_gap = product(_HALF, total(a, -d))
    return product(_HALF, total(a, d)), total(product(half_gap, half_gap), product(b, c))


def _real_eigenvalues(matrix: Matrix, places: list[int] | None = None) -> list[Real]:
    """The distinct real ones from left to right, or those at the places. A 2 by 2 matrix must have two."""
    if len(matrix) == 1:
        return [matrix[0][0]]
    if len(matrix) == 2:
        mean, spread = _mean_and_spread(matrix)
        both = [total(mean, -power(spread, _HALF)), total(mean, power(spread, _HALF))]
        return [both[place] for place in places or (0, 1)]
    whole = list(map(int, _rational(matrix).charpoly().numer().coeffs()))
    return [polynomial_root(whole, place) for place in places or range(len(real_roots(tuple(whole))))]


def _rational(matrix: Matrix) -> fmpq_mat:
    entries = [fmpq(x.numerator, x.denominator) for row in matrix for x in row if isinstance(x, Fraction)]
    if len(entries) < len(matrix) ** 2:
        raise CannotTell(_IRRATIONAL)
    return fmpq_mat(len(matrix), len(matrix), entries)


def _rational_root(matrix: fmpq_mat) -> Matrix | None:
    """A rational root is a zero of a factor `even(x**2) + x*odd(x**2)` of the minimal polynomial at `x**2`."""
    factors = [factor for factor, _ in matrix.minpoly().numer()(fmpz_poly([0, 0, 1])).factor()[1]]
    # All roots are real, so they are positive where the signs of the coefficients alternate.
    rising = [x for x in factors if all(a * b < 0 for a, b in pairwise(x.coeffs())) or x == fmpz_poly([0, 1])]
    coefficients = prod(rising, start=fmpz_poly([1])).coeffs()
    if len(coefficients) <= matrix.minpoly().degree():
        return None
    even, odd = (sum((matrix**k * x for k, x in enumerate(coefficients[side::2])), matrix * 0) for side in (0, 1))
    return [[Fraction(int(x.p), int(x.q)) for x in row] for row in (-even * odd.inv()).tolist()]


def _radius(matrix: Matrix) -> Real:
    if len(matrix) == 2 and sign(_mean_and_spread(matrix)[1]) < 0:
        return power(determinant(matrix), _HALF)
    if len(matrix) <= 2 or is_symmetric(matrix):
        values = _real_eigenvalues(matrix, [0, -1])
        return max(-values[0], values[-1], key=_by_size)
    # The Kronecker square has the products of two eigenvalues as its own, and `z*conj(z)` is one of them.
    square = [[product(a, b) for a in one for b in other] for one in matrix for other in matrix]
    return power(_real_eigenvalues(square, [-1])[0], _HALF)


def _root(matrix: Matrix) -> Matrix:
    places = range(len(matrix))
    if len(matrix) == 2:  # by the Cayley-Hamilton theorem for the root
        volume = power(determinant(matrix), _HALF)
        size = power(total(matrix[0][0], matrix[1][1], product(Fraction(2), volume)), _HALF)
        shifted = _shifted(matrix, volume)
        return [[quotient(x, size) for x in row] for row in shifted] if sign(size) else matrix
    if len(matrix) > 2:
        if (root := _rational_root(_rational(matrix))) is not None:
            return root
        if any(factor.degree() > 2 for factor, _ in _rational(matrix).minpoly().factor()[1]):
            raise CannotTell("the square root of a matrix with such eigenvalues is out of reach")
    # Newton's form of the polynomial that agrees with the square root at the eigenvalues.
    values = _real_eigenvalues(matrix)
    differences = [power(value, _HALF) for value in values]
    result: Matrix = [[Fraction(0)] * len(matrix)] * len(matrix)
    basis: Matrix = [[Fraction(i == j) for j in places] for i in places]
    for count, value in enumerate(values, 1):
        result = [[total(result[i][j], product(differences[0], basis[i][j])) for j in places] for i in places]
        shifted = _shifted(matrix, -value)
        basis = [[dot(basis[min(i, j)], shifted[max(i, j)]) for j in places] for i in places]
        differences = [
            quotient(total(differences[k + 1], -differences[k]), total(values[k + count], -values[k]))
            for k in range(len(differences) - 1)
        ]
    return result


def _shifted(matrix: Matrix, shift: Real) -> Matrix:
    return [[total(x, shift) if i == j else x for j, x in enumerate(row)] for i, row in enumerate(matrix)]
