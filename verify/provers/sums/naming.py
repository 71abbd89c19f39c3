"""Sums as unknown numbers, once the factors that do not depend on their index stand in front of them."""

from collections.abc import Iterator

from ....spec.language.core.algebra import fold, mul, rewrite, swap
from ....spec.language.core.binders import open_fold
from ....spec.language.core.terms import ONE, Term, subterms
from ...kernel.goals import Goal
from ...kernel.proof import Proof
from ...toolkit.samples import has_counterexample
from ...toolkit.scheduler import Context
from ...toolkit.steps import follows, instance, told
from ...toolkit.unknowns import holes_for


def prove(goal: Goal, context: Context) -> Proof | None:
    terms = [rewrite(term, _factored) for term in goal.terms]
    holes = holes_for([part for part in subterms(*terms) if part.op == "sum"], goal.variables)
    *facts, claim = (swap(term, holes) for term in terms)
    facts = [fact for fact in facts if not fact.height]
    if claim.height or has_counterexample(facts, claim):
        return None
    proof = context.prove(Goal(tuple(facts), claim))
    if proof is None:
        return None
    whole = follows(goal, instance(proof, {hole: total for total, hole in holes.items()}))
    return told(whole, "sums as numbers", "Take constant factors out of the sums. It then holds whatever their values.")


def _factored(term: Term) -> Term | None:
    if term.op != "sum":
        return None
    each = open_fold(term)
    factors = list(_factors(each.body))
    inside = sorted((factor for factor in factors if each.index in factor.free), key=_order)
    return mul(*(x for x in factors if x not in inside), fold("sum", each.index, each.start, each.stop, mul(*inside)))


def _order(factor: Term) -> list[str]:
    return sorted(x.name for x in factor.free if x.shape)


def _factors(term: Term) -> Iterator[Term]:
    if term.op == "mul":
        for arg in term.args:
            yield from _factors(arg)
    elif term.op == "div":
        yield from _factors(term.args[0])
        yield from (ONE / factor for factor in _factors(term.args[1]))
    else:
        yield term
