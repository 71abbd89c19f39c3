"""The meaning of the claim language: each operator's `exact` rule, run here. Every witness is replayed this way.

A value is a bool, an exact real (see `exact`), or a tuple of values. Evaluation returns one, or
raises `Undefined`, or raises `CannotTell` when it would take more than its allowance of steps.
"""

from collections.abc import Iterator, Mapping
from fractions import Fraction

from ..core.table import OPERATORS, CannotTell, Undefined
from ..core.table import Value as Value
from ..core.terms import Term
from .exact import matrices, reals, spectra

Point = Mapping[str, Value]

DEFAULT_STEPS = 400_000


def evaluate(term: Term, point: Point, steps: int = DEFAULT_STEPS) -> Value:
    """The value of `term` where each variable has the value that `point` gives under its name."""
    return Evaluator(point, steps).value(term)


class Evaluator:
    """Evaluates terms at one point, and remembers what they share. Records see it as `table.Exact`."""

    sign = staticmethod(reals.sign)
    compare = staticmethod(reals.compare)
    total = staticmethod(reals.total)
    product = staticmethod(reals.product)
    quotient = staticmethod(reals.quotient)
    power = staticmethod(reals.power)
    floor = staticmethod(reals.floor)
    dot = staticmethod(matrices.dot)
    determinant = staticmethod(matrices.determinant)
    inverse = staticmethod(matrices.inverse)
    is_semidefinite = staticmethod(matrices.is_semidefinite)
    rank = staticmethod(matrices.rank)
    extreme_eigenvalue = staticmethod(spectra.extreme_eigenvalue)
    spectral_radius = staticmethod(spectra.spectral_radius)
    matrix_root = staticmethod(spectra.matrix_root)

    def __init__(self, point: Point, steps: int = DEFAULT_STEPS) -> None:
        self._point = point
        self._steps = steps
        # One memo for the point and one for each running loop; `_levels` says which loop sets an index.
        self._memos: list[dict[Term, Value]] = [{}]
        self._levels: dict[Term, int] = {}
        self.culprit: Term | None = None  # the innermost part found undefined

    def value(self, term: Term) -> Value:
        if term.op in ("num", "bool"):
            return term.data
        levels = self._levels
        memo = self._memos[max([levels.get(name, 0) for name in term.free], default=0) if levels else 0]
        if term not in memo:
            self.spend(1)
            try:
                memo[term] = self._compute(term)
            except Undefined:
                if self.culprit is None:
                    self.culprit = term
                raise
        return memo[term]

    def spend(self, steps: int) -> None:
        self._steps -= steps
        if self._steps < 0:
            raise CannotTell("evaluation takes too many steps")

    def variable(self, name: str) -> Value:
        return self._point[name]

    def lengths(self, array: Term) -> list[int]:
        return [self._integer(length) for length in array.shape]

    def iterations(self, fold: Term) -> Iterator[Value]:
        """The value of the body at each index that the filter keeps."""
        index, start, stop, body, keep = fold.args
        for place in range(self._integer(start), self._integer(stop)):
            self.spend(1)
            outer = self._levels
            self._levels = {**outer, index: len(self._memos)}
            self._memos.append({index: Fraction(place)})
            try:
                kept = self.value(keep)
                value = self.value(body) if kept else None
            finally:
                self._memos.pop()
                self._levels = outer
            if kept:
                yield value

    def _compute(self, term: Term) -> Value:
        return OPERATORS[term.op].exact(self, term)

    def _integer(self, term: Term) -> int:
        return int(reals.floor(self.value(term)))
