"""The exact parts on their own: Gram matrices, and the rules on random problems."""

import random

import pytest
from flint import fmpq

from lemmata.spec.language.core.terms import var
from lemmata.verify.provers.polynomial.arguments import Argument
from lemmata.verify.provers.polynomial.certificates import derived
from lemmata.verify.provers.polynomial.classical import holder
from lemmata.verify.provers.polynomial.orderings import by_orderings
from lemmata.verify.provers.polynomial.substitutions import simplified
from lemmata.verify.toolkit.budget import Deadline
from lemmata.verify.toolkit.polynomials import Ring
from lemmata.verify.toolkit.scheduler import Context, Session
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


def test_the_kernel_accepts_what_substitutions_and_orderings_find():
    draw = random.Random(0)
    shapes = [X, Y, 1 - X, 1 - Y, X - Y, 1 - X - Y, X * Y - 1, X * Y, X + 1, X**2 + Y**2 - 1, X**2 - Y**2 - 1, Y - X**2]
    proved = 0
    for _ in range(250):
        constraints = [(shape, draw.choice([">=", ">=", ">", ">", "=="])) for shape in draw.sample(shapes, 3)]
        claim = sum((draw.choice([1, 1, 2, -1]) * draw.choice(shapes) * draw.choice([ONE, *shapes]) for _ in "ab"), 0)
        original = problem(claim, draw.choice([">", ">="]), *constraints)
        change = simplified(original, lambda: None, rational=True)
        changed, context = change.problem, Context(Session(()), Deadline(60))
        is_evident = changed.is_evident(*changed.claim)
        found = Argument(derived(changed, changed.claim)) if is_evident else by_orderings(changed, context, 1_000)
        if found:
            proved += 1
            assert context.session.checked(change.concluded(found).proof, Deadline(60)).goal == original.goal
    assert proved > 15


@pytest.mark.parametrize("exponent", [2, 3, 4, 5])
def test_holders_inequality_is_derived_without_a_solver(exponent):
    rows = [[var(f"{name}{k}") for name in "xyz"] for k in range(3)]
    session = Session(())
    theorem = session.checker.check(session.checked(holder(exponent, rows), Deadline(60)))
    x, y, z = (sum(column) for column in zip(*rows, strict=True))
    assert (z**exponent <= x ** (exponent - 1) * y) in theorem.goal.conclusion.args
    assert not theorem.trusts
