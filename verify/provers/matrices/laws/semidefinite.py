"""The cone of psd matrices, and the semi-inner products that they define. A number is psd if it is not negative."""

from collections.abc import Mapping, Sequence
from itertools import combinations, product
from typing import NamedTuple

from .....spec.language.core.algebra import add, eq, implies, mul, ne, substitute
from .....spec.language.core.binders import fresh
from .....spec.language.core.terms import TRUE, ZERO, Operand, Term, as_term, make
from ....kernel.proof import Proof
from ....toolkit.equations import Equation, unchanged
from ....toolkit.library import lemma
from ....toolkit.sequents import assumed, conditional, hence
from ....toolkit.signs import UNIT, Positive, by_refutation, denial, square, supposed, weighted_sum, zero_square
from ....toolkit.steps import axiom, instance
from ....toolkit.unknowns import unknown
from .equality import (
    by_witness,
    combined,
    equal,
    mapped,
    moved,
    plus,
    reverse,
    scaled,
    times,
    trace,
    transported,
    transposed,
    zero_like,
)
from .inverses import (
    cancelled,
    det,
    det_of_identity,
    det_of_transpose,
    eye_like,
    inverse_products,
    null_equation,
    regular_inverse,
)

Gram = Mapping[tuple[int, int], Equation]  # for i <= j, the inner product of two elements and its value


def stated(proof: Proof) -> Positive:
    """From a proof of `psd(A)` or `pd(A)`."""
    (matrix,) = proof.goal.conclusion.args
    if proof.goal.conclusion.op == "psd":
        return Positive(matrix, proof)
    law = axiom("definite", matrix)
    return Positive(matrix, hence(make("psd", matrix), proof, law), hence(ne(det(matrix), 0), proof, law))


def definite(known: Positive, regular: Proof) -> Proof:
    return hence(make("pd", known.term), known.proof, regular, axiom("definite", known.term))


def symmetry(known: Positive) -> Equation:
    matrix = known.term
    if not matrix.shape or matrix.op == "eye":
        return combined(matrix, transposed(matrix))
    law = axiom("semidefinite", matrix, unknown("any vector", "real", matrix.shape[:1]))
    return equal(matrix, transposed(matrix), known.proof, law)


def form_at(known: Positive, vector: Term) -> Positive:
    """`y @ A @ y >= 0`."""
    if not vector.shape:
        return weighted_sum([(known, square(vector))])
    form = times(vector, known.term, vector)
    if known.term.op == "eye":
        return Positive(form, hence(form >= 0, axiom("squared_length", vector)))
    return Positive(form, hence(form >= 0, known.proof, axiom("semidefinite", known.term, vector)))


def new_vector(matrix: Term) -> Term:
    return fresh("y", "real", matrix.shape[-1:])


def by_form(symmetric: Equation, vector: Term, sign: Proof) -> Positive:
    """`A` is psd, from `A == A.T` and `y @ A @ y >= 0` for a variable `y` that is otherwise free."""
    matrix = symmetric.before
    return Positive(
        matrix, by_witness(make("psd", matrix), "negative_direction", vector, [matrix], symmetric.proof, sign)
    )


def sign_of_form(claim: Term, vector: Term) -> Term:
    """What `psd(A)` or `pd(A)` says of the quadratic form at a vector."""
    form = times(vector, claim.args[0], vector)
    return form >= 0 if claim.op == "psd" else implies(times(vector, vector) > 0, form > 0)


def by_definition(claim: Term, symmetric: Equation, vector: Term, sign: Proof) -> Proof:
    """`psd(A)` or `pd(A)`, from `A == A.T` and `sign_of_form` at a variable that is otherwise free."""
    if claim.op == "psd":
        return by_form(symmetric, vector, sign).proof
    matrix = symmetric.before
    form, null = times(vector, matrix, vector), null_equation(matrix, vector)
    at_zero = combined(form, ZERO, mapped(lambda x: times(vector, matrix, x), zero_length(vector)))
    at_null = combined(form, ZERO, mapped(lambda x: times(vector, x), null))
    weak = hence(form >= 0, sign, conditional(at_zero.proof), conditional(order(form)))
    regular = by_witness(ne(det(matrix), 0), "null_vector", vector, [matrix], sign, conditional(at_null.proof))
    return definite(by_form(symmetric, vector, weak), regular)


