"""Where `show` is undefined somewhere, the provers alone must not prove it."""

import pytest
from checking import claim, proves

import lemmata
from lemmata import SpecError
from lemmata.spec.language.core.binders import fresh, restart_fresh_names


@pytest.mark.parametrize(
    ("vector", "show"),
    [
        ("[1/x for i in range(2**n)]", "w @ w >= 0"),
        ("[1/[x, 1][i] for i in range(len([x, 1]))]", "sum(w) == sum(w)"),
        ("[i for i in range(abs(k))]", "min(w) <= min(w)"),
        ("[i for i in range(n - 1)]", "max(w) <= max(w)"),
        ("[[1 for j in range(0)] for i in range(2)][k]", "len(w) == 0"),
        ("sum([1 for j in range(0)] for i in range(1//k))", "len(w) == 0"),
        ("[abs(x), 1]", "diff(len(w), x) == 0"),
        ("[x, 1][0 if k > 0 else 2**k]", "w == w"),
    ],
)
def test_a_guard_hides_nothing_undefined(vector, show):
    variables = {"x": "real", "k": "int", "n": "size"}
    assert not proves(show, let={"w": vector}, **variables)
    assert lemmata.check(claim(show, let={"w": vector}, **variables)).verdict == "undefined"


@pytest.mark.parametrize("expression", ["floor(x)**x", "abs(floor(x)/2)", "sqrt(floor(x))"])
def test_a_part_that_is_locally_constant_is_smooth(expression):
    assert lemmata.check(claim(f"diff({expression}, x) == 0", "0 < x < 1", x="real")).verdict == "proved"


@pytest.mark.parametrize(
    ("show", "words"),
    [("D(x**2, x) == 2*x", "ambiguous"), ("diff(1 if psd([[x]]) else 0, x) == 0", "switches"),
     ("sum(1 for i in range(floor(diff(x, x)))) > 0", "no `diff`")],
)  # fmt: skip
def test_a_diff_without_one_clear_meaning_is_refused(show, words):
    with pytest.raises(SpecError, match=words):
        claim(show, let={"D(f, t)": "diff(f, t)"}, x="real")


def test_a_restart_repeats_names_and_hashes_but_never_a_variable():
    restart_fresh_names()
    first = fresh("i")
    restart_fresh_names()
    second = fresh("i")
    assert (first.name, hash(first)) == (second.name, hash(second))
    assert first is not second
