"""Sample points of one scope, for telling quickly which guesses are false."""

import numpy as np

from .....spec.language.core.terms import Term
from ....toolkit.samples import Values, at_most, close, draw, evaluate
from ....toolkit.unknowns import unknowns
from ..rules.normal import normaliser
from ..rules.scalars import relevant
from ..rules.scope import SumScope


class Samples:
    """Points of one scope. They are drawn again when a term brings a new unknown."""

    def __init__(self, scope: SumScope) -> None:
        self._scope = scope
        self.point: dict[Term, Values] = {}
        self._focus: dict[Term, None] = {}

    def cover(self, *terms: Term) -> None:
        self._focus.update(dict.fromkeys(part for term in terms for part in unknowns(term) if part.kind != "bool"))
        if not self.point or any(part not in self.point for term in terms for part in unknowns(term)):
            focus = [self._scope.index, *self._focus, *terms]
            facts = relevant(self._scope.knowledge(*focus), *focus)
            self.point = draw(facts, focus)

    def of(self, *terms: Term) -> list[Values]:
        """The values of terms in normal form. Only those from one call are sure to be at the same points."""
        self.cover(*terms)
        size = len(next(iter(self.point.values())))
        return [np.broadcast_to(evaluate(term, self.point), size) for term in terms]

    def allows(self, claim: Term) -> bool:
        """Whether no point breaks a comparison."""
        if claim.op == "bool":
            return bool(claim.data)
        left, right = self.of(*map(normaliser(self._scope).of, claim.args))
        if claim.op == "lt" and close(left, right).any():
            return False
        return at_most(left, right) and (claim.op != "eq" or at_most(right, left))