def order(number: Term) -> Proof:
    """Assuming that it is positive, a number is at least 0."""
    return by_refutation(number >= 0, [denial(number)], [supposed(number, strict=True)])


def zero_length(vector: Term) -> Equation:
    """Assuming `y @ y <= 0`, that `y == 0`."""
    return equal(vector, zero_like(vector), assumed(times(vector, vector) <= 0), axiom("squared_length", vector))


def identity(length: Term) -> Positive:
    unit = make("eye", length)
    y = new_vector(unit)
    known = by_form(combined(unit, transposed(unit)), y, axiom("squared_length", y))
    return known._replace(regular=transported(hence(TRUE), lambda x: ne(x, 0), reverse(det_of_identity(length))))


def sandwich(middle: Term, root: Term) -> Term:
    """`W.T @ G @ W`. With a number in the middle, a vector `W` is a row."""
    if root.shape and not middle.shape:
        return scaled(middle, make("outer", root, root))
    return times(transposed(root), middle, root)


def congruent(known: Positive, root: Term) -> Positive:
    """`sandwich(G, W)` is psd."""
    matrix = sandwich(known.term, root)
    if not matrix.shape:
        return form_at(known, root)
    y = new_vector(matrix)
    symmetric = combined(matrix, transposed(matrix), mapped(lambda x: sandwich(x, root), symmetry(known)))
    return by_form(symmetric, y, form_at(known, times(root, y)).proof)


def conic_sum(pairs: Sequence[tuple[Positive, Positive]], like: Term) -> Positive:
    """A sum of psd terms with coefficients that are not negative. `like` gives the shape of an empty sum."""
    if not like.shape:
        return weighted_sum(pairs)
    matrix = plus(*(scaled(factor.term, part.term) for factor, part in pairs)) if pairs else zero_like(like)
    y = new_vector(matrix)
    symmetric = combined(matrix, transposed(matrix), *((factor.term, symmetry(part)) for factor, part in pairs))
    return by_form(symmetric, y, weighted_sum([(factor, form_at(part, y)) for factor, part in pairs]).proof)


def inverted(known: Positive, regular: Proof) -> Positive:
    """The inverse of a pd matrix is pd."""
    matrix, inverse = known.term, make("inv", known.term)
    unit = mapped(lambda x: times(transposed(x), inverse), inverse_products(matrix, regular)[1])
    turned = mapped(lambda x: times(transposed(inverse), x, inverse), symmetry(known))
    both = congruent(known, inverse)
    result = moved(both, combined(both.term, inverse, turned, unit))
    return result._replace(regular=regular_inverse(matrix, regular))


def nonnegative_trace(known: Positive) -> Positive:
    if not known.term.shape:
        return known
    sign = InnerProduct(known, identity(known.term.shape[0])).square(eye_like(known.term))
    return Positive(trace(known.term), hence(trace(known.term) >= 0, sign.proof))


def nonnegative_det(known: Positive) -> Proof:
    return hence(det(known.term) >= 0, known.proof, axiom("semidefinite_det", known.term))


def below_trace(known: Positive) -> Positive:
    """`trace(A)*eye - A` is psd: its form at `y` is the trace of `A` times the psd `(y @ y)*eye - outer(y, y)`."""
    unit, y, z = eye_like(known.term), new_vector(known.term), new_vector(known.term)
    across, matrix = (
        plus(scaled(times(y, y), unit), -make("outer", y, y)),
        plus(scaled(trace(known.term), unit), -known.term),
    )
    bound = InnerProduct(identity(unit.shape[0]), UNIT).cauchy_schwarz([y, z])
    sign = InnerProduct(known, by_form(combined(across, transposed(across)), z, bound)).square(unit)
    return by_form(combined(matrix, transposed(matrix), (-1, symmetry(known))), y, sign.proof)


