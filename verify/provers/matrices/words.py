"""Matrix expressions as polynomials in letters that do not commute.

A word is a string with one character for each letter; the empty word is an identity matrix. A vector is a matrix
whose width is `POINT`, and a word that starts and ends there is *closed*: it is a number.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from ....spec.language.core.terms import ONE, Term, make
from ...kernel.errors import TooLarge
from ...toolkit.deferred import Lazy
from ...toolkit.equations import Equation
from ...toolkit.unknowns import unknown
from .coefficients import UNIT, Ratio
from .laws.entries import ones
from .laws.equality import mapped, plus, reverse, scaled, times, trace, transposed, zero_like
from .scalars import Scalars

POINT = unknown("point", "int")
PROBE = unknown("probe", "int")  # the width of a test vector, which therefore never closes a word
NUMBER_LENGTHS = POINT, ONE  # a word from one of these to the same is as good as a number

Why = Callable[[], Equation]
Terms = dict[str, Ratio]

_MAX_PRODUCTS = 40_000


def collect(pairs: Iterable[tuple[str, Ratio]]) -> Terms:
    total: Terms = {}
    for word, value in pairs:
        total[word] = total[word] + value if word in total else value
    return {word: value for word, value in total.items() if value}


def rank(word: str) -> tuple[int, str]:
    """The order in which words are eliminated: longer ones first, then those with later letters."""
    return len(word), word


@dataclass(frozen=True, eq=False)
class Matrix:
    rows: Term
    columns: Term
    terms: Terms

    def like(self, terms: Terms) -> "Matrix":
        return Matrix(self.rows, self.columns, terms)

    def __add__(self, other: "Matrix") -> "Matrix":
        if self.rows is not other.rows or self.columns is not other.columns:
            raise TooLarge  # lengths that are equal, but not written alike
        return self.like(collect([*self.terms.items(), *other.terms.items()]))

    def __sub__(self, other: "Matrix") -> "Matrix":
        return self + other * -UNIT

    def __mul__(self, factor: Ratio) -> "Matrix":
        return self.like({word: value * factor for word, value in self.terms.items()} if factor else {})

    def __matmul__(self, other: "Matrix") -> "Matrix":
        if self.columns is not other.rows or len(self.terms) * len(other.terms) > _MAX_PRODUCTS:
            raise TooLarge
        products = ((u + v, a * b) for u, a in self.terms.items() for v, b in other.terms.items())
        return Matrix(self.rows, other.columns, collect(products))

    @property
    def key(self) -> tuple[Term, Term, tuple[tuple[str, str], ...]]:
        return self.rows, self.columns, tuple(sorted((word, str(value)) for word, value in self.terms.items()))

    @property
    def is_number(self) -> bool:
        return self.rows is POINT and self.columns is POINT


def identity(length: Term) -> Matrix:
    return Matrix(length, length, {"": UNIT})


class Rule(NamedTuple):
    """What a word is equal to."""

    tail: Terms
    why: Why


class Letter(NamedTuple):
    term: Term
    rows: Term
    columns: Term


class Alphabet:
    """The letters, and the term that each word or matrix stands for."""

    def __init__(self, scalars: Scalars) -> None:
        self.scalars = scalars
        self.letters: dict[str, Letter] = {}
        self.symmetries: dict[str, Rule] = {}  # from the transpose of a symmetric letter to that letter
        self._transposes: dict[int, str] = {}
        self._tidy: dict[int, str] = {}
        self._terms: dict[str, Term] = {}

    def add(self, term: Term, rows: Term, columns: Term, symmetry: Why | None = None) -> Matrix:
        """A new letter. `symmetry` shows that it equals its transpose."""
        own = chr(len(self.letters))
        other = chr(len(self.letters) + 1) if term.shape else own
        self.letters[other] = Letter(transposed(term), columns, rows)
        self.letters[own] = Letter(term, rows, columns)
        self._transposes |= {ord(own): other, ord(other): own}
        if symmetry is not None:
            self._tidy[ord(other)] = own
            self.symmetries[other] = Rule({own: UNIT}, Lazy(lambda: reverse(symmetry())))
        return Matrix(rows, columns, {own: UNIT})

    def tidy(self, word: str) -> str:
        """The word with no symmetric letter transposed."""
        return word.translate(self._tidy)

    def flip(self, word: str) -> str:
        """The tidy word for the transpose."""
        return self.tidy(word[::-1].translate(self._transposes))

    def transpose(self, matrix: Matrix) -> Matrix:
        terms = {word[::-1].translate(self._transposes): value for word, value in matrix.terms.items()}
        return Matrix(matrix.columns, matrix.rows, terms)

    def matrix(self, word: str) -> Matrix:
        return Matrix(self.letters[word[0]].rows, self.letters[word[-1]].columns, {word: UNIT})

    def pieces(self, word: str, length: Term = POINT) -> list[str]:
        """The stretches of the word from one place where it passes through a length to the next."""
        lengths = [*(self.letters[letter].rows for letter in word), *(self.letters[x].columns for x in word[-1:])]
        cuts = [place for place, other in enumerate(lengths) if other is length]
        return [word[start:stop] for start, stop in pairwise(cuts)]

    def is_closed(self, word: str) -> bool:
        return bool(word) and self.matrix(word).is_number

    def word_term(self, word: str) -> Term:
        if word not in self._terms:
            last = self.letters[word[-1]]
            self._terms[word] = _joined(self.word_term(word[:-1]), last.rows, last.term) if word[1:] else last.term
        return self._terms[word]

    def term(self, matrix: Matrix) -> Term:
        """A number, a vector (for a row as for a column) or a matrix."""
        lengths = [length for length in (matrix.rows, matrix.columns) if length not in (POINT, PROBE)]
        if not matrix.terms and lengths:
            return zero_like(make("outer", *map(ones, lengths)) if lengths[1:] else ones(lengths[0]))
        return self._sum(matrix.terms, self.word_term, make("eye", lengths[0]) if lengths else ONE)

    def trace_term(self, traces: Terms) -> Term:
        """A combination of the traces of words, in which the empty word stands for the number 1."""
        return self._sum(traces, lambda word: trace(self.word_term(word)), ONE)

    def within(self, head: str, equation: Equation, tail: str) -> Equation:
        """The equation with both sides multiplied by a word on the left and one on the right."""

        def product(middle: Term) -> Term:
            left = _joined(self.word_term(head), self.letters[head[-1]].columns, middle) if head else middle
            return _joined(left, self.letters[tail[0]].rows, self.word_term(tail)) if tail else left

        return mapped(product, equation) if head or tail else equation

    def _sum(self, terms: Terms, meaning: Callable[[str], Term], unit: Term) -> Term:
        parts = [scaled(self.scalars.term(terms[w]), meaning(w) if w else unit) for w in sorted(terms, key=rank)]
        return plus(*parts) if parts else zero_like(unit)


def _joined(left: Term, inner: Term, right: Term) -> Term:
    """The product of two terms that meet at the length `inner`."""
    return make("outer", left, right) if inner is POINT and left.shape and right.shape else times(left, right)
