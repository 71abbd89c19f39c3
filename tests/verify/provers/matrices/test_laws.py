"""The derived rules give proofs that the kernel accepts, from the stated hypotheses alone."""

from fractions import Fraction

import numpy as np
import pytest
from random_terms import truth_at

from lemmata.spec.language.core.algebra import and_, eq, ne
from lemmata.spec.language.core.terms import make, var
from lemmata.spec.language.text.loader import library
from lemmata.verify.kernel.errors import Rejected
from lemmata.verify.kernel.statements import truth
from lemmata.verify.provers.matrices.laws import inverses, semidefinite
from lemmata.verify.provers.matrices.laws.equality import combined, plus, times, transposed
from lemmata.verify.provers.matrices.laws.semidefinite import InnerProduct, stated
from lemmata.verify.toolkit.budget import Deadline
from lemmata.verify.toolkit.scheduler import Session
from lemmata.verify.toolkit.sequents import assumed
from lemmata.verify.toolkit.signs import UNIT, supposed

n, m, c = var("n", "int"), var("m", "int"), var("c")
A, B, H = var("A", "real", (n, n)), var("B", "real", (n, n)), var("H", "real", (m, m))
U, V, W = (var(name, "real", (n, m)) for name in "UVW")
x, y, z = (var(name, "real", (n,)) for name in "xyz")


def psd(matrix):
    return make("psd", matrix)


def given(matrix, op="psd"):
    return stated(assumed(make(op, matrix)))


def hypotheses(proof, conclusion=None):
    """What the proof assumes, once the kernel has accepted it with nothing taken on trust."""
    session = Session([])
    assert not session.checker.check(session.checked(proof, Deadline(90))).trusts
    assert conclusion is None or proof.goal.conclusion is conclusion
    return set(proof.goal.assumptions)


def test_the_cone_is_closed_under_congruence_sums_and_inverses():
    assert hypotheses(semidefinite.congruent(given(A), U).proof, psd(times(transposed(U), A, U))) == {psd(A)}
    assert hypotheses(semidefinite.congruent(UNIT, x).proof, psd(make("outer", x, x))) == set()
    total = semidefinite.conic_sum([(UNIT, given(A)), (supposed(c), given(B))], A)
    assert hypotheses(total.proof, psd(plus(A, times(c, B)))) == {psd(A), psd(B), c >= 0}
    inverse = semidefinite.inverted(known := given(A, "pd"), known.regular)
    assert hypotheses(semidefinite.definite(inverse, inverse.regular), make("pd", inverse.term)) == {make("pd", A)}
    assert hypotheses(semidefinite.below_trace(given(A)).proof) == {psd(A)}


@pytest.mark.parametrize(("right", "elements"), [(UNIT, [x, y, z]), (given(H), [U, V, W])])
def test_a_semi_inner_product_has_its_inequalities(right, elements):
    space, (u, v, _) = InnerProduct(given(A), right), elements
    needs = {psd(A), *right.proof.goal.assumptions}
    bound = space.of(u, v) ** 2 <= space.of(u, u) * space.of(v, v)
    assert hypotheses(space.cauchy_schwarz([u, v]), bound) == needs
    assert hypotheses(space.gram_determinant(elements)) == needs
    assert hypotheses(space.vanishing(u).proof) == {*needs, space.of(u, u) <= 0}


def test_determinants():
    lemma = eq(inverses.det(plus(make("eye", n), make("outer", x, y))), 1 + times(y, x))
    assert hypotheses(inverses.commuted_det(x, y).proof, lemma) == set()
    regular = ne(inverses.det(A), 0)
    assert hypotheses(inverses.regular_inverse(A, assumed(regular))) == {regular}


def test_a_wrong_combination_is_rejected():
    with pytest.raises(Rejected):
        hypotheses(combined(times(A, B), times(B, A), semidefinite.symmetry(given(A))).proof)


@pytest.mark.parametrize("name", ["minkowski-determinant"])
def test_a_classical_theorem_holds_at_random_matrices(name):
    goal, random, met = truth(library()[name].statement), np.random.default_rng(0), 0
    for size in [1, 2, 3, 4] * 15:
        a, b = (root @ root.T for root in random.integers(-2, 3, size=(2, size, random.integers(1, size + 2))))
        for second in (b, a @ a + np.eye(size, dtype=int)):
            point = {"n": Fraction(size), "A": exactly(a), "B": exactly(second)}
            if truth_at(and_(*goal.assumptions), point):
                assert truth_at(goal.conclusion, point)
                met += 1
    assert met >= 60


def exactly(matrix):
    return tuple(tuple(map(Fraction, row)) for row in matrix.tolist())
