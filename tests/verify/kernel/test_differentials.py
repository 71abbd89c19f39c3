"""Derivatives, continuity and open conditions agree with exact values at points that are very near."""

from fractions import Fraction

import pytest
from random_terms import A, B, RandomTerms, TotalEvaluator, truth_at, v, w, x, y
from small_worlds import TotalSmallWorld

from lemmata.spec.language.core.algebra import build, substitute
from lemmata.spec.language.core.binders import close_function, replace
from lemmata.spec.language.core.functions import norm, squared_norm, times
from lemmata.spec.language.core.sorts import is_well_formed
from lemmata.spec.language.core.terms import make, num, subterms
from lemmata.verify.kernel.axioms import AXIOMS
from lemmata.verify.kernel.axioms.schemas import stated
from lemmata.verify.kernel.differentials import Continuity, Differential

STEP, TOLERANCE = num(Fraction(1, 10**24)), num(Fraction(1, 10**6))
TERMS, POINTS = 50, 4
SPECIAL = [
    *(base ** num(Fraction(p)) for base in (x, build("abs", x), x - y) for p in ("1/2", "3/2", "-1/2")),
    x**y,
    y**x,
    norm(times(x, v) + w),
    norm(times(x - 1, A)) ** 2,
    make("ite", x < y, x * x, x * y),
    make("ite", x <= 0, num(1), x),
    make("ite", make("eq", x, y), y, 2 * x - y),
    *(make("trace", make("matrix_power", A + times(x, B), num(power))) for power in (-2, 0, 3, 9)),
]


def moved(term, variable, direction):
    """The term a small step away, in a direction that is itself a little off."""
    return replace(term, {variable: variable + times(STEP, direction + times(STEP, variable))})


def cases(variable, sorts):
    terms = RandomTerms(f"{variable} {sorts}")
    drawn = (terms.term(terms.random.choice(sorts), terms.random.choice([2, 3])) for _ in range(100 * TERMS))
    wanted = (term for term in drawn if variable in term.free)
    for term in [*(next(wanted) for _ in range(TERMS)), *SPECIAL * 3 * (variable is x and sorts != "T")]:
        yield term, [terms.point() for _ in range(POINTS)]


def count_true(condition, claim, points):
    assert all(map(is_well_formed, subterms(condition, claim, into_binders=True)))
    truths = [truth_at(claim, point) for point in points if truth_at(condition, point)]
    assert False not in truths, (condition, claim, points)
    return truths.count(True)


@pytest.mark.parametrize(("variable", "direction"), [(x, y + 1), (v, w), (A, B)], ids=repr)
def test_a_derivative_is_the_limit_of_quotients_wherever_it_is_said_to_exist(variable, direction):
    met = 0
    for term, points in cases(variable, "RRVM"):
        slopes = Differential(variable, direction)
        error = times(1 / STEP, moved(term, variable, direction) - term) - slopes.of(term)
        met += count_true(slopes.exists(term), squared_norm(error) < TOLERANCE, points)
    assert met > TERMS


@pytest.mark.parametrize(("variable", "direction"), [(x, y - 1), (v, w)], ids=repr)
def test_what_is_said_to_be_continuous_does_not_jump(variable, direction):
    met = 0
    for term, points in cases(variable, "RRV"):
        jump = moved(term, variable, direction) - term
        met += count_true(Continuity(variable).of(term), squared_norm(jump) < TOLERANCE, points)
    assert met > TERMS


@pytest.mark.parametrize("truth", [True, False])
def test_a_formula_keeps_its_truth_value_where_it_is_said_to(truth):
    met = 0
    for formula, points in cases(x, "T"):
        values = (make("eq", moved(formula, x, num(way)), make("bool", data=truth)) for way in (1, 0, -1))
        met += count_true(Continuity(x).keeps(formula, truth), make("and", *values), points)
    assert met > TERMS // 2


def test_a_kink_has_a_different_slope_on_each_side():
    for term, slopes in ((build("abs", x), (1, 1)), (build("max", x, 0), (1, 0)), (build("min", x, 2 * x), (1, -2))):
        sides = (substitute(Differential(x, num(way)).of(term), {x: 0}) for way in (1, -1))
        assert tuple(TotalEvaluator({}).value(side) for side in sides) == slopes


SIZE = build("abs", x)
JUMPS = make("ite", x < 0, num(5), x), make("ite", x <= 0, x + 5, x), -build("floor", x)
LINES = [close_function(x, body) for body in (x, -x, x * x, -x * x, SIZE, -SIZE, x * SIZE, (x + SIZE) ** 2, *JUMPS)]


@pytest.mark.parametrize(
    ("name", "op", "bounds"),
    [
        ("nonnegative_slope", "increasing", [()]),
        ("nonnegative_curvature", "convex", [()]),
        ("bounded_slope", "lipschitz", [(num(-1),), (num(1),)]),
    ],
)
def test_a_criterion_is_met_only_by_functions_that_have_the_property(name, op, bounds):
    goals = [stated(AXIOMS[name], (make(op, function, *bound),)) for function in LINES for bound in bounds]
    met = [goal for goal in goals if all(map(TotalSmallWorld({}).value, goal.assumptions))]
    assert len(met) >= 3
    assert all(TotalSmallWorld({}).value(goal.conclusion) for goal in met)
