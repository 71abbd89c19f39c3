"""Applying the entries of `uses`, and proved steps. Each gives a fact, with a proof that rests on its theorem."""

from collections.abc import Callable

from ...spec.language.core.algebra import and_, implies
from ...spec.language.core.statement import Citation, Statement
from ...spec.language.core.totality import Totality
from ..kernel.goals import Goal
from ..kernel.proof import Proof
from ..kernel.theorem import Theorem
from ..toolkit.library import cited_name
from ..toolkit.steps import follows, for_all, for_every, instance, told
from .jobs import Task


def lemmas_of(task: Task) -> dict[str, Theorem]:
    """What the task's proof may cite, by the names that the kernel is given."""
    cited = {cited_name(claim_id): theorem for claim_id, theorem in task.theorems.items()}
    return cited | {step_name(number): theorem for number, theorem in task.progress.steps.items()}


def step_name(number: int) -> str:
    return f"step:{number}"


def cite_step(number: int, theorem: Theorem, known: Goal) -> Proof:
    """A step has the claim's assumptions. What only its own variables add to them stays in the fact."""
    proof = Proof(theorem.goal, "lemma", (step_name(number),))
    missing = [fact for fact in theorem.goal.assumptions if fact not in known.assumptions]
    proof = follows(known.showing(implies(and_(*missing), theorem.goal.conclusion)), proof)
    return told(proof, f"step {number}", "It is proved on its own.")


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
        if loop.op == "forall":
            proof = for_all((), loop.index, body, proof)
        else:
            proof = for_every((), loop._replace(start=total(loop.start), stop=total(loop.stop), body=body), proof)
    return told(proof, "citation", f"This is the proved claim {citation.text.strip()}.")
