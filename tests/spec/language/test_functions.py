"""Functions, sets, sequences, quantifiers over types, slices and more axes: their meaning and their errors."""

from fractions import Fraction

import pytest
from checking import claim
from small_worlds import SmallWorld, TotalSmallWorld

from lemmata import Claim, SpecError
from lemmata.spec.language.core.binders import close_function
from lemmata.spec.language.core.sorts import is_well_formed
from lemmata.spec.language.core.terms import make, num, subterms, var
from lemmata.spec.language.core.totality import Totality
from lemmata.spec.language.meaning.evaluate import Undefined
from lemmata.spec.language.meaning.replay import Outcome, replay
from lemmata.spec.language.text.unparse import canonical

U, K, W = var("u"), var("k", "int"), var("w", "real", (num(2),))
TYPES = {
    "n": "size",
    "x": "real",
    "v": "real[1+2]",
    "M": "real[2,2,2]",
    "f": "real -> real",
    "F": "real[2] -> real[2]",
    "g": "(real -> real)[n]",
    "s": "real[inf]",
    "C": "set[real]",
}
LETS = {"h(u)": "log(u)", "q(w: real[n])": "w @ w", "twice(G, u)": "G(G(u))", "first(p: simplex[2])": "p[0]"}


def exact(value):
    return tuple(map(exact, value)) if isinstance(value, list) else Fraction(value)


POINT = {
    "n": Fraction(2),
    "x": Fraction(1),
    "v": exact([4, -1, 9]),
    "M": exact([[[1, 2], [3, 4]], [[5, 6], [7, 8]]]),
    "f": close_function(U, U * U),
    "F": close_function(W, make("scale", num(2), W)),
    "g": close_function(K, close_function(U, K + U)),
    "s": close_function(K, 3 * K),
    "C": close_function(U, U >= 1),
}
TRUE = """
f(3) == 9; F([1, 2]) == [2, 4]; F(F([1, 2]))[1] == 8; g[1](2) == 3; s[2] == 6; 2 in C; 0 not in C; not 0 in C
v[1:] == [-1, 9]; v[:1] == [4]; sum(v[1:1]) == 0; s[1:3] == [3, 6]; M[1] == [[5, 6], [7, 8]]; M[1][0] == [5, 6]
M[:, 1, 0] == [3, 7]; M[0][:, 1] == [2, 4]; M[1, :, :1] == [[5], [7]]; M == M; M + M == 2*M; M != 2*M
abs(v) == [4, 1, 9]; sqrt(abs(v)) == [2, 1, 3]; -1 <= v <= 9; not v > -1; v < v + ones(3); v != zeros(3)
mean(v) == 4; norm(v, 1) == 14; norm(v, inf) == 9; norm(v[:0], inf) == 0; norm(M[0], 1) == 6; norm(M[0], inf) == 7
all(f(u) >= 0 for u in real); any(f(u) == 4 for u in C); all(log(u) >= 0 for u in C); all(q(w) >= 0 for w in real[n])
all(1/u > 0 for u in real if u > 0); all(u > 9 for u in C if u < 0); not any(u > 0 for u in C if u < 0)
not all(1/(2 - t) < 0 for t in range(inf)); any(1/(2 - t) > 0 for t in range(inf)); all(s[t] > 0 for t in range(1, inf))
inf(f(u) for u in C) == 1; min(u for u in C) == 1; sup(-s[t] for t in range(inf)) == 0; sup(v[i] for i in range(n)) == 4
max(u - z for u in C for z in C if z > u) == -1; all(p[0] <= 1 for p in simplex[n]); first([1, 0]) == 1
1 in argmin(f(u) for u in C); 0 not in argmin(f(u) for u in C); x in argmin(v[i] for i in range(n + 1))
2 in argmax(v[i] for i in range(3)); 1/2 not in argmin(0*k for k in int); 2 in range(3); 1/2 not in int
twice(f, 2) == 16; twice(h, exp(1)) == 0; diff(v @ v, v[2]) == 18; diff(M[0, 1, 0]**2, M[0, 1, 0]) == 6
"""
UNDEFINED = """
g[2](0) == 0; g[-1](0) == 0; s[-1] == 0; sum(v[2:1]) == 0; sum(v[:4]) == 0; sum(v[-1:]) == 0; sum(s[-1:2]) == 0
M[2] == M[0]; M[:, 2, 0] == [0, 0]; log(v) <= 100; sqrt(v) < 0; mean(v[:0]) == 0; zeros(n - 3) == zeros(n - 3)
all(1/u < 0 for u in real); any(1/u < 0 for u in real); all(u > 0 for u in real if 1/u > 0); f(1/0) == 0
all(1/(2 - t) > 0 for t in range(inf)); inf(u for u in C if u < 0) == 0; sup(log(u) for u in real) == 0
0 in argmin(1/(u - 1) for u in C); 1/0 in argmin(0 for u in real); first([1, 1]) == 1; 1/0 in C
"""


def listed(text):
    return [item.strip() for line in text.strip().splitlines() for item in line.split(";")]


@pytest.mark.parametrize(
    ("text", "expected"), [*((x, True) for x in listed(TRUE)), *((x, None) for x in listed(UNDEFINED))]
)
def test_the_evaluator_and_the_kernels_goal_agree_on_the_meaning(text, expected):
    statement = claim(text, let=LETS, **TYPES).statement
    try:
        value = SmallWorld(POINT).value(statement.show)
    except Undefined:
        value = None
    assert value is expected
    totality = Totality(statement.ranges)
    conditions = totality.defined(statement.show), totality.true(statement.show)
    assert all(map(is_well_formed, subterms(*conditions, into_binders=True)))
    assert [TotalSmallWorld(POINT).value(condition) for condition in conditions] == [bool(expected)] * 2
    assert claim(canonical(text), let=LETS, **TYPES).statement.show is statement.show


