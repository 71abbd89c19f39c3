"""Normal forms of matrices and of their traces under one set of rewriting rules, with proofs on demand."""

from collections.abc import Callable, Iterator, Mapping
from itertools import chain, combinations_with_replacement, product
from typing import NamedTuple

from ....spec.language.core.terms import ONE, ZERO, Term, make
from ...toolkit.deferred import Lazy
from ...toolkit.equations import Equation, unchanged
from .coefficients import NOUGHT, UNIT
from .laws.entries import by_counting
from .laws.equality import mapped, trace
from .words import POINT, Alphabet, Matrix, Rule, Terms, Why, collect, rank

_MAX_CYCLIC_RULES = 30


class Traces(NamedTuple):
    """`why` shows that some number equals a combination of traces of words. The empty word stands for 1."""

    terms: Terms
    why: Why


class Rules:
    """The rules never change, so that a normal form can be justified long after it was found."""

    def __init__(self, alphabet: Alphabet, by_lead: Mapping[str, Rule], *, opens_forms: bool = False) -> None:
        """With `opens_forms`, `x @ A @ x` may be reduced as `trace(A @ outer(x, x))`."""
        self.alphabet, self.scalars, self.by_lead, self._opens_forms = alphabet, alphabet.scalars, by_lead, opens_forms
        self._normal: dict[str, Terms] = {}
        self._traces: dict[str, Traces] = {}

    def replaced(self, by_lead: Mapping[str, Rule]) -> "Rules":
        return Rules(self.alphabet, by_lead, opens_forms=self._opens_forms)

    def cancelling(self) -> "Rules":
        """Only the rules that turn a word of at most two letters into a shorter one."""
        return self.replaced(
            {
                lead: rule
                for lead, rule in self.by_lead.items()
                if len(lead) == 1 or (len(lead) == 2 and len(rule.tail) <= 1 and all(len(w) < 2 for w in rule.tail))
            }
        )

    def reduce(self, matrix: Matrix) -> Matrix:
        return matrix.like(_expanded(matrix.terms, self._word))

    def reduction(self, matrix: Matrix) -> Equation:
        """That a matrix equals its normal form: they differ by a sum of `c*U @ (lead - tail) @ V`."""
        alphabet, waiting, normal, uses = self.alphabet, dict(matrix.terms), {}, []
        while waiting:
            value = waiting.pop(word := max(waiting, key=rank))
            leads = chain(alphabet.symmetries.items(), self.by_lead.items())
            if (found := next((item for item in leads if item[0] in word), None)) is None:
                normal[word] = value
                continue
            (head, _, tail), rule = word.partition(found[0]), found[1]
            uses.append((value, alphabet.within(head, rule.why(), tail)))
            waiting = collect([*waiting.items(), *((head + w + tail, x * value) for w, x in rule.tail.items())])
        return self.scalars.equation(alphabet.term(matrix), alphabet.term(matrix.like(normal)), *uses)

    def equality(self, left: Matrix, right: Matrix) -> Why | None:
        """That two matrices are equal, if their normal forms are."""
        difference, term = left - right, self.alphabet.term
        if self.reduce(difference).terms:
            return None
        return Lazy(lambda: self.scalars.equation(term(left), term(right), self.reduction(difference)))

    def trace(self, matrix: Matrix) -> Traces:
        normal = self.reduce(matrix).terms
        parts = [(value, self._trace(word) if word else self._count(matrix.rows)) for word, value in normal.items()]
        terms = collect((word, value * x) for value, part in parts for word, x in part.terms.items())

        def why() -> Equation:
            reduced = mapped(trace, self.reduction(matrix))
            each = ((value, part.why()) for value, part in parts)
            return self.scalars.equation(reduced.before, self.alphabet.trace_term(terms), reduced, *each)

        return Traces(terms, Lazy(why))

    def vanishing_traces(self) -> Iterator[Traces]:
        """Combinations of traces that are zero, from two rules that overlap at both ends of a cyclic word."""
        for first, second in combinations_with_replacement(list(self.by_lead)[:_MAX_CYCLIC_RULES], 2):
            shorter = min(len(first), len(second))
            for a, b in product(range(1, shorter), repeat=2):
                if a + b <= shorter and first.endswith(second[:a]) and first.startswith(second[-b:]):
                    found = self._difference(self._applied(first, second[a:-b]), self._applied(second, first[b:-a]))
                    if found.terms:
                        yield found

    def _applied(self, lead: str, rest: str) -> Traces:
        """The trace of `lead + rest`, by the rule for `lead`."""
        rule = self.by_lead[lead]
        after = self.trace(self.alphabet.matrix(lead + rest).like({w + rest: x for w, x in rule.tail.items()}))

        def why() -> Equation:
            step = mapped(trace, self.alphabet.within("", rule.why(), rest))
            return self.scalars.equation(step.before, after.why().after, step, after.why())

        return Traces(after.terms, why)

    def _difference(self, one: Traces, other: Traces) -> Traces:
        terms = collect([*one.terms.items(), *((word, -value) for word, value in other.terms.items())])
        total = self.alphabet.trace_term
        return Traces(terms, lambda: self.scalars.equation(ZERO, total(terms), one.why(), (-1, other.why())))

    def _count(self, length: Term) -> Traces:
        """The trace of an identity matrix."""
        if length is POINT:
            return Traces({"": UNIT}, lambda: unchanged(ONE))
        scalars, term = self.scalars, make("trace", make("eye", length))
        if not scalars.holds(length >= 0):
            return Traces({"": scalars.atom(term)}, lambda: unchanged(term))
        return Traces(
            collect([("", scalars.atom(length))]), lambda: by_counting(term, length, scalars.proof(length >= 0))
        )

    def _trace(self, word: str) -> Traces:
        """A trace is the same for every rotation and for the transpose: reduce whichever can be."""
        if word not in self._traces:
            turns = [side[k:] + side[:k] for side in (word, self.alphabet.flip(word)) for k in range(len(word))]
            closed = sorted({turn for turn in turns if self.alphabet.is_closed(turn)})
            opened = sorted(set(turns), key=lambda turn: (self.alphabet.letters[turn[0]].rows is not ONE, turn))
            turns = closed + (opened if self._opens_forms or not closed else [])
            least = turns[0]
            if least not in self._traces:
                # This is also what a cycle of reductions comes back to.
                self._traces[least] = Traces({least: UNIT}, lambda: unchanged(self.alphabet.trace_term({least: UNIT})))
                for turn in (turn for turn in turns if turn not in self._word(turn)):
                    if (solved := self._solved(least, turn, self.trace(self.alphabet.matrix(turn)))) is not None:
                        self._traces[least] = solved
                        break
            if word != least:
                known = self._traces[least]
                self._traces[word] = Traces(known.terms, Lazy(lambda: self._turned(word, least, known.why())))
        return self._traces[word]

    def _solved(self, word: str, turn: str, found: Traces) -> Traces | None:
        """The trace of a word in terms of others, from that of one of its turns, in which it may occur again."""
        if (factor := self.scalars.reciprocal(UNIT - found.terms.get(word, NOUGHT))) is None:
            return None
        terms = {other: value * factor for other, value in found.terms.items() if other != word}

        def why() -> Equation:
            circle = self._turned(word, turn, found.why())
            return self.scalars.equation(circle.before, self.alphabet.trace_term(terms), (factor, circle))

        return Traces(terms, Lazy(why))

    def _turned(self, word: str, turn: str, equation: Equation) -> Equation:
        """An equation for the trace of a turn of a word, as one for the trace of that word."""
        flipped = self.alphabet.transpose(self.alphabet.matrix(word))
        tidied = [] if turn in word + word else [mapped(trace, self.replaced({}).reduction(flipped))]
        return self.scalars.equation(trace(self.alphabet.word_term(word)), equation.after, *tidied, equation)

    def _word(self, word: str) -> Terms:
        if word not in self._normal:
            self.scalars.context.check()
            tidy = self.alphabet.tidy(word)
            if (lead := next((lead for lead in self.by_lead if lead in tidy), None)) is None:
                self._normal[word] = {tidy: UNIT}
            else:
                head, _, tail = tidy.partition(lead)
                replaced = {head + middle + tail: value for middle, value in self.by_lead[lead].tail.items()}
                self._normal[word] = _expanded(replaced, self._word)
        return self._normal[word]


def _expanded(terms: Terms, expand: Callable[[str], Terms]) -> Terms:
    return collect((part, a * b) for word, a in terms.items() for part, b in expand(word).items())
