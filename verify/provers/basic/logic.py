"""Steps that need no solver."""

from contextlib import suppress

from ....spec.language.core.balls import decide
from ....spec.language.core.terms import TRANSCENDENTAL, TRUE, subterms
from ....spec.language.meaning.evaluate import evaluate
from ....spec.language.meaning.exact.reals import CannotTell, Undefined
from ...kernel.errors import TooLarge
from ...kernel.goals import Goal
from ...kernel.proof import Proof
from ...kernel.rules import unfolded
from ...toolkit.grounding import by_grounding, ground
from ...toolkit.scheduler import Context
from ...toolkit.steps import axiom, by_unfolding, follows, gap, told
from ...toolkit.tautologies import by_tautology

_PRECISIONS = (64, 512, 4096)
_MAX_GUARD_SIZE = 8
_EVALUATES = "It has no variables, and evaluates to true."


def evaluate_constant(goal: Goal, context: Context) -> Proof | None:
    """A conclusion without variables is written out, and then computed with rationals or with balls."""
    alone = Goal((), goal.conclusion)
    with suppress(TooLarge):
        written = unfolded(alone, "fixed size")
        if written.conclusion is TRUE:
            return told(follows(goal, by_unfolding(alone, "fixed size")), "exact evaluation", _EVALUATES)
        if proof := _by_signs(written, context):
            proof = by_unfolding(alone, "fixed size", proof)
            return told(follows(goal, proof), "exact evaluation", _EVALUATES)
        for bits in _PRECISIONS:
            context.check()
            if (truth := decide(written.conclusion, {}, bits)) is False:
                break
            if truth:
                proof = by_unfolding(alone, "fixed size", Proof(written, "balls", (bits, (), ())))
                return told(follows(goal, proof), "exact evaluation", _EVALUATES, route="arb")
    context.stuck("ball arithmetic does not show it")
    return None


def _by_signs(goal: Goal, context: Context) -> Proof | None:
    """A guard such as `log(2) != 0` is in the operator's record, so it need not trust Arb."""
    if goal.conclusion.size > _MAX_GUARD_SIZE:
        return None
    facts = [axiom("operator_facts", part) for part in subterms(goal.conclusion) if part.op in TRANSCENDENTAL]
    proof = by_tautology(goal.assuming(*(fact.goal.conclusion for fact in facts)), context.forms) if facts else None
    return proof and follows(goal, *facts, proof)


def evaluate_exactly(goal: Goal, context: Context) -> Proof | None:
    """The evaluator goes further than the kernel: to long sums, and to equations between algebraic numbers."""
    try:
        if evaluate(goal.conclusion, {}):
            return gap(goal, "exact evaluation", (_EVALUATES,), route="arb")
    except (Undefined, CannotTell) as error:
        context.stuck(str(error))
    return None


def squared_length(goal: Goal, context: Context) -> Proof | None:
    proof = follows(goal, axiom("squared_length", goal.conclusion.args[1].args[0]))
    return told(proof, "squared length", "A sum of squares is at least 0.")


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
