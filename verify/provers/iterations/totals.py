"""Adding up what is assumed at every time, and comparing the claim's sums with those."""

from collections.abc import Iterator

from ...kernel.goals import Goal
from ...kernel.proof import Proof
from ...toolkit.folds import Loop, equal_folds, sums_in_order
from ...toolkit.polynomials import atoms
from ...toolkit.scheduler import Context
from ...toolkit.steps import follows, told
from ...toolkit.unknowns import unused
from .moments import Moment, as_numbers, is_comparison
from .reading import is_over_time


def prove(goal: Goal, context: Context) -> Proof | None:
    moment, index = Moment.of(goal, context), unused(goal.terms, "tkj")
    totals = [x for x in atoms(*goal.conclusion.args) if x.op == "sum" and is_over_time(x, moment.slots)]
    loops = dict.fromkeys(Loop(index, *total.args[1:3]) for total in totals)
    sums = [proof for loop in loops for proof in _added_up(moment, loop)]
    # In normal form, where sums are split by linearity and equal ones are seen to be equal.
    facts = (*filter(is_comparison, goal.assumptions), *(proof.goal.conclusion for proof in sums))
    plain = Goal(facts, goal.conclusion)
    *normal, claim = map(context.forms.formula, plain.terms)
    if proof := as_numbers(Goal(tuple(normal), claim), context):
        proof = follows(goal, *sums, Proof(plain, "normal_form", (), (proof,)))
        return told(proof, "adding up", "Add up what is known of each step.")
    return None


def _added_up(moment: Moment, loop: Loop) -> Iterator[Proof]:
    inside = moment.assuming(loop.contains(loop.variable))
    for proof in filter(None, (inside.instance(fact, loop.variable) for fact in moment.timed)):
        claim = proof.goal.conclusion
        if claim.op == "eq" and is_comparison(claim):
            yield equal_folds("sum", loop, claim.args[0], claim.args[1], proof)
        elif claim.op in ("le", "lt"):
            yield sums_in_order(loop, claim.args[0], claim.args[1], proof)
