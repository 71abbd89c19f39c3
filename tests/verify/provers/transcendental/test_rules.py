"""Each rule on its own, with no samples to shield it from a false claim."""

from fractions import Fraction
from itertools import product

import pytest
from flint import arb, ctx

from lemmata.spec.language.core.algebra import build, eq, ne
from lemmata.spec.language.core.terms import MINUS_ONE, ONE, PI, ZERO, num, var
from lemmata.verify.provers.transcendental.balls import Balls
from lemmata.verify.provers.transcendental.forms.normal import Normaliser
from lemmata.verify.provers.transcendental.region import Workspace
from lemmata.verify.provers.transcendental.rules import algebraic
from lemmata.verify.provers.transcendental.rules.covering import by_boxes
from lemmata.verify.provers.transcendental.rules.derivatives import concave_between, rising_from
from lemmata.verify.provers.transcendental.rules.limits import Limit, limit
from lemmata.verify.provers.transcendental.rules.sections import Section
from lemmata.verify.provers.transcendental.rules.taylor import on_interval
from lemmata.verify.toolkit.budget import Deadline
from lemmata.verify.toolkit.elementary import exp, log, sqrt
from lemmata.verify.toolkit.scheduler import Context, Session

x, y = var("x"), var("y")
HALF, TINY = Fraction(1, 2), Fraction(1, 10**25)
VALUES = (-7, -3.25, -1.5, -1, -0.375, 0, 0.125, 0.75, 1, 1.5, 2, 3.125, 4.75, 9)


@pytest.fixture(autouse=True)
def precision():
    with ctx.workprec(160):
        yield


def region(*facts, free=(x,)):
    workspace = Workspace(Context(Session(()), Deadline(600)), lambda *_: None, allows_gaps=True)
    workspace.patience = 30
    return workspace.region(facts, free)


def grid():
    pairs = list(product(VALUES, repeat=2))
    return Balls({x: [arb(a) for a, _ in pairs], y: [arb(b) for _, b in pairs]}, len(pairs))


def fails_on_grid(step):
    """Whether a rule refused, or left a subgoal that is false at a point of the grid."""
    points = grid()
    return step is None or any(
        points[goal][row] is False and all(points[fact][row] for fact in where.facts)
        for where, goal in step.subgoals
        for row in range(points.size)
    )


@pytest.mark.parametrize("facts", [(), (x > 0, y > 0), (x < 0, y < 0), (x >= 0, y < 0), (x > y,), (x >= -1, x <= 1)])
def test_the_normal_form_is_proved_equal(facts):
    terms = [
        *(log(u) for u in (x * y, x**2, 12 * x / y, x**2 - y**2, sqrt(x) * exp(y))),
        *(sqrt(u) for u in (x * y, x**2, 8 * x**3 / y, 1 - x**2)),
        *(build(name, 2 * x - y / 2 + PI / 3) for name in ("sin", "cos", "tan", "tanh", "sinh", "atan")),
        *((x * y) ** power for power in (y, num(Fraction(-2, 3)), num(Fraction(37, 100)))),
        build("cos", 2 * build("asin", x) - build("atan", y)) + build("acos", -x),
        exp(x / 2 + log(x**2) / 2 + y / (1 + x**2)) + exp(x / 3),
    ]
    where = region(*facts, free=(x, y))
    for term in terms:
        change = Normaliser(where).expand(term)
        checked = where.context.session.checked(change.equation.proof, Deadline(60))
        assert checked.goal.covers(where.goal(eq(term, change.after)))


@pytest.mark.parametrize("term", [log(x * y), exp(log(x)), sqrt(x) ** 2, build("tan", x), x**y])
def test_a_function_that_may_be_undefined_is_left_alone(term):
    assert Normaliser(region(free=(x, y))).quotient(term).term is term


def test_no_quotient_is_formed_over_a_divisor_that_may_vanish():
    assert Normaliser(region(x > 0)).quotient(log(x) / log(x)) is None


