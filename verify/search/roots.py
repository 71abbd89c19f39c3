"""Where a term in one unknown is zero: exactly where that is possible, and otherwise nearly.

These are candidates. Splitting into cases adds false ones, and periodic terms have more.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import pairwise

from ...spec.language.core.algebra import add, and_, build, conjuncts, mul
from ...spec.language.core.operators import floats_of, is_periodic
from ...spec.language.core.operators.spectra import SPECTRAL
from ...spec.language.core.table import OPERATORS
from ...spec.language.core.terms import COMPARISONS, FUNCTIONS, PI, TRUE, Term, as_term, make, operators, subterms, var
from ...spec.language.meaning.evaluate import Evaluator, Point, Value, evaluate
from ...spec.language.meaning.exact import reals
from ...spec.language.meaning.exact.balls import real_roots
from ...spec.language.meaning.exact.reals import CannotTell, Real, Undefined
from ..kernel.errors import TooLarge
from ..kernel.written_out import written_out
from ..toolkit.polynomials import Polynomial, Ring
from ..toolkit.solve_for import Guarded
from .logarithms import LogSolver
from .numbers import STEPS, rational_near, simplest_between, simplified, small_fraction

UNKNOWN = var("unknown'")

_MAX_COFACTOR_SIZE = 4
_SCALAR_OPERATIONS = FUNCTIONS | {"div", "pow", "floordiv", "mod", "min", "max"}
_OFFSETS = sorted({side * 10 ** (k / 2) for side in (1, -1) for k in (-18, -12, -8, *range(-5, 7), 8, 12, 20, 40, 80)})


class Along(Evaluator):
    """Evaluates at a point whose values mention `UNKNOWN`, to a term in it.

    Conditions are read at the value `now`, so the term follows the branches that are taken there.
    """

    def __init__(self, point: Point, now: Real) -> None:
        super().__init__(point, STEPS)
        self._now = {UNKNOWN.name: now}

    def _compute(self, term: Term) -> Value:
        op = term.op
        if op in ("minimum", "maximum"):
            values = list(self.iterations(term))
            return build(op[:3], *values) if any(map(_moves, values)) else super()._compute(term)
        if op in SPECTRAL and any(_moves(x) for row in self.value(term.args[0]) for x in row):
            return self._stretched(term)
        if op in ("det", "inv"):
            rows = [list(map(as_term, row)) for row in self.value(term.args[0])]
            if len(rows) <= _MAX_COFACTOR_SIZE and any(_moves(x) for row in rows for x in row):
                places, whole = range(len(rows)), _determinant(rows)
                if op == "det":
                    return _lowered(whole)
                return tuple(tuple(_lowered(_cofactor(rows, j, i) / whole) for j in places) for i in places)
        elif op in _SCALAR_OPERATIONS or op in COMPARISONS:
            values = [self.value(arg) for arg in term.args]
            if any(map(_moves, values)):
                moving = build(op, *values)
                return evaluate(moving, self._now) if op in COMPARISONS else _lowered(moving)
        return super()._compute(term)

    def _stretched(self, term: Term) -> Term:
        """Eigenvalues and norms grow in proportion to their matrix. Along other lines they have no closed form."""
        matrix = make("vector", *(make("vector", *map(as_term, row)) for row in self.value(term.args[0])))
        at_zero = evaluate(matrix, {UNKNOWN.name: Fraction(0)})
        if term.op in ("sqrtm", "rank") or any(x != 0 for row in at_zero for x in row):
            raise CannotTell("it has no closed form along this line")
        return UNKNOWN * as_term(evaluate(make(term.op, matrix), {UNKNOWN.name: Fraction(1)}, STEPS))


def _moves(value: Value) -> bool:
    return isinstance(value, Term) and bool(value.free)


def _lowered(term: Term) -> Real:
    return term.data if term.op == "num" else term


def _determinant(rows: Sequence[Sequence[Term]]) -> Term:
    return add(*(mul(x, _cofactor(rows, 0, j)) for j, x in enumerate(rows[0]))) if rows else as_term(1)


def _cofactor(rows: Sequence[Sequence[Term]], i: int, j: int) -> Term:
    return mul((-1) ** (i + j), _determinant([[*row[:j], *row[j + 1 :]] for k, row in enumerate(rows) if k != i]))


def roots(term: Term, now: Real) -> list[Real]:
    """Candidates for the zeros of `term`, from left to right. `now` says where to look first."""
    found: list[Real] = []
    for value, _ in _NearPoint(now).solutions(term):
        with suppress(Undefined, CannotTell):
            found.append(simplified(evaluate(value, {})))
    return sorted(dict.fromkeys(x for x in found if math.isfinite(reals.to_float(x))), key=reals.to_float)


class _NearPoint(LogSolver):
    """Adds what the lack of parameters allows: algebraic roots, the periods near `now`, and bisection."""

    def __init__(self, now: Real) -> None:
        super().__init__(UNKNOWN)
        self._now = now

    def zeros(self, term: Term, given: Term, steps: int) -> Iterator[Guarded]:
        with suppress(Undefined, CannotTell):
            if evaluate(and_(*(part for part in conjuncts(given) if not part.free)), {}):
                try:
                    yield from super().zeros(term, given, steps)
                except TooLarge:
                    yield from self._approximate_zeros(term)

    def polynomial_zeros(self, coefficients: Sequence[Term], atom: Term) -> Iterator[Guarded]:
        if len(coefficients) > 2 and all(c.op == "num" for c in coefficients):
            common = math.lcm(*(c.data.denominator for c in coefficients))
            whole = [int(c.data * common) for c in coefficients]
            for place in range(len(real_roots(tuple(whole)))):
                yield as_term(reals.polynomial_root(whole, place)), TRUE
        elif found := list(super().polynomial_zeros(coefficients, atom)):
            yield from found
        else:
            yield from self._approximate_zeros(add(*(c * UNKNOWN**power for power, c in enumerate(coefficients))))

    def inverted(self, atom: Term, value: Term) -> Iterator[Guarded]:
        if atom.op in ("min", "max"):
            return ((arg - value, TRUE) for arg in atom.args)
        return iter(list(super().inverted(atom, value)) or self._approximate_factors(atom - value))

    def simpler(self, ring: Ring, factor: Polynomial, moving: Sequence[Term]) -> Iterator[Guarded]:
        return iter(list(super().simpler(ring, factor, moving)) or self._approximate_factors(ring.term(factor)))

    def preimages(self, atom: Term, y: Term) -> list[Guarded]:
        first, last = atom.args[0], atom.args[-1]
        match atom.op:
            case "floor" | "ceil":
                found = [y]
            case "abs":
                found = [y, -y]
            case "floordiv" if first.free:
                found = [y * last]
            case "mod" if first.free:
                turns = math.floor(self._at_present(first / last))
                found = [y + (turns + k) * last for k in range(-1, 7)]
            case "sin" | "cos" | "tan":
                angle = _as_angle(evaluate(build(f"a{atom.op}", y), {}))
                twin = {"sin": PI - angle, "cos": -angle, "tan": angle + PI}[atom.op]
                turns = round(self._at_present(first) / math.tau)
                found = [base + 2 * (turns + k) * PI for base in (angle, twin) for k in (-1, 0, 1)]
            case _:
                return super().preimages(atom, y)
        return [(value, TRUE) for value in found]

    def _at_present(self, term: Term) -> Fraction:
        return rational_near(evaluate(term, {UNKNOWN.name: self._now}))

    def _approximate_zeros(self, term: Term) -> list[Guarded]:
        return [(as_term(root), TRUE) for root in _bisected(term, reals.to_float(self._now))]

    def _approximate_factors(self, term: Term) -> list[Guarded]:
        return [(UNKNOWN - root, condition) for root, condition in self._approximate_zeros(term)]


def _as_angle(angle: Real) -> Term:
    """As a multiple of pi, if it looks like one."""
    parts = 120 * reals.to_float(angle) / math.pi
    return (
        Fraction(round(parts), 120) * PI
        if 0.5 < abs(parts) < 1e4 and abs(parts - round(parts)) < 1e-9
        else as_term(angle)
    )


def _recognised(near: Fraction) -> Real:
    """The exponential, logarithm or square root of a simple fraction, if the number looks like one."""
    x = float(near)
    if near.denominator > 1_000 and 1e-9 < abs(x) < 500:
        sign = 1 if x > 0 else -1
        for op, argument in (("sqrt", x * x), ("exp", math.log(abs(x))), ("log", math.exp(abs(x)))):
            simple = small_fraction(argument) if 1e-3 < abs(argument) < 1e3 else None
            if simple is not None and (op == "exp" or simple != 1):
                return reals.total(evaluate(sign * build(op, as_term(simple)), {}))
    return near


def _bisected(term: Term, now: float) -> Iterator[Real]:
    """Simple numbers next to the changes of sign nearest to `now`."""
    with suppress(TooLarge):
        (term,) = written_out(term)
    if not all(OPERATORS[part.op].floats for part in subterms(term) if part.free and part is not UNKNOWN):
        return
    function, periodic = _float_function(term), any(map(is_periodic, operators(term)))
    grid = sorted({0.0, now, *_OFFSETS, *(now + offset for offset in _OFFSETS if 1e-3 < abs(offset) < 1e2)})
    samples = [(x, function(x)) for x in grid]
    changes = [(a, b, y) for (a, y), (b, z) in pairwise(samples) if y < 0 <= z or y > 0 >= z]
    for low, high, start in sorted(changes, key=lambda change: abs(change[0] - now))[:3]:
        for _ in range(52):
            middle = (low + high) / 2
            low, high = (middle, high) if function(middle) * math.copysign(1, start) > 0 else (low, middle)
        slack = Fraction(max(abs(high) * 1e-13, 1e-15 if abs(high) < 1e-15 else 0))
        near = simplest_between(Fraction(low) - slack, Fraction(high) + slack)
        yield angle if periodic and (angle := _as_angle(near)).op != "num" else _recognised(near)


def _float_function(term: Term) -> Callable[[float], float]:
    parts = [part for part in subterms(term) if part.free and part is not UNKNOWN]
    constants = {arg: reals.to_float(_lowered(arg)) for part in parts for arg in part.args if not arg.free}
    place = {part: number for number, part in enumerate([*constants, UNKNOWN, *parts])}
    program = [(floats_of(part.op).one, [place[arg] for arg in part.args]) for part in parts]

    def function(x: float) -> float:
        values = [*constants.values(), x]
        try:
            for operation, operands in program:
                values.append(operation(*[values[operand] for operand in operands]))
        except (ArithmeticError, ValueError):
            return math.nan
        return values[-1]

    return function
