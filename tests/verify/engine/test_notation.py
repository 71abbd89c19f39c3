"""Messages keep the author's notation."""

import json
from fractions import Fraction

import pytest
from checking import claim

import lemmata
from lemmata.spec.language.core.limits import deep_recursion
from lemmata.spec.language.core.printer import to_text
from lemmata.spec.language.core.terms import subterms
from lemmata.spec.language.meaning.evaluate import evaluate
from lemmata.spec.language.text.compiler import Compiler
from lemmata.verify.engine import investigation
from lemmata.verify.engine.jobs import Task
from lemmata.verify.engine.runner import Settings
from lemmata.verify.outcomes.results import Result
from lemmata.verify.outcomes.witnesses import explain
from lemmata.verify.reports import data
from lemmata.verify.reports.model import Run, explanation

TYPES = {"x": "real", "y": "real", "n": "size", "w": "real[3,2]", "q": "real[n]"}
LETS = {
    "m": "(x + y)/2",
    "two": "2",
    "signs": "x < 0 or y > 0",
    "G(t)": "two*(w[t] - w[t+1])",
    "bits(u)": "log2(u) + 1",
    "first(a, b)": "a*a",
    "head(k)": "sum(q[i] for i in range(k))",
}
POINT = {"x": 1, "y": 0, "n": 2, "w": ((0, 0), (0, 0), (3, 4)), "q": (1, 0)}


def exact(value):
    return tuple(map(exact, value)) if isinstance(value, tuple) else Fraction(value)


def explained(show):
    made = claim(show, let=LETS, **TYPES)
    with made.compiled.notation.in_force():
        reason, sides = explain(made.statement, {name: exact(value) for name, value in POINT.items()})
    return reason, {side.expression: side.value for side in sides}


@pytest.mark.parametrize(
    ("show", "reason", "sides"),
    [
        ("xlogy(y, x) >= m**2", "`xlogy(y, x) >= m**2` is false", {"xlogy(y, x)": "0", "m**2": "1/4", "m": "1/2"}),
        ("0 < m > x", "`m > x` is false", {"x": "1", "m": "1/2"}),
        ("2*m != x", "`2*m != x` is false", {"2*m": "1", "x": "1", "m": "1/2"}),
        (
            "all(norm(G(s)) <= norm(w[s+1]) for s in range(2))",
            "`norm(G(s)) <= norm(w[s + 1])` is false at s = 1",
            {"norm(G(s))": "10", "norm(w[s + 1])": "5", "G(s)": "[-6, -8]"},
        ),
        (
            "implies(x > 0, y > 0)",
            "the conclusion fails, since `x > 0` is true, but `y > 0` is false",
            {"0": "0", "x": "1", "y": "0"},
        ),
        ("x > 0 and signs", "`signs` is false, since `x < 0` and `y > 0` are false", {"0": "0", "x": "1", "y": "0"}),
        ("q >= m", "`m <= q[i]` is false at i = 1", {"m": "1/2", "q[i]": "0"}),
        (
            "sum(bits(q[k]) for k in range(n)) > 0",
            "`log2(q[k])` in `bits(q[k])` is undefined at k = 1: `log` at or below zero",
            {"q[k]": "0"},
        ),
        ("(1/y if y != 0 else 1/(x - 1)) > 0", "`1/(x - 1)` is undefined: division by zero", {"1": "1", "x - 1": "0"}),
    ],
)
def test_a_witness_is_explained_as_written(show, reason, sides):
    assert explained(show) == (reason, sides)


@pytest.mark.parametrize(
    "show",
    [
        "first(m, y) + first(x - 1, bits(x))**2 > -bits(x + two)",
        "sum(head(i + 1)*first(q[i], i) for i in range(n)) > 0",  # the `i` of `head` must not capture this one
        "sum(sum(q[m - 1]*j for j in range(m)) for m in range(1, n + 1)) > m",  # a loop variable hides a let
        "all(norm(G(t) - w[2 - t]) > t - (x - t) for t in range(0, 2))",
        "sum(q[k] for k in range(n - 1, -1, -1)) > head(n)",
    ],
)
def test_the_text_of_each_part_means_that_part(show):
    made, point = claim(show, let=LETS, **TYPES), {name: exact(value) for name, value in POINT.items()}
    reader = Compiler(made, made.compiled.scope)
    for part in subterms(made.statement.show):
        with made.compiled.notation.in_force():
            text = repr(part)
        assert evaluate(reader.expression(text), point) == evaluate(part, point), text


