"""Taking a conclusion apart until it is about numbers: generic indices, entries, implications and zero factors."""

from ....spec.language.core.algebra import and_, disjuncts, eq, fold, implies, not_
from ....spec.language.core.binders import fresh, open_fold
from ....spec.language.core.entries import by_entries
from ....spec.language.core.terms import Term, subterms
from ...kernel.goals import Goal
from ...kernel.proof import Proof
from ...toolkit.scheduler import Context
from ...toolkit.steps import gap
from . import is_compound
from .rules.instances import at


def generic_index(goal: Goal, context: Context) -> Proof | None:
    """Prove `all(...)` at an index of which only the range is known. It may stand after `implies`."""
    parts = disjuncts(goal.conclusion)
    main = next(part for part in reversed(parts) if is_compound(part, alone=len(parts) == 1))
    known = goal.assuming(*(not_(part) for part in parts if part is not main))
    if main.op == "and":
        goals, step = [known.showing(main)], "Assume that the other alternatives fail."
    elif main.op == "ite":
        goals = [
            known.assuming(main.args[0]).showing(main.args[1]),
            known.assuming(not_(main.args[0])).showing(main.args[2]),
        ]
        step = f"Either `{main.args[0]}` or not."
    elif main.op == "eq" and main.args[0].shape:
        goals, step = [known.showing(by_entries(main))], "Compare the entries."
    elif main.op == "eq":
        goals, step = [known.showing(implies(*pair)) for pair in (main.args, main.args[::-1])], "Show both directions."
    else:
        place = fresh("i", "int")
        inside, body = at(main if main.op == "all" else main.args[0], place)
        goals = [known.assuming(inside).showing(body if main.op == "all" else not_(body))]
        step = f"Take any `{place}` with `{inside}`."
    proofs = context.prove_all(goals)
    return (
        None
        if proofs is None
        else gap(goal, "generic index" if main.op in ("all", "not") else "logic", (step,), proofs)
    )


def zero_factor(goal: Goal, context: Context) -> Proof | None:
    """A product of factors that are not negative is 0, or else all are positive and it has a log."""
    for product in (part for part in subterms(*goal.terms[::-1]) if part.op == "prod"):
        each = open_fold(product)
        signed, positive = (_every(each.index, product, sign) for sign in (each.body >= 0, each.body > 0))
        if not_(positive) in goal.assumptions or context.prove(goal.showing(positive), only=("generic index",)):
            continue
        if known := context.prove(goal.showing(signed), only=("generic index",)):
            cases = [goal.assuming(positive), goal.assuming(and_(not_(positive), eq(product, 0)))]
            proofs = [context.prove(case, only=("sums", "instances", "zero factor")) for case in cases]
            proved = tuple(proof for proof in proofs if proof is not None)
            step = f"Either `{positive}`, or a factor is 0 and so is the product."
            return gap(goal, "zero factor", (step,), (known, *proved)) if len(proved) == len(cases) else None
    return None


def _every(index: Term, product: Term, condition: Term) -> Term:
    return fold("all", index, product.args[1], product.args[2], condition)