@pytest.mark.parametrize(
    ("term", "point", "side", "expected"),
    [
        (x * log(x), ZERO, 1, Limit(ZERO)),
        ((build("sin", x) - x) / x**3, ZERO, -1, Limit(num(Fraction(-1, 6)))),
        (x * (log(x + y) - log(x)), None, -1, Limit(y)),
        (sqrt(x**2 + x) + x, None, 1, Limit(num(-HALF))),
        (build("atan", x), None, 1, Limit(-PI / 2)),
        (x**5 * exp(x), None, 1, Limit(ZERO)),
        (log(x) - x, None, -1, Limit(MINUS_ONE, is_infinite=True)),
        (exp(1 / x), ZERO, 1, Limit(ONE, is_infinite=True)),
        (exp(1 / x), ZERO, -1, Limit(ZERO)),
        (build("sin", x), None, -1, None),
        (exp(y * log(x)), ZERO, 1, None),  # 0 or 1, as y is positive or zero
        (y * x, None, -1, None),
        (exp(-(y + 1) * log(x) / 100) * x, None, -1, None),
    ],
)
def test_limits(term, point, side, expected):
    assert limit(term, x, point, side, Normaliser(region(y >= 0, free=(y,)))) == expected


@pytest.mark.parametrize(
    ("facts", "claim", "anchor"),
    [
        ((x > -1, ne(x, 0)), -1 / x - 1 >= 0, MINUS_ONE),  # it rises everywhere, but jumps at 0
        ((x >= 0,), exp(x) - 1 > 0, ZERO),  # strict, where x may be the anchor
        ((x >= -1,), exp(x) - 1 >= 0, ZERO),  # x may lie on the other side
        ((x > 0,), log(x) >= 0, ZERO),  # the limit is minus infinity
        ((x >= 2,), (x - 1) ** 2 - 2 >= 0, MINUS_ONE),  # the segment leaves the region
        ((x**2 >= 4, x > -3), x**3 - 12 * x + 9 >= 0, num(-3)),  # the region has a gap
        ((x >= 0,), build("floor", -x) >= 0, ZERO),  # not smooth
    ],
)
def test_the_derivative_rule_needs_its_conditions(facts, claim, anchor):
    assert fails_on_grid(rising_from(Section(region(*facts), x), claim, ONE, anchor, [1]))


def test_the_derivative_rule_leaves_true_subgoals_of_a_true_claim():
    assert not fails_on_grid(rising_from(Section(region(), x), exp(x) >= 1 + x, ONE, ZERO, [1, -1]))


def test_the_divisor_must_be_positive():
    assert fails_on_grid(rising_from(Section(region(x > 0), x), -x >= 0, MINUS_ONE, ZERO, [1]))


@pytest.mark.parametrize(
    ("facts", "claim"), [((x >= -1, x <= 2), 1 - x**2 >= 0), ((x >= -1, x <= 1), 1 - x**2 > 0), ((), x**2 - 1 >= 0)]
)
def test_concavity_needs_its_conditions(facts, claim):
    assert fails_on_grid(concave_between(Section(region(*facts), x), claim, ONE, MINUS_ONE, ONE))


@pytest.mark.parametrize(
    ("f", "strict", "holds"),
    [
        (exp(x) - 1 - x, False, True),
        (exp(x) - 1 - x, True, False),
        (x - build("sin", x), False, False),  # a zero of odd order, inside
        (exp(x) - 1 - x - TINY**4, False, False),  # zero to the working precision, but not exactly
        (exp(x) - 1 - x - TINY**4 * x, False, False),
        (build("sin", x) / x, False, False),  # the series would cancel the singularity
    ],
)
def test_taylor_needs_exact_contact(f, strict, holds):
    step = on_interval(region(x >= -TINY, x <= 1), f, strict, (num(-TINY), ONE), [ZERO])
    assert (step is not None) == holds


def test_boxes_do_not_step_over_a_pole():
    assert by_boxes(region(x >= 0, x <= 1), 1 / (3 * x - 1) ** 2 > 0) is None
    assert by_boxes(region(x >= 0, x <= 1), 1 / (3 * x + 1) ** 2 > 0) is not None


def test_the_algebraic_rules_need_their_conditions():
    everywhere = region(free=(x, y))
    assert fails_on_grid(algebraic.by_powers(region(x <= -2), x - 1 >= 0, x, ONE, 2))
    assert fails_on_grid(algebraic.by_logarithms(everywhere, exp(x) - 1 >= 0, exp(x) + 1, ONE))
    assert fails_on_grid(algebraic.changed_variable(everywhere, x**2 * y**2 >= 0, x, var("t"), y, "product"))
    assert fails_on_grid(algebraic.less_assumption(region(x >= 0), -x >= 0, x >= 0, MINUS_ONE))
    assert fails_on_grid(algebraic.by_replacing(everywhere, exp(x) <= 1 + x, exp(x), 1 + x))
    normaliser = Normaliser(everywhere)
    assert fails_on_grid(algebraic.by_factors(normaliser, x**2 * exp(x) > 0, normaliser.quotient(x**2 * exp(x))))
