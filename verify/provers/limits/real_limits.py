"""The limit of a formula at infinity, from its asymptotic expansion."""

from typing import NamedTuple

from ....spec.language.core.algebra import and_, eq, not_
from ....spec.language.core.functions import apply, signature
from ....spec.language.core.intervals import tends_to
from ....spec.language.core.terms import Term, make
from ...kernel.proof import Proof
from ...toolkit.scope import Scope, remembered, shown
from ...toolkit.steps import axiom, told
from .asymptotics.far import Stuck
from .asymptotics.special import Expander
from .asymptotics.terms import Infinite


class Limited(NamedTuple):
    """The proof shows that the limit exists and has the value or, with None, that it does not exist."""

    value: Term | None
    proof: Proof


def with_value(scope: Scope, function: Term, value: Term, *premises: Proof) -> Limited:
    """From premises that show `tends_to(function, value)`."""
    limit, approach = make("limit", function), tends_to(function, value)
    steps = axiom("unique_limit", approach), axiom("equal_arguments", approach, tends_to(function, limit))
    return Limited(value, scope.deduce(and_(approach, tends_to(function, limit), eq(limit, value)), *premises, *steps))


def expander_for(scope: Scope, function: Term) -> tuple[Expander, Term]:
    """With the function's value at the generic point."""
    expander = Expander(scope, signature(function)[0].kind, function)
    return expander, apply(function, expander.x)


def limit_of(scope: Scope, function: Term) -> Limited:
    """Raises `Stuck`."""
    return remembered(scope, "limits of formulas", function, lambda: _by_expansion(scope, function))


def _by_expansion(scope: Scope, function: Term) -> Limited:
    expander, term = expander_for(scope, function)
    found = expander.deepening(lambda: expander.limit(term))
    if isinstance(found, Infinite):
        proof = expander.far.has_no_limit(term, found.proof, make("limit", function), found.sign)
        return Limited(None, told(proof, "asymptotics", f"`{term}` grows without bound in size."))
    why = f"For large `{expander.x}`, the expansion of `{term}` is `{found.value}` and terms that vanish."
    return with_value(scope, function, found.value, told(found.proof, "asymptotics", why))


def settled_limit(scope: Scope, claim: Term) -> Proof:
    """A proof of a `tends_to` or a `tends_to_infinity`. Raises `Stuck`."""
    proof = infinite_or_not(scope, claim) if claim.op == "tends_to_infinity" else _has_value(scope, claim)
    if proof is None or proof.goal.conclusion is not claim:
        raise Stuck(f"nothing shows that `{claim}`")
    return proof


def _has_value(scope: Scope, claim: Term) -> Proof | None:
    function, wanted = claim.args
    value, proof = limit_of(scope, function)
    if value is None or wanted is make("limit", function):
        return None if value is None else scope.deduce(claim, proof)
    same = shown(scope, eq(value, wanted))
    return same and scope.deduce(claim, proof, same, axiom("equal_arguments", tends_to(function, value), claim))


def infinite_or_not(scope: Scope, claim: Term) -> Proof:
    """A proof of a `tends_to_infinity`, or of its negation. Raises `Stuck`."""
    expander, term = expander_for(scope, claim.args[0])
    found, far = expander.deepening(lambda: expander.limit(term)), expander.far
    if isinstance(found, Infinite) and found.sign > 0:
        return told(scope.deduce(claim, found.proof), "asymptotics", f"The leading term of `{term}` grows.")
    supposed, _ = expander_for(scope.assuming(claim), claim.args[0])
    grows = supposed.far.scope.deduce(claim)
    if not isinstance(found, Infinite):
        return scope.deduce(not_(claim), found.proof, supposed.far.has_no_limit(term, grows, found.value, 1))
    far.reciprocal(-term, found.proof)
    supposed.far.known[-term > 0] = far.known[-term > 0]
    supposed.far.reciprocal(term, grows)
    return scope.deduce(not_(claim), supposed.far.impossible(term > 0, -term > 0))


def eventually_or_not(scope: Scope, claim: Term) -> Proof:
    """A proof of an `eventually`, or of its negation. Raises `Stuck`."""
    expander, formula = expander_for(scope, claim.args[0])
    try:
        return expander.deepening(lambda: expander.far.require(formula))
    except Stuck:
        denial = expander.deepening(lambda: expander.far.require(not_(formula)))
    supposed, _ = expander_for(scope.assuming(claim), claim.args[0])
    supposed.far.known |= {formula: supposed.far.scope.deduce(claim), not_(formula): denial}
    return scope.deduce(not_(claim), supposed.far.impossible(formula, not_(formula)))