@pytest.mark.parametrize(
    "text",
    [
        "all(f(u) >= 0 for u in C)",
        "any(s[t] < g[t](x) for t in range(1, inf))",
        "inf(f(u) for u in C if u > 2) <= sum(s[t] for t in range(inf))",
        "convex(g[0]) and smooth(f, x) and convex(C)",
        "F(M[0, 1]) == ones(2)",
        "limit(s[t] for t in range(inf)) == grad(f, x)",
    ],
)
def test_a_term_prints_as_it_is_written(text):
    assert repr(claim(text, **TYPES).statement.show) == text


def test_a_witness_must_be_a_total_function_of_the_right_type():
    statement = claim("f(1) > 1", f="real -> real").statement
    assert replay(statement, {"f": POINT["f"]}) is Outcome.FALSE
    assert replay(statement, {"f": close_function(U, 1 / U)}) is Outcome.UNCLEAR
    for wrong in (Fraction(1), POINT["s"], POINT["C"], POINT["g"], close_function(U, U + var("x"))):
        assert replay(statement, {"f": wrong}) is Outcome.EXCLUDED


def test_sampling_never_settles_a_property():
    assert replay(claim("f(1) > 1", "convex(f)", f="real -> real").statement, {"f": POINT["f"]}) is Outcome.UNCLEAR


@pytest.mark.parametrize(
    "case", [{"vars": {"n": "size", "v": "real[n-1]"}}, {"assume": ["any(True for w in real[n-1])"]}]
)
def test_sizes_that_leave_no_entries_are_outside_the_claim(case):
    statement = Claim(**{"show": "n > 1", "vars": {"n": "size"}, **case}).statement
    assert replay(statement, {"n": Fraction(1), "v": ()}) is Outcome.EXCLUDED


@pytest.mark.parametrize("name", ["inf", "sup", "mean", "ones", "grad", "limit", "convex", "real", "argmin", "smooth"])
def test_a_file_keeps_its_own_meaning_of_a_new_name(name):
    own = claim(f"all(i < {name} for i in range({name})) and v[0] == 4", **{name: "size", "v": f"real[{name}]"})
    assert replay(own.statement, {name: Fraction(3), "v": POINT["v"]}) is Outcome.HOLDS
    assert replay(claim(f"{name}(2) == 3", let={f"{name}(u)": "u + 1"}).statement, {}) is Outcome.HOLDS


@pytest.mark.parametrize(
    ("text", "marked", "words"),
    [
        ("f > 0", "f", "`f(x)`"),
        ("f(1, 2) > 0", "f(1, 2)", "takes 1 argument"),
        ("F(x) == F(x)", "x", "`real[2]`"),
        ("f[0] > 0", "f[0]", "call it"),
        ("g(1) > 0", "g", "`f[t]`"),
        ("v[0](1) > 0", "v[0]", "product"),
        ("x in v", "v", "a set"),
        ("0 < x in C", "0 < x in C", "chained"),
        ("convex(F)", "F", "a number as its value"),
        ("convex(x)", "x", "a function or a set"),
        ("closed(f)", "f", "a set of"),
        ("grad(q, x) == 0", "x", "`real[n]`"),
        ("argmin(f(u) for u in C) == 0", "argmin(f(u) for u in C)", "only after `in`"),
        ("v in argmin(f(u) for u in C)", "v", "a point of the domain"),
        ("sum(u for u in C) > 0", "for u in C", "cannot run over"),
        ("all(u > 0 for u in v)", "v", "loop over indices"),
        ("all(w[0] > 0 for i in range(n) for w in real[i])", "i", "`size` variables"),
        ("sum(s[1:]) > 0", "1:", "an end"),
        ("sum(v[::2]) > 0", ":", "no step"),
        ("x < inf", "inf", "not a value"),
        ("M[0] < M[1]", "M[0]", "psd"),
        ("M @ M == M", "M @ M", "cannot multiply"),
        ("limit(s[t] for t in range(n)) == 0", "limit(s[t] for t in range(n))", "`range(a, inf)`"),
    ],
)
def test_a_mistake_gets_a_caret_and_a_hint(text, marked, words):
    with pytest.raises(SpecError) as caught:
        claim(text, let=LETS, **TYPES)
    *_, source, carets, _ = str(caught.value).splitlines()
    assert source[carets.index("^") : len(carets)] == marked
    assert words in str(caught.value)


@pytest.mark.parametrize(
    "declared",
    ["real[]", "real[0]", "real[n,n,n,n,n]", "real[n,inf]", "real ->", "real -> real -> real", "set", "size[n]"]
    + ["set[set[real]]", "real[n/2]", "real[1-2]", "simplex", "size -> real", "(real -> real)[n,n]", "real[:]", ""],
)
def test_a_broken_type_is_refused(declared):
    with pytest.raises(SpecError, match="hint"):
        claim("True", n="size", y=declared)


def test_a_partial_derivative_of_a_filtered_extreme_is_refused():
    with pytest.raises(SpecError, match="which ties count"):
        claim("diff(max(v[i] for i in range(3) if i != 1), v[0]) >= 0", **TYPES)
