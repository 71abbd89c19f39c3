"""Applying the entries of `uses`. Each gives a fact, with a proof that rests on the cited claim's theorem."""

from collections.abc import Callable

from ...spec.language.core.algebra import and_, implies
from ...spec.language.core.statement import Citation, Statement
from ...spec.language.core.totality import Totality
from ..kernel.goals import Goal
from ..kernel.proof import Proof
from ..kernel.theorem import Theorem
from ..toolkit.library import cited_name
from ..toolkit.steps import follows, for_every, instance, told


def cite(
    citation: Citation, theorem: Theorem, user: Statement, known: Goal, prove: Callable[[Goal], Proof | None]
) -> Proof:
    """What the theorem gives at the cited values: outright if `prove` meets its needs, and else as an implication.

    A theorem holds for all values of its variables, so it does not matter whether the cited values are defined.
    Inside a loop each index has its own need, which stays in the fact.
    """
    total = Totality(user.ranges).total
    lemma = Proof(theorem.goal, "lemma", (cited_name(citation.claim_id),))
    proof = instance(lemma, {variable: total(value) for variable, value in citation.values})
    met = None if citation.loops else prove(known.showing(and_(*proof.goal.assumptions)))
    if met is not None:
        proof = follows(known.showing(proof.goal.conclusion), met, proof)
    else:
        proof = follows(Goal((), proof.goal.formula), proof)
    for loop in reversed(citation.loops):
        body = implies(total(loop.keep), proof.goal.conclusion)
        proof = for_every((), loop._replace(start=total(loop.start), stop=total(loop.stop), body=body), proof)
    return told(proof, "citation", f"This is the proved claim {citation.text.strip()}.")
