"""Normal forms modulo matrix equations, by a bounded Gröbner completion (Bergman's diamond lemma).

Every rule is a consequence of the relations given, so a normal form always equals what it came from.
Stopping the completion early only leaves some equal expressions with different normal forms.
"""

import copy
import heapq
from collections.abc import Callable, Iterator
from itertools import combinations_with_replacement, product

from ....spec.language.core.algebra import eq
from ....spec.language.core.terms import ONE, Term
from .coefficients import NOUGHT, UNIT, Ratio, Scalars
from .words import Alphabet, Matrix, Terms, collect, rank

_MAX_CYCLIC_RULES = 30

_Overlap = tuple[str, str, int]  # two leading words, and how many letters they share


class Rewriter:
    def __init__(self, alphabet: Alphabet, scalars: Scalars, *, opens_forms: bool) -> None:
        """With `opens_forms`, `x @ A @ x` may be reduced as `trace(A @ outer(x, x))`."""
        self.alphabet, self.scalars, self._opens_forms = alphabet, scalars, opens_forms
        self.rules: dict[str, Terms] = {}
        self.blocked: list[Matrix] = []  # relations whose leading coefficient may be zero
        self._overlaps: list[tuple[int, _Overlap]] = []
        self._normal: dict[str, Terms] = {}
        self._traces: dict[str, Terms] = {}
        self._longest = 0
        self._is_hypothetical = False

    def supposing(self, relations: list[Matrix]) -> "Rewriter":
        """A copy with further relations, from which nothing flows back."""
        other = copy.copy(self)
        other.rules, other._overlaps, other.blocked = dict(self.rules), list(self._overlaps), []
        other._normal, other._traces, other._is_hypothetical = {}, {}, True
        for relation in relations:
            other._longest = max([other._longest, *map(len, relation.terms)])
            other._orient(relation)
        return other

    def cancelling(self) -> "Rewriter":
        """A copy with only the rules that turn a word of at most two letters into a shorter one."""
        other = self.supposing([])
        other.rules = {
            lead: tail
            for lead, tail in self.rules.items()
            if len(lead) == 1 or (len(lead) == 2 and len(tail) <= 1 and all(len(word) < 2 for word in tail))
        }
        return other

    def assume(self, zero: Matrix) -> None:
        self._longest = max([self._longest, *map(len, zero.terms)])
        self._orient(zero)
        self._orient(self.alphabet.transpose(zero))

    def reduce(self, matrix: Matrix) -> Matrix:
        return matrix.like(self._combine(matrix.terms, self._word))

    def complete(self, steps: int, slack: int, until: Matrix | None = None) -> None:
        """Resolve overlaps at most `slack` letters longer than the relations, until `until` reduces to zero."""
        blocked, self.blocked = self.blocked, []
        for relation in blocked:
            self._orient(relation)
        while steps and self._overlaps and self._overlaps[0][0] <= self._longest + slack:
            if until is not None and not (until := self.reduce(until)).terms:
                return
            self.scalars.context.check()
            first, second, shared = heapq.heappop(self._overlaps)[1]
            if first in self.rules and second in self.rules:
                head, tail = first[:-shared], second[shared:]
                one = [(word + tail, value) for word, value in self.rules[first].items()]
                other = [(head + word, -value) for word, value in self.rules[second].items()]
                steps -= self._orient(self.alphabet.matrix(first + tail).like(collect(one + other)))

    def trace(self, matrix: Matrix) -> Terms:
        """The trace as a combination of the traces of words. The empty word stands for the number 1."""
        terms = self.reduce(matrix).terms
        total = self._combine({word: value for word, value in terms.items() if word}, self._trace)
        return collect([*total.items(), *self._trace_of_identity(matrix.rows, terms).items()])

    def vanishing_traces(self) -> Iterator[Terms]:
        """Combinations of traces that are zero, from two rules that overlap at both ends of a cyclic word."""
        for first, second in combinations_with_replacement(list(self.rules)[:_MAX_CYCLIC_RULES], 2):
            shorter = min(len(first), len(second))
            for a, b in product(range(1, shorter), repeat=2):
                if a + b <= shorter and first.endswith(second[:a]) and first.startswith(second[-b:]):
                    sides = (first, second[a:-b], UNIT), (second, first[b:-a], -UNIT)
                    traces: list[tuple[str, Ratio]] = []
                    for lead, rest, sign in sides:
                        terms = {word + rest: value * sign for word, value in self.rules[lead].items()}
                        traces += self.trace(self.alphabet.matrix(lead + rest).like(terms)).items()
                    if difference := collect(traces):
                        yield difference

    def _trace_of_identity(self, length: Term, terms: Terms) -> Terms:
        if "" not in terms:
            return {}
        if length is ONE:
            return {"": terms[""]}
        is_count = (length >= 1) in self.scalars.facts or self.scalars.holds(length >= 0)
        count = length if is_count else self.scalars.name(f"trace(eye({length}))")
        return {"": terms[""] * self.scalars.number(count)}

    def _trace(self, word: str) -> Terms:
        """A trace is the same for every rotation and for the transpose: reduce whichever can be."""
        if word not in self._traces:
            turns = [side[k:] + side[:k] for side in (word, self.alphabet.flip(word)) for k in range(len(word))]
            closed = sorted({turn for turn in turns if self.alphabet.is_closed(turn)})
            turns = closed + (sorted(set(turns)) if self._opens_forms or not closed else [])
            least = turns[0]
            if least not in self._traces:
                self._traces[least] = {least: UNIT}  # also what a cycle of reductions comes back to
                for turn in (turn for turn in turns if turn not in self._word(turn)):
                    found = self.trace(self.alphabet.matrix(turn))
                    if (solved := self.scalars.reciprocal(UNIT - found.get(least, NOUGHT))) is not None:
                        self._traces[least] = {w: value * solved for w, value in found.items() if w != least}
                        break
            self._traces[word] = self._traces[least]
        return self._traces[word]

    def _word(self, word: str) -> Terms:
        if word not in self._normal:
            self.scalars.context.check()
            lead = next((lead for lead in self.rules if lead in word), None)
            if lead is None:
                self._normal[word] = {word: UNIT}
            else:
                head, _, tail = word.partition(lead)
                replaced = {head + middle + tail: value for middle, value in self.rules[lead].items()}
                self._normal[word] = self._combine(replaced, self._word)
        return self._normal[word]

    @staticmethod
    def _combine(terms: Terms, expand: Callable[[str], Terms]) -> Terms:
        return collect((part, a * b) for word, a in terms.items() for part, b in expand(word).items())

    def _orient(self, zero: Matrix) -> bool:
        """Turn a relation into a rule for its leading word. False if it gives none."""
        zero = self.reduce(zero)
        lead = max(zero.terms, key=rank, default="")
        if not lead:
            if zero.terms and zero.is_number and not self._is_hypothetical:
                self.scalars.learn(eq(self.scalars.term(zero.terms[""]), 0))
            return False
        factor = self.scalars.reciprocal(-zero.terms[lead])
        if factor is None:
            self.blocked.append(zero)
            return False
        displaced = {old: self.rules.pop(old) for old in list(self.rules) if lead in old}
        self.rules[lead] = {word: value * factor for word, value in zero.terms.items() if word != lead}
        self._normal, self._traces = {}, {}
        for other in self.rules:
            for first, second in dict.fromkeys([(lead, other), (other, lead)]):
                for shared in range(1, min(len(first), len(second))):
                    if first.endswith(second[:shared]):
                        heapq.heappush(self._overlaps, (len(first) + len(second) - shared, (first, second, shared)))
        for old, value in displaced.items():
            self._orient(self.alphabet.matrix(old).like({**value, old: -UNIT}))
        return True
