"""The meaning of the claim language. This module alone defines it; every witness is replayed here.

A value is a bool, an exact real (see `exact`), or a tuple of values. Evaluation returns one, or
raises `Undefined`, or raises `CannotTell` when it would take more than its allowance of steps.
"""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import Any

from ..core.binders import Fold
from ..core.calculus import expand_diff
from ..core.terms import BINDERS, FUNCTIONS, Term
from .exact import matrices, reals
from .exact.reals import CannotTell, Real, Undefined

Value = Any  # bool | Real | tuple[Value, ...]; the term's type says which
Point = Mapping[str, Value]

DEFAULT_STEPS = 400_000


def evaluate(term: Term, point: Point, steps: int = DEFAULT_STEPS) -> Value:
    """The value of `term` where each variable has the value that `point` gives under its name."""
    return Evaluator(point, steps).value(term)


class Evaluator:
    """Evaluates terms at one point, and remembers what they share."""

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
            self._spend(1)
            try:
                memo[term] = self._compute(term)
            except Undefined:
                if self.culprit is None:
                    self.culprit = term
                raise
        return memo[term]

    def _spend(self, steps: int) -> None:
        self._steps -= steps
        if self._steps < 0:
            raise CannotTell("evaluation takes too many steps")

    def _compute(self, term: Term) -> Value:
        op, args, value = term.op, term.args, self.value
        match op:
            case "var":
                return self._point[term.name]
            case "pi" | "root":
                return term
            case "and":
                return all(map(value, args))
            case "or":
                return any(map(value, args))
            case "ite":
                return value(args[1] if value(args[0]) else args[2])
            case "guard":
                if not value(args[0]):
                    raise Undefined("an index or length that is not a whole number, or is out of range")
                return value(args[1])
            case "diff":
                smooth, slope = expand_diff(term).args
                if not value(smooth):
                    raise Undefined("`diff` where a part of its expression is not smooth")
                return value(slope)
        if op in BINDERS:
            return self._fold(Fold(op, *args))
        values = [value(arg) for arg in args]
        if op in ("index", "not", "vector") or not (term.shape or args[0].shape):
            return _scalar_operation(op, values)
        return self._array_operation(term, values)

    def _integer(self, term: Term) -> int:
        return int(reals.floor(self.value(term)))

    def _fold(self, fold: Fold) -> Value:
        values = self._iterations(fold, range(self._integer(fold.start), self._integer(fold.stop)))
        match fold.op:
            case "all":
                return all(values)
            case "any":
                return any(values)
            case "array":
                return tuple(values)
            case "sum":
                return reals.total(*values)
            case "prod":
                return reals.product(*values)
        return _extreme(list(values), 1 if fold.op == "maximum" else -1)

    def _iterations(self, fold: Fold, places: range) -> Iterator[Value]:
        for place in places:
            self._spend(1)
            outer = self._levels
            self._levels = {**outer, fold.index: len(self._memos)}
            self._memos.append({fold.index: Fraction(place)})
            try:
                kept = self.value(fold.keep)
                value = self.value(fold.body) if kept else None
            finally:
                self._memos.pop()
                self._levels = outer
            if kept:
                yield value

    def _array_operation(self, term: Term, values: list[Value]) -> Value:
        a, b = values[0], values[-1]
        lengths = [self._integer(length) for length in term.shape or term.args[0].shape]
        cubic = term.op in ("inv", "det", "psd", "pd") or (term.op == "matmul" and len(lengths) == 2)
        self._spend(max(lengths) ** (len(lengths) + cubic) // (1 + cubic))
        match term.op:
            case "add":
                return _entrywise_sum(values)
            case "scale":
                return _scaled(a, b)
            case "eq":
                return _equal(a, b)
            case "transpose":
                return _transposed(a, lengths[0])
            case "outer":
                return tuple(_scaled(factor, b) for factor in a)
            case "eye" | "diag":
                diagonal = a if term.op == "diag" else [Fraction(1)] * lengths[0]
                return tuple(
                    tuple(x if i == j else Fraction(0) for j in range(len(diagonal))) for i, x in enumerate(diagonal)
                )
            case "trace":
                return reals.total(*(row[i] for i, row in enumerate(a)))
            case "det":
                return matrices.determinant(a)
            case "inv":
                return matrices.inverse(a)
            case "psd" | "pd":
                return matrices.is_semidefinite(a, strictly=term.op == "pd")
        left, right = term.args
        columns = _transposed(b, lengths[-1]) if len(right.shape) == 2 else None

        def times(row: Value) -> Value:
            return matrices.dot(row, b) if columns is None else tuple(matrices.dot(row, column) for column in columns)

        return tuple(map(times, a)) if len(left.shape) == 2 else times(a)


def _scalar_operation(op: str, values: list[Value]) -> Value:
    match op:
        case "add":
            return reals.total(*values)
        case "mul":
            return reals.product(*values)
        case "index":
            return _indexed(*values)
        case "div":
            return reals.quotient(*values)
        case "pow":
            return reals.power(*values)
        case "lt":
            return reals.compare(*values) < 0
        case "le":
            return reals.compare(*values) <= 0
        case "eq":
            return _equal(*values)
        case "not":
            return not values[0]
        case "vector":
            return tuple(values)
        case "floordiv":
            return reals.floor(reals.quotient(*values))
        case "mod":
            return reals.total(values[0], reals.product(-values[1], reals.floor(reals.quotient(*values))))
        case "min" | "max":
            return _extreme(values, 1 if op == "max" else -1)
        case "binomial":
            return reals.binomial(*values)
    if op in FUNCTIONS or op == "factorial":
        return reals.apply(op, values[0])
    raise NotImplementedError(f"no meaning for `{op}`")


def _indexed(array: Value, *places: Real) -> Value:
    for place in map(reals.floor, places):
        if not 0 <= place < len(array):
            raise Undefined("an index that is negative or past the end")
        array = array[int(place)]
    return array


def _extreme(values: list[Real], direction: int) -> Real:
    if not values:
        raise Undefined(f"`{'max' if direction > 0 else 'min'}` of nothing")
    best = values[0]
    for value in values[1:]:
        if reals.compare(value, best) == direction:
            best = value
    return best


def _equal(a: Value, b: Value) -> bool:
    if a is b or isinstance(a, bool):
        return bool(a == b)
    if not isinstance(a, tuple):
        return reals.compare(a, b) == 0
    doubt = None
    for pair in zip(a, b, strict=True):  # one clear difference settles it, whatever else is in doubt
        try:
            if not _equal(*pair):
                return False
        except CannotTell as error:
            doubt = error
    if doubt is not None:
        raise doubt
    return True


def _entrywise_sum(arrays: Value) -> Value:
    if not isinstance(arrays[0], tuple):
        return reals.total(*arrays)
    return tuple(_entrywise_sum(entries) for entries in zip(*arrays, strict=True))


def _scaled(factor: Real, array: Value) -> Value:
    return tuple(_scaled(factor, item) for item in array) if isinstance(array, tuple) else reals.product(factor, array)


def _transposed(matrix: Value, columns: int) -> Value:
    return tuple(tuple(row[j] for row in matrix) for j in range(columns))
