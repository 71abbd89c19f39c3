"""Reasoning at a generic point that is far enough out."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from .....spec.language.core.algebra import and_, build, eq, implies, ne
from .....spec.language.core.binders import close_function
from .....spec.language.core.functions import apply
from .....spec.language.core.intervals import eventually, tends_to
from .....spec.language.core.terms import FALSE, ZERO, Term, make
from ....kernel.proof import Proof
from ....toolkit.mostly import by_consequence
from ....toolkit.scope import Scope, shown
from ....toolkit.sequents import assumed, hence, law
from ....toolkit.steps import axiom, follows, for_all
from ....toolkit.unknowns import unknown


class Stuck(Exception):
    """The argument cannot go on. The message says why."""


def may_vanish(scope: Scope) -> dict[Term, None]:
    """The numbers at which arguments have stuck, because they were not known to differ from 0."""
    return scope.context.memo("numbers that may vanish")


class Approach(NamedTuple):
    """The proof shows that `term` tends to `value`."""

    term: Term
    value: Term
    proof: Proof


class Far:
    """Its proofs assume the scope's facts. One at the point may assume all that `decide` shows eventually."""

    def __init__(self, scope: Scope, x: Term, decide: Callable[[Term], Proof]) -> None:
        self.scope, self.x, self._decide = scope, x, decide
        self.known: dict[Term, Proof] = {}

    def function(self, term: Term) -> Term:
        return close_function(self.x, term)

    def require(self, claim: Term) -> Proof:
        """That it holds eventually, or outright if it is not about the point."""
        if claim not in self.known:
            proof = self._decide(claim) if self.x in claim.free else shown(self.scope, claim)
            if proof is None:
                raise Stuck(f"nothing shows that `{claim}`")
            self.known[claim] = proof
        return self.known[claim]

    def eventually(self, proof: Proof) -> Proof:
        """From a proof at the point."""
        needs = [fact for fact in proof.goal.assumptions if fact not in self.scope.facts]
        proofs = {fact: self.require(fact) for fact in needs}
        fixed = [proofs[fact] for fact in needs if self.x not in fact.free]
        whole = by_consequence("eventually", self.x, proof, proofs)
        return self.scope.deduce(whole.goal.conclusion, *fixed, whole)

    def learn(self, proof: Proof) -> None:
        """The first proof of a fact stays: a later one may rest on a deferred proof that uses the fact."""
        if proof.goal.conclusion not in self.known:
            self.known[proof.goal.conclusion] = self.eventually(proof)

    def by_axiom(self, rule: Proof, *premises: Proof) -> Proof:
        """What it gives, from premises for the limits that it asks for."""
        given = {premise.goal.conclusion for premise in premises}
        needs = []
        for need in (x for x in rule.goal.assumptions if x not in given and not x.op.startswith("tends_to")):
            needs.append(self.require(apply(need.args[0], self.x) if need.op == "eventually" else need))
        return self.scope.deduce(rule.goal.conclusion, *premises, *needs, rule)

    def approach(self, term: Term, value: Term, *premises: Proof) -> Approach:
        return Approach(term, value, self.scope.deduce(tends_to(self.function(term), value), *premises))

    def of_expression(self, pattern: Term, parts: Mapping[Term, Approach]) -> Approach:
        filled = tuple((hole, self.function(part.term), part.value) for hole, part in parts.items())
        proof = self.by_axiom(axiom("limit_of_expression", self.x, pattern, filled), *(x.proof for x in parts.values()))
        function, value = proof.goal.conclusion.args
        return Approach(apply(function, self.x), value, proof)

    def alike(self, term: Term, known: Approach, *premises: Proof) -> Approach:
        """The premises show at the point that the term equals the known one."""
        if term is known.term:
            return known
        return self.squeezed(known, term, known, hence(eq(term, known.term), *premises))

    def squeezed(self, low: Approach, term: Term, high: Approach, *premises: Proof) -> Approach:
        between = self.eventually(hence(and_(low.term <= term, term <= high.term), *premises))
        rule = axiom("squeeze", *map(self.function, (low.term, term, high.term)), low.value)
        return self.approach(term, low.value, low.proof, high.proof, between, rule)

    def positive(self, known: Approach) -> None:
        """Learn that it is positive, since its limit is."""
        rule = axiom("eventually_positive", self.function(known.term), known.value)
        self.known.setdefault(known.term > 0, self.by_axiom(rule, known.proof))

    # Infinite limits

    def is_infinite(self, term: Term) -> Term:
        return make("tends_to_infinity", self.function(term))

    def reciprocal(self, term: Term, grows: Proof) -> Approach:
        """It also learns that the term is positive."""
        meaning = axiom("definition", self.is_infinite(term))
        self.known.setdefault(term > 0, self.scope.deduce(eventually(self.x, term > 0), grows, meaning))
        return self.approach(1 / term, ZERO, grows, meaning)

    def grows(self, term: Term, reciprocal: Approach) -> Proof:
        meaning = axiom("definition", self.is_infinite(term))
        return self.scope.deduce(self.is_infinite(term), self.require(term > 0), reciprocal.proof, meaning)

    def grows_with(self, term: Term, other: Term, grows: Proof, ratio: Approach) -> Proof:
        """It tends to infinity since the other does, and `term/other` has a positive limit."""
        small, (first, second) = self.reciprocal(other, grows), (unknown("small"), unknown("ratio"))
        self.positive(ratio)
        signs = assumed(other > 0), assumed(ratio.term > 0)
        facts = law(_of_a_ratio, term, other, as_reals=True)
        self.learn(hence(term > 0, *signs, facts))
        self.learn(hence(ne(ratio.term, 0), signs[1]))
        quotient = self.of_expression(first / second, {first: small, second: ratio})
        vanishing = self.approach(quotient.term, ZERO, quotient.proof)
        return self.grows(term, self.alike(1 / term, vanishing, *signs, facts))

    def growth(self, term: Term, grows: Proof) -> Proof:
        return self.by_axiom(axiom("growth", self.function(term)), grows)

    def impossible(self, *facts: Term) -> Proof:
        """A contradiction, from known facts that cannot hold at one point."""
        whole, *known = (make("eventually", self.function(fact)) for fact in (FALSE, *facts))
        rule = axiom("consequence", whole, tuple(known))
        needs = (for_all((), self.x, apply(x.args[0], self.x)) for x in rule.goal.assumptions if x.op == "forall")
        return self.scope.deduce(FALSE, *map(self.require, facts), *needs, rule)

    def has_no_limit(self, term: Term, grows: Proof, value: Term, sign: int) -> Proof:
        """If `sign*term` tends to infinity: times its reciprocal, it would tend to both 0 and 1."""
        supposed = tends_to(self.function(term), value)
        inner = Far(self.scope.assuming(supposed), self.x, self._decide)
        inner.known = dict(self.known)
        (a, b), small = (unknown("small"), unknown("ratio")), inner.reciprocal(sign * term, grows)
        product = inner.of_expression(sign * a * b, {a: small, b: Approach(term, value, assumed(supposed))})
        is_one = law(lambda t: implies(t > 0, eq(t * (1 / t), 1)), sign * term, as_reals=True)
        one = inner.alike(product.term, inner.of_expression(build("add", 1), {}), assumed(sign * term > 0), is_one)
        unique = (axiom("unique_limit", part.proof.goal.conclusion) for part in (product, one))
        return follows(self.scope.goal(make("not", supposed)), product.proof, one.proof, *unique)


def _of_a_ratio(term: Term, other: Term) -> Term:
    return implies(and_(other > 0, term / other > 0), and_(term > 0, eq(1 / term, (1 / other) / (term / other))))
