"""From what holds at a generic point to what holds almost surely, or from some point on."""

from collections.abc import Mapping

from ...spec.language.core.algebra import conjuncts
from ...spec.language.core.binders import close_function
from ...spec.language.core.functions import apply
from ...spec.language.core.terms import Term, make
from ..kernel.goals import Goal
from ..kernel.proof import Proof
from .steps import axiom, follows, for_all


def by_consequence(op: str, point: Term, proof: Proof, known: Mapping[Term, Proof]) -> Proof:
    """That the proof's conclusion holds `surely` or `eventually`.

    What it assumes of the point must be among the keys of `known`, each with a proof that it holds in the same way.
    """
    assumed, claim = set(proof.goal.assumptions), proof.goal.conclusion
    used = [fact for fact in known if point in fact.free and not assumed.isdisjoint(conjuncts(fact))]
    whole, *facts = (make(op, close_function(point, formula)) for formula in (claim, *used))
    proofs = [known[fact] for fact in used]
    outer = [fact for part in (proof, *proofs) for fact in part.goal.assumptions if point not in fact.free]
    law = axiom("consequence", whole, tuple(facts))
    needs = [need for need in law.goal.assumptions if need not in facts]
    if [need.op for need in needs] == ["forall"] and point not in needs[0].free:
        proof = for_all(outer, point, apply(needs[0].args[0], point), proof)
    return follows(Goal(tuple(outer), whole if point in claim.free else claim), *proofs, proof, law)
