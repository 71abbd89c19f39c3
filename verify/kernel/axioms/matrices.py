"""Axioms about inverses, determinants and definiteness. The laws of sums and products are in the normal form."""

from functools import reduce

from ....spec.language.core.algebra import and_, build, eq, implies, ne, or_
from ....spec.language.core.ranges import same_length
from ....spec.language.core.terms import ONE, ZERO, Term, make
from ..errors import require
from ..goals import Goal
from .schemas import Matrix, Number, RealVector, Square, Vector, axiom, witness


def times(*arrays: Term) -> Term:
    def pair(left: Term, right: Term) -> Term:
        require(same_length(left.shape[-1], right.shape[0]), "the inner lengths differ")
        return make("matmul", left, right)

    return reduce(pair, arrays)


def _det(matrix: Term) -> Term:
    return make("det", matrix)


def _symmetric(matrix: Term) -> Term:
    return eq(matrix, build("transpose", matrix))


@axiom
def inverse(a: Square) -> Goal:
    inverted, unit = make("inv", a), make("eye", a.shape[0])
    return Goal((ne(_det(a), 0),), and_(eq(times(a, inverted), unit), eq(times(inverted, a), unit)))


@axiom
def det_of_product(a: Square, b: Square) -> Goal:
    return Goal((), eq(_det(times(a, b)), _det(a) * _det(b)))


@axiom
def det_of_transpose(a: Square) -> Goal:
    return Goal((), eq(_det(build("transpose", a)), _det(a)))


@axiom
def det_of_identity(a: Square) -> Goal:
    return Goal((), eq(_det(make("eye", a.shape[0])), 1))


@axiom
def det_of_multiple(c: Number, a: Square) -> Goal:
    return Goal((a.shape[0] >= 1,), eq(_det(make("scale", c, a)), c ** a.shape[0] * _det(a)))


@axiom
def commuted_det(a: Matrix, b: Matrix) -> Goal:
    """Sylvester's identity."""
    first, second = (make("add", make("eye", x.shape[0]), times(x, y)) for x, y in ((a, b), (b, a)))
    return Goal((), eq(_det(first), _det(second)))


@axiom
def one_by_one(a: Square) -> Goal:
    require(a.shape[0] is ONE, "the matrix is not 1 by 1")
    return Goal((), eq(a, make("scale", make("trace", a), make("eye", ONE))))


@axiom
def squared_length(y: Vector) -> Goal:
    return Goal((), and_(times(y, y) >= 0, implies(times(y, y) <= 0, eq(y, make("scale", ZERO, y)))))


@witness
def null_vector(y: RealVector, a: Square) -> Term:
    return or_(ne(_det(a), 0), and_(times(y, y) > 0, eq(times(a, y), make("scale", ZERO, y))))


@axiom
def semidefinite(a: Square, y: Vector) -> Goal:
    return Goal((make("psd", a),), and_(_symmetric(a), times(y, a, y) >= 0))


@axiom
def semidefinite_det(a: Square) -> Goal:
    return Goal((make("psd", a),), _det(a) >= 0)


@axiom
def trace_of_square(a: Square, w: Matrix, b: Square) -> Goal:
    """It is the sum of the squared entries of `sqrt(a) @ w @ sqrt(b)`."""
    square, image = make("trace", times(build("transpose", w), a, w, b)), times(a, w, b)
    vanishes = implies(square <= 0, eq(image, make("scale", ZERO, image)))
    return Goal((make("psd", a), make("psd", b)), and_(square >= 0, vanishes))


@witness
def negative_direction(y: RealVector, a: Square) -> Term:
    return or_(make("psd", a), implies(_symmetric(a), times(y, a, y) < 0))


@axiom
def definite(a: Square) -> Goal:
    return Goal((), eq(make("pd", a), and_(make("psd", a), ne(_det(a), 0))))
