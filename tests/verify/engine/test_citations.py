"""Entries of `uses`, and steps, that leave variables without a value."""

import pytest
from checking import claim

import lemmata
from lemmata import Claim
from lemmata.spec.language.core.limits import deep_recursion
from lemmata.spec.language.text.claim import Origin
from lemmata.verify.engine import investigation
from lemmata.verify.engine.citations import cite, completed, in_general
from lemmata.verify.engine.jobs import Progress, Task
from lemmata.verify.kernel.statements import contradiction, truth
from lemmata.verify.provers import METHODS
from lemmata.verify.toolkit.budget import Deadline
from lemmata.verify.toolkit.oracle import Oracle
from lemmata.verify.toolkit.scheduler import Context, Session


def theorem_of(lemma):
    session = Session(METHODS)
    with deep_recursion():
        return session.checker.check(Context(session, Deadline(60)).prove(truth(lemma.statement)))


def citing(lemma, use, show="True", assume=(), **variables):
    return Claim(show=show, assume=assume, vars=variables, uses=[use], origin=Origin(neighbours={"lemma": lemma}))


def facts(lemma, user, citation=None):
    """What the kernel accepts as the entry's facts."""
    theorem, statement = theorem_of(lemma), user.statement
    session = Session(METHODS, oracle=Oracle({"uses:lemma": theorem}))
    entries = completed(citation or statement.citations[0], theorem, statement)
    proofs = (cite(entry, theorem, statement, contradiction(statement), lambda goal: None) for entry in entries)
    return [repr(session.checked(proof, Deadline(60)).goal.conclusion) for proof in proofs]


@pytest.mark.parametrize(
    ("use", "variables", "expected"),
    [
        ("lemma", {"x": "real", "y": "real"}, "x <= max(x, y)"),
        ("lemma", {"x": "real"}, "all(x <= max(x, u) for u in real)"),
        ("lemma", {"x": "real", "y": "real[2]"}, "all(x <= max(x, u) for u in real)"),
        ("lemma(x=2*y)", {"y": "real"}, "2*y <= max(2*y, y)"),
        ("lemma(y=z)", {"z": "real"}, "all(u <= max(u, z) for u in real)"),
    ],
)
def test_a_namesake_is_taken_and_any_other_variable_is_quantified(use, variables, expected):
    lemma = claim("x <= max(x, y)", x="real", y="real")
    assert facts(lemma, citing(lemma, use, **variables)) == [expected]


def test_only_an_entry_without_arguments_is_also_tried_in_general():
    lemma = claim("x <= abs(x)", x="real")
    bare, explicit = (citing(lemma, use, x="real") for use in ("lemma", "lemma(x=x)"))
    assert facts(lemma, bare, in_general(bare.statement.citations[0])) == ["all(u <= abs(u) for u in real)"]
    assert in_general(explicit.statement.citations[0]) is None


def test_a_function_and_a_length_take_each_of_the_claim_s_that_fits():
    lemma = claim("f(x) <= abs(f(x))", d="size", f="real[d] -> real", x="real[d]")
    user = citing(lemma, "lemma", n="size", g="real[n] -> real", h="real[2] -> real", k="real -> real", x="real[inf,n]")
    assert facts(lemma, user) == [
        "all(n < 1 or g(u) <= abs(g(u)) for u in real[n])",
        "all(h(u) <= abs(h(u)) for u in real[2])",
    ]


@pytest.fixture
def instances_only(monkeypatch):
    """No method that is left knows the bound on `cos`."""
    theorem = theorem_of(claim("cos(x) >= 1 - x**2/2", x="real"))
    methods = [method for method in METHODS if method.name in ("instantiation", "z3")]
    monkeypatch.setattr(investigation, "METHODS", methods)
    return theorem


@pytest.mark.parametrize("name", ["x", "a"])
def test_the_instances_are_found(instances_only, name):
    show = f"2*cos({name} + 1) >= 2 - ({name} + 1)**2"
    user = citing(claim("cos(x) >= 1 - x**2/2", x="real"), "lemma", show, **{name: "real"})
    with deep_recursion():
        assert not investigation.would_follow(Task(user.statement, 20))
        assert investigation.would_follow(Task(user.statement, 20, theorems={"lemma": instances_only}))


def test_a_variable_that_only_a_step_mentions_is_quantified(instances_only):
    statement = claim("2*cos(a + 1) >= 2 - (a + 1)**2", a="real").statement
    with deep_recursion():
        assert investigation.would_follow(Task(statement, 20, progress=Progress({1: instances_only})))


def test_a_quantified_lemma_keeps_its_assumptions():
    lemma = claim("x**2 > 0", "x != 0", x="real")
    assert lemmata.check(citing(lemma, "lemma", "(y**2 - 2)**2 > 0", y="real")).verdict == "refuted"


def test_uses_cannot_narrow_a_claim(tmp_path):
    text = '[vars]\nn = "size"\nv = "real[n-1]"\n[[claim]]\nid = "a"\nshow = "n >= 2"\nuses = ["triangle(x=v)"]'
    (tmp_path / "a.toml").write_text(text)
    with pytest.raises(lemmata.SpecError, match="only `uses` mentions `v`"):
        lemmata.load(tmp_path / "a.toml")
