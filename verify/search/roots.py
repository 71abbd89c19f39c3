"""Where a term in one unknown is zero: exactly where that is possible, and otherwise nearly.

These are candidates. Squaring and splitting into cases add false ones, and periodic terms have more.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import pairwise, zip_longest

from flint import fmpz_poly

from ...spec.language.core.algebra import add, build, mul, swap
from ...spec.language.core.operators import floats_of, is_periodic, preimages
from ...spec.language.core.terms import COMPARISONS, FUNCTIONS, PI, Term, as_term, operators, subterms, var
from ...spec.language.meaning.evaluate import Evaluator, Point, Value, evaluate
from ...spec.language.meaning.exact import reals
from ...spec.language.meaning.exact.balls import real_roots
from ...spec.language.meaning.exact.reals import CannotTell, Real, Undefined
from ..toolkit.solve_for import linear_in
from .domains import STEPS
from .numbers import rational_near, simplest_between

UNKNOWN = var("unknown'")

_Polynomial = list[Real]  # lowest power first

_MAX_DEGREE = 24
_MAX_CASES = 3
_MAX_COFACTOR_SIZE = 4
_MAX_FACTORED_BITS = 2_000
_SCALAR_OPERATIONS = FUNCTIONS | {"div", "pow", "floordiv", "mod", "min", "max"}
_OFFSETS = sorted({side * 10 ** (k / 2) for side in (1, -1) for k in (-18, -12, -8, *range(-5, 7), 8, 12, 20, 40, 80)})
_ONE = Fraction(1)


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
    if not term.free:
        return []
    found: list[Real] = []
    with suppress(Undefined, CannotTell):
        found.extend(_Solver(now).zeros(term, _MAX_CASES))
    return sorted(dict.fromkeys(x for x in found if math.isfinite(reals.to_float(x))), key=reals.to_float)


class _Solver:
    def __init__(self, now: Real) -> None:
        self.now = now

    def zeros(self, term: Term, cases: int) -> Iterator[Real]:
        if not term.free:
            return
        if term.op in ("mul", "div"):
            for factor in term.args if term.op == "mul" else term.args[:1]:
                yield from self.zeros(factor, cases)
            return
        kernels = _kernels(term)
        if len(kernels) == 1 and (fraction := _as_fraction(term, kernels[0])) is not None:
            values = _polynomial_zeros(fraction[0])
            if values is not None:
                for value in values:
                    yield from self.inverted(kernels[0], value, cases)
                return
        for kernel in kernels if cases else ():
            if kernel.op in ("abs", "min", "max") and len(kernel.args) <= _MAX_CASES:
                for case in (kernel.args[0], -kernel.args[0]) if kernel.op == "abs" else kernel.args:
                    yield from self.zeros(swap(term, {kernel: case}), cases - 1)
                return
            if kernel.op == "sqrt" and len(kernels) <= 2 and (parts := linear_in(term, kernel)) is not None:
                yield from self.zeros(parts[0] ** 2 * kernel.args[0] - parts[1] ** 2, cases - 1)
                return
        yield from _bisected(term, reals.to_float(self.now))

    def inverted(self, kernel: Term, value: Real, cases: int) -> Iterator[Real]:
        if kernel is UNKNOWN:
            yield value
            return
        moving = [arg for arg in kernel.args if arg.free]
        if len(moving) > 1 and kernel.op not in ("min", "max"):
            yield from _bisected(kernel - value, reals.to_float(self.now))
            return
        for argument in moving:
            with suppress(Undefined):
                for target in self.preimages(kernel, as_term(value)):
                    yield from self.zeros(argument - evaluate(target, {}), cases)

    def preimages(self, kernel: Term, y: Term) -> Sequence[Term]:
        """Values of the moving argument at which `kernel` is y."""
        op, args = kernel.op, kernel.args
        match op:
            case "min" | "max" | "floor" | "ceil":
                return [y]
            case "abs":
                return [y, -y]
            case "pow" if args[0].free:
                size = build("abs", y) ** (1 / args[1])
                return [size, -size]
            case "pow":
                return [build("log", y) / build("log", args[0])]
            case "floordiv" if args[0].free:
                return [y * args[1]]
            case "mod" if args[0].free:
                turns = math.floor(self.at_present(args[0] / args[1]))
                return [y + (turns + k) * args[1] for k in range(-1, 7)]
        points = [x for x, _ in preimages(op, y)]
        if not is_periodic(op):
            return points
        turns = round(self.at_present(args[0]) / math.tau)
        return [_as_angle(evaluate(x, {})) + 2 * (turns + k) * PI for x in points for k in (-1, 0, 1)]

    def at_present(self, term: Term) -> Fraction:
        return rational_near(evaluate(term, {UNKNOWN.name: self.now}))


def _as_angle(angle: Real) -> Term:
    """As a multiple of pi, if it looks like one."""
    parts = 120 * reals.to_float(angle) / math.pi
    return (
        Fraction(round(parts), 120) * PI
        if 0.5 < abs(parts) < 1e4 and abs(parts - round(parts)) < 1e-9
        else as_term(angle)
    )


def _is_rational_operation(term: Term) -> bool:
    if term.op == "pow":
        exponent = term.args[1]
        return exponent.op == "num" and exponent.kind == "int" and abs(exponent.data) <= _MAX_DEGREE
    return term.op in ("add", "mul", "div")


def _kernels(term: Term) -> list[Term]:
    """The parts of which `term` is a rational function."""
    reached, kernels = {term}, []
    for part in reversed(list(subterms(term))):
        if part in reached and part.free:
            if _is_rational_operation(part):
                reached.update(part.args)
            else:
                kernels.append(part)
    return kernels


def _as_fraction(term: Term, kernel: Term) -> tuple[_Polynomial, _Polynomial] | None:
    """Numerator and denominator in powers of the kernel, unless their degree is too high."""
    done: dict[Term, tuple[_Polynomial, _Polynomial]] = {kernel: ([Fraction(0), _ONE], [_ONE])}

    def visit(part: Term) -> tuple[_Polynomial, _Polynomial]:
        if not part.free:
            return [_lowered(part)], [_ONE]
        if part not in done:
            factors = [visit(arg) for arg in part.args]
            if part.op == "pow":
                power = int(part.args[1].data)
                factors = [factors[0] if power > 0 else factors[0][::-1]] * abs(power)
            elif part.op == "div":
                factors[1] = factors[1][::-1]
            top, bottom = factors[0]
            for above, below in factors[1:]:
                if part.op != "add":
                    top, bottom = _times(top, above), _times(bottom, below)
                elif bottom == below:
                    top = _plus(top, above)
                else:
                    top, bottom = _plus(_times(top, below), _times(above, bottom)), _times(bottom, below)
            done[part] = top, bottom
        return done[part]

    try:
        return visit(term)
    except CannotTell:
        return None


def _plus(p: _Polynomial, q: _Polynomial) -> _Polynomial:
    return [reals.total(a, b) for a, b in zip_longest(p, q, fillvalue=Fraction(0))]


def _times(p: _Polynomial, q: _Polynomial) -> _Polynomial:
    if len(p) + len(q) > _MAX_DEGREE + 2:
        raise CannotTell("the degree is too high")
    if [_ONE] in (p, q):
        return q if p == [_ONE] else p
    result: _Polynomial = [Fraction(0)] * (len(p) + len(q) - 1)
    for i, a in enumerate(p):
        for j, b in enumerate(q) if a != 0 else ():
            result[i + j] = reals.total(result[i + j], reals.product(a, b))
    return result


def _polynomial_zeros(p: _Polynomial) -> list[Real] | None:
    while p and reals.sign(p[-1]) == 0:
        p = p[:-1]
    if len(p) <= 2:
        return [reals.quotient(-p[0], p[1])] if len(p) == 2 else []
    rationals = [c for c in p if isinstance(c, Fraction)]
    if len(rationals) < len(p):
        if len(p) > 3:
            return None
        c, b, a = map(as_term, p)
        if reals.sign(evaluate(discriminant := b**2 - 4 * a * c, {})) < 0:
            return []
        return [evaluate((side * build("sqrt", discriminant) - b) / (2 * a), {}) for side in (1, -1)]
    common = math.lcm(*(c.denominator for c in rationals))
    whole = [int(c * common) for c in rationals]
    if max(map(abs, whole)).bit_length() * (len(p) - 2) > _MAX_FACTORED_BITS:
        return None
    factors = [[int(c) for c in factor.coeffs()] for factor, _ in fmpz_poly(whole).factor()[1]]
    return [reals.polynomial_root(f, k) for f in factors for k in range(len(real_roots(tuple(f))))]


def _bisected(term: Term, now: float) -> Iterator[Real]:
    """Simple fractions next to the changes of sign nearest to `now`."""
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
        yield _lowered(_as_angle(near)) if periodic else near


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
