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
    assert not evidence.faults, evidence.faults
    return evidence


def proves(show, *assume, timeout=90, only=(), **variables):
    """Whether the provers prove it, with no search to save them from a mistake. Fails if time runs out first.

    `only` names the methods that may take the claim's own goals; guards and subgoals get all of them.
    """
    return trusts_of(show, *assume, timeout=timeout, only=only, **variables) is not None


def gives_up(show, *assume, **options):
    """Whether the provers stop by themselves with no proof. A false claim must not pass by running out of time."""
    return not proves(show, *assume, **options)


def trusts_of(show, *assume, timeout=90, only=(), **variables):
    """What the proof that `proves` finds rests on, or None if the provers give up."""
    session = Session(METHODS)
    context, trusts = Context(session, Deadline(timeout)), set()
    with deep_recursion():
        parts = obligations(claim(show, *assume, **variables).statement)
        session.aims = [part.goal.conclusion for part in parts]
        for part in parts:
            try:
                proof = context.prove(part.goal, only=() if part.is_guard else only)
            except OutOfTime:
                proof, context.wants_more_time = None, True
            assert not session.faults, session.faults
            if proof is None:
                assert not context.wants_more_time, "time ran out, which shows nothing: the method must stop by itself"
                return None
            trusts |= session.checker.trusts(proof)
    return trusts
