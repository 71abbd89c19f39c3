import math
from random import Random

import pytest
from searching import searched, statement

from lemmata.spec.language.meaning.exact.reals import to_float
from lemmata.spec.language.meaning.replay import Outcome
from lemmata.verify import search
from lemmata.verify.search.elimination import try_exact_points
from lemmata.verify.search.state import SearchState

STAGES = (search.quick_search, search.main_search)


def elimination(ledger, deadline, seed):
    try_exact_points(SearchState(ledger), Random(seed), deadline)


ISOLATED = [  # the value is that of the first variable
    ("t", "9**t == 11", math.log(11, 9)),
    ("r,s,t", "2**r == 3; 3**s == 10; 10**t == 16", math.log2(3)),
    ("t", "5**(t + 2) == 6**t", 2 * math.log(5) / math.log(6 / 5)),
    ("t", "3*2**t == 5**t", math.log(3) / math.log(5 / 2)),
    ("t", "9**t == 3**(t + 1) + 10", math.log(5, 3)),
    ("t", "t > 0; exp(t) + exp(-t) == 5", math.acosh(5 / 2)),
    ("t", "log(t) + log(t + 1) == 1", (math.sqrt(1 + 4 * math.e) - 1) / 2),
    ("t", "log(t)/log(3) + log(t)/log(9) == 2", 3 ** (4 / 3)),
    ("t", "t > 1; log(t)/log(2) == log(5)/log(t)", math.exp(math.sqrt(math.log(2) * math.log(5)))),
    ("t", "t*exp(t) == 3*log(3)", math.log(3)),
    ("t", "t > 0; t**sqrt(2) == 3", 3 ** math.sqrt(1 / 2)),
    ("t", "sum(k*t*exp(t) for k in range(3)) == 9*log(3)", math.log(3)),
    ("u,v", "u > 0; v > 0; log(u**2*v) == 3; log(u/v**3) == 1", math.exp(10 / 7)),
    ("u,v", "2**u*3**v == 5; u + v == 1", math.log(5 / 3) / math.log(2 / 3)),
    ("u,v", "exp(u) + exp(v) == 5; exp(u) - exp(v) == 1", math.log(3)),
    ("u,v", "u > 1; u**v == 7; u**(v + 2) == 21", math.sqrt(3)),
    ("u,v", "u > 0; log(u) + log(abs(v)) == 2; v < 0; log(u) - 2*log(abs(v)) == 1", math.exp(5 / 3)),
    ("base,t", "base > 0; 2**(t + 3) == 3**t; base**t == 8", 3 / 2),
]


@pytest.mark.parametrize(("variables", "assumptions", "value"), ISOLATED)
def test_the_only_valid_point_is_found(variables, assumptions, value):
    (point, *_) = searched(statement(variables, assumptions), [elimination]).valid
    assert to_float(point[variables.split(",")[0]]) == pytest.approx(value)


def test_integers_that_must_be_perfect_powers_are_found():
    subject = statement("p,q,r:int", "p > 1; q > 1; r > 1; 7*log(p) == 2*log(r); 9*log(q) == log(r)")
    assert {"p": 2**18, "q": 2**7, "r": 2**63} in searched(subject, [elimination]).valid


def test_each_branch_of_an_absolute_value_is_solved():
    subject = statement("u,v", "log(abs(u)) + 2*log(abs(v)) == 1; 3*log(abs(u)) - log(abs(v)) == 2")
    signs = {tuple(to_float(x) > 0 for x in point.values()) for point in searched(subject, [elimination]).valid}
    assert len(signs) == 4


TOUCHING = [
    ("t", "t > 0", "exp(1)*log(t) < t", math.e),
    ("t", "t > 0", "t*log(t) + exp(-1) > 0", 1 / math.e),
    ("t", "t > 0", "t**t > exp(-exp(-1))", 1 / math.e),
    ("t", "t > 0", "t**(1/t) < exp(1/exp(1))", math.e),
    ("t", "t > 0", "t**exp(1) < exp(t)", math.e),
    ("t", "t > 0", "2*exp(1)*t**2*log(t) != -1", math.exp(-1 / 2)),
    ("t", "t > 0", "log(t)/t**(1/3) < 3/exp(1)", math.exp(3)),
    ("t", "", "exp(t) - 3*t > 3 - 3*log(3)", math.log(3)),
    ("t", "", "t*2**(-t) < 1/(exp(1)*log(2))", 1 / math.log(2)),
    ("t", "t != 0", "implies(t < 0, abs(t)*log(abs(t)) > -exp(-1))", -1 / math.e),
    ("u,v", "u > 0", "u*log(u) + exp(v) - 2*v > 2 - 2*log(2) - exp(-1)", 1 / math.e),
    ("u,v", "u > 0; v > 0; u*v == 1", "v*log(u) < exp(-1)", math.e),
]


@pytest.mark.parametrize(("variables", "assumptions", "show", "value"), TOUCHING)
def test_the_only_failure_of_a_strict_inequality_is_found(variables, assumptions, show, value):
    witness = searched(statement(variables, assumptions, show), STAGES).witnesses[Outcome.FALSE]
    assert to_float(witness[variables.split(",")[0]]) == pytest.approx(value)


def test_a_critical_point_where_the_claim_holds_is_no_witness():
    ledger = searched(statement("t", "t > 0", "t*log(t) + exp(-1) > -10**-60"), STAGES)
    assert not ledger.witnesses
    assert any(to_float(point["t"]) == 1 / math.e and "exp" in repr(point) for point in ledger.held)
