"""Steps that need no solver."""

from ....spec.language.meaning.evaluate import evaluate
from ....spec.language.meaning.exact.reals import CannotTell, Undefined
from ...kernel.goals import Goal
from ...kernel.proof import Proof
from ...toolkit.grounding import TooLarge, ground
from ...toolkit.scheduler import Context


def evaluate_constant(goal: Goal, context: Context) -> Proof | None:
    """A conclusion without variables is computed exactly."""
    try:
        if evaluate(goal.conclusion, {}):
            return Proof(goal, "exact evaluation", ("It has no variables, and evaluates to true.",), route="arb")
    except (Undefined, CannotTell) as error:
        context.stuck(str(error))
    return None


def split(goal: Goal, context: Context) -> Proof | None:
    premises = context.prove_all([goal.showing(part) for part in goal.conclusion.args])
    return None if premises is None else Proof(goal, "each part", ("Each part is shown on its own.",), premises)


def write_out(goal: Goal, context: Context) -> Proof | None:
    try:
        written = ground(goal)
    except TooLarge:
        context.stuck("there are too many entries to write out")
        return None
    proof = None if written == goal else context.prove(written)
    step = "Write out the folds, vectors and matrices of fixed size entry by entry."
    return None if proof is None else Proof(goal, "entry by entry", (step,), (proof,))
