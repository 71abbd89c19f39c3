"""Finding multipliers that are rational functions of the constants.

Semidefinite programs at a few sample values choose a least set of facts. The linear conditions on their multipliers
are then solved exactly. While some remain free, further linear conditions are tried, such as that an entry or a minor
of a Gram matrix vanishes, and one is kept if the samples still have solutions.
"""

from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cached_property, reduce
from itertools import chain, combinations, islice
from typing import NamedTuple

import numpy as np
from flint import fmpq

from ....kernel.polynomials import Polynomial as Coefficient
from ...polynomials import Polynomial
from ...samples import Values
from ...sos.sdp import Array
from .conic import Problem, cells, cheap_weights, is_feasible
from .constants import FREE_UNKNOWNS, Constants
from .ratios import CONSTANT, Linear, Ratio, Solutions

Row = dict[Hashable, Coefficient]  # a polynomial, by its monomials in what is not constant

_FIRST_SAMPLES = (0.0, 0.06, 0.15, 0.3, 0.45)  # by rank, among all
_MAX_SOLVES = 400
_MAX_CONDITIONS = 150
_RESTARTS = 3
_LENIENCY = 200
_MAX_SUPPORT = 60


class Column(NamedTuple):
    row: Row
    cost: float  # 0 if its multiplier may be negative


class Block(NamedTuple):
    size: int
    entries: list[Row]  # what each of the `cells` of its Gram matrix is multiplied by


class Square(NamedTuple):
    block: int
    weight: Ratio
    root: dict[int, Ratio]


class Multipliers(NamedTuple):
    """The target is the sum of the columns times their weights, and of the squares."""

    weights: dict[int, Ratio]
    squares: list[Square]


