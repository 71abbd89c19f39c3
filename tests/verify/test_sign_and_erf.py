"""`sign` and `erf` have one record each and no other code, so they show that a record is all an operator needs."""

from xml.etree import ElementTree

import pytest
from checking import claim, proves

import lemmata
from lemmata.verify.reports.mathml import formula

REALS = {"x": "real", "y": "real"}


@pytest.mark.parametrize(
    "statement",
    [
        ["sign(pi - 3) == 1 and sign(sqrt(2)**2 - 2) == 0 and sign(-1/3) == -1"],
        ["diff(x*sign(x), x) == sign(x)", "x != 0"],
        ["0.8427 < erf(1) < 0.8428"],
        ["erf(-x) == -erf(x)"],
        ["erf(x) < erf(y)", "x < y"],
        ["erf(x) <= 2*x/sqrt(pi)", "x >= 0"],
        ["erf(x) >= 0.8*x", "0 <= x <= 1"],
        ["diff(erf(x), x) == 2*exp(-x**2)/sqrt(pi)"],
        ["diff(diff(erf(x), x), x) <= 0", "x >= 0"],
        ["sign(x)*abs(x) == x"],
        ["sign(x*y) == sign(x)*sign(y)"],
        ["sign(exp(x)) == 1"],
        ["sign(erf(x)) == sign(x)"],
        ["-1 < erf(x) < 1"],
    ],
)
def test_proved(statement):
    assert lemmata.check(claim(*statement, **REALS)).verdict == "proved"


@pytest.mark.parametrize(
    ("verdict", "statement"),
    [
        ("refuted", ["sign(x)**2 == 1"]),
        ("refuted", ["sign(x + y) == sign(x) + sign(y)"]),
        ("refuted", ["sign(x - 1/7) != 0"]),
        ("refuted", ["erf(x) <= x", "x >= 0"]),
        ("refuted", ["erf(x) <= 0.99999"]),
        ("refuted", ["diff(erf(x), x) < 1"]),
        ("refuted", ["erf(sqrt(2)*x) + erf(-sqrt(2)*x) > 0", "x == 1"]),
        ("undefined", ["diff(sign(x), x) == 0"]),
        ("undefined", ["erf(log(x)) < 1"]),
    ],
)
def test_not_true(verdict, statement):
    assert lemmata.check(claim(*statement, **REALS)).verdict == verdict
    assert not proves(*statement, **REALS)


@pytest.mark.parametrize("name", ["sign", "erf"])
@pytest.mark.parametrize(
    ("declarations", "show", "verdict"),
    [
        ('[let]\n"NAME(t)" = "t + 5"', "NAME(0) == 5", "proved"),
        ('[let]\n"NAME(t)" = "t + 5"', "NAME(0) == 0", "refuted"),
        ('[let]\n"NAME(s, t)" = "s*t"\n"f(t)" = "NAME(t, t)"', "f(3) == 9", "proved"),
        ('[let]\nNAME = "7"', "NAME == 7", "proved"),
        ('[let]\n"f(NAME)" = "2*NAME"', "f(3) == 6", "proved"),
        ('[vars]\nNAME = "real"', "NAME**2 <= 1", "refuted"),
        ('[vars]\nNAME = "real"', "diff(NAME**2, NAME) == 2*NAME", "proved"),
        ("", "sum(NAME for NAME in range(4)) == 6", "proved"),
    ],
)
def test_a_file_keeps_its_own_meaning_of_the_name(name, declarations, show, verdict, tmp_path):
    path = tmp_path / "own.claims.toml"
    path.write_text(f'{declarations}\n[[claim]]\nid = "own"\nshow = "{show}"\n'.replace("NAME", name))
    (own,) = lemmata.load(path)
    assert lemmata.check(own).verdict == verdict


def test_reports_typeset_them_as_calls():
    assert "".join(ElementTree.fromstring(formula("sign(x) <= erf(y)")).itertext()) == "sign(x)≤erf(y)"
