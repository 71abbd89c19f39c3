"""Certificates for the semidefinite order, and their check. Whatever finds them need not be trusted.

If `G` is psd then so is `W.T @ G @ W`, and if `H` is psd too then `trace(W.T @ G @ W @ H) >= 0`.
"""

from collections.abc import Sequence
from typing import NamedTuple

from ....spec.language.core.terms import ONE, Term, var
from ...kernel.proof import Proof
from .coefficients import NOUGHT, UNIT, Ratio
from .to_words import Reader
from .words import Matrix, Terms, collect, identity

PROBE = var("#columns", "int")  # the width of a test matrix, which therefore never closes a word

_PRINTED_SQUARES = 8
_KERNEL_STEPS, _KERNEL_SLACK = 80, 6


class Weight(NamedTuple):
    """A matrix that is known to be psd, or pd if `strict`."""

    matrix: Matrix
    strict: bool = False
    reasons: tuple[str, ...] = ()
    premises: tuple[Proof, ...] = ()


class Square(NamedTuple):
    """`coefficient * root.T @ weight @ root`, or the trace of its product with `right`."""

    coefficient: Ratio
    weight: Weight
    root: Matrix
    right: Weight | None = None


class Bound(NamedTuple):
    """A combination of traces that is known to be nonnegative, or positive if `strict`."""

    traces: Terms
    strict: bool
    text: str


class Multiple(NamedTuple):
    coefficient: Ratio
    bound: Bound


def plain(length: Term) -> Weight:
    return Weight(identity(length), strict=True)


def expand(reader: Reader, square: Square) -> Matrix:
    matrix = reader.transpose(square.root) @ square.weight.matrix @ square.root * square.coefficient
    return matrix if square.right is None else matrix @ square.right.matrix


def shows_psd(reader: Reader, target: Matrix, squares: Sequence[Square]) -> bool:
    for square in squares:
        target -= expand(reader, square)
    return reader.is_zero(target) and all(square.right is None and _is_sound(reader, square) for square in squares)


def shows_nonnegative(reader: Reader, target: Terms, parts: Sequence[Square | Multiple]) -> bool:
    rest = list(target.items())
    for part in parts:
        if isinstance(part, Square):
            rest += [(word, -value) for word, value in reader.rewriter.trace(expand(reader, part)).items()]
        else:
            rest += [(word, -value * part.coefficient) for word, value in part.bound.traces.items()]
    return not collect(rest) and all(_is_sound(reader, part) for part in parts)


def _is_sound(reader: Reader, part: Square | Multiple) -> bool:
    scalars = reader.scalars
    values = [part.coefficient, *(part.root.terms.values() if isinstance(part, Square) else ())]
    defined = all(scalars.is_nonzero(value.bottom) for value in values)
    return defined and scalars.holds(scalars.term(part.coefficient) >= 0)


def forces_zero(reader: Reader, matrix: Matrix, squares: Sequence[Square] = ()) -> bool:
    """Whether `y == 0` follows from `matrix @ y == 0` and from `y @ S @ y == 0`, for the sum `S` of checked squares.

    Each square then vanishes at `y`, so `G @ W @ y == 0` where its coefficient is positive.
    """
    scalars = reader.scalars
    y = reader.alphabet.add("y", matrix.columns, PROBE)
    zeros = [matrix @ y]
    for square in squares:
        alike = [other for other in squares if other.weight.strict and other.root.key == square.root.key]
        if alike and scalars.holds(scalars.term(sum((other.coefficient for other in alike), NOUGHT)) > 0):
            zeros.append(square.root @ y)
        elif scalars.holds(scalars.term(square.coefficient) > 0):
            zeros.append(square.weight.matrix @ square.root @ y)
    rewriter = reader.rewriter.supposing(zeros[::-1])
    rewriter.complete(_KERNEL_STEPS, _KERNEL_SLACK, until=y)
    return not rewriter.reduce(y).terms


def weights_of(parts: Sequence[Square | Multiple]) -> list[Weight]:
    return [w for part in parts if isinstance(part, Square) for w in (part.weight, part.right) if w is not None]


def describe(reader: Reader, parts: Sequence[Square | Multiple]) -> str:
    if len(parts) > _PRINTED_SQUARES:
        return f"a sum of {len(parts)} such terms as `c*W.T @ G @ W`, with `c >= 0` and `G` psd"
    return "`" + (" + ".join(_text(reader, part) for part in parts) or "0") + "`"


def _text(reader: Reader, part: Square | Multiple) -> str:
    def factor(matrix: Matrix) -> list[str]:
        is_word = len(matrix.terms) == 1 and not next(iter(matrix.terms.values())) - UNIT
        text = reader.text(matrix)
        return [] if is_word and "" in matrix.terms else [text if is_word else f"({text})"]

    scale = reader.scalars.term(part.coefficient)
    prefix = "" if scale is ONE else f"({scale})*" if scale.op == "add" else f"{scale}*"
    if isinstance(part, Multiple):
        return repr(scale) if part.bound.text == "1" else f"{prefix}({part.bound.text})"
    root, weight = part.root, factor(part.weight.matrix)
    has_vectors = any(reader.alphabet.letters[letter].is_vector for word in root.terms for letter in word)
    if has_vectors and root.columns is ONE:
        closing = [f"({text})" if " @ " in text and text[0] != "(" else text for text in factor(root)]
        return prefix + " @ ".join(closing + weight + closing)
    if has_vectors and root.rows is ONE and not weight:
        column = reader.text(reader.transpose(root))
        factors = [f"outer({column}, {column})"]
    else:
        opening = factor(reader.transpose(root)) if len(root.terms) == 1 else [f"{x}.T" for x in factor(root)]
        factors = opening + weight + factor(root)
    text = " @ ".join(factors + ([] if part.right is None else factor(part.right.matrix))) or f"eye({root.columns})"
    return prefix + (text if part.right is None else f"trace({text})")