def commuting_product(first: Positive, second: Positive, commute: Equation, not_empty: Proof) -> Positive:
    a, b = first.term, second.term
    law = lemma("commuting-psd-product", {"n": a.shape[0], "A": a, "B": b})
    needs = first.proof, second.proof, combined(times(a, b), times(b, a), commute).proof, not_empty
    return Positive(times(a, b), hence(make("psd", times(a, b)), *needs, law))


def superadditive_det(first: Positive, second: Positive, not_empty: Proof) -> Proof:
    """`det(A + B) >= det(A) + det(B)`."""
    a, b = first.term, second.term
    law = lemma("minkowski-determinant", {"n": a.shape[0], "A": a, "B": b})
    return hence(det(plus(a, b)) >= det(a) + det(b), first.proof, second.proof, not_empty, law)


class InnerProduct(NamedTuple):
    """`trace(U.T @ G @ V @ H)` for psd `G` and `H`. For vectors `H` is the number 1, and for numbers `G` is too."""

    left: Positive
    right: Positive

    def of(self, first: Term, second: Term) -> Term:
        return _inner(first, second, self.left.term, self.right.term)

    def square(self, element: Term) -> Positive:
        if len(element.shape) < 2:
            return form_at(self.left, element)
        value = self.of(element, element)
        return Positive(value, hence(value >= 0, self._trace_law(element)))

    def vanishing(self, element: Term) -> Equation:
        """Assuming that the square of `W` is not positive, `G @ W @ H == 0`."""
        image, small = times(self.left.term, element, self.right.term), assumed(self.of(element, element) <= 0)
        if not element.shape:
            return zero_square(element)
        if len(element.shape) == 2:
            return equal(image, zero_like(image), small, self._trace_law(element))
        if self.left.term.op == "eye":
            zero = zero_length(element)
            return combined(
                image, zero_like(image), equal(*zero[:2], hence(times(element, element) <= 0, small), zero.proof)
            )
        own, length = equal(self.of(element, element), ZERO, small, self.square(element).proof), times(image, image)
        gram = {
            (0, 0): unchanged(self.of(image, image)),
            (0, 1): combined(self.of(image, element), length),
            (1, 1): own,
        }
        bound = hence(mul(length, length) <= 0, self.cauchy_schwarz([image, element], gram))
        return equal(
            image, zero_like(image), hence(length <= 0, bound, zero_square(length).proof), zero_length(image).proof
        )

    def zero(self, element: Term) -> Equation:
        """Assuming that the square of `W` is not positive, and with pd `G` and `H`, `W == 0`."""
        zero, (left, right) = self.vanishing(element), self
        if left.regular:
            zero = cancelled(left.term, left.regular, times(element, right.term), zero)
        if right.regular:
            turned = transposed(right.term)
            regular = transported(right.regular, lambda x: ne(x, 0), reverse(det_of_transpose(right.term)))
            zero = mapped(transposed, cancelled(turned, regular, transposed(element), mapped(transposed, zero)))
        return combined(element, zero_like(element), zero)

    def cauchy_schwarz(self, elements: Sequence[Term], gram: Gram | None = None) -> Proof:
        """`m**2 <= a*b`, for the values in the Gram matrix of two elements."""
        form = _GramForm(self, elements, gram)
        (a, m), (_, b) = form.entries
        gap = a * b - m**2
        excess = denial(gap)
        products: list[list[Positive | Term]] = [[form.at([b, -m]), m], [form.at([-m, a])], [form.at([1, -m]), excess]]
        products += [[supposed(2), excess, excess], [supposed(2), excess, form.at([1, 0]), form.at([0, 1])]]
        return form.result(m**2 <= a * b, by_refutation(gap >= 0, *products))

    def gram_determinant(self, elements: Sequence[Term], gram: Gram | None = None) -> Proof:
        """The determinant of the Gram matrix of three elements is not negative."""
        form = _GramForm(self, elements, gram)
        g = form.entries
        adjugate = [
            [g[i - 2][j - 2] * g[i - 1][j - 1] - g[i - 2][j - 1] * g[i - 1][j - 2] for j in range(3)] for i in range(3)
        ]
        volume = add(*map(mul, g[0], adjugate[0]))
        minors = []
        for k, (i, j) in enumerate(list(combinations(range(3), 2))[::-1]):
            pair = {(0, 0): form.gram[i, i], (0, 1): form.gram[i, j], (1, 1): form.gram[j, j]}
            minors.append(form.given(adjugate[k][k], self.cauchy_schwarz([elements[i], elements[j]], pair)))
        excess = denial(volume)
        products: list[list[Positive | Term]] = [[excess, excess], [excess, minors[0], form.at([1, 0, 0])]]
        for k in (1, 2):
            products.append([form.at([row[0] - g[0][k] / 2 * row[k] for row in adjugate])])
            products += [[excess, minors[0]], [excess, minors[k], g[0][k] / 2]]
        return form.result(volume >= 0, by_refutation(volume >= 0, *products))

    def _trace_law(self, element: Term) -> Proof:
        law = axiom("trace_of_square", self.left.term, element, self.right.term)
        return hence(law.goal.conclusion, self.left.proof, self.right.proof, law)


