"""Solving equations that hold the unknown in several exponentials, or in several logarithms.

The laws of powers are used as if every base were positive, so these solutions are only candidates.
"""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction

from ...spec.language.core.algebra import add, build, linear_parts, mul, swap
from ...spec.language.core.terms import ONE, TRUE, ZERO, Term, subterms
from ...spec.language.meaning.evaluate import evaluate
from ...spec.language.meaning.exact.reals import CannotTell, Undefined, to_float
from ..kernel.errors import TooLarge
from ..toolkit.polynomials import Polynomial, Ring, atoms
from ..toolkit.solve_for import Guarded, Solver, linear_in
from .numbers import small_fraction

_MAX_DEGREE = 24
_MAX_FACTORED_BITS = 2_000  # the length of a coefficient, times the degree
_MAX_TERMS = 200
_MAX_BRANCHES = 16


class LogSolver(Solver):
    max_steps = 10

    def cases(self, term: Term) -> list[Guarded]:
        splits = (part for part in subterms(term) if part.op in ("abs", "min", "max", "ite") and self.moves(part))
        branches = math.prod(len(part.args) if part.op in ("min", "max") else 2 for part in splits)
        return super().cases(term) if branches <= _MAX_BRANCHES else []

    def numerator(self, term: Term) -> tuple[Ring, Polynomial]:
        """Raises `TooLarge` where factoring could be slow."""
        ring, top = super().numerator(term)
        degree = max(top.degrees())
        bits = max((coefficient.height_bits() for coefficient in top.coeffs()), default=0)
        if len(top) > _MAX_TERMS or (
            len(top) > 2 and (degree > _MAX_DEGREE or bits * (degree - 1) > _MAX_FACTORED_BITS)
        ):
            raise TooLarge
        return ring, top

    def inverted(self, atom: Term, value: Term) -> Iterator[Guarded]:
        if atom.op != "pow" or not all(map(self.moves, atom.args)):
            yield from super().inverted(atom, value)
        elif (equation := self._if_one_atom(_log(atom) - _log(value))) is not None:
            yield equation, value > 0

    def simpler(self, ring: Ring, factor: Polynomial, moving: Sequence[Term]) -> Iterator[Guarded]:
        term = ring.term(factor)
        forms: list[Term | None] = []
        if all(atom.op == "log" for atom in moving):
            forms = [self._logs_split(term, moving), _logs_joined(term, moving)]
        elif any(atom.op in ("exp", "pow") for atom in moving):
            forms = [self._logs_taken(term), self._in_one_exponential(term, moving)]
        found = [(form, TRUE) for form in forms if form is not None]
        return iter(found[:1]) if found else super().simpler(ring, factor, moving)

    def _logs_split(self, term: Term, logs: Sequence[Term]) -> Term | None:
        """`log(x**2*y) + log(x)` as `3*log(x) + log(y)`, if that leaves the unknown in one atom."""
        return self._if_one_atom(swap(term, {atom: _log(atom.args[0]) for atom in logs}))

    def _logs_taken(self, term: Term) -> Term | None:
        """`a*f(x) + b*g(x)` as `log(f(x)) - log(g(x)) - log(-b/a)`, if that leaves the unknown in one atom."""
        weights: dict[Term, Term] = {}
        for part, coefficient in linear_parts(term).items():
            factors = part.args if part.op == "mul" else (part,)
            moving, fixed = mul(*filter(self.moves, factors)), mul(*(f for f in factors if not self.moves(f)))
            weights[moving] = weights.get(moving, ZERO) + coefficient * fixed
        if len(weights) != 2:
            return None
        (f, a), (g, b) = weights.items()
        return self._if_one_atom(_log(f) - _log(g) - _log(-b / a))

    def _if_one_atom(self, term: Term) -> Term | None:
        return term if sum(map(self.moves, atoms(term))) == 1 else None

    def _in_one_exponential(self, term: Term, powers: Sequence[Term]) -> Term | None:
        """`4**x + 2**(1 - x)` as `t**2 + 2/t`, where t is an exponential of x."""
        lines = [line for atom in powers if (line := linear_in(_log(atom), self.unknown)) is not None]
        if len(lines) < len(powers) or (multiples := _whole_multiples([slope for slope, _ in lines])) is None:
            return None
        unit = build("exp", lines[0][0] * self.unknown / multiples[0])
        return swap(
            term, {atom: _exp(line[1]) * unit**k for atom, line, k in zip(powers, lines, multiples, strict=True)}
        )


def _logs_joined(term: Term, logs: Sequence[Term]) -> Term | None:
    """`log(u) + 2*log(v) - c` as `u*v**2 - exp(c)`."""
    weights = [line[0] for atom in logs if (line := linear_in(term, atom)) is not None]
    if len(weights) < len(logs) or (multiples := _whole_multiples(weights)) is None:
        return None
    rest = swap(term, dict.fromkeys(logs, ZERO))
    product = mul(*(atom.args[0] ** k for atom, k in zip(logs, multiples, strict=True)))
    return product - _exp(-rest * multiples[0] / weights[0])


def _whole_multiples(constants: Sequence[Term]) -> list[int] | None:
    """Small integers that look to be in the same ratios as the terms."""
    if not any(constant.free for constant in constants):
        with suppress(Undefined, CannotTell):
            found = (small_fraction(to_float(evaluate(constant / constants[0], {}))) for constant in constants)
            if len(ratios := [ratio for ratio in found if ratio]) == len(constants):
                common = math.lcm(*(ratio.denominator for ratio in ratios))
                return [int(ratio * common) for ratio in ratios]
    return None


def _log(term: Term) -> Term:
    """With products and powers taken apart."""
    match term.op:
        case "exp":
            return term.args[0]
        case "pow" | "sqrt":
            return (term.args[1] if term.op == "pow" else Fraction(1, 2)) * _log(term.args[0])
        case "div" | "mul" if not any(part.op == "num" and part.data < 0 for part in _factors(term)):
            logs = list(map(_log, term.args))
            return add(*logs) if term.op == "mul" else logs[0] - logs[1]
    return ZERO if term is ONE else build("log", term)


def _factors(term: Term) -> list[Term]:
    return [factor for arg in term.args for factor in _factors(arg)] if term.op in ("mul", "div") else [term]


def _exp(term: Term) -> Term:
    """With multiples of logarithms turned into powers."""
    parts = linear_parts(term)
    logs = {part: weight for part, weight in parts.items() if part.op == "log"}
    rest = add(*(weight * part for part, weight in parts.items() if part not in logs))
    return mul(*(part.args[0] ** weight for part, weight in logs.items()), ONE if rest is ZERO else build("exp", rest))
