"""The gamma and digamma functions at arguments that differ by a whole number."""

from itertools import permutations

from ....spec.language.core.algebra import conjuncts
from ....spec.language.core.terms import Term, subterms
from ...kernel.goals import Goal
from ...kernel.proof import Proof
from ...toolkit.scheduler import Context
from ...toolkit.scope import Scope
from ...toolkit.steps import axiom, follows, told

_MAX_STEPS = 8


def prove(goal: Goal, context: Context) -> Proof | None:
    values = [part for part in subterms(*goal.terms) if part.op in ("gamma", "digamma")]
    scope, laws = Scope.of(goal, context), dict[Term, Proof]()
    if any(x.op == "gamma" and x.args[0].op == "num" and x.args[0].data.denominator == 2 for x in values):
        half = axiom("gamma_of_a_half")
        values, laws = list(dict.fromkeys([*values, half.goal.conclusion.args[0]])), {half.goal.conclusion: half}
    for low, high in permutations(values, 2):
        gap = context.forms.of(high.args[0] - low.args[0])
        if low.op == high.op and gap.op == "num" and gap.kind == "int" and 0 < gap.data <= _MAX_STEPS:
            for step in range(int(gap.data)):
                if law := scope.apply(axiom("gamma_recurrence", low.args[0] + step)):
                    fact = conjuncts(law.goal.conclusion)[low.op == "digamma"]
                    laws[fact] = scope.deduce(fact, law)
    informed = goal.assuming(*laws)
    proof = None if informed == goal else context.prove(informed, without=("recurrence",))
    text = "`gamma(x + 1) == x*gamma(x)` and `digamma(x + 1) == digamma(x) + 1/x`."
    return proof and told(follows(goal, *laws.values(), proof), "recurrence", text)
