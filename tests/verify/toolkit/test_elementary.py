"""The laws of exp, log and powers, and the rules of the mean value theorem, give proofs that the kernel accepts."""

from fractions import Fraction

import pytest

from lemmata.spec.language.core.algebra import eq
from lemmata.spec.language.core.terms import TRUE, num, var
from lemmata.verify.kernel.goals import Goal
from lemmata.verify.toolkit.budget import Deadline
from lemmata.verify.toolkit.elementary import exp, log, split_elementary, sqrt
from lemmata.verify.toolkit.equations import rewritten
from lemmata.verify.toolkit.mean_value import above_tangent, monotone
from lemmata.verify.toolkit.scheduler import Context, Session
from lemmata.verify.toolkit.scope import Scope

a, b, c, x, n = var("a"), var("b"), var("c"), var("x"), var("n", "int")


def scope_of(*facts):
    return Scope.of(Goal(facts, TRUE), Context(Session(()), Deadline(60)))


def shown(scope, proof):
    checked = scope.context.session.checked(proof, Deadline(60))
    assert set(checked.goal.assumptions) <= set(scope.facts)
    return checked.goal.conclusion


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (log(12 * a**c / sqrt(b)), 2 * log(2) + log(3) + c * log(a) - log(b) / 2),
        (log(a * exp(c)), log(a) + c),
        (exp(2 * c - x / 3 + log(a)), exp(c) ** 2 * a / exp(x / 3)),
        (sqrt(8 * a**2 / b), num(2) ** Fraction(3, 2) * a * b ** Fraction(-1, 2)),
        (num(6) ** (n + 2), 36 * num(2) ** n * num(3) ** n),
        ((a**c) ** x, a ** (c * x)),
        (sqrt(exp(c)), exp(c / 2)),
        (log(a * c), log(a * c)),
        (sqrt(c**2), sqrt(c**2)),
        (exp(log(c)), exp(log(c))),
    ],
    ids=repr,
)
def test_the_laws_apply_where_their_conditions_hold(before, after):
    scope = scope_of(a > 0, b > 0)
    found = rewritten(scope, before, split_elementary)
    assert scope.context.forms.of(found.after) is scope.context.forms.of(after)
    assert shown(scope, found.proof) is eq(before, found.after)


def test_a_slope_of_one_sign_gives_an_order():
    scope = scope_of(a >= 0, a <= b, b < c)
    assert shown(scope, monotone(scope, sqrt(x) + x**3, x, a, b)) is (sqrt(a) + a**3 <= sqrt(b) + b**3)
    assert shown(scope, monotone(scope, x * exp(x), x, a, c, strict=True)) is (a * exp(a) < c * exp(c))
    assert monotone(scope, x**3, x, a, b, strict=True) is None
    assert monotone(scope, -1 / x, x, a - 1, c) is None


def test_a_convex_function_lies_above_its_tangent():
    scope = scope_of(a > 0, b > 0)
    assert shown(scope, above_tangent(scope, exp(x), x, c, x)) is (exp(c) + exp(c) * (x - c) <= exp(x))
    assert shown(scope, above_tangent(scope, -log(x), x, a, b)).op == "le"
    assert above_tangent(scope, x**3, x, a, c) is None
