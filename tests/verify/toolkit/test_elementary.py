"""The laws of exp, log and powers, and the rules of the mean value theorem, give proofs that the kernel accepts."""

from fractions import Fraction

import pytest

from lemmata.spec.language.core.algebra import conjuncts, eq
from lemmata.spec.language.core.terms import TRUE, var
from lemmata.verify.kernel.goals import Goal
from lemmata.verify.toolkit.budget import Deadline
from lemmata.verify.toolkit.elementary import exp, exp_of_summands, log, log_of_factors, power_of_factors, sqrt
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
    ("law", "before", "after"),
    [
        (log_of_factors([(a, c), (b, -1)]), log(a**c * b**-1), c * log(a) - log(b)),
        (exp_of_summands([(c, 2), (x, -1)]), exp(2 * c - x), exp(c) ** 2 / exp(x)),
        (power_of_factors([(a, 2), (b, 1)], c), (a**2 * b) ** c, a ** (2 * c) * b**c),
    ],
    ids=["log", "exp", "power"],
)
def test_a_law_applies_where_its_conditions_hold(law, before, after):
    scope = scope_of(a > 0, b > 0)
    forms = scope.context.forms
    assert forms.of(conjuncts(shown(scope, scope.apply(law)))[-1]) is forms.of(eq(before, after))


def test_a_law_does_not_apply_elsewhere():
    scope = scope_of(a > 0, b > 0)
    assert scope.apply(log_of_factors([(a, 1), (c, 1)])) is None
    assert scope.apply(power_of_factors([(c, 2)], Fraction(1, 2))) is None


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
