"""Whatever the kernel does to a term keeps its value, undefined parts included."""

import pytest
from checking import claim
from random_terms import RandomTerms, truth_at

from lemmata.spec.language.core.algebra import rewrite, substitute
from lemmata.spec.language.core.entries import by_entries
from lemmata.spec.language.core.terms import TRUE, make, var
from lemmata.spec.language.core.totality import Totality
from lemmata.verify.kernel.normal_form import NormalForms
from lemmata.verify.kernel.written_out import written_out

TYPES = {"x": "real", "y": "real", "i": "int", "n": "size", "v": "real[n]", "A": "real[n,n]", "B": "real[n,n]"}


@pytest.mark.parametrize(
    "change", [lambda term: NormalForms().of(term), by_entries, rewrite], ids=["form", "entries", "simplify"]
)
@pytest.mark.parametrize("sort", "RITVM")
def test_the_value_is_kept(change, sort):
    terms, told = RandomTerms(sort), 0
    for number in range(150):
        term = terms.term(sort, 2 + number % 3)
        same = make("eq", term, change(term))
        for point in (terms.point() for _ in range(3)):
            truth = truth_at(same, point)
            assert truth is not False, f"{same} fails at {point}"
            told += bool(truth)
    assert told > 400


@pytest.mark.parametrize("sort", "RTM")
def test_writing_out_keeps_the_value(sort):
    terms = RandomTerms(sort)
    for _ in range(150):
        point = terms.point()
        term = substitute(terms.term(sort, 3), {var(name, "int"): point[name] for name in "kmn"})
        assert truth_at(make("eq", term, *written_out(term)), point) is not False, (term, point)


def has_one_form(text):
    statement = claim(text, **TYPES).statement
    return NormalForms().formula(Totality(statement.ranges).total(statement.show)) is TRUE


@pytest.mark.parametrize(
    "text",
    [
        "(x + y)**2 == x**2 + 2*x*y + y**2",
        "1/(x*y) == (1/x)*(1/y)",
        "exp(x + y) == exp(y + x)",
        "sum(x*v[k] + v[k]**2 for k in range(n)) == x*sum(v[j] for j in range(n)) + sum(v[j]**2 for j in range(n))",
        "sum(sum(A[j, k] for k in range(n)) for j in range(n)) == "
        "sum(sum(A[j, k] for j in range(n)) for k in range(n))",
        "(A @ B).T == B.T @ A.T",
        "trace(A @ B) == trace(B @ A)",
        "v @ A @ v == v @ A.T @ v",
        "(i < n) == (i + 1 <= n)",
    ],
)
def test_laws_without_side_conditions_are_seen(text):
    assert has_one_form(text)


@pytest.mark.parametrize(
    "text", ["x/x == 1", "sqrt(x)**2 == x", "A @ B == B @ A", "A @ inv(A) == eye(n)", "(x < y) == (x + 1 <= y)"]
)
def test_laws_with_side_conditions_are_not(text):
    assert not has_one_form(text)
