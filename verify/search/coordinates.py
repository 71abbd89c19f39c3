"""Coordinates for the floating-point search: any real vector stands for a point that meets most assumptions.

A variable between two bounds is a logistic function of its coordinate, one with a single bound is
exponential, and a free one is `sinh`. So steps of one size reach every scale and approach every edge.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import partial, reduce
from itertools import islice
from math import prod

import numpy as np

from ...spec.language.core.terms import TRUE, ZERO, Term, make, variables
from ...spec.language.meaning.evaluate import Point, evaluate
from ...spec.language.meaning.exact.reals import CannotTell, Undefined
from ..toolkit.floats import Array, Batch
from .arrays import SEEDED
from .domains import Bound, Domains, loop_indices
from .float_fixed_points import Values as Values
from .float_fixed_points import solve
from .margins import margin
from .sampler import lengths_at

_Projection = Callable[[Values, int], None]

REACH = 90.0  # of a coordinate: about forty decades
_TOLERANCE = 1e-12
_LOOP_SPAN = 64
_MAX_STEPWISE_BOUNDS = 300


class Coordinates:
    def __init__(self, domains: Domains, sizes: Point, random: np.random.Generator) -> None:
        self.domains, self.sizes = domains, sizes
        self.shapes = {term: tuple(lengths_at(term, sizes)) for term in domains.free if term not in domains.lengths}
        self.blocks: dict[Term, slice] = {}
        self.dimension = 0
        for term in self.shapes:
            start, self.dimension = self.dimension, self.dimension + prod(self._seed_shape(term))
            self.blocks[term] = slice(start, self.dimension)
        self.facts = [fact for fact in domains.facts if fact not in domains.structural]
        self._stepwise = {term: sorted(self._instances(term), key=lambda item: item[0]) for term in self.shapes}
        self._projections: list[_Projection] = []
        for fact in (fact for fact in self.facts if fact not in domains.solved_facts):
            self._add_projection(fact, random)

    def batch(self, z: Array, fixed: Mapping[Term, Array] | None = None) -> Batch:
        return Batch(self.values(z, fixed), len(z))

    def values(self, z: Array, fixed: Mapping[Term, Array] | None = None) -> Values:
        """The points that the rows of `z` stand for. `fixed` gives some variables their values directly."""
        values: Values = {name: np.float64(size) for name, size in self.sizes.items()}
        batch = Batch(values, len(z))
        for term, block in self.blocks.items():
            own = z[:, block].reshape(len(z), *self._seed_shape(term))
            if fixed and term in fixed:
                values[term.name] = fixed[term]
            elif term in self.domains.structure:
                values[term.name] = _structured(self.domains.structure[term], np.sinh(own))
                values[term.name] = values[term.name][:, : self.shapes[term][0], : self.shapes[term][1]]
            else:
                values[term.name] = 1.0 * (own > 0) if term.kind == "bool" else self._bounded(term, own, batch)
                self._clip_stepwise(term, values, len(z))
                if term in self.domains.distributions and (len(term.shape) > 1 or self.domains.assignments):
                    _normalise(term, -1, values, len(z))
            if term is self.domains.last_assigned:
                solve(self.domains.schedule(self.sizes), self.domains.distributions, values, len(z))
        for projection in self._projections:
            projection(values, len(z))
        return values

    def violation(self, batch: Batch) -> Array:
        """Zero where the facts hold as far as floating point can tell."""
        misses = (np.nan_to_num(-_TOLERANCE - margin(batch, fact, "bulk"), nan=2.0) for fact in self.facts)
        return reduce(np.add, (np.maximum(miss, 0) for miss in misses), np.zeros(batch.count))

    def scatter(self, random: np.random.Generator, count: int) -> Array:
        """Rows of coordinates at many scales, with ties, edges and patterned vectors."""
        spread = random.choice([0.3, 1, 1, 1, 2, 2, 4, 10, 30], (count, 1))
        shift = random.normal(size=(count, 1)) * random.choice([0, 0, 0, 1, 4, 25], (count, 1))
        z = random.normal(size=(count, self.dimension)) * spread + shift
        z *= np.where(random.random((count, 1)) < 0.08, 10 ** random.uniform(-6, 0, (count, 1)), 1)
        for term, block in self.blocks.items():
            if self.domains.assignments and term.shape:  # an error term vanishes, or a reward dwarfs all else
                factors = [1, 8, 8] if term in self.domains.distributions else [1, 1, 1, 0, 3]  # 8 nears a vertex
                z[:, block] *= random.choice(factors, (count, 1))
            if len(self.shapes[term]) == 1 and (length := self.shapes[term][0]) > 2:
                shapes = _patterns(random, count, length) * np.exp(np.clip(z[:, block][:, :1], -20, 20))
                one_signed = any(bound.uniform for bound in self.domains.bounds[term])
                coordinates = np.log(abs(shapes) + 1e-30) if one_signed else np.arcsinh(shapes)
                patterned = random.random((count, 1)) < (0.5 if length < 10 else 0.9)
                z[:, block] = np.where(patterned, coordinates, z[:, block])
        return np.clip(z, -REACH, REACH)

    def lattice(self, random: np.random.Generator, count: int) -> Array:
        """Rows that stand for small whole numbers, edges and midpoints."""
        z = np.zeros((count, self.dimension))
        for term, block in self.blocks.items():
            shape = (count, block.stop - block.start)
            steps = np.round(random.normal(size=shape) * random.choice([0.6, 1, 2], (count, 1)))
            bounds = [
                b for b in self.domains.bounds[term] if _is_parallel(term, b) and term not in self.domains.structure
            ]
            sides = {bound.slope.op == "num" and bound.slope.data > 0 for bound in bounds}
            choices = np.arcsinh(steps), np.log(abs(steps) + 1e-30), np.sign(steps) * np.where(abs(steps) > 1, 0.7, 40)
            z[:, block] = choices[len(sides)]
        return z

    def _seed_shape(self, term: Term) -> tuple[int, ...]:
        return (max(self.shapes[term]),) * 2 if term in self.domains.structure else self.shapes[term]

    def _bounded(self, term: Term, z: Array, batch: Batch) -> Array:
        low: Array = -np.inf
        high: Array = np.inf
        for bound in filter(partial(_is_parallel, term), self.domains.bounds[term]):
            slope, limit = (batch.value(_across(part, bound)) for part in (bound.slope, bound.limit))
            if bound.uniform:
                slope, limit = (np.reshape(x, np.shape(x) + (1,) * len(term.shape)) for x in (slope, limit))
            if term.kind == "int" and bound.op == "lt":
                limit = np.where(slope > 0, np.ceil(limit) - 1, np.floor(limit) + 1)
            low = np.fmax(low, np.where((slope < 0) | (bound.op == "eq"), limit, -np.inf))
            high = np.fmin(high, np.where((slope > 0) | (bound.op == "eq"), limit, np.inf))
        if term.kind == "int":
            low, high = np.ceil(low) - 0.499, np.floor(high) + 0.499
        step = np.exp(z)
        if term.kind == "int" and term in self.domains.loop_limits:
            step, z = np.minimum(4 * step, _LOOP_SPAN), np.clip(2 * z, -5, 5)
            high = np.where(np.isfinite(low), np.minimum(high, np.maximum(low, 0) + _LOOP_SPAN), high)
        value = np.where(
            np.isfinite(low),
            np.where(np.isfinite(high), low + (high - low) / (1 + np.exp(-z)), low + step),
            np.where(np.isfinite(high), high - step, np.sinh(z)),
        )
        if term in self.domains.sorted:
            value = np.sort(value)[:, :: self.domains.sorted[term]]
        return np.round(value) if term.kind == "int" else value

    def _instances(self, term: Term) -> Iterator[tuple[tuple[int, ...], Bound, Values]]:
        """The bounds that must be applied one entry at a time, such as recurrences."""
        for bound in self.domains.bounds[term] if term.shape else ():
            ordering = term in self.domains.sorted and bound.limit.op == "index" and bound.limit.args[0] is term
            if not ordering and not _is_parallel(term, bound):
                with suppress(KeyError, Undefined, CannotTell):
                    for indices in islice(loop_indices(bound.loops, self.sizes), _MAX_STEPWISE_BOUNDS):
                        places = tuple(int(evaluate(place, {**self.sizes, **indices})) for place in bound.places)
                        inside = all(0 <= k < length for k, length in zip(places, self.shapes[term], strict=True))
                        if inside and not self._looks_ahead(term, bound, places, indices):
                            yield places, bound, {name: np.float64(index) for name, index in indices.items()}

    def _looks_ahead(self, term: Term, bound: Bound, places: tuple[int, ...], indices: Point) -> bool:
        """Whether the bound reads this entry or a later one."""
        values: Values = {other.name: np.full((2, *shape), 0.7) for other, shape in self.shapes.items()}
        values |= {name: np.float64(number) for name, number in {**self.sizes, **indices}.items()}
        values[term.name][1].flat[np.ravel_multi_index(places, self.shapes[term]) :] = np.nan
        missing = np.isnan(np.broadcast_to(Batch(values, 2).value(bound.limit), 2))
        return bool(missing[1] and not missing[0])

    def _clip_stepwise(self, term: Term, values: Values, count: int) -> None:
        for places, bound, indices in self._stepwise[term]:
            batch, entries = Batch({**values, **indices}, count), values[term.name]
            old, limit = entries[:, *places], batch.value(bound.limit)
            beyond = (batch.value(bound.slope) * (old - limit) > 0) | (bound.op == "eq")
            entries[:, *places] = np.where(beyond & (batch.value(bound.condition) > 0), limit, old)

    def _add_projection(self, fact: Term, random: np.random.Generator) -> None:
        """Find by trial a way of scaling or shifting variables that makes an equation hold."""
        movable = [term for term in variables(fact) if term.kind == "real"]
        ways: list[_Projection] = []
        if fact.op == "eq" and not fact.args[0].shape:
            groups = [[term] for term in reversed(movable)] + [movable] * (len(movable) > 1)
            ways = [partial(_project, fact, group, way) for group in groups for way in ("power", "scale", "shift")]
        elif fact.op == "all" and fact.args[3].op == "eq":
            ways = [partial(_normalise, term, axis) for term in movable if len(term.shape) == 2 for axis in (-1, -2)]
            ways += [partial(_correlate, term) for term in movable if self.domains.structure.get(term) in ("psd", "pd")]
        if ways and not self._holds_already(fact, random):
            z, earlier = random.normal(size=(24, self.dimension)), self._projections
            trials = [earlier, *([*earlier, way] for way in ways), *([way, *earlier] for way in ways if earlier)]
            self._projections = max(trials, key=partial(self._successes, z))

    def _holds_already(self, fact: Term, random: np.random.Generator) -> bool:
        if fact.op != "all" or fact.free.isdisjoint(self.domains.distributions):
            return False
        return bool(np.all(margin(self.batch(random.normal(size=(4, self.dimension))), fact, "bulk") > -_TOLERANCE))

    def _successes(self, z: Array, projections: list[_Projection]) -> int:
        self._projections = projections
        batch = self.batch(z)
        met = (np.broadcast_to(margin(batch, fact, "bulk") > -_TOLERANCE, len(z)) for fact in self.facts)
        return sum(int(rows.sum()) for rows in met)


def _is_parallel(term: Term, bound: Bound) -> bool:
    """Whether the bound can be computed for all entries at once, before any of them."""
    if term in bound.needs or bound.condition is not TRUE:
        return False
    if bound.loops and not term.shape:
        return bound.slope.op == "num" and bound.op != "eq"
    if len(bound.loops) == len(term.shape) == 1:
        (loop,) = bound.loops
        return bound.places == (loop.index,) and loop.start is ZERO and loop.stop is term.shape[0]
    return bound.uniform or not (bound.loops or term.shape)


def _across(part: Term, bound: Bound) -> Term:
    if bound.uniform or not bound.loops or part.op == "num":
        return part
    if not bound.places:  # of all its bounds, a number need meet only the tightest
        for loop in reversed(bound.loops):
            part = make("minimum" if bound.slope.data > 0 else "maximum", loop.index, loop.start, loop.stop, part, TRUE)
        return part
    (loop,) = bound.loops
    return make("array", loop.index, loop.start, loop.stop, part, TRUE)


def _project(equation: Term, group: list[Term], way: str, values: Values, count: int) -> None:
    """One secant step, which is exact if the equation is linear, or homogeneous, along the way."""

    def moved(amount: Array) -> Values:
        amounts = {term: np.reshape(amount, (-1,) + (1,) * len(term.shape)) for term in group}
        if way == "shift":
            return {term.name: values[term.name] + amounts[term] for term in group}
        return {
            term.name: values[term.name] * (2 ** amounts[term] if way == "power" else 1 + amounts[term])
            for term in group
        }

    def miss(point: Values) -> Array:
        left, right = map(Batch(point, count).value, equation.args)
        return np.log(left / right) if way == "power" else left - right

    before, after = miss(values), miss({**values, **moved(np.float64(1))})
    amount = before / (before - after)
    values.update(moved(np.where((way == "scale") & (abs(1 + amount) < 1e-12), np.nan, amount)))  # not all to zero


def _normalise(matrix: Term, axis: int, values: Values, count: int) -> None:
    values[matrix.name] = values[matrix.name] / values[matrix.name].sum(axis=axis, keepdims=True)


def _correlate(matrix: Term, values: Values, count: int) -> None:
    deviations = np.sqrt(np.diagonal(values[matrix.name], axis1=-2, axis2=-1))
    values[matrix.name] = values[matrix.name] / deviations[:, :, None] / deviations[:, None, :]


def _structured(structure: str, seed: Array) -> Array:
    upper = np.triu(seed, 1)
    if structure == "symmetric":
        return np.triu(seed) + np.swapaxes(upper, -1, -2)
    if structure not in SEEDED:
        return seed @ np.swapaxes(seed, -1, -2)
    identity, upper = np.eye(seed.shape[-1]), np.clip(upper, -1e4, 1e4)
    marked = (np.diagonal(seed, axis1=-2, axis2=-1) < 0)[:, None, :]
    if structure == "idempotent":
        basis = (identity + np.clip(np.tril(seed, -1), -30, 30)) @ (identity + np.clip(upper, -30, 30))
        return (basis * ~marked) @ np.linalg.inv(basis)
    basis = 2 * np.linalg.inv(identity + upper - np.swapaxes(upper, -1, -2)) - identity
    return (
        np.where(marked, -basis, basis) if structure == "orthogonal" else (basis * ~marked) @ np.swapaxes(basis, -1, -2)
    )


def _patterns(random: np.random.Generator, count: int, length: int) -> Array:
    """Rows that are constant, spiked, in blocks, ramps, power laws, geometric, alternating or waves."""
    place = np.arange(length)
    u, v = random.random((2, count, 1))
    cut = np.floor(length ** (u * 1.01)) - 1
    base = random.choice([0, 0, 1, -1], (count, 1)) * v**3
    shapes = [
        np.ones((count, length)) + base * random.normal(size=(count, length)) / 10,
        np.where(place == 0, 1, base),
        np.where(place == cut, 1, base),
        np.where(place <= cut, 1, base),
        np.where(place <= u * length, 1, base),
        place / length - u * (v < 0.5),
        (place + 1.0) ** -np.where(v < 0.5, np.round(4 * u + 0.5) / 2, 1.5 * u),
        (place + 1.0) ** -(0.4 + 0.8 * u),
        np.exp(-(place * u**3 * 3)),
        np.where(place % 2, 1, np.where(u < 0.5, -1, base)),
        np.sin(np.pi * (place + (v < 0.5)) / (length + np.floor(3 * u) - 1)),
        np.cos(np.pi * np.ceil(4 * u) / 2 * (place + 0.5) / length),
    ]
    chosen = np.stack(shapes)[random.integers(len(shapes), size=count), np.arange(count)]
    return np.where(random.random((count, 1)) < 0.25, chosen[:, ::-1], chosen) * random.choice([1, 1, -1], (count, 1))
