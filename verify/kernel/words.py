"""Products of matrices and vectors as words, whose letters do not commute. The empty word is an identity matrix."""

from collections.abc import Iterable
from functools import reduce

from ...spec.language.core.terms import Term, make
from .polynomials import Polynomial, combination

Letter = tuple[Term, bool]  # an array, and whether it is transposed; a vector is a column until it is
Word = tuple[Letter, ...]
Words = dict[Word, Polynomial]


def collected(pairs: Iterable[tuple[Word, Polynomial]]) -> Words:
    total: Words = {}
    for word, coefficient in pairs:
        total[word] = combination([(1, total.get(word, {})), (1, coefficient)])
    return {word: coefficient for word, coefficient in total.items() if coefficient}


def flipped(words: Words) -> Words:
    """The transpose."""
    return {tuple((array, not turned) for array, turned in reversed(word)): x for word, x in words.items()}


def is_column(letter: Letter) -> bool:
    return len(letter[0].shape) == 1 and not letter[1]


def word_term(word: Word) -> Term:
    """A word that is not empty, as a number, vector or matrix."""
    for place in (place for place, letter in enumerate(word[:-1]) if is_column(letter)):
        return make("outer", word_term(word[: place + 1]), word_term(word[place + 1 :]))
    arrays = [make("transpose", array) if turned and len(array.shape) == 2 else array for array, turned in word]
    return reduce(lambda left, right: make("matmul", left, right), arrays)
