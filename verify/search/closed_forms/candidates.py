"""Filling the cells of a plan with floats and closed forms, and making an exact point of the result."""

import math
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from random import Random

from ....spec.language.core.binders import fresh
from ....spec.language.core.functions import apply
from ....spec.language.core.ranges import Ranges
from ....spec.language.core.table import CannotTell, Undefined
from ....spec.language.core.terms import Term, make
from ....spec.language.core.totality import Totality
from ....spec.language.meaning.evaluate import Evaluator, Point, Value, value_term
from ....spec.language.meaning.exact.reals import to_float
from ..numbers import PLAIN
from . import numerics
from .estimates import Code, Table, estimate, margin_of
from .forms import NUMBERS, Form, as_array, as_function, complexity, lengths, number, parameters
from .guesses import Guesses, exact, surd
from .numerics import UNDEFINED, Rough, flat, moved, shaped
from .plans import Cell, Plan
from .recurrences import fitted, tabulated

_DRAWS = 4  # for one cell, before the whole candidate is given up
_FAILURES_BEFORE_SAMPLING = 5
_CELL_WORK = 100
_NEWTON_STEPS = 4
_GENEROUS = 32.0  # a number that is above most of what it might have to bound


@dataclass(frozen=True)
class Candidate:
    """It seems to meet the assumptions."""

    values: Mapping[Cell, Rough]  # a `Form` for a function, unless an equation defines it
    tight: frozenset[Cell]  # the numbers that were moved onto a bound

    @property
    def size(self) -> float:
        """How hard it is to read."""
        return sum(
            value.size if isinstance(value, Form) else sum(map(complexity, flat(value))) / (1 + 3 * cell.is_computed)
            for cell, value in self.values.items()
            if isinstance(value, Form) or not cell.is_function
        )


