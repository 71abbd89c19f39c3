"""The exact parts on their own: Gram matrices, the certificate check, and the rules on random problems."""

import random
from fractions import Fraction
from itertools import product

from flint import fmpq

from lemmata.spec.language.core.terms import var
from lemmata.verify.provers.polynomial.orderings import by_orderings
from lemmata.verify.provers.polynomial.squares import Summand, is_certificate
from lemmata.verify.provers.polynomial.substitutions import simplified
from lemmata.verify.toolkit.polynomials import Ring
from lemmata.verify.toolkit.sign_problems import Problem, Sign
from lemmata.verify.toolkit.sos.gram import decompose, tabulate

RING = Ring([var(name) for name in ("x", "y", *(f"s{k}" for k in range(8)))], "degrevlex")
X, Y = RING.context.gens()[:2]
ONE = RING.one


def problem(claim, relation, *constraints):
    return Problem(RING, Sign(claim, relation), tuple(Sign(*pair) for pair in constraints), 2, 2)


def one_variable_squares(coefficients):
    block = tabulate(0, len(coefficients) // 2 + 1, lambda i, j: {i + j: fmpq(1)})
    return decompose([block], {k: fmpq(c) for k, c in enumerate(coefficients) if c}, lambda: None)


def test_a_tight_polynomial_with_irrational_zeros_is_decomposed_exactly():
    target = (X**2 - 2) ** 2 * (3 * X - 7) ** 2 * (X**2 + X + 1)
    pieces = one_variable_squares([target[(k, *[0] * 9)] for k in range(9)])
    assert sum(c * sum(value * X**k for k, value in root.items()) ** 2 for _, c, root in pieces) == target
    assert all(piece.coefficient > 0 for piece in pieces)


def test_a_polynomial_that_is_barely_negative_is_not():
    assert one_variable_squares([fmpq(4) - fmpq(1, 10**15), 0, -4, 0, 1]) is None


def test_the_check_refuses_each_kind_of_wrong_certificate():
    square = Summand(fmpq(1), (), X - Y)
    assert is_certificate(problem((X - Y) ** 2, ">="), ONE, [square])
    assert not is_certificate(problem((X + Y) ** 2, ">="), ONE, [square])
    assert not is_certificate(problem((X - Y) ** 2, ">"), ONE, [square])
    assert not is_certificate(problem(-((X - Y) ** 2), ">="), ONE, [square._replace(coefficient=fmpq(-1))])
    assert not is_certificate(problem(-((X - Y) ** 2), ">="), -ONE, [square])
    # Where x is 0, the constraint says nothing of y.
    assert not is_certificate(problem(Y, ">=", (X**2 * Y, ">=")), X**2, [Summand(fmpq(1), (0,), ONE)])


def test_substitutions_and_orderings_prove_nothing_that_fails_on_a_grid():
    draw = random.Random(0)
    grid = [fmpq(*Fraction(k, 2).as_integer_ratio()) for k in range(-4, 5)]
    shapes = [X, Y, 1 - X, 1 - Y, X - Y, 1 - X - Y, X * Y - 1, X * Y, X + 1, X**2 + Y**2 - 1, X**2 - Y**2 - 1, Y - X**2]
    proved = 0
    for _ in range(500):
        constraints = [(shape, draw.choice([">=", ">=", ">", ">", "=="])) for shape in draw.sample(shapes, 3)]
        claim = sum((draw.choice([1, 1, 2, -1]) * draw.choice(shapes) * draw.choice([ONE, *shapes]) for _ in "ab"), 0)
        original = problem(claim, draw.choice([">", ">="]), *constraints)
        changed = simplified(original, lambda: None, rational=True)[0]
        if changed.is_evident(*changed.claim) or by_orderings(changed, lambda: None, 1_000):
            proved += 1
            for point in product(grid, grid):
                assert not all(meets(sign, point) for sign in original.constraints) or meets(original.claim, point)
    assert proved > 30


def meets(sign, point):
    value = sign.polynomial(*point, *[fmpq(0)] * 8)
    return {">": value > 0, ">=": value >= 0, "==": value == 0}[sign.relation]
