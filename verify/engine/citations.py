"""Applying the entries of `uses`, and proved steps. Each gives a fact, with a proof that rests on its theorem."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice, product

from ...spec.language.core.algebra import and_, implies, substitute
from ...spec.language.core.binders import Fold, fresh
from ...spec.language.core.functions import lengths_of
from ...spec.language.core.sorts import can_stand_for
from ...spec.language.core.statement import Citation, Statement
from ...spec.language.core.terms import TRUE, ZERO, Term, subterms
from ...spec.language.core.totality import Totality
from ..kernel.goals import Goal
from ..kernel.proof import Proof
from ..kernel.theorem import Theorem
from ..toolkit.library import cited_name
from ..toolkit.steps import follows, for_all, for_every, instance, told
from .jobs import Task

_MAX_CHOICES = 2_000
_MAX_INSTANCES = 8


def lemmas_of(task: Task) -> dict[str, Theorem]:
    """What the task's proof may cite, by the names that the kernel is given."""
    cited = {cited_name(claim_id): theorem for claim_id, theorem in task.theorems.items()}
    return cited | {step_name(number): theorem for number, theorem in task.progress.steps.items()}


def step_name(number: int) -> str:
    return f"step:{number}"


def cite_step(number: int, theorem: Theorem, user: Statement, known: Goal) -> Proof:
    """A step has the claim's assumptions. It holds for all values of the variables that only it mentions."""
    proof = Proof(theorem.goal, "lemma", (step_name(number),))
    missing = [fact for fact in theorem.goal.assumptions if fact not in known.assumptions]
    proof = follows(known.showing(implies(and_(*missing), theorem.goal.conclusion)), proof)
    kept = {variable.term for variable in user.variables} | _unquantifiable(theorem.goal)
    for variable in theorem.goal.variables:
        if variable not in kept:
            proof = for_all(known.assumptions, variable, proof.goal.conclusion, proof)
    return told(proof, f"step {number}", f"This is step {number}, which is proved on its own.")


def in_general(citation: Citation) -> Citation | None:
    """For an entry without arguments that has taken the claim's variables by name: the same with all left over."""
    is_bare = citation.text.strip() == citation.claim_id
    return replace(citation, values=()) if is_bare and citation.values else None


def completed(citation: Citation, theorem: Theorem, user: Statement) -> Iterator[Citation]:
    """The citation with a `forall` loop for each variable that is left over.

    No quantifier ranges over functions, or over the length of an array. Those take each of the user's that fits.
    """
    given, fixed = dict(citation.values), _unquantifiable(theorem.goal)
    left = [term for term in theorem.goal.variables if term not in given]
    own = [variable.term for variable in user.variables]
    functions = [term for term in own if term.kind == "function"]
    lengths = list(dict.fromkeys((*(length for term in own for length in lengths_of(term)), *user.sizes)))
    chosen = [term for term in left if term in fixed]
    choices = product(*(functions if term.kind == "function" else lengths for term in chosen))
    found = 0
    for choice in islice(choices, _MAX_CHOICES):
        values = given | dict(zip(chosen, choice, strict=True))
        sizes = {size: values[size] for size in citation.statement.sizes if size in values}
        if all(can_stand_for(values[term], substitute(term, sizes)) for term in chosen):
            bound = {
                term: fresh(term.name, term.kind, substitute(term, sizes).shape) for term in left if term not in fixed
            }
            loops = tuple(Fold("forall", variable, ZERO, ZERO, TRUE) for variable in bound.values())
            yield replace(citation, values=tuple((values | bound).items()), loops=(*citation.loops, *loops))
            if (found := found + 1) == _MAX_INSTANCES:
                return


def _unquantifiable(goal: Goal) -> set[Term]:
    """Its functions, and the sizes in the type of any variable, free or bound."""
    variables = [part for part in subterms(*goal.terms, into_binders=True) if part.op == "var"]
    sizes = {size for variable in variables for part in variable.args for size in part.free}
    return sizes | {variable for variable in variables if variable.kind == "function"}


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
