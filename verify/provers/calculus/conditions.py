"""The conditions that the rules of calculus leave: inequalities and identities, often under quantifiers."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress

from ....spec.language.core.algebra import disjuncts, eq, not_, substitute
from ....spec.language.core.entries import by_entries
from ....spec.language.core.functions import apply, parameter
from ....spec.language.core.terms import FALSE, TRUE, Term, operators, subterms
from ...kernel.errors import TooLarge
from ...kernel.proof import Proof
from ...kernel.rules import unfolded
from ...toolkit.abstraction import Abstraction
from ...toolkit.grounding import has_fixed_parts
from ...toolkit.instances import Instances
from ...toolkit.oracle import solver_step
from ...toolkit.scheduler import Context
from ...toolkit.scope import Scope, Setting
from ...toolkit.sequents import conditional
from ...toolkit.steps import axiom, by_unfolding, with_witness

Prover = Callable[[Scope, Term], Proof | None]

_SOLVER_SECONDS = 0.4
_SHARE = 0.7  # of the time left, for a condition that needs the other families


def scope_of(facts: Iterable[Term], context: Context) -> Scope:
    return Scope(facts, Setting(context, hints))


def hints(scope: Scope, claim: Term) -> Iterator[Proof]:
    """What the facts say at the places that the claim mentions, and that only 0 has no length."""
    instances = Instances(scope.facts, witnesses_for=(), unfolding=("smooth", "differentiable"))
    facts = instances.near([claim])
    yield from map(instances.proof_of, facts)
    if "continuous" in operators(claim):
        regular = (part for part in subterms(*scope.facts, *facts) if part.op in ("convex", "lipschitz"))
        yield from (conditional(axiom("implied_continuity", part)) for part in regular)
    yield from (axiom("definite", fact.args[0]) for fact in scope.facts if fact.op == "pd")
    for part in subterms(claim):
        if part.op == "matmul" and part.args[0] is part.args[1] and not part.shape:
            yield axiom("squared_length", part.args[0])


def assumed_properties(scope: Scope, function: Term, near: Term, kinds: Sequence[str]) -> Iterator[tuple[Term, Proof]]:
    """What the facts, and their instances near a term, say of an unknown function: kind by kind."""
    parts = subterms(*scope.facts, *(hint.goal.conclusion for hint in hints(scope, near)))
    found = (part for part in parts if part.op in kinds and part.args[0] is function)
    for fact in sorted(found, key=lambda part: kinds.index(part.op)):
        if proof := scope.holds(fact):
            yield fact, proof


def in_parts(scope: Scope, claim: Term, prove: Prover) -> Proof | None:
    """Take a claim's conjunctions and universal quantifiers apart, and give each part to `prove`."""
    scope.context.check()
    if proof := scope.evident(claim):
        return proof
    *others, last = disjuncts(claim) or (FALSE,)
    if last.op not in ("and", "all", "forall") or (others and last.op == "and" and not last.has_functions):
        return prove(scope, claim)
    if others:
        proof = in_parts(scope.assuming(*map(not_, others)), last, prove)
        return proof and scope.deduce(claim, proof)
    if last.op == "and":
        proofs = []
        for part in last.args:
            if (proof := in_parts(scope, part, prove)) is None:
                return None
            proofs.append(proof)
        return scope.deduce(claim, *proofs)
    if last.op == "all":
        inner = scope.inside(*last.args[1:3])
        place, body = inner.index, substitute(last.args[3], {last.args[0]: inner.index})
    else:
        inner, body = scope, apply(last.args[0], place := parameter(last.args[0], "u"))
    proof = in_parts(inner, body, prove)
    deciding = "deciding_index" if last.op == "all" else "deciding_point"
    return proof and with_witness(scope.goal(claim), deciding, place, [claim], proof)


def at_once(scope: Scope, claim: Term) -> Proof | None:
    """A proof by normal forms or z3."""
    return in_parts(scope, claim, lambda inner, part: _directly(inner, part)[0])


def shown(scope: Scope, claim: Term) -> Proof | None:
    """A proof by any family."""
    return in_parts(scope, claim, _by_any_method)


def identical(scope: Scope, left: Term, right: Term) -> Proof | None:
    """That two terms are equal by the laws of sums and products, as wholes or entry by entry."""
    claim, formula = eq(left, right), scope.context.forms.formula
    if formula(claim) is TRUE:
        return scope.deduce(claim)
    return scope.deduce(claim, axiom("entries", claim)) if formula(by_entries(claim)) is TRUE else None


def alone(scope: Scope, claim: Term) -> Scope:
    """The scope without its facts if they cannot bear on the claim, so that its proof is found only once."""
    if claim.free or not scope.facts:
        return scope
    return scope_of((), scope.context)


def _directly(scope: Scope, claim: Term) -> tuple[Proof | None, bool]:
    """With whether z3 has found the claim false."""
    context = scope.context
    if context.forms.formula(claim) is TRUE:
        return scope.deduce(claim), False
    if claim.op == "eq" and claim.args[0].kind != "bool" and (proof := identical(scope, *claim.args)):
        return proof, False
    extra = list(hints(scope, claim))
    written = goal = scope.goal(claim).assuming(*(hint.goal.conclusion for hint in extra))
    with suppress(TooLarge):
        written = unfolded(goal, "fixed size") if has_fixed_parts(goal) else goal
    if (proof := context.session.routine.without_search(written)) is None:
        answer = context.ask(written, _SOLVER_SECONDS)
        if (proof := solver_step(written, answer)) is None:
            return None, answer.status == "sat" and answer.script is not None and answer.script.is_exact
    return scope.deduce(claim, *extra, proof if written is goal else by_unfolding(goal, "fixed size", proof)), False


def _by_any_method(scope: Scope, claim: Term) -> Proof | None:
    proof, is_false = _directly(scope, claim)
    if proof or is_false:
        return proof
    context = scope.context
    extra = [hint for hint in hints(scope, claim) if hint.goal.conclusion.has_functions]
    goal = scope.goal(claim).assuming(*(hint.goal.conclusion for hint in extra))
    if "exists" in operators(claim):  # a point must be found, which is the work of another family
        proof = context.prove(goal, _SHARE * context.left)
        return proof and scope.deduce(claim, *extra, proof)
    abstraction = Abstraction(goal, context.forms)
    if abstraction.goal.has_functions or all(part.op == "var" for part in disjuncts(abstraction.goal.conclusion)):
        return None
    proof = context.prove(abstraction.goal, _SHARE * context.left)
    return proof and scope.deduce(claim, *extra, abstraction.restored(proof))
