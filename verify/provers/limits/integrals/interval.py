"""What the ways of finding an integral share."""

from collections.abc import Sequence
from typing import NamedTuple

from .....spec.language.core.algebra import add, and_, conjuncts, disjuncts, eq, not_, or_
from .....spec.language.core.binders import close_function
from .....spec.language.core.functions import apply
from .....spec.language.core.intervals import between, converges, inside, integral, precedes
from .....spec.language.core.terms import Term
from ....kernel.proof import Proof
from ....toolkit.samples import has_counterexample
from ....toolkit.scope import Scope, shown
from ....toolkit.steps import axiom, for_all
from ....toolkit.unknowns import unknown, unused
from ..asymptotics.far import Stuck
from ..real_limits import settled_limit

_SHARE = 0.4  # of the time left, for an identity


class Integrated(NamedTuple):
    """The proof shows that the integral exists and has the value or, with None, that it does not exist."""

    value: Term | None
    proof: Proof


class Interval:
    """An integral, with a generic point `x` between its ends."""

    def __init__(self, scope: Scope, term: Term) -> None:
        self.scope, self.term, self.x = scope, term, unused([*scope.facts, term], "xyz", "real")
        self.body, (self.low, self.high) = apply(term.args[0], self.x), term.args[1:]
        self.order = scope.holds(precedes(self.low, self.high))  # None unless the ends are known to be in order
        self.inner = scope.assuming((inside if self.order else between)(self.x, self.low, self.high))

    def of(self, body: Term) -> Term:
        return integral(self.x, body, self.low, self.high)

    def function(self, body: Term) -> Term:
        return close_function(self.x, body)

    def found(self, value: Term | None, *premises: Proof) -> Integrated:
        exists = converges(self.term)
        claim = not_(exists) if value is None else and_(exists, eq(self.term, value))
        return Integrated(value, self.scope.deduce(claim, *premises))

    def by_axiom(self, rule: Proof, *premises: Proof) -> Proof:
        """What it gives, once its side conditions are proved. Raises `Stuck`."""
        given = {part for premise in premises for part in conjuncts(premise.goal.conclusion)}
        needs = [self._need(need) for need in rule.goal.assumptions if need not in given]
        return self.scope.deduce(rule.goal.conclusion, *premises, *needs, rule)

    def _need(self, need: Term) -> Proof:
        if need.op == "forall":
            return self._at_each_point(need)
        if need.op.startswith("tends_to"):
            return settled_limit(self.scope, need)
        return required(self.scope, need)

    def _at_each_point(self, need: Term) -> Proof:
        body, ends = apply(need.args[0], self.x), (self.low, self.high)
        outside = {part for region in (inside, between) for part in disjuncts(not_(region(self.x, *ends)))}
        parts = [part for part in disjuncts(body) if part not in outside]
        scope, claim = self.inner, or_(*parts)
        if len(parts) == len(disjuncts(body)) and parts[1:]:  # it is about the closed interval, or another
            scope, claim = self.scope.assuming(*map(not_, parts[:-1])), parts[-1]
        proofs = [required(scope, part) for part in conjuncts(claim)]
        return for_all(self.scope.facts, self.x, body, *filter(None, [self.order]), *proofs)

    def with_integrand(self, body: Term, *premises: Proof) -> Proof:
        """That this and the integral of another body exist alike, and are equal. Premises may show the bodies equal."""
        rule = axiom("equal_means", self.term, self.function(body))
        needs = [x for x in rule.goal.assumptions if premises and x.op == "forall"]
        order = [self.order] if self.order else []
        same = (for_all(self.scope.facts, self.x, apply(x.args[0], self.x), *order, *premises) for x in needs)
        return self.by_axiom(rule, *same)

    def linear(self, parts: Sequence[tuple[Term, Term]], *premises: Proof) -> Proof:
        """The integral of a combination of (coefficient, body) pairs, from premises that each has one."""
        holes = [unknown(f"integrand {k}") for k in range(len(parts))]
        pattern = add(*(weight * hole for (weight, _), hole in zip(parts, holes, strict=True)))
        filled = tuple((hole, self.function(body)) for (_, body), hole in zip(parts, holes, strict=True))
        rule = axiom("linearity", self.term, pattern, filled)
        return self.scope.deduce(rule.goal.conclusion, *premises, rule)


def required(scope: Scope, claim: Term) -> Proof:
    is_identity = claim.op == "eq" and claim.args[0].kind != "bool"
    forms = scope.context.forms
    if is_identity and not forms.margin(claim):
        return scope.deduce(claim)
    if proof := scope.evident(claim):
        return proof
    is_testable = not claim.has_functions and claim.op != "not"  # in floats, a tiny number passes for 0
    if is_testable and has_counterexample([x for x in scope.facts if not x.has_functions], claim):
        raise Stuck(f"`{claim}` seems to fail")
    proof = scope.context.prove(scope.goal(claim), _SHARE * scope.context.left) if is_identity else shown(scope, claim)
    if proof is None:
        raise Stuck(f"nothing shows that `{claim}`")
    return proof
