"""Certificates for the semidefinite order, and the proofs that they give.

If `G` is psd then so is `W.T @ G @ W`, and if `H` is psd too then `trace(W.T @ G @ W @ H) >= 0`.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from ....spec.language.core.algebra import mul, or_
from ....spec.language.core.terms import ZERO, Term
from ...kernel.proof import Proof
from ...toolkit import signs
from ...toolkit.deferred import Lazy
from ...toolkit.equations import Equation
from ...toolkit.sequents import conditional, hence
from ...toolkit.signs import Positive
from .coefficients import Ratio
from .laws import semidefinite
from .laws.equality import equal, mapped, moved, plus, reverse, scaled, times, trace, transposed, zero_like
from .laws.inverses import null_equation, trivial_kernel
from .laws.semidefinite import InnerProduct, sandwich
from .rewriting import Relation
from .to_numbers import Reader
from .words import POINT, PROBE, Matrix, Terms, Why, identity

_PRINTED_SQUARES = 8
_KERNEL_STEPS, _KERNEL_SLACK = 80, 6


class Weight(NamedTuple):
    """A matrix that `why` shows to be psd, or pd if `strict`."""

    matrix: Matrix
    why: Callable[[], Positive]
    strict: bool = False
    reasons: tuple[str, ...] = ()


class Square(NamedTuple):
    """`coefficient * root.T @ weight @ root`, or the trace of its product with `right`."""

    coefficient: Ratio
    weight: Weight
    root: Matrix
    right: Weight | None = None


class Bound(NamedTuple):
    """A combination of traces that `why` shows to be nonnegative, or positive if `strict`."""

    traces: Terms
    why: Callable[[], Positive]
    strict: bool
    written: Term


class Multiple(NamedTuple):
    coefficient: Ratio
    bound: Bound


class SquareSum(NamedTuple):
    """`why` shows that the squares add up to `target`, and `psd` that it is therefore psd."""

    target: Matrix
    squares: Sequence[Square]
    why: Why
    psd: Callable[[], Positive]


def plain(length: Term) -> Weight:
    return Weight(
        identity(length), Lazy(lambda: signs.UNIT if length is POINT else semidefinite.identity(length)), True
    )


def weight_of(
    reader: Reader, term: Term, why: Callable[[], Positive], strict: bool, reasons: tuple[str, ...] = ()
) -> Weight:
    """From a proof that the term is psd."""
    reading = reader.read(term)
    return Weight(reading.matrix, Lazy(lambda: moved(why(), reading.why())), strict, reasons)


def as_written(reader: Reader, term: Term, total: SquareSum) -> Positive:
    """That an array or a form is psd, from squares that add up to its matrix."""
    known = total.psd() if term.shape else semidefinite.nonnegative_trace(total.psd())
    return moved(known, reverse(reader.read(term).why()))


def expand(reader: Reader, square: Square) -> Matrix:
    """Without its coefficient."""
    matrix = reader.transpose(square.root) @ square.weight.matrix @ square.root
    return matrix if square.right is None else matrix @ square.right.matrix


def is_sound(reader: Reader, part: Square | Multiple) -> bool:
    scalars = reader.scalars
    values = [part.coefficient, *(part.root.terms.values() if isinstance(part, Square) else ())]
    defined = all(scalars.is_nonzero(value.bottom) for value in values)
    return defined and scalars.holds(scalars.term(part.coefficient) >= 0)


def square_sum(reader: Reader, target: Matrix, squares: Sequence[Square]) -> SquareSum | None:
    """The certificate, if it is right."""
    scalars, term = reader.scalars, reader.alphabet.term
    total = sum((expand(reader, square) * square.coefficient for square in squares), target.like({}))
    same = reader.rules.equality(total, target)
    if same is None or not all(square.right is None and is_sound(reader, square) for square in squares):
        return None

    def psd() -> Positive:
        pairs = [(scalars.sign(x.coefficient), semidefinite.congruent(x.weight.why(), term(x.root))) for x in squares]
        known = semidefinite.conic_sum(pairs, term(target))
        return moved(known, scalars.equation(known.term, term(target), same()))

    return SquareSum(target, squares, same, Lazy(psd))


def regularity(
    reader: Reader, term: Term, total: SquareSum | None = None, factor: Matrix | None = None
) -> Callable[[], Proof] | None:
    """That a determinant is not zero, if `y == 0` follows from `M @ y == 0` for the term's matrix `M`.

    `total` is for `M`, or with a factor `F` for `F @ M` plus its transpose. Each of its squares then vanishes at `y`.
    """
    reading, vector = reader.read(term), semidefinite.new_vector(term)
    y = reader.alphabet.add(vector, reading.matrix.columns, PROBE)
    null = Lazy(
        lambda: reader.chained(mapped(lambda x: times(x, vector), reverse(reading.why())), null_equation(term, vector))
    )
    zeros = [Relation(reading.matrix @ y, null)]
    if total is not None:
        zeros += _Vanishing(reader, total, y, null, factor).relations()
    rewriter = reader.rewriter.supposing(zeros[::-1])
    rewriter.complete(_KERNEL_STEPS, _KERNEL_SLACK, until=y)
    if (zero := rewriter.rules.equality(y, y.like({}))) is None:
        return None
    return Lazy(lambda: trivial_kernel(term, vector, zero()))


class _Vanishing:
    """What follows for each square where a sum of squares has the form 0 at a vector."""

    def __init__(self, reader: Reader, total: SquareSum, y: Matrix, null: Why, factor: Matrix | None) -> None:
        self._scalars, self._term = reader.scalars, reader.alphabet.term
        self._total, self._y, self._null, self._factor = total, y, null, factor
        self._zero = Lazy(self._form_is_zero)

    def relations(self) -> list[Relation]:
        scalars, squares, found = self._scalars, self._total.squares, []
        for square in squares:
            alike = [other for other in squares if other.weight.strict and other.root.key == square.root.key]
            if alike and scalars.holds(or_(*map(self._counts, alike))):
                found.append(Relation(square.root @ self._y, partial(self._root_is_zero, alike)))
            elif scalars.holds(self._counts(square)):
                found.append(
                    Relation(square.weight.matrix @ square.root @ self._y, partial(self._image_is_zero, square))
                )
        return found

    def _counts(self, square: Square) -> Term:
        return self._scalars.term(square.coefficient) > 0

    def _at(self, square: Square) -> tuple[InnerProduct, Term]:
        return InnerProduct(square.weight.why(), signs.UNIT), times(self._term(square.root), self._term(self._y))

    def _form(self, square: Square) -> Positive:
        space, element = self._at(square)
        return space.square(element)

    def _form_is_zero(self) -> Positive:
        """That minus the sum of the squares at `y` is at least 0."""
        y, factor = self._term(self._y), self._factor
        form = plus(ZERO, *(mul(self._scalars.term(x.coefficient), self._form(x).term) for x in self._total.squares))
        at_null = mapped(lambda x: times(y, x) if factor is None else 2 * times(y, self._term(factor), x), self._null())
        zero = self._scalars.equation(form, ZERO, mapped(lambda x: times(y, x, y), self._total.why()), at_null)
        return Positive(-form, hence(-form >= 0, zero.proof))

    def _is_small(self, square: Square) -> Proof:
        """Assuming that its coefficient is positive, that the square is not."""
        scalars, form = self._scalars, self._form(square).term
        others = [(scalars.sign(x.coefficient), self._form(x)) for x in self._total.squares if x is not square]
        large = signs.supposed(scalars.term(square.coefficient), strict=True), signs.supposed(form, strict=True)
        return signs.by_refutation(form <= 0, large, [self._zero()], *others)

    def _image_is_zero(self, square: Square) -> Equation:
        space, element = self._at(square)
        zero = space.vanishing(element)
        return equal(
            zero.before, zero.after, self._scalars.proof(self._counts(square)), self._is_small(square), zero.proof
        )

    def _root_is_zero(self, alike: Sequence[Square]) -> Equation:
        """One of the squares has a positive coefficient, and all have the same root and pd weights."""
        cases = []
        for square in alike:
            space, element = self._at(square)
            zero = equal(element, zero_like(element), self._is_small(square), space.zero(element).proof)
            cases.append(conditional(zero.proof, self._counts(square)))
        return equal(zero.before, zero.after, self._scalars.proof(or_(*map(self._counts, alike))), *cases)


def reasons_for(parts: Sequence[Square | Multiple]) -> list[str]:
    """Why the weights are psd, where that is not assumed."""
    weights = (w for part in parts if isinstance(part, Square) for w in (part.weight, part.right) if w is not None)
    return [reason for weight in weights for reason in weight.reasons]


def describe(reader: Reader, parts: Sequence[Square | Multiple]) -> str:
    if len(parts) > _PRINTED_SQUARES:
        return f"a sum of {len(parts)} such terms as `c*W.T @ G @ W`, with `c >= 0` and `G` psd"
    return "`" + (" + ".join(repr(_written(reader, part)) for part in parts) or "0") + "`"


def _written(reader: Reader, part: Square | Multiple) -> Term:
    term, coefficient = reader.alphabet.term, reader.scalars.term(part.coefficient)
    if isinstance(part, Multiple):
        return scaled(coefficient, part.bound.written)
    root, weight = term(part.root), term(part.weight.matrix)
    factors = (
        [root if root.op == "eye" else transposed(root), weight, root] if weight.shape else [sandwich(weight, root)]
    )
    factors += [] if part.right is None else [term(part.right.matrix)]
    product = times(*([factor for factor in factors if factor.op != "eye"] or factors[:1]))
    return scaled(coefficient, product if part.right is None else trace(product))
