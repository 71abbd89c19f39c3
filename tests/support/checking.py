"""Short ways to state and decide claims in tests, in the test's own process."""

from lemmata import Claim
from lemmata.spec.language.core.limits import deep_recursion
from lemmata.verify.engine.investigation import investigate
from lemmata.verify.engine.jobs import Task
from lemmata.verify.kernel.statements import obligations
from lemmata.verify.provers import METHODS
from lemmata.verify.toolkit.budget import Deadline, OutOfTime
from lemmata.verify.toolkit.scheduler import Context, Session


def claim(show, *assume, let=None, **variables):
    """`claim("x**2 >= x", "x >= 1", x="real")`."""
    return Claim(show=show, assume=assume, vars=variables, let=let or {})


def decide(show, *assume, timeout=20, **variables):
    """The evidence from every route. Fails on an internal error, or if a method raised."""
    with deep_recursion():
        evidence = investigate(Task(claim(show, *assume, **variables).statement, timeout))
    assert not evidence.internal_error
    assert not evidence.faults
    return evidence


def proves(show, *assume, timeout=20, only=(), **variables):
    """Whether the provers prove it, with no search to save them from a mistake.

    `only` names the methods that may take the claim's own goals; guards and subgoals get all of them.
    """
    session = Session(METHODS)
    context = Context(session, Deadline(timeout))
    try:
        with deep_recursion():
            parts = obligations(claim(show, *assume, **variables).statement)
            proved = all(context.prove(part.goal, only=() if part.is_guard else only) is not None for part in parts)
    except OutOfTime:
        proved = False
    assert not session.faults
    return proved
