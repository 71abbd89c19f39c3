from fractions import Fraction

import pytest
from searching import AMPLE, searched, statement

from lemmata.spec.language.meaning.replay import Outcome, replay
from lemmata.verify.outcomes.witnesses import witness_json
from lemmata.verify.search import simplest_witness
from lemmata.verify.toolkit.budget import Deadline


def exact(value):
    return tuple(map(exact, value)) if isinstance(value, list) else Fraction(value)


def simplest(subject, witness, seconds=AMPLE):
    outcome = replay(subject, witness)
    assert outcome.is_witness
    found = simplest_witness(subject, witness, outcome, Deadline(seconds))
    assert replay(subject, found) is outcome
    return witness_json(subject, found)


@pytest.mark.parametrize(
    ("case", "start", "expected"),
    [
        (("x", "", "x**2 <= 0"), {"x": "-37.25"}, {"x": "1"}),
        (("x", "x >= 1", "log(x) < 70"), {"x": "7.123456e38"}, {"x": str(10**31)}),
        (("k:int", "k >= 0", "k**2 < 1000000"), {"k": 987654}, {"k": "1000"}),
        (
            ("a,b,c", "a + b + c == 1", "a*b + b*c + c*a <= 0.333"),
            {"a": "0.3341", "b": "0.3312", "c": "0.3347"},
            {"a": "1/3", "b": "1/3", "c": "1/3"},
        ),
        (
            ("n:size x:real[n]", "", "sum(x)**2 <= 2*(x @ x)"),
            {"n": 7, "x": ["3.1", "2.9", "0.2", "3.3", "2.7", "3", "2.2"]},
            {"n": "3", "x": ["1", "1", "1"]},
        ),
        (
            ("n:size p:simplex[n]", "", "p @ p >= 0.6"),
            {"n": 4, "p": ["0.1", "0.2", "0.3", "0.4"]},
            {"n": "2", "p": ["1/2", "1/2"]},
        ),
        (
            ("A:real[2,2]", "psd(A)", "A[0, 1] <= 0"),
            {"A": [["7.3", "2.1"], ["2.1", "0.9"]]},
            {"A": [["1", "1"], ["1", "1"]]},
        ),
    ],
)
def test_a_witness_becomes_the_simplest(case, start, expected):
    assert simplest(statement(*case), {name: exact(value) for name, value in start.items()}) == expected


@pytest.mark.parametrize(
    ("case", "expected"),
    [
        (("x", "", "x**2 != 2"), "sqrt(2)"),
        (("x", "exp(x) == 2", "x > 1"), "log(2)"),
        (("x", "1 <= x <= 2", "tan(x)**2 > 1"), "pi/2"),
    ],
)
def test_an_irrational_witness_is_named_plainly(case, expected):
    subject = statement(*case)
    (witness,) = searched(subject).witnesses.values()
    assert simplest(subject, witness) == {"x": expected}


def test_the_kind_of_witness_is_kept():
    subject = statement("x", "", "1/x < 0")
    assert replay(subject, {"x": Fraction(0)}) is Outcome.UNDEFINED
    assert simplest(subject, {"x": Fraction(17, 3)}) == {"x": "1"}


def test_with_no_time_the_witness_is_returned_as_it_is():
    assert simplest(statement("x", "", "x < 0"), {"x": Fraction(17, 3)}, seconds=0) == {"x": "17/3"}
