"""Rewriting rules from matrix equations, by a bounded Gröbner completion (Bergman's diamond lemma).

Every rule remembers how it follows from the relations given. Stopping the completion early only leaves some equal
expressions with different normal forms.
"""

import copy
import heapq
from typing import NamedTuple

from ....spec.language.core.algebra import eq
from ....spec.language.core.terms import ZERO
from ...toolkit.deferred import Lazy
from ...toolkit.equations import Equation
from .laws.equality import mapped, transposed
from .rules import Rules
from .words import Matrix, Rule, Why, collect, rank

_Overlap = tuple[str, str, int]  # two leading words, and how many letters they share


class Relation(NamedTuple):
    """A matrix that is zero: it is the left side less the right side of the equation that `why` gives."""

    zero: Matrix
    why: Why


class Rewriter:
    """Takes in relations, and keeps the current `rules`."""

    def __init__(self, rules: Rules) -> None:
        self.rules, self.alphabet, self.scalars = rules, rules.alphabet, rules.scalars
        self.blocked: list[Relation] = []  # those whose leading coefficient may be zero
        self._overlaps: list[tuple[int, _Overlap]] = []
        self._longest = 0
        self._is_hypothetical = False

    def supposing(self, relations: list[Relation]) -> "Rewriter":
        """A copy with further relations, from which nothing flows back."""
        other = copy.copy(self)
        other._overlaps, other.blocked, other._is_hypothetical = list(self._overlaps), [], True
        for relation in relations:
            other._longest = max([other._longest, *map(len, relation.zero.terms)])
            other._orient(relation)
        return other

    def assume(self, zero: Matrix, why: Why) -> None:
        why = Lazy(why)
        self._longest = max([self._longest, *map(len, zero.terms)])
        self._orient(Relation(zero, why))
        self._orient(Relation(self.alphabet.transpose(zero), lambda: mapped(transposed, why())))

    def complete(self, steps: int, slack: int, until: Matrix | None = None) -> None:
        """Resolve overlaps at most `slack` letters longer than the relations, until `until` reduces to zero."""
        blocked, self.blocked = self.blocked, []
        for relation in blocked:
            self._orient(relation)
        while steps and self._overlaps and self._overlaps[0][0] <= self._longest + slack:
            if until is not None and not self.rules.reduce(until).terms:
                return
            self.scalars.context.check()
            first, second, shared = heapq.heappop(self._overlaps)[1]
            if first in self.rules.by_lead and second in self.rules.by_lead:
                steps -= self._orient(self._overlap(first, second, shared))

    def _overlap(self, first: str, second: str, shared: int) -> Relation:
        """The difference between two ways to rewrite one word."""
        alphabet, head, tail = self.alphabet, first[:-shared], second[shared:]
        one, other = self.rules.by_lead[first], self.rules.by_lead[second]
        terms = [*((w + tail, x) for w, x in one.tail.items()), *((head + w, -x) for w, x in other.tail.items())]

        def why() -> Equation:
            left, right = alphabet.within("", one.why(), tail), alphabet.within(head, other.why(), "")
            return self.scalars.equation(left.after, right.after, (-1, left), right)

        return Relation(alphabet.matrix(first + tail).like(collect(terms)), why)

    def _orient(self, relation: Relation) -> bool:
        """Turn a relation into a rule for its leading word. False if it gives none."""
        rules, scalars, term = self.rules, self.scalars, self.alphabet.term
        zero = rules.reduce(relation.zero)
        if not zero.terms:
            return False
        why = Lazy(
            lambda: scalars.equation(
                term(zero), term(zero.like({})), relation.why(), (-1, rules.reduction(relation.zero))
            )
        )
        if not (lead := max(zero.terms, key=rank)):
            if zero.is_number and not self._is_hypothetical:
                scalars.learn(eq(term(zero), ZERO), lambda: why().proof)
            return False
        if (factor := scalars.reciprocal(-zero.terms[lead])) is None:
            self.blocked.append(Relation(zero, why))
            return False
        tail = {word: value * factor for word, value in zero.terms.items() if word != lead}
        rule = Rule(
            tail, Lazy(lambda: scalars.equation(self.alphabet.word_term(lead), term(zero.like(tail)), (-factor, why())))
        )
        self.rules = rules.replaced({**{old: x for old, x in rules.by_lead.items() if lead not in old}, lead: rule})
        for other in self.rules.by_lead:
            for first, second in dict.fromkeys([(lead, other), (other, lead)]):
                for shared in range(1, min(len(first), len(second))):
                    if first.endswith(second[:shared]):
                        heapq.heappush(self._overlaps, (len(first) + len(second) - shared, (first, second, shared)))
        for old, displaced in rules.by_lead.items():
            if lead in old:
                matrix = self.alphabet.matrix(old)
                self._orient(Relation(matrix - matrix.like(displaced.tail), displaced.why))
        return True
