"""The values of closed terms that cannot be computed, such as `convex(f)` for a closed form. Each needs a theorem."""

from dataclasses import dataclass

from ...spec.language.core.table import CannotTell, Undefined
from ...spec.language.core.terms import Term
from .checker import Checker
from .errors import require
from .proof import Proof
from .statements import evaluation


@dataclass(frozen=True)
class Evaluation:
    term: Term
    value: Term | None  # None if the term is undefined
    proof: Proof


class Evaluations:
    """The evaluator's `Settle` for one claim. It never searches: it answers from the proofs that it was given."""

    def __init__(self, checker: Checker) -> None:
        self.checker = checker
        self._proved: dict[Term, Evaluation] = {}

    def add(self, found: Evaluation) -> None:
        """Raises `Rejected`."""
        term, value = found.term, found.value
        require(value is None or not (value.free or value.has_functions), "the value cannot be computed")
        require(self.checker.check(found.proof).goal == evaluation(term, value), "the proof is of something else")
        self._proved[term] = found

    def get(self, term: Term) -> Evaluation | None:
        return self._proved.get(term)

    def __call__(self, term: Term) -> Term:
        if (found := self.get(term)) is None:
            raise CannotTell("it speaks of infinitely many values, and no value was proved")
        if found.value is None:
            raise Undefined("it is proved to have no value")
        return found.value
