"""Inverses and determinants. A proof called `regular` shows that a determinant is not zero."""

from .....spec.language.core.algebra import eq, mul, ne
from .....spec.language.core.terms import ONE, ZERO, Term, make
from ....kernel.proof import Proof
from ....toolkit.equations import Equation
from ....toolkit.sequents import assumed, conditional, hence
from ....toolkit.steps import axiom
from .equality import by_witness, combined, equal, mapped, plus, scaled, times, trace, transposed, zero_like


def det(term: Term) -> Term:
    """A number is its own determinant."""
    return make("det", term) if term.shape else term


def eye_like(matrix: Term) -> Term:
    return make("eye", matrix.shape[0])


def inverse_products(matrix: Term, regular: Proof) -> tuple[Equation, Equation]:
    """`inv(A) @ A` and `A @ inv(A)` are the identity."""
    inverse, unit, law = make("inv", matrix), eye_like(matrix), axiom("inverse", matrix)
    return equal(times(inverse, matrix), unit, regular, law), equal(times(matrix, inverse), unit, regular, law)


def cancelled(matrix: Term, regular: Proof, rest: Term, zero: Equation) -> Equation:
    """From `matrix @ rest == 0`, that `rest == 0`."""
    undone = mapped(lambda x: times(make("inv", matrix), x), zero)
    unit = mapped(lambda x: times(x, rest), inverse_products(matrix, regular)[0])
    return combined(rest, zero_like(rest), undone, (-1, unit))


def unique_inverse(matrix: Term, regular: Proof, other: Term, product: Equation) -> Equation:
    """From `matrix @ other == eye`, that `inv(matrix) == other`."""
    inverse = make("inv", matrix)
    unit = mapped(lambda x: times(x, other), inverse_products(matrix, regular)[0])
    return combined(inverse, other, unit, (-1, mapped(lambda x: times(inverse, x), product)))


def symmetric_inverse(matrix: Term, regular: Proof, symmetry: Equation) -> Equation:
    """From `A == A.T`, that `inv(A) == inv(A).T`."""
    other = transposed(make("inv", matrix))
    parts = mapped(lambda x: times(x, other), symmetry), mapped(transposed, inverse_products(matrix, regular)[0])
    return unique_inverse(matrix, regular, other, combined(times(matrix, other), eye_like(matrix), *parts))


def null_equation(matrix: Term, vector: Term) -> Equation:
    """The hypothesis that `trivial_kernel` removes."""
    return Equation(times(matrix, vector), zero_like(vector), assumed(eq(times(matrix, vector), zero_like(vector))))


def trivial_kernel(matrix: Term, vector: Term, zero: Equation) -> Proof:
    """The matrix is regular, if `vector == 0` follows from `null_equation` for a variable that is otherwise free."""
    length = combined(times(vector, vector), ZERO, mapped(lambda x: times(vector, x), zero))
    hypothesis = null_equation(matrix, vector).proof.goal.conclusion
    return by_witness(ne(det(matrix), 0), "null_vector", vector, [matrix], length.proof, cases=[hypothesis])


def det_of_identity(length: Term) -> Equation:
    unit = make("eye", length)
    return equal(det(unit), ONE, axiom("det_of_identity", unit))


def det_of_product(left: Term, right: Term) -> Equation:
    return equal(det(times(left, right)), det(left) * det(right), axiom("det_of_product", left, right))


def det_of_transpose(matrix: Term) -> Equation:
    return equal(det(transposed(matrix)), det(matrix), axiom("det_of_transpose", matrix))


def det_of_multiple(factor: Term, matrix: Term, not_empty: Proof) -> Equation:
    law = axiom("det_of_multiple", factor, matrix)
    return equal(det(make("scale", factor, matrix)), factor ** matrix.shape[0] * det(matrix), not_empty, law)


def det_of_inverse(matrix: Term, regular: Proof) -> Equation:
    """`det(inv(A))*det(A) == 1`."""
    product = det_of_product(make("inv", matrix), matrix)
    unit = mapped(det, inverse_products(matrix, regular)[0])
    return combined(product.after, ONE, (-1, product), unit, det_of_identity(matrix.shape[0]))


def regular_inverse(matrix: Term, regular: Proof) -> Proof:
    value = det(make("inv", matrix))
    absurd = combined(
        ZERO, ONE, det_of_inverse(matrix, regular), (-det(matrix), equal(value, ZERO, assumed(eq(value, 0))))
    )
    return hence(ne(value, 0), conditional(absurd.proof, eq(value, 0)))


def one_by_one(matrix: Term) -> Equation:
    return equal(matrix, make("scale", make("trace", matrix), make("eye", ONE)), axiom("one_by_one", matrix))


def trace_of_product(*matrices: Term) -> Equation:
    """For 1 by 1 matrices, it is the product of the traces."""
    count, product = make("trace", make("eye", ONE)), mul(*map(trace, matrices))
    multiple = mapped(lambda *factors: trace(times(*factors)), *map(one_by_one, matrices))
    return combined(multiple.before, product, multiple, (product, equal(count, ONE, axiom("fixed_size", count))))


def det_of_one_by_one(matrix: Term) -> Equation:
    value = make("trace", matrix)
    multiple = det_of_multiple(value, make("eye", ONE), hence(ONE >= 1))
    return combined(det(matrix), value, mapped(det, one_by_one(matrix)), multiple, (value, det_of_identity(ONE)))


def commuted_det(left: Term, right: Term) -> Equation:
    """`det(eye + U @ V) == det(eye + V @ U)`, and for vectors `det(eye + outer(u, v)) == 1 + v @ u`."""
    if len(left.shape) == 2:
        first, second = (det(plus(eye_like(a), times(a, b))) for a, b in ((left, right), (right, left)))
        return equal(first, second, axiom("commuted_det", left, right))
    one, unit, outer = make("vector", ONE), make("eye", ONE), make("outer", left, right)
    column, row = make("outer", left, one), make("outer", one, right)
    length, count = (equal(x, ONE, axiom("fixed_size", x)) for x in (times(one, one), make("trace", unit)))
    widened = mapped(lambda x: det(plus(eye_like(left), scaled(x, outer))), length)
    small = det_of_one_by_one(plus(unit, times(row, column)))
    parts = (-1, widened), commuted_det(column, row), small, count, (times(right, left), length)
    return combined(det(plus(eye_like(left), outer)), 1 + times(right, left), *parts)