@pytest.mark.parametrize(
    ("body", "call", "is_named"),
    [
        ("u*v/(1 + u**2) + v", "q[i], q[i + 1]", True),
        ("u*q[v]/(1 + u**2) + v", "q[i], i", False),
        ("u + v", "q[i], q[i + 1]", False),
    ],
)
def test_a_let_that_is_called_at_entries_names_its_body_at_others(body, call, is_named):
    made = claim(f"sum(f({call}) for i in range(n - 1)) > 0", let={"f(u, v)": body}, **TYPES)
    term = Compiler(made, made.compiled.scope).expression("f(w[0, 0], w[1, 1])" if "+" in call else "f(w[0, 0], 1)")
    with made.compiled.notation.in_force():
        assert repr(term).startswith("f(w[0, 0], ") == is_named


def test_a_shadowed_name_is_not_used_for_what_it_no_longer_means(tmp_path):
    text = '[let]\na = "x + 1"\nb = "a**2 + 1"\n[[claim]]\nid = "c"\nvars = { x = "real" }\nlet = { a = "x - 1" }\n'
    (tmp_path / "a.toml").write_text(text + 'show = "b > a"')
    (made,) = lemmata.load(tmp_path / "a.toml")
    with made.compiled.notation.in_force():
        assert [repr(part) for part in made.statement.show.args[1].args] == ["(x + 1)**2", "1"]


def test_a_witness_s_values_are_never_given_by_a_let():
    made = claim("x**2 != 2", "x > 0", "x <= root", let={"root": "sqrt(2)"}, x="real")
    assert lemmata.check(made).witness == {"x": "sqrt(2)"}


def test_a_proof_is_printed_as_written():
    result = lemmata.check(claim("log2(1 + m**2) >= 0", let={"m": LETS["m"]}, x="real", y="real"))
    (row,) = json.loads(data.render(Run([result], Settings(), 1.0)))["results"]
    assert "log2(1 + m**2) >= 0" in [step["shows"] for step in row["proof"]]
    assert "(x + y)/2" in to_text(result.proof.goal.conclusion)


@pytest.mark.parametrize(
    ("show", "assume", "goal", "hint"),
    [
        ("log2(m) < m", "x >= 1 and y >= 1", "m > 0", "makes the statement defined"),
        (
            "sum(m**t for t in range(inf)) > 0",
            "x >= 1",
            "sum(m**t for t in range(inf)) == sum(m**t for t in range(inf))",
            "sum exists",
        ),
        ("exp(m) > m", "x >= 1", "exp(m) > m", "polynomial bound"),
        ("head(n) >= 0", "q >= 0", "head(n) >= 0", "the bound on one term"),
        ("w[2, 0] >= w[0, 0]", "all(w[t+1, 0] >= w[t, 0] for t in range(2))", "w[2, 0] >= w[0, 0]", "one iteration"),
        ("m**2 >= x*y", "x >= 1", "m**2 >= x*y", "the lines of its proof"),
    ],
)
def test_an_inconclusive_result_has_one_open_goal_and_one_hint(show, assume, goal, hint, monkeypatch):
    monkeypatch.setattr(investigation, "METHODS", ())
    monkeypatch.setattr(investigation.search, "main_search", lambda *arguments: None)
    monkeypatch.setattr(investigation.search, "deep_search", lambda *arguments: None)
    made = claim(show, assume, let=LETS, **TYPES)
    task = Task(made.statement, 20, notation=made.compiled.notation.for_goals(made.statement.ranges))
    with deep_recursion():
        _, open_goal, advice = explanation(Result.of(made, investigation.investigate(task), 1.0))
    assert (open_goal, hint in advice) == (f"open goal: `{goal}`", True)
