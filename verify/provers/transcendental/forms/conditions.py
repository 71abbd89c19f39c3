"""The side conditions of one normal form, and the identities between rational functions that they allow."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import cache

from .....spec.language.core.algebra import build, eq, ne
from .....spec.language.core.terms import Term
from ....kernel.goals import Goal
from ....kernel.proof import Proof
from ....toolkit.cofactors import combination_of
from ....toolkit.equations import Equation, equal, unchanged
from ....toolkit.polynomials import atoms, divisors, is_whole_power
from ....toolkit.sequents import law
from ....toolkit.steps import axiom
from ..parts import root_degree
from ..region import Region, Unproved


class Conditions:
    """What holds on the region, with what was learnt on the way. That is proved only if a proof needs it."""

    def __init__(self, region: Region, *, deep: bool = True) -> None:
        self.region, self._deep = region, deep
        self._learnt: dict[Term, Callable[[], Proof]] = {}

    def holds(self, claim: Term, *, deep: bool = True) -> bool:
        if claim not in self._learnt and (proof := self.region.holds(claim, deep=deep and self._deep)):
            self._learnt[claim] = lambda: proof
        return claim in self._learnt

    def learn(self, claim: Term, prove: Callable[[], Proof]) -> None:
        """Only the first reason counts, so that no claim can come to rest on itself."""
        self._learnt.setdefault(claim, cache(prove))

    def learn_from(self, claim: Term, facts: Sequence[Term], term: Term) -> None:
        """A claim that follows by algebra from facts that hold, as the term has no pole."""
        self.learn(claim, lambda: self.implied(claim, term, *map(self.proof, facts)))

    def proof(self, claim: Term) -> Proof:
        if not self.holds(claim):
            raise Unproved
        return self._learnt[claim]()

    def applied(self, proof: Proof) -> Proof:
        """What a law gives, whose side conditions are known to hold."""
        needs = [self.proof(fact) for fact in proof.goal.assumptions if fact not in self.region.facts]
        return self.region.deduce(proof.goal.conclusion, *needs, proof) if needs else proof

    def has_no_pole(self, term: Term) -> bool:
        return all(map(self.holds, self._off_the_poles(term)))

    def rearranged(self, term: Term, value: Term) -> Equation:
        """The value is some way to write `as_quotient(term)`, or is the term with its parts in another order."""
        if term is value:
            return unchanged(term)
        claim, context = eq(term, value), self.region.context
        found, known = combination_of(claim, (), context.forms), []
        if found is None:
            known = list(self._relations(term, value))
            equations = [proof.goal.conclusion for proof in known]
            if (found := combination_of(claim, equations, context.forms, context.check)) is None:
                raise Unproved
        needed = context.forms.nonzero(found.conditions)
        for condition in self._off_the_poles(term) if needed else ():
            if shown := context.forms.nonzero([condition]) & needed:
                known.append(self.proof(condition))
                needed -= shown
        known += [self.implied(ne(factor, 0), term) for factor in sorted(needed, key=hash)]
        identity = Proof(Goal(tuple(proof.goal.conclusion for proof in known), claim), "identity", found.multiples)
        return equal(self.region, term, value, *known, identity)

    def implied(self, claim: Term, term: Term, *premises: Proof) -> Proof:
        """An algebraic consequence of the premises, and of the term having no pole."""
        if proof := self.region.evident(claim):
            return proof
        known = [*premises, *map(self.proof, self._off_the_poles(term))]
        if proof := next((proof for proof in known if proof.goal.conclusion is claim), None):
            return proof
        known += self._relations(term)
        step = self.region.workspace.by_z3(Goal(tuple(proof.goal.conclusion for proof in known), claim))
        if proof := self.region.deduce(claim, *known, step) if step else self.region.holds(claim):
            return proof
        raise Unproved

    def _off_the_poles(self, term: Term) -> Iterator[Term]:
        """That no divisor is zero: factor by factor, unless it is known of the whole."""
        waiting = divisors(term)[::-1]
        while waiting:
            divisor = waiting.pop()
            if ne(divisor, 0) in self._learnt or not (divisor.op == "mul" or is_whole_power(divisor)):
                yield ne(divisor, 0)
            else:
                waiting += divisor.args if divisor.op == "mul" else divisor.args[:1]

    def _relations(self, *terms: Term) -> Iterator[Proof]:
        """The equations that tie the atoms to one another."""
        found = atoms(*terms)
        for atom in found:  # it grows
            x, degree = atom.args[0] if atom.args else atom, root_degree(atom)
            if degree and not divisors(x) and self.holds(x >= 0):
                power = self.applied(axiom("real_power_of_power", x, Fraction(1, degree), degree))
                yield self.region.deduce(eq(atom**degree, x), power)
            elif atom.op == "abs":
                yield law(lambda u: eq(build("abs", u) ** 2, u**2), x)
            elif atom.op == "sin" and build("cos", x) in found:
                yield axiom("pythagoras", x)
            found += [inner for inner in atoms(x) if inner not in found] if degree or atom.op == "abs" else []
