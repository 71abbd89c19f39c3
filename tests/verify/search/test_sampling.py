from fractions import Fraction
from itertools import pairwise
from random import Random

import pytest
from searching import searched, statement

from lemmata.spec.language.meaning.replay import replay
from lemmata.verify import search
from lemmata.verify.engine.verdicts import MIN_TESTED_POINTS
from lemmata.verify.search.hypothesis_runner import choice_strategy, smallest_failure
from lemmata.verify.search.numbers import complexity, rounded, simplest_between
from lemmata.verify.search.sampler import Sampler


@pytest.mark.parametrize(
    ("variables", "assumptions"),
    [
        ("x,y", "0.41 < x < 0.410001; 0.73 < y < 0.730001"),
        ("eta,lam,L", "0 < lam <= L; 0 < eta <= 2/L"),
        ("a,b,c", "a > 0; b > 0; c > 0; a + b + c == 1"),
        ("a,b,c", "a > 0; b > 0; c > 0; a*b + b*c + c*a == 3"),
        ("a,b,c", "a + b + c == 0; a**2 + b**2 + c**2 == 1"),
        ("x,y", "exp(x) == 2 + y**2"),
        ("x", "0.5 < x*exp(x) < 0.5001"),
        ("a,b:int", "a % 7 == 3; b % a == 0"),
        ("n:size p:simplex[n] x:real[n]", "p @ x == 0; n >= 2"),
        ("n:size x:real[n]", "sum(x) == 0; x @ x == 1"),
        ("n:size x:real[n]", "all(x[i] <= x[i + 1] for i in range(n - 1)); all(0 <= x[i] <= 1 for i in range(n))"),
        ("n:size x:real[n] r", "0 < r < 1; x[0] == 1; all(x[i + 1] == r*x[i] + 1 for i in range(n - 1))"),
        ("n,k:size y:int[n]", "all(0 <= y[i] < k for i in range(n))"),
        ("n:size A,B:real[n,n]", "pd(B); psd(A - B)"),
        ("n,k:size U:real[n,k] V:real[k,n]", "V == U.T"),
        ("Q:real[3,3]", "Q.T @ Q == eye(3)"),
        ("P:real[4,4]", "P @ P == P; P == P.T"),
        ("A,P:real[2,2]", "pd(P); A @ P @ A.T + eye(2) == P"),
        ("A:real[3,3] v:real[3] s", "A == A.T; A @ v == s*v; v @ v > 0"),
    ],
)
def test_draws_meet_awkward_assumptions(variables, assumptions):
    subject = statement(variables, assumptions)
    sampler, choose = Sampler(subject), Random(0).randint
    valid = [point for point in (sampler.draw(choose) for _ in range(20)) if replay(subject, point).is_valid]
    assert len(valid) >= 18
    assert len(set(map(repr, valid))) >= 10


def test_draws_for_hypothesis_are_moderate_and_varied_and_reach_the_edges():
    drawn = []
    smallest_failure(choice_strategy(Sampler(statement("p,x", "0 <= p <= 1")).draw), drawn.append, 200)
    assert len({point["p"] for point in drawn}) >= 50
    assert len(set(map(repr, drawn))) == 200
    assert {0, 1} <= {point["p"] for point in drawn}
    assert 5 < max(abs(point["x"]) for point in drawn) <= 1000


def test_draws_shrink_to_a_simple_failure():
    strategy = choice_strategy(Sampler(statement("x,y", "")).draw)
    (point,) = smallest_failure(strategy, lambda point: point["x"] > Fraction(33, 10), 100)
    assert point["y"] == 0
    assert point["x"] in (Fraction(7, 2), 4)


@pytest.mark.parametrize(
    ("variables", "assumptions", "show"),
    [
        ("a,b,c:int", "a > 0; b > 0; c > 0; a**2 + b**2 == c**2", "c > a"),
        ("k:int", "k >= 4", "2**k >= k**2"),
    ],
)
def test_there_are_enough_points_for_tested(variables, assumptions, show):
    ledger = searched(statement(variables, assumptions, show), [search.main_search])
    assert not ledger.witnesses
    assert ledger.passed.total() >= MIN_TESTED_POINTS


def test_simplest_between_has_the_least_denominator():
    random = Random(0)
    for _ in range(200):
        low = Fraction(random.randint(-500, 500), 97)
        high = low + Fraction(random.randint(0, 20), 211)
        least = next(q for q in range(1, 98) if high * q // 1 >= low * q)
        found = simplest_between(low, high)
        assert low <= found <= high
        assert found.denominator == least


def test_simple_numbers_come_first():
    ordered = [Fraction(text) for text in ("0", "1", "-1", "2", "-2", "1/2", "1000", "1237", "1237/1013")]
    assert all(complexity(a) < complexity(b) for a, b in pairwise(ordered))
    assert rounded(Fraction(2_987_654_321), Fraction(10**8)) == 3 * 10**9
