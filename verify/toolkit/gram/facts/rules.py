"""Assumptions taken apart into rules: single facts with variables, and with conditions among their assumptions."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from .....spec.language.core.algebra import not_
from .....spec.language.core.terms import NUMERIC, Term, subterms
from ....kernel.proof import Proof
from ...instances import UNIVERSAL, Slot, places_in, said_at, variable_for
from ...sequents import assumed, hence
from ..laws.combinations import joined

ASSUMED = "an assumption"


@dataclass(eq=False)
class Rule:
    """`proof` holds for all values of the variables."""

    proof: Proof
    variables: tuple[Term, ...] = ()
    name: str = ASSUMED
    combines_points: int = 0  # how many arguments of functions in it were combinations of several variables
    tried: set[Term] = field(default_factory=set)  # values of its next variable

    def proved_by(self, proof: Proof) -> "Rule":
        return Rule(proof, self.variables, self.name, self.combines_points)

    @property
    def claim(self) -> Term:
        return self.proof.goal.conclusion

    @cached_property
    def variable(self) -> Term:
        """The next to get a value: an index, or else a point at which the rule takes a gradient."""
        return min(self.variables, key=lambda x: (x.kind != "int", not self.images(x)))

    @cached_property
    def places(self) -> list[tuple[Slot, Term]]:
        conditions = (fact for fact in self.proof.goal.assumptions if not fact.free.isdisjoint(self.variables))
        return list(dict.fromkeys(pair for term in (self.claim, *conditions) for pair in places_in(term)))

    def images(self, variable: Term) -> list[Term]:
        """The gradients and values of operators in it that depend on this variable alone."""
        return [part for part in images_in(self.claim) if part.free.intersection(self.variables) == {variable}]


def images_in(term: Term) -> list[Term]:
    """Its gradients, and its values of functions that give arrays."""
    return [part for part in subterms(term) if part.op == "grad" or (part.op == "apply" and part.shape)]


def rules_in(proof: Proof, variables: tuple[Term, ...] = (), name: str = ASSUMED) -> Iterator[Rule]:
    """Of alternatives, the last is the claim and the denials of the others are its conditions."""
    claim = proof.goal.conclusion
    if claim.op == "and":
        for part in claim.args:
            yield from rules_in(hence(part, proof), variables, name)
    elif claim.op == "or":
        *others, last = claim.args
        yield from rules_in(hence(last, *(assumed(not_(other)) for other in others), proof), variables, name)
    elif claim.op in UNIVERSAL:
        variable = variable_for(claim)
        if variable.kind in NUMERIC:
            yield from rules_in(joined(said_at(claim, variable), proof), (*variables, variable), name)
    else:
        mentioned = frozenset[Term]().union(*(term.free for term in proof.goal.terms))
        points = {variable for variable in variables if variable.kind == "real"}
        combined = {pair for pair in places_in(claim) if len(pair[1].free & points) > 1}
        yield Rule(proof, tuple(variable for variable in variables if variable in mentioned), name, len(combined))