class Search:
    def __init__(
        self,
        target: Row,
        columns: Sequence[Column],
        blocks: Sequence[Block],
        constants: Constants,
        check: Callable[[], None],
    ) -> None:
        self._columns, self._blocks, self._constants, self._check = columns, blocks, constants, check
        self._field = constants.field
        self._rows = [*(column.row for column in columns), *(row for block in blocks for row in block.entries), target]
        self._cells = range(len(columns), len(self._rows) - 1)
        self._samples = list(dict.fromkeys(int(rank * constants.count) for rank in _FIRST_SAMPLES))
        self._matrices: dict[int, Array] = {}
        self._solves = 0
        self.is_feasible = False  # at the samples, as far as is known

    def run(self) -> Iterator[Multipliers]:
        """Multipliers whose signs are right at every sample."""
        tried: list[tuple[list[int], int]] = []
        for attempt in range(_RESTARTS):
            support = self._support(cheap_first=attempt % 2 == 1)
            self.is_feasible = support is not None
            if support is None:
                return
            if (support, len(self._samples)) not in tried:
                tried.append((support, len(self._samples)))
                if (solutions := Solutions(self._field).where(*self._equations(support))) is not None:
                    self._solves = 0
                    yield from self._narrowed(solutions, support, [])

    # In floats

    @cached_property
    def _entries(self) -> tuple[Values, Values, Values, int]:
        places: dict[Hashable, int] = {}
        found = [
            (places.setdefault(key, len(places)), number, float(weight) * self._constants.monomial(monomial))
            for number, row in enumerate(self._rows)
            for key, coefficient in row.items()
            for monomial, weight in coefficient.items()
        ]
        rows, columns, values = map(np.array, zip(*found, strict=True))
        return rows, columns, values, len(places)

    def _matrix(self, sample: int) -> Array:
        if sample not in self._matrices:
            rows, columns, values, height = self._entries
            matrix, bulk = np.zeros((2, height, len(self._rows)))
            np.add.at(matrix, (rows, columns), values[:, sample])
            np.add.at(bulk, (rows, columns), abs(values[:, sample]))
            self._matrices[sample] = np.where(abs(matrix) <= 1e-12 * bulk, 0, matrix)
        return self._matrices[sample]

    def _problem(self, sample: int, chosen: Sequence[int], conditions: Sequence[Linear] = ()) -> Problem:
        self._check()
        self._solves += 1
        matrix = self._matrix(sample)
        extra = np.zeros((len(conditions), matrix.shape[1]))
        for row, condition in zip(extra, conditions, strict=True):
            for key, ratio in condition.items():
                row[key] = self._constants.at_samples(ratio)[sample] * (-1 if key == CONSTANT else 1)
            with np.errstate(invalid="ignore"):
                row /= max(abs(row[:-1]).max(), 1e-12)
        matrix, costs = np.vstack([matrix, extra]), np.array([self._columns[k].cost for k in chosen], float)
        return Problem(matrix[:, [*chosen, *self._cells]], matrix[:, -1], costs, [x.size for x in self._blocks])

    def _is_feasible(self, chosen: Sequence[int], conditions: Sequence[Linear] = ()) -> bool:
        for place, sample in enumerate(self._samples):
            if not is_feasible(self._problem(sample, chosen, conditions)):
                self._samples.insert(0, self._samples.pop(place))  # it is likely to decide the next question too
                return False
        return True

    def _support(self, *, cheap_first: bool) -> list[int] | None:
        """Columns that serve at every sample, and of which none can be spared."""
        everything, support = list(range(len(self._columns))), list[int]()
        for sample in sorted(self._samples):
            if support and is_feasible(self._problem(sample, support)):
                continue
            if not is_feasible(problem := self._problem(sample, everything)):
                if sample == min(self._samples) or not is_feasible(problem, _LENIENCY):
                    return None
                self._samples.remove(sample)  # too extreme for floats; the exact multipliers are still tried there
                continue
            problem.costs[support] /= 20
            options = ([k for k in everything if k in support or abs(x[k]) > least] for x, least in _tries(problem))
            support = next((x for x in options if is_feasible(self._problem(sample, x))), everything)
        if len(support) > _MAX_SUPPORT:
            return None
        for column in sorted(support, key=lambda k: self._columns[k].cost * (1 if cheap_first else -1)):
            if self._is_feasible(fewer := [k for k in support if k != column]):
                support = fewer
        return support

    # Exactly

    def _equations(self, support: Sequence[int]) -> list[Linear]:
        equations: dict[Hashable, Linear] = {}
        for number in (*self._cells, *support, CONSTANT):
            for key, coefficient in self._rows[number].items():
                top, bottom = self._constants.ratio(coefficient)
                if not top.is_zero():
                    equations.setdefault(key, {})[number] = Ratio(-top if number == CONSTANT else top, bottom)
        return list(equations.values())

    def _grams(self, solutions: Solutions) -> list[dict[tuple[int, int], Linear]]:
        numbers = iter(self._cells)
        return [{cell: solutions.value(next(numbers)) for cell in cells(block.size)} for block in self._blocks]

    def _narrowed(self, start: Solutions, support: list[int], conditions: list[Linear]) -> Iterator[Multipliers]:
        self._check()
        if (solutions := self._with_empty_rows(start)) is None:
            return
        grams = self._grams(solutions)
        weights = [solutions.value(k) for k in support if self._columns[k].cost]
        free = sorted({key for form in chain(weights, *map(dict.values, grams)) for key in form} - {CONSTANT})
        if not free:
            yield from self._completed(solutions, support, grams)
            return
        if conditions and not self._is_feasible(support, conditions):
            return
        seen: list[Linear] = []
        for condition in islice(self._conditions(grams, weights, free), _MAX_CONDITIONS):
            if self._solves > _MAX_SOLVES:
                return
            scaled = {key: self._field.quotient(x, condition[max(condition)]) for key, x in condition.items()}
            if max(scaled, default=CONSTANT) != CONSTANT and scaled not in seen:
                seen.append(scaled)
                if narrower := solutions.where(scaled):
                    yield from self._narrowed(narrower, support, [*conditions, scaled])

    def _with_empty_rows(self, solutions: Solutions | None) -> Solutions | None:
        """A psd matrix has nothing in the row of a diagonal entry that is zero."""
        while solutions is not None:
            grams = self._grams(solutions)
            forced = [x for gram in grams for (i, j), x in gram.items() if x and not (gram[i, i] and gram[j, j])]
            if not forced:
                break
            solutions = solutions.where(*forced)
        return solutions

    def _conditions(
        self, grams: list[dict[tuple[int, int], Linear]], weights: list[Linear], free: list[int]
    ) -> Iterator[Linear]:
        entries = [(i != j, form) for gram in grams for (i, j), form in gram.items() if form]
        yield from (form for _, form in sorted(entries, key=lambda pair: pair[0]))
        yield from weights
        if len(free) <= FREE_UNKNOWNS:
            slots = dict(zip(free, map(self._constants.ring.generators.get, self._constants.slots), strict=False))
            minors: list[Polynomial] = []
            for minor in (minor for size in (2, 3, 4) for gram in grams for minor in self._minors(gram, size, slots)):
                if minor not in minors:
                    minors.append(minor)
                    yield from self._linear_factors(minor, slots)
            first = len(self._constants.ring.atoms) - FREE_UNKNOWNS
            for minor in minors:  # where a minor is greatest
                for slot in range(len(slots)):
                    yield from self._linear_factors(minor.derivative(first + slot), slots)
        one = self._field.one
        for value in (1, 2, fmpq(1, 2), 4, fmpq(1, 4)):
            yield {free[0]: one, CONSTANT: Ratio(-value * one.top, one.bottom)}

    def _minors(
        self, gram: dict[tuple[int, int], Linear], size: int, slots: dict[int, Polynomial]
    ) -> Iterator[Polynomial]:
        """The principal ones of this size that depend on an unknown, without their factors that do not."""
        one = self._field.one.top
        bottoms = (x.bottom for form in gram.values() for x in form.values())
        common = reduce(lambda a, b: a * b / a.gcd(b), bottoms, one)
        matrix = {
            cell: sum((x.top * (common / x.bottom) * slots.get(key, one) for key, x in form.items()), 0 * one)
            for (i, j), form in gram.items()
            for cell in ((i, j), (j, i))
        }
        for rows in combinations([i for i, j in gram if i == j and gram[i, i]], size):
            self._check()
            if any(set(gram[i, j]) - {CONSTANT} for i in rows for j in rows if i <= j):
                minor = _determinant([[matrix[i, j] for j in rows] for i in rows])
                if not minor.is_zero():
                    yield minor / minor.leading_coefficient()

    def _linear_factors(self, polynomial: Polynomial, slots: dict[int, Polynomial]) -> Iterator[Linear]:
        first, one = len(self._constants.ring.atoms) - FREE_UNKNOWNS, self._field.one.top
        for factor, _ in polynomial.factor()[1]:
            if max(sum(powers[first:]) for powers in factor.monoms()) == 1:
                form = {key: factor.derivative(first + slot) for slot, key in enumerate(slots)}
                form[CONSTANT] = factor - sum(form[key] * slots[key] for key in slots)
                ratios = {key: self._field.ratio(value, one) for key, value in form.items()}
                yield {key: ratio for key, ratio in ratios.items() if not ratio.top.is_zero()}

    def _completed(
        self, solutions: Solutions, support: list[int], grams: list[dict[tuple[int, int], Linear]]
    ) -> Iterator[Multipliers]:
        weights = {k: x for k in support if (x := solutions.value(k).get(CONSTANT))}
        squares: list[Square] = []
        for number, gram in enumerate(grams):
            found = self._squares(number, {cell: form[CONSTANT] for cell, form in gram.items() if form})
            if found is None:
                return
            squares += found
        signed = [*(x for k, x in weights.items() if self._columns[k].cost), *(square.weight for square in squares)]
        values = np.array([self._constants.at_samples(ratio) for ratio in signed]).reshape(-1, self._constants.count)
        wrong = np.flatnonzero((values < -1e-9).any(axis=0)).tolist()
        if not wrong:
            yield Multipliers(weights, squares)
        elif set(wrong).isdisjoint(self._samples):
            self._samples.insert(0, wrong[0])

    def _squares(self, block: int, gram: dict[tuple[int, int], Ratio]) -> list[Square] | None:
        """The LDL factorisation, with the pivots that leave the simplest denominators."""
        field, squares = self._field, []
        rows: dict[int, Linear] = {}
        for (i, j), value in gram.items():
            rows.setdefault(i, {})[j] = rows.setdefault(j, {})[i] = value
        while rows:
            if any(i not in row for i, row in rows.items()):
                return None
            roots = {i: {j: field.quotient(x, row[i]) for j, x in row.items()} for i, row in rows.items()}
            pivot = min(rows, key=lambda i: (max(len(x.bottom) for x in roots[i].values()), rows[i][i].size))
            squares.append(Square(block, rows[pivot][pivot], roots[pivot]))
            less = {j: Ratio(-x.top, x.bottom) for j, x in rows[pivot].items()}
            rows = {
                i: rest
                for i, row in rows.items()
                if (rest := field.combination([(field.one, row), (less[i], roots[pivot])]) if i in less else row)
            }
        return squares


def _tries(problem: Problem) -> Iterator[tuple[Array, float]]:
    """Weights, each time with the size below which one counts as unused. They leave more and more columns."""
    for price in (1e-3, 1e-5):
        if (weights := cheap_weights(problem, price)) is not None:
            yield from ((weights, least) for least in (1e-2, 1e-4))


def _determinant(matrix: list[list[Polynomial]]) -> Polynomial:
    if len(matrix) == 1:
        return matrix[0][0]
    minors = ([row[:k] + row[k + 1 :] for row in matrix[1:]] for k in range(len(matrix)))
    return sum((-1) ** k * matrix[0][k] * _determinant(minor) for k, minor in enumerate(minors))
