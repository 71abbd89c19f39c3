"""Facts whose proofs are put together only if an argument turns out to use them.

A search looks at far more facts than it keeps. So it works with formulas, each step assumes just the formulas that it
uses, and the ledger then replaces those that are not given by their proofs.
"""

from collections.abc import Callable, Iterable
from functools import cache, partial

from .....spec.language.core.algebra import conjuncts, not_
from .....spec.language.core.terms import FALSE, Term
from ....kernel.goals import Goal
from ....kernel.proof import Proof
from ....toolkit.instances import Instances, shortened, with_witnesses, without_denied, witness_of
from ....toolkit.sequents import assumed, hence

Reason = Callable[[], Iterable[Proof]]  # premises of which a fact is a routine consequence


class Unproved(Exception):
    """A step that the search counted on has no proof."""


def required(proof: Proof | None) -> Proof:
    if proof is None:
        raise Unproved
    return proof


class Ledger:
    """Derived facts in the order in which they were added, and the witnesses that they name."""

    def __init__(self, given: Iterable[Term]) -> None:
        self._given = frozenset(given)
        self._proofs: dict[Term, Callable[[], Proof]] = {}
        self._witnesses: dict[Term, Term] = {}

    def __contains__(self, fact: Term) -> bool:
        return fact in self._given or fact in self._proofs

    def add(self, fact: Term, reason: Reason) -> Term:
        """The reason may assume what is given, what was added before, and what is said of a witness."""
        if new := [part for part in conjuncts(fact) if part not in self]:
            self._proofs.update(dict.fromkeys(new, cache(lambda: hence(fact, *reason()))))
        for part in new:
            if not_(part) in self and FALSE not in self:  # a goal with a fact and its denial assumes `False` instead
                self._proofs[FALSE] = cache(partial(self._contradiction, part))
        return fact

    def add_witness(self, variable: Term, term: Term) -> Proof:
        self._witnesses[variable] = term
        return assumed(witness_of(variable, term))

    def add_instances(self, instances: Instances, clauses: Iterable[Term], known: Iterable[Term]) -> list[Term]:
        """The clauses, without the alternatives that a known fact denies."""
        self._witnesses.update(instances.witnesses)
        facts = frozenset(known)

        def add(clause: Term) -> Term:
            return self.add(without_denied(clause, facts), lambda: [shortened(instances.proof_of(clause), facts)])

        return list(map(add, clauses))

    def closed(self, proof: Proof) -> Proof:
        """The same conclusion, without assuming what was added."""
        claim = proof.goal.conclusion
        proof = self._from_given(proof)
        needs = set(proof.goal.assumptions) - self._given
        said = {variable: conjuncts(witness_of(variable, self._witnesses[variable])) for variable in self._near(needs)}
        if not (used := {variable: self._witnesses[variable] for variable in said if needs & set(said[variable])}):
            return proof
        dropped = needs & {part for parts in said.values() for part in parts}
        kept = tuple(fact for fact in proof.goal.assumptions if fact not in dropped)
        return with_witnesses(Goal(kept, claim), used, proof)

    def _contradiction(self, fact: Term) -> Proof:
        return hence(FALSE, *(self._from_given(assumed(side)) for side in (fact, not_(fact))))

    def _near(self, facts: Iterable[Term]) -> list[Term]:
        mentioned = {variable for fact in facts for variable in fact.free}
        return [variable for variable in self._witnesses if variable in mentioned]

    def _from_given(self, proof: Proof) -> Proof:
        needs, premises = set(proof.goal.assumptions), [proof]
        for fact in reversed(list(self._proofs)):
            if fact in needs:
                premises.append(self._proofs[fact]())
                needs.update(premises[-1].goal.assumptions)
        return hence(proof.goal.conclusion, *reversed(premises))
