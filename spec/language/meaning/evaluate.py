"""The meaning of the claim language: each operator's `exact` rule, run here. Every witness is replayed this way.

A value is a bool, an exact real (see `exact`), a tuple of values, or a closed `function` term. Evaluation returns one,
or raises `Undefined`, or raises `CannotTell` when it would take more than its allowance of steps. What speaks of
infinitely many values, such as `convex(f)`, cannot be computed: it is put to a `Settle`, which must prove its answer.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction

from ..core.binders import replace
from ..core.table import OPERATORS, CannotTell, Undefined
from ..core.table import Value as Value
from ..core.terms import COMPARISONS, Term, operators
from .exact import matrices, reals, spectra
from .outcomes import NotFinite, over_outcomes
from .outcomes import value_term as value_term

Point = Mapping[str, Value]

# For a partial term without variables, an equal one that can be computed. It raises `Undefined` or `CannotTell`, and
# is never wrong.
Settle = Callable[[Term], Term]

DEFAULT_STEPS = 400_000
# Their values may have no closed form, and a comparison of them may yet be proved.
_OFTEN_NAMELESS = frozenset({"integral", "limit", "expectation", "conditional"})


def unsettled(term: Term) -> Term:
    raise CannotTell("it speaks of infinitely many values")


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

    def __init__(self, point: Point, steps: int = DEFAULT_STEPS, settle: Settle = unsettled) -> None:
        self._point, self._settle = point, settle
        self._steps = steps
        # One memo for the point and one for each running loop; `_levels` says which loop sets an index.
        self._memos: list[dict[Term, Value]] = [{}]
        self._levels: dict[Term, int] = {}

    def value(self, term: Term) -> Value:
        if term.op in ("num", "bool"):
            return term.data
        level = 0
        for index, own in self._levels.items():
            if own > level and index in term.free:
                level = own
        memo = self._memos[level]
        if (value := memo.get(term)) is None:
            self.spend(1)
            value = memo[term] = self._compute(term)
        return value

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

    def closed(self, term: Term) -> Term:
        """The term with its variables' values put in."""
        return replace(term, {variable: value_term(self.value(variable)) for variable in term.free})

    def settled(self, term: Term) -> Value:
        return self.call(self._settle(self.closed(term)), ())

    def over_outcomes(self, term: Term) -> Value:
        try:
            return over_outcomes(self, self.closed(term))
        except NotFinite:
            return self.settled(term)

    def call(self, function: Term, arguments: Sequence[Value]) -> Value:
        """The value of a closed `function` term at these arguments."""
        inner = type(self)({}, self._steps, self._settle)
        for argument in arguments:
            if function.op != "function":
                raise CannotTell("a function is not in closed form")
            variable, function = function.args
            inner._memos[0][variable] = argument
        try:
            return inner.value(function)
        except Undefined as error:  # the fault is the closed form's, and not the claim's
            raise CannotTell(f"a function is not total: {error}") from error
        finally:
            self._steps = inner._steps

    def _compute(self, term: Term) -> Value:
        try:
            return OPERATORS[term.op].exact(self, term)
        except CannotTell:
            if term.op in COMPARISONS and term.has_functions and self._steps > 0 and operators(term) & _OFTEN_NAMELESS:
                return self.settled(term)
            raise

    def _integer(self, term: Term) -> int:
        return int(reals.floor(self.value(term)))
