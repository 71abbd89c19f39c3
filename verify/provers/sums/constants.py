"""A product with a constant factor that may be 0, such as the root in front of a density."""

from collections.abc import Iterator

from ....spec.language.core.algebra import eq
from ....spec.language.core.terms import ZERO, Term, subterms
from ...kernel.goals import Goal
from ...kernel.proof import Proof
from ...toolkit.equations import equal
from ...toolkit.rewriting import rewritten_where
from ...toolkit.scheduler import Context
from ...toolkit.scope import Scope
from ...toolkit.steps import follows, told


def has_a_root_in_a_product(goal: Goal) -> bool:
    return goal.conclusion.op == "eq" and "prod" in goal.operators and any(True for _ in _roots(goal))


def prove(goal: Goal, context: Context) -> Proof | None:
    root, scope = next(_roots(goal)), Scope.of(goal, context)
    if scope.holds(root > 0) or (signed := scope.holds(root >= 0)) is None:
        return None
    vanishing = scope.assuming(eq(root, 0))
    step = rewritten_where(
        vanishing, goal.conclusion, lambda x: x is root, lambda inner, x: equal(inner, x, ZERO) if x is root else None
    )
    cases = context.prove_all([goal.assuming(root > 0), vanishing.goal(step.after)])
    if cases is None:
        return None
    proof = follows(goal, signed, cases[0], vanishing.deduce(goal.conclusion, step.proof, cases[1]))
    return told(proof, "constant factor", f"Either `{root}` is positive and has a logarithm, or it is 0.")


def _roots(goal: Goal) -> Iterator[Term]:
    for product in (part for part in subterms(goal.conclusion) if part.op == "prod" and part.args[3].op == "mul"):
        factors = (x for x in product.args[3].args if x.op == "sqrt" and x.free and x.free <= goal.conclusion.free)
        yield from (x for x in factors if (x > 0) not in goal.assumptions)
