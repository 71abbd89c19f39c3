"""Total terms in floating point, at many points at once, with an estimate of the rounding error.

Every array ends with the axis of the points and then the term's own axes. Each running loop puts one
more axis in front, so that numpy's broadcasting lines up whatever was computed outside it. `nan`
stands for undefined and for out of reach alike.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache, reduce
from typing import Any, NamedTuple

import numpy as np

from ...spec.language.core.operators import floats_of
from ...spec.language.core.operators.special import log_factorials
from ...spec.language.core.operators.spectra import SPECTRAL
from ...spec.language.core.terms import BINDERS, ByOperator, Term, UnknownOperator, subterms
from ...spec.language.meaning.exact.reals import to_float
from . import float_spectra

Array = Any

_MAX_CELLS = 1_500_000
_EXACT_WHOLE = 2.0**53
_REDUCTIONS: ByOperator[tuple[Any, float]] = ByOperator(
    sum=(np.add, 0.0),
    prod=(np.multiply, 1.0),
    minimum=(np.minimum, np.inf),
    maximum=(np.maximum, -np.inf),
)


class Number(NamedTuple):
    value: Array
    bulk: Array  # at least the value's size; to first order, the rounding error is this times 2**-53


class Loop(NamedTuple):
    start: Array
    stop: Array
    places: Array
    unreached: Array  # where the loop was too long to finish

    @property
    def inside(self) -> Array:
        return (self.start <= self.places) & (self.places < self.stop)


class Batch:
    """Evaluates terms where each variable has, under its name, an array of values or one for all points."""

    def __init__(self, values: Mapping[str, Array], count: int) -> None:
        self.count = count
        self._values = values
        self._memos: list[dict[Term, Number]] = [{}]
        self._levels: dict[Term, int] = {}
        self._cells = [count]

    def number(self, term: Term) -> Number:
        """Truth values are 0 and 1."""
        levels = self._levels
        level = max([levels.get(name, 0) for name in term.free], default=0) if levels else 0
        memo = self._memos[level]
        if term not in memo:
            outer = self._memos, levels, self._cells
            if level < len(self._memos) - 1:  # it is computed outside the loops that it does not depend on
                self._memos, self._cells = self._memos[: level + 1], self._cells[: level + 1]
                self._levels = {index: own for index, own in levels.items() if own <= level}
            try:
                memo[term] = self._compute(term)
            finally:
                self._memos, self._levels, self._cells = outer
        return memo[term]

    def value(self, term: Term) -> Array:
        return self.number(term).value

    @contextmanager
    def loop(self, term: Term) -> Iterator[Loop]:
        """Run the binder's index along a new first axis, over the union of its ranges."""
        start, stop = self.value(term.args[1]), self.value(term.args[2])
        first = np.fmin.reduce(start, axis=None)
        first = first if abs(first) < _EXACT_WHOLE else 0.0
        longest = np.fmax.reduce(np.ravel(stop - first), initial=1.0)
        width = 1
        if rank := _moving_rank(term):
            width = max((k for value in self._values.values() for k in np.shape(value)[1:]), default=1) ** rank
        length = int(min(longest, max(_MAX_CELLS // (self._cells[-1] * width), 1)))
        places = (first + np.arange(length)).reshape(-1, *[1] * len(self._memos))
        outer = self._memos, self._levels, self._cells
        self._levels = {**self._levels, term.args[0]: len(self._memos)}
        self._memos = [*self._memos, {term.args[0]: Number(places, abs(places))}]
        self._cells = [*self._cells, self._cells[-1] * length]
        try:
            yield Loop(start, stop, places, ~(stop <= first + length) | np.isnan(start))
        finally:
            self._memos, self._levels, self._cells = outer

    def _compute(self, term: Term) -> Number:
        op = term.op
        if op == "var":
            return _exact(self._values[term.name])
        if op in ("num", "bool", "pi", "root"):
            return _exact(np.float64(term.data if op == "bool" else to_float(term.data if op == "num" else term)))
        if op in BINDERS:
            return self._fold(term)
        args = [self.number(arg) for arg in term.args]
        if op == "index":
            return _indexed(*args)
        if op == "ite":
            condition = _spread(args[0].value, len(term.shape)) > 0
            return Number(*(np.where(condition, a, b) for a, b in zip(args[1], args[2], strict=True)))
        if op == "add":
            return Number(*(reduce(np.add, parts) for parts in zip(*args, strict=True)))
        if term.kind == "bool" and not term.shape:
            return _exact(1.0 * _truth(term, args))
        return _array_operation(term, args) if term.shape or term.args[0].shape else _scalar_operation(term, args)

    def _fold(self, term: Term) -> Number:
        op, rank = term.op, len(term.args[3].shape)
        with self.loop(term) as loop:
            body, keep = self.number(term.args[3]), self.value(term.args[4]) > 0
        blank = np.zeros(loop.places.shape)
        if op == "array":
            return Number(*(np.moveaxis(part + _spread(blank, rank), 0, -1 - rank) for part in body))
        reduction, neutral = _REDUCTIONS[{"all": "minimum", "any": "maximum"}.get(op, op)]
        kept = keep & (loop.start <= loop.places)
        value = _reduced(reduction, np.where(kept, body.value, neutral), loop, neutral)
        if op in ("all", "any"):
            return _exact(1.0 * (value > 0))
        if op == "prod":
            ratios = np.where(kept & (body.value != 0), body.bulk / abs(body.value), 0)
            bulk = abs(value) * _reduced(np.add, ratios, loop, 0.0)
        else:
            bulk = _reduced(np.add if op == "sum" else np.maximum, np.where(kept, body.bulk, 0), loop, 0.0)
        return Number(np.where(loop.unreached | np.isinf(value), np.nan, value), bulk)


@lru_cache(maxsize=256)
def _moving_rank(binder: Term) -> int:
    """The most axes of any array that changes with the binder's index, and so takes memory at each step."""
    parts = subterms(*binder.args[3:], into_binders=True)
    return max((len(part.shape) for part in parts if binder.args[0] in part.free and part.op != "array"), default=0)


def _reduced(reduction: Any, terms: Array, loop: Loop, neutral: float) -> Array:
    if np.size(loop.stop) == 1:
        return reduction.reduce(terms if loop.stop > loop.places[-1] else terms[:0], axis=0, initial=neutral)
    # Running totals serve every upper limit at once.
    totals = np.concatenate([np.full_like(terms[:1], neutral), reduction.accumulate(terms, axis=0)])
    counts = np.clip(np.nan_to_num(loop.stop - loop.places[:1]), 0, len(terms)).astype(int)
    return np.take_along_axis(totals, counts, axis=0)[0]


def _exact(value: Array) -> Number:
    return Number(value, abs(value))


def _spread(scalars: Array, rank: int) -> Array:
    return np.reshape(scalars, np.shape(scalars) + (1,) * rank) if rank else scalars


def _indexed(array: Number, *places: Number) -> Number:
    lengths = array.value.shape[-len(places) :]
    position, inside = 0.0, True
    for (place, _), length in zip(places, lengths, strict=True):
        position, inside = position * length + place, inside & (place >= 0) & (place < length)
    chosen = np.where(inside, position, 0).astype(int)[..., None]

    def taken(entries: Array) -> Array:
        entries = entries.reshape(*entries.shape[: -len(places)], -1)
        rank = max(entries.ndim, chosen.ndim)
        entries, at = (part.reshape((1,) * (rank - part.ndim) + part.shape) for part in (entries, chosen))
        return np.take_along_axis(entries, at, axis=-1)[..., 0]

    return Number(np.where(inside, taken(array.value), np.nan), taken(array.bulk))


def _truth(term: Term, args: list[Number]) -> Array:
    a, b = args[0], args[-1]
    match term.op:
        case "not":
            return a.value == 0
        case "and" | "or":
            return reduce(np.minimum if term.op == "and" else np.maximum, (arg.value for arg in args)) > 0
        case "lt":
            return a.value < b.value
        case "le":
            return a.value <= b.value
        case "eq":
            close = abs(a.value - b.value) <= (0 if term.args[0].kind != "real" else 4e-16 * (a.bulk + b.bulk))
            return np.all(close, axis=tuple(range(-len(term.args[0].shape), 0)))
        case "psd" | "pd":
            least, skew, bulk = definiteness(a)
            return (skew <= 1e-14 * bulk) & (least > bulk * (1e-14 if term.op == "pd" else -1e-14))
    raise UnknownOperator(term.op)


def definiteness(matrix: Number) -> tuple[Array, Array, Array]:
    """The least eigenvalue of the symmetric part, the size of the skew part, and the bulk."""
    usable, entries = _finite(matrix.value)
    turned = np.swapaxes(entries, -1, -2)
    least = np.linalg.eigvalsh(entries / 2 + turned / 2)[..., 0]
    return np.where(usable, least, np.nan), abs(entries - turned).max(axis=(-2, -1)), matrix.bulk.sum(axis=(-2, -1))


def _finite(matrices: Array) -> tuple[Array, Array]:
    usable = (abs(matrices) < 1e150).all(axis=(-2, -1))
    return usable, np.where(_spread(usable, 2), matrices, np.eye(matrices.shape[-1]))


def _scalar_operation(term: Term, args: list[Number]) -> Number:
    """The value is the record's. So is the error estimate, but for the operators that have a finer one here."""
    floats, (x, x_bulk), (y, y_bulk) = floats_of(term.op), args[0], args[-1]
    match term.op:
        case "mul":
            for y, y_bulk in args[1:]:
                product = x * y
                x, x_bulk = product, x_bulk * abs(y) + abs(x) * y_bulk + 2e-16 * x_bulk * y_bulk + 1e-290
            return Number(x, x_bulk)
        case "div":
            y = np.where(abs(y) > 1e-14 * y_bulk, y, np.nan)
            return Number(value := x / y, (x_bulk + abs(value) * y_bulk) / abs(y) + 1e-290)
        case "pow":
            value = floats.many(np, x, y)
            growth = 0 if term.args[1].op == "num" else abs(value * np.log(abs(x) + 1e-300)) * y_bulk
            blurred = abs(x) + 1e-15 * x_bulk + 1e-300
            return Number(value, abs(value) + abs(y) * blurred ** (y - 1) * x_bulk + growth + 1e-290)
        case "abs":
            return Number(abs(x), x_bulk)
        case "min" | "max":
            for y, y_bulk in args[1:]:
                best = floats.many(np, x, y)
                x, x_bulk = best, np.where(best == x, x_bulk, y_bulk)
            return Number(x, x_bulk)
        case "floor" | "ceil" | "floordiv" | "mod":
            value = floats.many(np, *(arg.value for arg in args))
            value = np.where((x_bulk < _EXACT_WHOLE) & np.isfinite(value), value, np.nan)
            return _exact(value) if term.kind == "int" else Number(value, x_bulk + abs(value))
        case "polygamma":
            value = floats.many(np, x, y)
            return Number(value, abs(value) + abs(floats.many(np, x + 1, y)) * y_bulk)
        case "binomial":
            ways = floats.many(np, x, y)
            return Number(ways, ways * (1 + 8 * log_factorials(np, x)))
    if floats.slope is None:
        raise UnknownOperator(term.op)
    value = floats.many(np, x)
    return Number(value, abs(value) + abs(floats.slope(np, x, value)) * x_bulk + 1e-290)


def _array_operation(term: Term, args: list[Number]) -> Number:
    a, b = args[0], args[-1]

    def linear(function: Callable[[Array], Array]) -> Number:
        return Number(function(a.value), function(a.bulk))

    def bilinear(function: Callable[[Array, Array], Array]) -> Number:
        return Number(function(a.value, b.value), function(a.bulk, abs(b.value)) + function(abs(a.value), b.bulk))

    match term.op:
        case "vector":
            axis = -len(term.shape)
            return Number(*(np.stack(np.broadcast_arrays(*parts), axis=axis) for parts in zip(*args, strict=True)))
        case "eye":
            return _exact(np.eye(int(np.max(a.value))))
        case "transpose":
            return linear(lambda x: np.swapaxes(x, -1, -2))
        case "trace":
            return linear(lambda x: np.trace(x, axis1=-2, axis2=-1))
        case "diag":
            return linear(lambda x: x[..., None] * np.eye(x.shape[-1]))
        case "scale":
            return bilinear(lambda x, y: _spread(x, len(term.shape)) * y)
        case "outer":
            return bilinear(lambda x, y: x[..., None] * y[..., None, :])
        case "matmul":
            left, right = (len(arg.shape) for arg in term.args)
            if left == right == 2:
                return bilinear(np.matmul)
            axes = f"...{'ij'[2 - left :]},...{'jk'[:right]}->...{'i' * (left - 1)}{'k' * (right - 1)}"
            return bilinear(lambda x, y: np.einsum(axes, x, y))
        case "det":
            usable, entries = _finite(a.value)
            return Number(np.where(usable, np.linalg.det(entries), np.nan), a.bulk.sum(axis=-1).prod(axis=-1))
        case "inv":
            return _inverse(a)
        case "matrix_power":
            return Number(*float_spectra.power(a, lambda: _inverse(a), b.value))
        case "vstack" | "hstack":
            return Number(*(float_spectra.joined(term.op, len(term.shape), *parts) for parts in zip(a, b, strict=True)))
        case op if op in SPECTRAL:
            return Number(*float_spectra.of_matrix(op, *a))
    raise UnknownOperator(term.op)


def _inverse(a: Number) -> Number:
    usable, entries = _finite(a.value)
    usable = _spread(usable & (abs(np.linalg.det(entries)) > 0), 2)
    inverse = np.where(usable, np.linalg.inv(np.where(usable, entries, np.eye(entries.shape[-1]))), np.nan)
    bulk = abs(inverse) @ a.bulk @ abs(inverse)
    return Number(
        np.where(
            bulk.max(axis=(-2, -1), keepdims=True) < 1e13 * abs(inverse).max(axis=(-2, -1), keepdims=True),
            inverse,
            np.nan,
        ),
        bulk,
    )
