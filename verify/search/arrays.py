"""Vectors and matrices with the structure that assumptions ask for, and the patterns that break claims."""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction

from ...spec.language.meaning.evaluate import Value
from ...spec.language.meaning.exact.matrices import dot, inverse
from ...spec.language.meaning.exact.reals import Real
from .numbers import Interval, Source, rational_near

Matrix = tuple[tuple[Real, ...], ...]

# Structures that no change of a few entries keeps: such a matrix is only ever built from a seed.
SEEDED = ("orthogonal", "projector", "idempotent")

_ANY = Interval()
_LONG = 12  # from here on a vector nearly always follows a pattern

# Weights in [0, 1] for entry i of n, with a parameter k in range(n).
_PATTERNS: tuple[Callable[[int, int, int], Fraction | int], ...] = (
    lambda i, n, k: 1,
    lambda i, n, k: i == 0,
    lambda i, n, k: i == n - 1,
    lambda i, n, k: i == k,
    lambda i, n, k: i <= k,
    lambda i, n, k: i % 2,
    lambda i, n, k: Fraction(i, n - 1),
    lambda i, n, k: Fraction(1, i + 1),
    lambda i, n, k: Fraction(1, 2 ** min(i, 200)),
    lambda i, n, k: Fraction(1, 2 ** min(n - 1 - i, 200)),
    lambda i, n, k: Fraction(round(1000 * math.sin(math.pi * (i + 1) / (n + 1))), 1000),
)


def flat(value: Value) -> list[Value]:
    if not isinstance(value, tuple):
        return [value]
    return [x for part in value for x in flat(part)] if value and isinstance(value[0], tuple) else list(value)


def lengths_of(value: Value) -> tuple[int, ...]:
    return (len(value), *lengths_of(value[0])) if isinstance(value, tuple) else ()


def shaped(entries: Sequence[Value], lengths: Sequence[int]) -> Value:
    """The inverse of `flat`. Too few entries give the start of the array."""
    if len(lengths) < 2:
        return tuple(entries) if lengths else entries[0]
    width = math.prod(lengths[1:])
    return tuple(shaped(entries[start : start + width], lengths[1:]) for start in range(0, len(entries), width))


def flat_position(places: Sequence[int], lengths: Sequence[int]) -> int:
    return sum(place * math.prod(lengths[axis + 1 :]) for axis, place in enumerate(places))


def distribution(source: Source, length: int) -> list[Real]:
    """All the mass at one place, or small whole weights, or a few long ones."""
    form = source.pick(5)
    peak = source.pick(length)
    weights = [source.pick((1, 1, 3, 5, 40)[form]) + (k == peak) for k in range(length)]
    return [Fraction(weight, sum(weights)) for weight in weights]


def normalised(value: Value) -> Value:
    """With each vector along the last axis made to add up to 1: by its largest entry if that stays the largest."""
    if isinstance(value[0], tuple):
        return tuple(map(normalised, value))
    if not all(isinstance(x, Fraction) for x in value):
        return value
    mass, peak = sum(value), value.index(max(value))
    if mass > 0 and abs(mass - 1) > value[peak] / 4:
        return tuple(x / mass for x in value)
    return tuple(x + (1 - mass) * (k == peak) for k, x in enumerate(value))


def vector(source: Source, length: int, interval: Interval = _ANY, whole: bool = False) -> list[Real]:
    """Independent entries, or a pattern between two numbers of the interval."""
    pattern = source.pick(len(_PATTERNS) * 3 if length < _LONG else len(_PATTERNS) + 1) if length > 1 else 0
    if not 1 <= pattern <= len(_PATTERNS):
        return [source.number(interval, whole) for _ in range(length)]
    floor = max(Fraction(0), interval.ends(whole)[0] or Fraction(0))
    base = floor if interval.holds(floor) and source.pick(2) == 0 else rational_near(source.number(interval, whole))
    peak, parameter = rational_near(source.number(interval, whole)), source.pick(length)
    entries = [base + (peak - base) * _PATTERNS[pattern - 1](i, length, parameter) for i in range(length)]
    return [Fraction(round(x)) if whole else Fraction(x) for x in entries]


def with_rational_norm(entries: Sequence[Real]) -> list[Real]:
    """Nearly the same direction, by stereographic projection, so that scaling to unit length stays rational."""
    *rest, last = map(rational_near, entries)
    squares = sum(x * x for x in rest)
    if not squares:
        return list(entries)
    norm = Fraction(f"{math.sqrt(squares + last * last):.2g}")
    height = abs(last) + norm
    return [*rest, (height - squares / height) / (2 if last >= 0 else -2)]