class Builder:
    def __init__(self, plan: Plan, random: Random) -> None:
        self.plan, self.random, self.level = plan, random, 0
        self._failures = 0  # in a row

    def build(self, wishes: Mapping[Cell, Rough], tight: frozenset[Cell] = frozenset()) -> Candidate | None:
        """Each cell gets its wish, or else a value that the assumptions allow. The plan's variables keep them."""
        self.plan.estimator.work += _CELL_WORK * len(self.plan.cells)
        try:
            found = self._built(wishes, tight)
        except CannotTell:
            found = None
        self._failures = 0 if found else self._failures + 1
        return found

    def _built(self, wishes: Mapping[Cell, Rough], tight: frozenset[Cell]) -> Candidate | None:
        values: dict[Cell, Rough] = {}
        for variable, cells in self.plan.parts.items():
            self.plan.boxes[variable][0] = (None,) * len(cells)
        for cell in self.plan.cells:
            for value in self._proposals(cell, wishes, values):
                if self._fits(cell, value):
                    values[cell] = self._tightened(cell, value) if cell in tight else value
                    break
            else:
                return None
        return Candidate(values, tight)

    def drawn(self, cell: Cell) -> Rough:
        random, kind, shape = self.random, cell.types[-1].kind, lengths(cell.types[-1])
        if cell.is_function:
            form = Form(cell.types).with_piece(random, self.level)
            return form.with_piece(random, self.level) if random.random() < 0.35 else form
        count = math.prod(shape)
        if kind == "bool":
            return shaped([random.choice((1.0, -1.0)) for _ in range(count)], shape)
        if cell.variable in self.plan.distributions or cell.types[-1].op == "distributions":
            rows = (
                [random.randrange(shape[-1]) for _ in range(random.choice((1, 2, 4)))]
                for _ in range(count // shape[-1])
            )
            return shaped([row.count(k) / len(row) for row in rows for k in range(shape[-1])], shape)
        entries = [float(number(random, kind == "int")) for _ in range(count)]
        if len(shape) == 2 and (style := random.randrange(4)):  # symmetric, diagonal, or the identity
            cells = [(min(i, j), max(i, j)) for i in range(shape[0]) for j in range(shape[1])]
            entries = [entries[(i * shape[1] + j) % count] for i, j in cells]
            entries = [
                x if style == 1 else (i == j) * (abs(x) if style == 2 else 1.0)
                for x, (i, j) in zip(entries, cells, strict=True)
            ]
        return shaped(entries, shape)

    def new(self) -> Candidate | None:
        return self.build(
            self.sampled() if self._failures > _FAILURES_BEFORE_SAMPLING else {},
            frozenset(cell for cell in self.plan.cells if cell.has_bounds and self.random.random() < 0.6),
        )

    def sampled(self) -> dict[Cell, Rough]:
        """Wishes that meet the assumptions without functions, from the search that is made for those."""
        plan, self._failures = self.plan, 0
        sampler, sizes = plan.sampler, {size.name: Fraction(value) for size, value in plan.sizes.items()}
        with suppress(CannotTell, Undefined, KeyError):
            if (point := sampler.attempt(self.random.randint, PLAIN, 2, sizes)) is not None:
                values = {name: _rough(x) for name, x in sampler.domains.declared_point(point).items()}
                cells = (cell for cell in plan.cells if cell.variable.name in values)
                return {
                    x: values[x.variable.name] if x.place is None else values[x.variable.name][x.place] for x in cells
                }
        return {}

    def near(self, candidate: Candidate) -> Candidate | None:
        """With one or two of its choices changed."""
        random, wishes, tight = self.random, dict(candidate.values), candidate.tight
        free = [cell for cell in self.plan.cells if not cell.is_computed]
        weights = [
            (3 if x.is_function else len(flat(wishes[x]))) / (1 + (x.place or 0) + 9 * bool(x.definition)) for x in free
        ]
        for cell in random.choices(free, weights, k=random.choice((1, 1, 2))) if free else ():
            wishes[cell] = self._changed(cell, wishes[cell])
            tight = tight | {cell} if cell.has_bounds and random.random() < 0.5 else tight - {cell}
        return self.build(wishes, tight)

    def simpler(self, candidate: Candidate, cell: Cell) -> Iterator[Candidate]:
        """With a simpler value in the cell. The numbers that bound it may follow."""
        bounds = frozenset(other for other in self.plan.cells if other.has_bounds and other is not cell)
        for value in () if cell.is_computed else _simpler(cell, candidate.values[cell]):
            for tight in dict.fromkeys((frozenset[Cell](), bounds)):
                yield from filter(None, [self.build({**candidate.values, cell: value}, tight)])

    def _changed(self, cell: Cell, value: Rough) -> Rough:
        if isinstance(value, Form):
            return value.changed(self.random, self.level)
        if cell.is_function or cell.types[-1].kind != "real" or cell.variable in self.plan.distributions:
            return self.drawn(cell)
        entries = flat(value)
        place = self.random.randrange(len(entries))
        x, step = entries[place], self.random.choice((0.125, 0.25, 0.5, 1.0))
        entries[place] = self.random.choice((float(number(self.random)), x + step, x - step, x * 2, x / 2))
        return (
            shaped(entries, lengths(cell.types[-1]))
            if abs(entries[place]) <= _GENEROUS / 2 and numerics.simple(entries[place], largest=32) is not None
            else value
        )

    def _proposals(self, cell: Cell, wishes: Mapping[Cell, Rough], values: Mapping[Cell, Rough]) -> Iterator[Rough]:
        wish = wishes.get(cell)
        if wish is None and cell.place and (cell.is_function or cell.place >= 5 or self.random.random() < 0.3):
            wish = values.get(self.plan.parts[cell.variable][cell.place - 1])
        if wish is None and cell.is_function and self.random.random() < 0.4:  # two sets are often best the same
            wish = next((x for x in values.values() if isinstance(x, Form) and x.types == cell.types), None)
        wish = self.drawn(cell) if wish is None else wish
        if cell.definition is not None:
            with suppress(*UNDEFINED):
                yield from self._defined(cell, wish)
            return
        for _ in range(_DRAWS):
            yield wish
            if not cell.is_function and cell.types[-1].kind == "real":
                failing = next((check for check in cell.checks if margin_of(check) <= 0), None)
                yield from self._on_boundary(cell, wish, failing) if failing else ()
            wish = self.drawn(cell)
        if cell.types[-1] is make("reals") and not cell.is_function:
            yield from (_GENEROUS, -_GENEROUS)

    def _defined(self, cell: Cell, wish: Rough) -> Iterator[Rough]:
        assert cell.definition is not None
        how, _, code = cell.definition
        if how == "equation":
            yield code()
        elif how == "subgradient":
            yield wish
            yield numerics.snapped(numerics.gradient(*code(), needs_smooth=False), 1e-7)
        elif (best := code(wish)).is_attained:
            yield best.point

    def _set(self, cell: Cell, value: Rough) -> None:
        box, value = self.plan.boxes[cell.variable], value.function if isinstance(value, Form) else value
        if cell.place is not None:
            parts = (*box[0][: cell.place], value, *box[0][cell.place + 1 :])
            value = Table(parts) if cell.variable.kind == "function" else parts
        box[0] = value

    def _fits(self, cell: Cell, value: Rough) -> bool:
        self._set(cell, value)
        return all(margin_of(check) > 0 for check in cell.checks)

    def _tightened(self, cell: Cell, value: Rough) -> Rough:
        for check in self.random.sample(cell.checks, len(cell.checks)):
            for moved_value in self._on_boundary(cell, value, check):
                if self._fits(cell, moved_value):
                    return moved_value
        self._set(cell, value)
        return value

    def _on_boundary(self, cell: Cell, value: Rough, check: Code) -> Iterator[Rough]:
        """Simple values at or near a zero of the margin, by Newton's method."""
        shape = lengths(cell.types[-1])

        def margin(at: Rough) -> float:
            self._set(cell, at)
            return margin_of(check)

        for _ in range(_NEWTON_STEPS):
            if abs(here := margin(value)) < 2e-7:
                break
            axes = numerics.directions(shape)[: math.prod(shape)]
            slopes = [(margin(moved(value, axis, 1e-6)) - here) / 1e-6 for axis in axes]
            if not 1e-6 < (steepness := sum(x * x for x in slopes)) < 1e8:
                return
            value = moved(value, shaped(slopes, shape), -here / steepness)
        if all(abs(x) < 200 for x in flat(value)):
            if None not in (entries := [numerics.simple(x, 1e-5, 100) for x in flat(value)]):
                yield shaped([float(x or 0) for x in entries], shape)
            for rounded in (math.ceil, math.floor):
                yield shaped([rounded(4 * x) / 4 for x in flat(value)], shape)
            if not shape and None in entries and (root := surd(value, 1e-3)) is not None:
                yield estimate(root)


def _rough(value: Value) -> Rough:
    if isinstance(value, tuple):
        return tuple(map(_rough, value))
    return (1.0 if value else -1.0) if isinstance(value, bool) else to_float(value)


def plainest(cell: Cell) -> Rough:
    if cell.is_function:
        return Form(cell.types)
    shape = lengths(cell.types[-1])
    return shaped([float(cell.types[-1].kind == "bool")] * math.prod(shape), shape)


def _simpler(cell: Cell, value: Rough) -> Iterator[Rough]:
    if isinstance(value, Form):
        yield from value.simpler()
    elif not cell.is_function and cell.types[-1].kind != "bool":
        entries, plain = flat(value), [float(x) for x in NUMBERS[: 3 if cell.types[-1].kind == "int" else 10]]
        for place, entry in enumerate(entries):
            for x in plain[: plain.index(entry) if entry in plain else None]:
                yield shaped([*entries[:place], x, *entries[place + 1 :]], lengths(cell.types[-1]))


def exact_point(plan: Plan, candidate: Candidate, guesses: Guesses) -> Point:
    """Raises `CannotTell` or `Undefined` if some value has no closed form."""
    known: dict[Cell, Value] = {}
    laws = {x: _law(cells, candidate) for x, cells in plan.parts.items() if x in plan.endless and _are_terms(cells)}

    def whole(variable: Term) -> Value:
        cells = plan.parts[variable]
        if variable in laws or cells[0].place is None:
            return laws[variable] if variable in laws else known[cells[0]]
        first = next(known[cell] for cell in cells if cell in known)
        parts = [known.get(cell, first) for cell in cells]
        return _tabulated(cells[0], parts) if variable.kind == "function" else tuple(parts)

    for cell in (cell for cell in plan.cells if cell.variable not in laws):
        value, definition = candidate.values[cell], cell.definition
        if isinstance(value, Form):
            known[cell] = value.term
        elif cell.types[-1].kind == "bool" and not cell.is_function:
            known[cell] = shaped([x > 0 for x in flat(value)], numerics.shape_of(value))
        elif definition is not None and definition.how == "equation":
            point = {x.name: whole(x) for x in definition.term.free}
            known[cell] = Evaluator(point, settle=guesses).value(definition.term)
            known[cell] = _written_out(known[cell]) if cell.is_function else known[cell]
        elif (
            not isinstance(value, tuple)
            and numerics.simple(value, largest=100) is None
            and (root := surd(value, 1e-9)) is not None
        ):
            known[cell] = guesses.value(root)
        else:
            known[cell] = exact(value, 1e-6)
    return {size.name: Fraction(n) for size, n in plan.sizes.items()} | {x.name: whole(x) for x in plan.parts}


def _are_terms(cells: list[Cell]) -> bool:
    return cells[0].place is not None and not cells[0].is_function and cells[0].types[-1].kind != "bool"


def _law(cells: list[Cell], candidate: Candidate) -> Term:
    index, entries = fresh("t", "int"), []
    for column in zip(*(flat(candidate.values[cell]) for cell in cells), strict=True):
        if (law := fitted(column, index)) is None:
            raise CannotTell("a sequence has no simple closed form")
        entries.append(law)
    return as_function([index], as_array(entries, lengths(cells[0].types[-1])))


def _tabulated(cell: Cell, parts: list[Value]) -> Term:
    index, variables = fresh("t", "int"), parameters(cell.types)
    values = [apply(part, *variables) if variables else value_term(part) for part in parts]
    return as_function([index, *variables], tabulated(values[:-1], values[-1], index))


def _written_out(function: Term) -> Term:
    return Totality(Ranges()).total(function)
