"""Claims with `steps`, and the links of a chain."""

from dataclasses import replace

import pytest
from checking import claim, decide

import lemmata
from lemmata import Claim, Verdict
from lemmata.spec.language.core.limits import deep_recursion
from lemmata.verify.engine import investigation
from lemmata.verify.engine.audit import audit
from lemmata.verify.engine.jobs import Progress, Task
from lemmata.verify.engine.pool import Pool, Reply
from lemmata.verify.engine.runner import Checker, Settings
from lemmata.verify.kernel.statements import truth
from lemmata.verify.outcomes.evidence import Evidence
from lemmata.verify.reports.model import explanation

REAL = {"x": "real", "y": "real"}
HARD = "cos(x) >= 1 - x**2/2"


class Withholding(Pool):
    """Runs jobs in this process, and leaves the given conclusions unsettled."""

    def __init__(self, *unsettled):
        self.unsettled, self.limits = [claim(text, **REAL).statement.show for text in unsettled], []

    def call(self, function, task, seconds, wall_seconds):
        self.limits.append(seconds)
        name = function.partition(":")[2]
        if name == "investigate" and task.statement.show in self.unsettled:
            return Reply(Evidence(verdict=Verdict.TESTED, reason="withheld"), 1.0)
        return Reply(getattr(investigation, name)(task), 1.0)


@pytest.fixture
def no_methods(monkeypatch):
    """Nothing is proved but by combining steps."""
    monkeypatch.setattr(investigation, "METHODS", ())
    monkeypatch.setattr(investigation.search, "main_search", lambda *arguments: None)
    monkeypatch.setattr(investigation.search, "deep_search", lambda *arguments: None)


def test_a_proved_step_gives_a_theorem_of_the_claim_itself_with_what_the_step_trusts(request):
    step = decide("exp(1)*x**2 >= 2.718*x**2", **REAL)
    request.getfixturevalue("no_methods")
    statement = claim("exp(1)*x**2 + y >= 2.718*x**2 + y - 1", **REAL).statement
    with deep_recursion():
        alone = investigation.investigate(Task(statement, 20))
        helped = investigation.investigate(Task(statement, 20, progress=Progress({1: step.theorem})))
    assert (alone.verdict, helped.verdict) == ("unknown", "proved")
    assert (helped.theorem.goal, helped.trusts) == (truth(statement), step.trusts)
    assert step.trusts
    plain = Task(claim("y + 1 > y - x", "x > 0", **REAL).statement, 20, progress=Progress({1: step.theorem}))
    assert investigation.investigate(plain).trusts == ()


def test_a_step_s_own_assumptions_must_be_met(no_methods):
    step = decide("x > 0", "x > 0", **REAL)
    task = Task(claim("x > 0 or y != 1234567", **REAL).statement, 20, progress=Progress({1: step.theorem}))
    assert investigation.investigate(task).verdict == "unknown"


def test_an_unsettled_step_is_never_assumed_but_what_would_follow_is_said(no_methods):
    steps = [HARD, "2*cos(x) >= 2 - x**2", "sin(y) <= 1"]
    pool = Withholding(HARD)
    result = Checker(pool, Settings()).check(Claim(vars=REAL, steps=steps, show="cos(x) - sin(y) >= -x**2/2"))
    parts = [*result.steps, result]
    assert [(part.theorem, part.follows_from) for part in parts] == [
        (None, ()),
        (None, (1,)),
        (None, ()),
        (None, (1, 3)),
    ]
    lines = [line.strip() for line in explanation(result)]
    assert "step 2 would follow from step 1; step 3 stays open even if step 1 holds" in lines
    assert "`show` would follow from steps 1 and 3" in lines
    assert (result.status, pool.limits.count(20)) == (3, 4)  # each has the whole budget


def test_an_unsettled_step_does_not_fail_a_proved_claim():
    result = Checker(Withholding(HARD), Settings()).check(Claim(vars=REAL, steps=[HARD], show="x**2 >= 0"))
    assert (result.verdict, result.steps[0].verdict, result.ok) == ("proved", "tested", True)


@pytest.mark.parametrize(
    ("step", "show", "expect", "verdicts", "status"),
    [
        ("x**2 > 0", "x**2 >= 0", "true", ("refuted", "proved"), 1),
        ("x/x == 1", "x**2 >= 0", "true", ("undefined", "proved"), 1),
        ("x**2 > 0", "x**4 > 0", "false", ("refuted", "refuted"), 0),
        ("x**2 >= 0", "x**4 > 0", "true", ("proved", "refuted"), 1),
        ("x**2 >= 0", "x**4 >= 0", "true", ("proved", "proved"), 0),
    ],
)
def test_exit_status_with_steps(step, show, expect, verdicts, status):
    result = lemmata.check(Claim(vars=REAL, steps=[step], show=show, expect=expect))
    assert ((result.steps[0].verdict, result.verdict), result.status) == (verdicts, status)


def test_an_earlier_step_s_point_is_tried_but_not_believed(no_methods):
    statement = claim("y != 1234567*x + 1", "x > 0", **REAL).statement
    valid, invalid = (decide("False", f"x == {x}", f"y == {1234567 * x + 1}", **REAL).point for x in (5, -5))
    found = [investigation.investigate(Task(statement, 20, progress=Progress({}, (x,)))) for x in (valid, invalid)]
    assert [evidence.verdict for evidence in found] == ["refuted", "unknown"]


def test_a_stored_proof_needs_its_step_to_be_proved_in_this_run(tmp_path):
    stepped = Claim(vars=REAL, steps=[HARD], show="2*cos(x) + y >= 2 - x**2 + y")
    first, second = (lemmata.check(stepped, certificates=tmp_path) for _ in range(2))
    assert [(part.verdict, part.replayed) for part in (*second.steps, second)] == [("proved", True)] * 2
    assert ("step 1" in [part.method for part in second.proof.walk()], second.trusts) == (True, first.trusts)
    assert not lemmata.check(replace(stepped, steps=["x**2 >= 0"]), certificates=tmp_path).replayed


def test_the_audit_drops_an_assumption_from_the_steps_too():
    result = lemmata.check(Claim(vars=REAL, assume=["x > 1", "y > 0"], steps=["x**2 > x"], show="x**2 > 1"))
    assert [finding.answer for finding in audit([result], Settings(), 1)[result.claim]] == ["needed", "not needed"]


def test_each_failing_link_has_a_witness_which_is_stored(tmp_path):
    chain = Claim(vars={"x": "real"}, assume=["x >= 0"], show="1 <= x + 1/2 <= x + 1 <= 100")
    first, second = (lemmata.check(chain, certificates=tmp_path) for _ in range(2))
    low, high = (link.point["x"] for link in first.links)
    assert low < 1 / 2 and high > 99
    assert (second.replayed, second.links) == (True, first.links)


@pytest.mark.parametrize(
    ("show", "count"),
    [
        ("x != 0 and 1/x**2 > 0", 1),  # the second part is only undefined, where the first guards it
        ("implies(x > 0, 1 <= x <= 2)", 2),
        ("all(1 <= x + i <= 2 for i in range(3))", 2),
        ("x**2 > 0", 0),
    ],
)
def test_only_false_links_are_listed(show, count):
    assert len(decide(show, x="real").links) == count