def matrix(source: Source, rows: int, columns: int, interval: Interval = _ANY, whole: bool = False) -> Matrix:
    """Independent entries; or diagonal, triangular, symmetric, skew or of rank one, as far as the interval allows."""
    form = source.pick(14) if rows * columns > 1 else 0
    if form == 1 or rows * columns > _LONG**2:
        left, right = vector(source, rows, interval, whole), vector(source, columns, interval, whole)
        entries = [[dot([a], [b]) for b in right] for a in left]
        if all(map(interval.holds, (x for row in entries for x in row))):
            return tuple(map(tuple, entries))
    entries = [[source.number(interval, whole) for _ in range(columns)] for _ in range(rows)]
    for i in range(rows if 2 <= form <= 5 else 0):
        for j in range(columns):
            value = entries[i][j]
            if (form == 2 and i != j) or (form == 3 and i > j):
                value = Fraction(0)
            elif form >= 4 and j < i < columns:
                value = entries[j][i] if form == 4 else -entries[j][i]
            entries[i][j] = value if interval.holds(value) else entries[i][j]
    return tuple(map(tuple, entries))


def structured(source: Source, structure: str, rows: int, columns: int, whole: bool) -> Matrix:
    """A `symmetric`, `psd` or `pd` matrix, or one of the `SEEDED` kinds. Semidefinite ones are often of low rank."""
    size = max(rows, columns)
    seed = [[rational_near(x) for x in row] for row in matrix(source, size, size, whole=whole)]
    if structure == "psd" and source.pick(2):
        rank = max(1, size - 1 - source.pick(size))
        seed = [row[:rank] for row in seed]
    result = from_seed(structure, seed, rows, columns)
    if structure != "pd":
        return result
    lift = rational_near(source.number(Interval(Fraction(0), None, low_open=True), whole))
    return tuple(tuple(x + lift if i == j else x for j, x in enumerate(row)) for i, row in enumerate(result))


def from_seed(structure: str, seed: Sequence[Sequence[Fraction]], rows: int, columns: int) -> Matrix:
    """The structured matrix that any square matrix stands for. `coordinates` has the same maps in floats."""
    places = range(len(seed))
    if structure == "symmetric":
        return tuple(tuple(seed[min(i, j)][max(i, j)] for j in places) for i in places)
    if structure not in SEEDED:
        return tuple(tuple(dot(row, other) for other in seed) for row in seed)
    marked = [seed[j][j] < 0 for j in places]
    upper = [[seed[i][j] if i < j else Fraction(i == j) for j in places] for i in places]
    if structure == "idempotent":
        lower = [[seed[i][j] if i > j else Fraction(i == j) for j in places] for i in places]
        basis = _product(lower, upper)
    else:  # Cayley's transform 2*inv(I + S) - I of a skew S
        turned = inverse([[upper[i][j] if i <= j else -seed[j][i] for j in places] for i in places])
        basis = tuple(tuple(2 * rational_near(turned[i][j]) - (i == j) for j in places) for i in places)
    if structure == "orthogonal":
        return tuple(tuple(-row[j] if marked[j] else row[j] for j in range(columns)) for row in basis[:rows])
    return _product([[Fraction(0) if marked[j] else row[j] for j in places] for row in basis], inverse(basis))


def stabilised(square: Matrix, discrete: bool, triangular: bool) -> Matrix:
    """With eigenvalues in the unit disc, or else the left half plane, as Lyapunov's equations need.

    A triangular one keeps its large entries, so it is stable without being a contraction.
    """
    rows = [list(map(rational_near, row)) for row in square]
    for i, row in enumerate(rows):
        row[: i * triangular] = [Fraction(0)] * (i * triangular)
        changing = [i] if triangular else range(len(row))
        reach = math.floor(sum(abs(row[j]) for j in changing)) + 1
        for j in changing:
            row[j] = row[j] / reach if discrete else row[j] - reach * (i == j)
    return tuple(map(tuple, rows))


def squared(square: Matrix) -> Matrix:
    return _product(square, square)


def _product(left: Sequence[Sequence[Real]], right: Sequence[Sequence[Real]]) -> Matrix:
    return tuple(tuple(dot(row, column) for column in zip(*right, strict=True)) for row in left)
