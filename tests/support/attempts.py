"""What comes of offering a claim's own goals to some methods alone."""

from checking import claim

from lemmata.spec.language.core.limits import deep_recursion
from lemmata.verify.kernel.statements import obligations
from lemmata.verify.provers import METHODS
from lemmata.verify.toolkit.budget import Deadline
from lemmata.verify.toolkit.scheduler import Context, Session


def outcome(methods, show, *assume, **variables):
    """`checked` if the kernel has every step, `not proved` if the methods give up, and otherwise what went wrong."""
    session = Session(METHODS)
    context, trusts = Context(session, Deadline(90)), set()
    with deep_recursion():
        for part in obligations(claim(show, *assume, **variables).statement):
            proof = context.prove(part.goal, only=() if part.is_guard else methods)
            assert not session.faults
            if proof is None:
                return "out of time" if context.wants_more_time else "not proved"
            trusts |= session.checker.trusts(proof)
    return "unchecked" if any(item.startswith("method:") for item in trusts) else "checked"
