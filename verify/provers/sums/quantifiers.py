"""Taking a conclusion apart until it is about numbers: generic indices, entries, implications and zero factors."""

from ....spec.language.core.algebra import and_, disjuncts, eq, implies, not_
from ....spec.language.core.binders import fresh
from ....spec.language.core.entries import by_entries
from ....spec.language.core.terms import TRUE, subterms
from ...kernel.goals import Goal
from ...kernel.proof import Proof
from ...toolkit import folds
from ...toolkit.instances import at
from ...toolkit.scheduler import Context
from ...toolkit.steps import axiom, follows, told, with_witness
from . import is_compound


def generic_index(goal: Goal, context: Context) -> Proof | None:
    """Prove `all(...)` at an index of which only the range is known. It may stand after `implies`."""
    parts = disjuncts(goal.conclusion)
    main = next(part for part in reversed(parts) if is_compound(part, alone=len(parts) == 1))
    known = goal.assuming(*(not_(part) for part in parts if part is not main))
    place, rules = fresh("i", "int"), []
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
        rules.append(axiom("entries", main))
    elif main.op == "eq":
        goals, step = [known.showing(implies(*pair)) for pair in (main.args, main.args[::-1])], "Show both directions."
    else:
        quantifier = main if main.op == "all" else main.args[0]
        inside, body = at(quantifier, place)
        goals = [known.assuming(inside).showing(body if main.op == "all" else not_(body))]
        step = f"Take any `{place}` with `{inside}`."
    if (proofs := context.prove_all(goals)) is None:
        return None
    if main.op not in ("all", "not"):
        return told(follows(goal, *proofs, *rules), "logic", step)
    return told(with_witness(goal, "deciding_index", place, [quantifier], *proofs), "generic index", step)


def zero_factor(goal: Goal, context: Context) -> Proof | None:
    """A product of factors that are not negative is 0, or else all are positive and it has a log."""
    for product in (part for part in subterms(*goal.terms[::-1]) if part.op == "prod"):
        loop, factor = folds.opened(product)
        signed, positive = loop.all(factor >= 0), loop.all(factor > 0)
        if not_(positive) in goal.assumptions or context.prove(goal.showing(positive), only=("generic index",)):
            continue
        if known := context.prove(goal.showing(signed), only=("generic index",)):
            cases = [goal.assuming(positive), goal.assuming(and_(not_(positive), eq(product, 0)))]
            proofs = [context.prove(case, only=("sums", "instances", "zero factor")) for case in cases]
            if len(proved := list(filter(None, proofs))) < len(cases):
                return None
            place = fresh("k", "int")
            zero = [folds.zero_factor(product, place), *([] if signed is TRUE else [axiom("at_index", signed, place)])]
            proof = with_witness(goal, "deciding_index", place, [positive], known, *zero, *proved)
            return told(proof, "zero factor", f"Either `{positive}`, or a factor is 0 and so is the product.")
    return None
