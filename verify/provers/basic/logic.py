"""Steps that need no solver."""

from contextlib import suppress

from ....spec.language.core.balls import decide
from ....spec.language.core.terms import TRUE
from ....spec.language.meaning.evaluate import evaluate
from ....spec.language.meaning.exact.reals import CannotTell, Undefined
from ...kernel.errors import TooLarge
from ...kernel.goals import Goal
from ...kernel.proof import Proof
from ...kernel.rules import unfolded
from ...toolkit.grounding import by_grounding, ground
from ...toolkit.scheduler import Context
from ...toolkit.steps import by_unfolding, follows, gap, told

_PRECISIONS = (64, 512, 4096)
_EVALUATES = "It has no variables, and evaluates to true."


def evaluate_constant(goal: Goal, context: Context) -> Proof | None:
    """A conclusion without variables is written out, and then computed with rationals or with balls."""
    alone = Goal((), goal.conclusion)
    with suppress(TooLarge):
        written = unfolded(alone, "fixed size")
        if written.conclusion is TRUE:
            return told(follows(goal, by_unfolding(alone, "fixed size")), "exact evaluation", _EVALUATES)
        for bits in _PRECISIONS:
            context.check()
            if (truth := decide(written.conclusion, {}, bits)) is False:
                break
            if truth:
                proof = by_unfolding(alone, "fixed size", Proof(written, "balls", (bits, (), ())))
                return told(follows(goal, proof), "exact evaluation", _EVALUATES, route="arb")
    context.stuck("ball arithmetic does not show it")
    return None


def evaluate_exactly(goal: Goal, context: Context) -> Proof | None:
    """The evaluator goes further than the kernel: to long sums, and to equations between algebraic numbers."""
    try:
        if evaluate(goal.conclusion, {}):
            return gap(goal, "exact evaluation", (_EVALUATES,), route="arb")
    except (Undefined, CannotTell) as error:
        context.stuck(str(error))
    return None


def split(goal: Goal, context: Context) -> Proof | None:
    premises = context.prove_all([goal.showing(part) for part in goal.conclusion.args])
    return None if premises is None else told(follows(goal, *premises), "each part", "Each part is shown on its own.")


def write_out(goal: Goal, context: Context) -> Proof | None:
    try:
        written = ground(goal)
    except TooLarge:
        context.stuck("there are too many entries to write out")
        return None
    proof = None if written == goal else context.prove(written)
    step = "Write out the folds, vectors and matrices of fixed size entry by entry."
    return proof and told(by_grounding(goal, proof), "entry by entry", step)
