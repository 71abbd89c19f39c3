"""Matrix expressions as polynomials in letters that do not commute.

A word is a string with one character for each letter; the empty word is an identity matrix. A vector is
a matrix with one column, and a word that starts and ends at length 1 is *closed*: it is a number.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from ....spec.language.core.terms import ONE, Term
from ...kernel.errors import TooLarge
from .coefficients import UNIT, Ratio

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
        return self.rows is ONE and self.columns is ONE


def identity(length: Term) -> Matrix:
    return Matrix(length, length, {"": UNIT})


class Letter(NamedTuple):
    text: str
    rows: Term
    columns: Term
    is_vector: bool


class Alphabet:
    def __init__(self) -> None:
        self.letters: dict[str, Letter] = {}
        self._transposes: dict[int, str] = {}

    def add(self, text: str, rows: Term, columns: Term, *, symmetric: bool = False, is_vector: bool = False) -> Matrix:
        own = chr(len(self.letters))
        other = own if symmetric else chr(len(self.letters) + 1)
        self.letters[other] = Letter(text if is_vector else f"{text}.T", columns, rows, is_vector)
        self.letters[own] = Letter(text, rows, columns, is_vector)
        self._transposes |= {ord(own): other, ord(other): own}
        return Matrix(rows, columns, {own: UNIT})

    def flip(self, word: str) -> str:
        return word[::-1].translate(self._transposes)

    def transpose(self, matrix: Matrix) -> Matrix:
        return Matrix(matrix.columns, matrix.rows, {self.flip(word): value for word, value in matrix.terms.items()})

    def matrix(self, word: str) -> Matrix:
        return Matrix(self.letters[word[0]].rows, self.letters[word[-1]].columns, {word: UNIT})

    def pieces(self, word: str) -> list[str]:
        """The word, cut wherever it passes through length 1."""
        cuts = [0, *(k for k in range(1, len(word)) if self.letters[word[k]].rows is ONE), len(word)]
        return [word[start:stop] for start, stop in zip(cuts, cuts[1:], strict=False) if start < stop]

    def is_closed(self, word: str) -> bool:
        return bool(word) and self.matrix(word).is_number

    def spell(self, word: str) -> str:
        pieces = self.pieces(word)
        texts = [" @ ".join(self.letters[letter].text for letter in piece) for piece in pieces]
        if len(pieces) < 2 or not any(self.letters[letter].is_vector for letter in word):
            return " @ ".join(texts)
        numbers = [f"({text})" for text, piece in zip(texts, pieces, strict=True) if self.is_closed(piece)]
        rest = [text for text, piece in zip(texts, pieces, strict=True) if not self.is_closed(piece)]
        return "*".join(numbers + (rest if len(rest) < 2 else [f"outer({rest[0]}, {rest[1]})"]))

    def text(self, matrix: Matrix, scalar: Callable[[Ratio], Term]) -> str:
        parts = []
        for word in sorted(matrix.terms, key=rank):
            factor = scalar(matrix.terms[word])
            prefix = f"({factor})*" if factor.op == "add" else {"1": "", "-1": "-"}.get(repr(factor), f"{factor}*")
            number = not word and matrix.is_number
            parts.append(repr(factor) if number else prefix + (self.spell(word) or f"eye({matrix.rows})"))
        return " + ".join(parts).replace("+ -", "- ") or "0"
