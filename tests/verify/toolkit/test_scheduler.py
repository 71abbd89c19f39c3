"""How the scheduler shares out time, on a clock that only the methods move."""

import pytest

from lemmata.spec.language.core.terms import var
from lemmata.verify.kernel.goals import Goal
from lemmata.verify.kernel.proof import Proof
from lemmata.verify.toolkit import budget, scheduler
from lemmata.verify.toolkit.scheduler import Context, Method, Session

x = var("x")
GOAL = Goal((x > 1,), x >= 1)


@pytest.fixture
def run(monkeypatch):
    """A method's function is the seconds that it needs for a proof, or "0" if it gives up at once."""
    now = [0.0]
    monkeypatch.setattr(budget._clock, "spent", lambda: now[0])
    monkeypatch.setattr(Session, "checked", lambda self, proof, *others: proof)

    def load(needs):
        def attempt(goal, context):
            now[0] += min(float(needs), context.left + 1e-9)
            context.check()
            return Proof(goal, "cut") if float(needs) else None

        return attempt

    def run(seconds, *methods):
        context = Context(Session(methods), budget.Deadline(seconds))
        proof = context.prove(GOAL)
        return proof and proof.method, context.wants_more_time

    monkeypatch.setattr(scheduler, "_load", load)
    return run


def method(name, needs, **options):
    return Method(name, str(needs), lambda goal: True, **options)


def test_time_that_others_leave_goes_back_to_a_method_that_was_cut_short(run):
    idle = [method(f"idle {number}", 0) for number in range(3)]
    assert run(2, method("slow", 1.2), *idle) == ("slow", False)
    assert run(2, method("slow", 1.7), *idle) == (None, True)
    assert run(2, *idle) == (None, False)


def test_a_decision_procedure_gets_a_larger_share(run):
    endless = method("endless", 100)
    assert run(1.2, method("solver", 0.9), endless)[0] is None
    assert run(1.2, method("solver", 0.9, decides=lambda goal: True), endless)[0] == "solver"
