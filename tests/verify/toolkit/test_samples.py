from itertools import islice

import numpy as np
import pytest
from searching import statement

from lemmata.spec.language.core.algebra import build, eq
from lemmata.spec.language.core.terms import var
from lemmata.verify.toolkit.samples import (
    at_most,
    draw,
    evaluate,
    generic_point,
    has_counterexample,
    in_general_position,
    near_the_diagonal,
    sweeps,
    unknowns,
    with_ties,
)

x, y, k = var("x"), var("y"), var("k", "int")


def test_entries_and_folds_are_unknowns_of_their_own():
    show = statement("n:size v:real[n] c", "", "c*v[0] + exp(sum(v[i]**2 for i in range(n))) >= c").show
    assert sorted(part.op for part in unknowns(show)) == ["index", "sum", "var"]


def test_rounding_is_read_as_a_tie():
    known = {x: np.array([0.1 + 0.2, 0.31]), y: np.array([0.3, 0.3])}
    assert evaluate(eq(x, y), known).tolist() == [True, False]
    assert evaluate(x <= y, known).tolist() == [True, False]
    assert evaluate(y < x, known).tolist() == [False, True]


def test_zero_times_an_undefined_part_is_zero():
    assert evaluate(x * build("log", x), {x: np.array([0.0, 1.0])}).tolist() == [0, 0]


def test_an_unknown_with_no_value_is_an_error():
    with pytest.raises(KeyError):
        evaluate(x + y, {x: np.ones(2)})


def test_at_most_passes_over_undefined_points_but_needs_a_defined_one():
    assert at_most(np.array([0.1 + 0.2, np.nan]), np.array([0.3, 0.0]))
    assert not at_most(np.array([0.0, 1.001]), np.array([1.0, 1.0]))
    assert not at_most(np.array([np.nan]), np.array([1.0]))


def test_draws_meet_the_facts_with_ties_and_repeat():
    facts = [x > 0, x <= y, y < k]
    points = draw(facts, [])
    assert len(points[x]) >= 100
    assert ((points[x] > 0) & (points[x] <= points[y]) & (points[y] < points[k])).all()
    assert (points[k] % 1 == 0).all()
    assert (points[x] == points[y]).any()
    assert all(np.array_equal(points[name], values) for name, values in draw(facts, []).items())


def test_a_fact_that_is_too_hard_is_left_out_unless_strict():
    facts = [x > 1, eq(build("exp", y), 7)]
    assert len(draw(facts, [])[x]) >= 100
    assert (draw(facts, [])[x] > 1).all()
    assert len(draw(facts, [], strict=True)[x]) == 0


@pytest.mark.parametrize("proposal", [with_ties, in_general_position])
def test_a_sweep_never_lowers_the_count_of_facts_that_hold(proposal):
    facts = [x * y > 2, x + y < 4, x > 0]
    counts = [
        sum(evaluate(fact, points) * 1 for fact in facts) for points in islice(sweeps(facts, [], proposal(50)), 8)
    ]
    assert (np.diff(counts, axis=0) >= 0).all()
    assert counts[-1].sum() > counts[0].sum()


def test_points_in_general_position_lie_strictly_within_narrow_bounds():
    points = next(islice(sweeps([x > 1000, 100 * x <= 100_001, y >= x], [], in_general_position(40)), 2, None))
    assert ((points[x] > 1000) & (points[x] < 1000.01) & (points[y] > points[x])).all()
    assert len(set(points[x])) == 40


@pytest.mark.parametrize(
    ("facts", "claim", "found"),
    [
        ([x >= 0], x**2 >= x, True),
        ([x >= 1], x**2 >= x, False),
        ([], 2 * x * y < x**2 + y**2, True),
        ([], 2 * x * y <= x**2 + y**2, False),
        ([], build("log", x) <= x - 1, False),
        ([x > 1, x < 0], x < x - 1, False),
    ],
)
def test_a_counterexample_meets_the_facts_and_is_defined(facts, claim, found):
    assert has_counterexample(facts, claim) is found


def test_a_generic_point_meets_the_facts_with_no_coincidence():
    a, b, whole = generic_point([x > 0, y > 0, x * y < 2, k >= 1], [x, y, k])
    assert min(a, b, whole) > 0 and a * b < 2
    assert whole.denominator == 1
    assert len({1, a, b, whole}) == 4


def test_a_generic_point_is_moderate_even_against_the_facts():
    assert 1 / 10 < abs(generic_point([x > 10**6], [x])[0]) < 10


def test_points_near_the_diagonal_keep_signs_and_include_near_ties():
    points = next(sweeps([x >= 0], [x, y], near_the_diagonal(200)))
    ratios = points[y] / points[x]
    assert (points[x] > 0).all() and (ratios < 0).any()
    assert (abs(ratios - 1) < 0.05).any() and (ratios > 20).any()
