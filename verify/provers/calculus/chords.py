"""Terms along a segment, and the ways to take them apart."""

from collections.abc import Iterator
from typing import NamedTuple

from ....spec.language.core.algebra import eq, mul, substitute, swap
from ....spec.language.core.binders import close_function, fresh
from ....spec.language.core.functions import apply, norm, times
from ....spec.language.core.terms import Term, subterms
from ...kernel.axioms.analysis import DEFINITIONS
from ...kernel.differentials import as_composition, measured
from ...kernel.proof import Proof
from ...toolkit.scope import Scope
from ...toolkit.steps import axiom, for_all, instance
from .adjoints import degree
from .conditions import identical, shown
from .laws import for_any_function


class Bound(NamedTuple):
    value: Term
    proof: Proof


class Chord:
    """The segment from y to y + d, for terms in the variable x. Its scopes assume that s is from 0 to 1."""

    def __init__(self, x: Term) -> None:
        self.x, self.s = x, fresh("s")
        self.y, self.d = (fresh(stem, "real", x.shape) for stem in "yd")
        self.ends, self.middle = (self.y + self.d, self.y), self.y + times(self.s, self.d)

    def values(self, term: Term) -> tuple[Term, Term, Term]:
        """At the two ends, and between them."""
        first, second, between = (substitute(term, {self.x: point}) for point in (*self.ends, self.middle))
        return first, second, between

    def mixed(self, term: Term) -> Term:
        first, second, _ = self.values(term)
        return times(self.s, first) + times(1 - self.s, second)

    def gap(self, term: Term) -> Term:
        return self.mixed(term) - self.values(term)[2]

    def generalised(self, scope: Scope, claim: Term, proof: Proof) -> Proof:
        """A property of two points, and perhaps of those between, from a proof of what it says of this chord."""
        x, (function, general) = fresh("x", "real", self.x.shape), for_any_function(claim)
        points, body = [], DEFINITIONS[claim.op](*general.args)
        for point in (x, self.y, self.s):
            if body.op == "forall":
                points.append(point)
                body = apply(body.args[0], point)
        body = substitute(body, {function: claim.args[0]})
        proof = scope.deduce(body, instance(proof, {self.d: x - self.y}))
        for point in reversed(points):
            proof = for_all(scope.facts, point, proof.goal.conclusion, proof)
        return scope.deduce(claim, proof, axiom("definition", claim))

    def is_straight(self, scope: Scope, term: Term) -> Proof | None:
        """That a number or array, between the ends, is the mixture of its values there."""
        if degree(term, self.x) > 1:
            return None
        between, mixture = self.values(term)[2], self.mixed(term)
        return identical(scope, between, mixture) or shown(scope, eq(between, mixture))

    def as_multiple(self, term: Term) -> tuple[Term, Term] | None:
        """A factor that does not move, and the rest."""
        if term.op == "div" and self.x not in term.args[1].free:
            return 1 / term.args[1], term.args[0]
        fixed = [factor for factor in term.args if self.x not in factor.free]
        if term.op == "mul" and fixed:
            return mul(*fixed), mul(*(factor for factor in term.args if self.x in factor.free))
        return None

    def compositions(self, term: Term) -> Iterator[tuple[Term, Term]]:
        """Ways to read it as a fixed function of one part: first the largest affine part."""
        if parts := as_composition(term, self.x):
            yield parts
            return
        if (array := measured(term)) is not None:
            point = fresh("v", "real", array.shape)
            yield close_function(point, norm(point)), array
            return
        hole = fresh("v")
        cores = list(subterms(term))[:-1]
        cores = [part for part in cores if self.x in part.free and part.kind == "real" and not part.shape]
        for core in sorted(cores, key=lambda part: (1, part.size) if degree(part, self.x) > 1 else (0, -part.size)):
            if self.x not in (outer := swap(term, {core: hole})).free and not outer.has_functions:
                yield close_function(hole, outer), core