def _inner(first: Term, second: Term, left: Term, right: Term) -> Term:
    return trace(times(transposed(first), left, second, right))


class _GramForm:
    """The quadratic form of a Gram matrix, with a variable for each entry so that certificates stay small."""

    def __init__(self, space: InnerProduct, elements: Sequence[Term], gram: Gram | None) -> None:
        places = range(len(elements))
        pairs = [(i, j) for i in places for j in places if i <= j]
        self.gram = gram or {(i, j): unchanged(space.of(elements[i], elements[j])) for i, j in pairs}
        self.entries = [[unknown(f"gram {min(i, j)} {max(i, j)}") for j in places] for i in places]
        self._space, self._elements = space, elements
        self._values = {self.entries[i][j]: self.gram[i, j].after for i, j in pairs}
        self._facts: list[Proof] = []

    def given(self, term: Term, proof: Proof) -> Positive:
        """That a term in the variables is not negative, from a proof of that for their values."""
        self._facts.append(hence(substitute(term >= 0, self._values), proof))
        return supposed(term)

    def at(self, coefficients: Sequence[Operand]) -> Positive:
        space, elements = self._space, self._elements
        factors = [substitute(as_term(coefficient), self._values) for coefficient in coefficients]
        pairs = [(i, j) for i, j in product(range(len(elements)), repeat=2) if ZERO not in (factors[i], factors[j])]
        form = add(
            *(
                mul(coefficients[i], coefficients[j], self.entries[i][j])
                for i, j in product(range(len(elements)), repeat=2)
            )
        )
        parts = [(factors[i] * factors[j], self.gram[min(i, j), max(i, j)]) for i, j in pairs]
        parts += [(factors[i] * factors[j], self._swapped(elements[i], elements[j])) for i, j in pairs if i > j]
        sign = space.square(plus(*map(scaled, factors, elements)))
        return self.given(form, moved(sign, combined(sign.term, substitute(form, self._values), *parts)).proof)

    def result(self, claim: Term, proof: Proof) -> Proof:
        return hence(substitute(claim, self._values), *self._facts, instance(hence(claim, proof), self._values))

    def _swapped(self, first: Term, second: Term) -> Equation:
        """In normal form, from the inner product of `first` and `second` to that in the other order."""
        return mapped(lambda left, right: _inner(first, second, left, right), *map(symmetry, self._space))


def euclidean(like: Term) -> InnerProduct:
    """The sum of the products of the entries."""
    return InnerProduct(*(*map(identity, like.shape), UNIT, UNIT)[:2])


def zero_distance(first: Term, second: Term) -> Proof:
    """Two arrays are equal exactly where the squares of their differences add up to 0."""
    difference, same = plus(first, -second), equal(first, second, assumed(eq(first, second)))
    space, distance = euclidean(difference), trace(times(transposed(difference), difference))
    zero = combined(distance, ZERO, mapped(lambda x: trace(times(transposed(difference), x)), same))
    small = hence(space.of(difference, difference) <= 0, assumed(eq(distance, 0)))
    alike = equal(first, second, small, combined(first, second, space.zero(difference)).proof)
    return hence(eq(eq(first, second), eq(distance, 0)), conditional(zero.proof), conditional(alike.proof))
