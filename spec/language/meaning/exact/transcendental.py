"""Recognising zero among constants with exp, log and trigonometry, such as `log(6) - log(2) - log(3)`.

The constant is rewritten, by identities alone, as a quotient of polynomials in transcendental atoms
with algebraic coefficients. It is zero if every coefficient of the numerator is. Nothing is assumed
about the atoms being independent, so the test may miss a zero but never invents one.
"""

import math
from collections.abc import Iterator
from fractions import Fraction
from functools import reduce
from itertools import permutations, starmap

from flint import fmpz

from ...core.algebra import add, build, linear_parts, mul
from ...core.terms import ONE, PI, ZERO, Term, make, num
from .algebraic import is_algebraic, is_algebraic_zero
from .balls import enclose

# An atom with an exponent that is not whole is an exponential, and so positive.
_Monomial = frozenset[tuple[Term, Fraction]]
_Polynomial = dict[_Monomial, Term]
_Quotient = tuple[_Polynomial, _Polynomial]

_UNIT: _Polynomial = {frozenset(): ONE}
_HALF_TURN: _Monomial = frozenset({(PI, Fraction(1))})
_MAX_WORK = 20_000
_MAX_FACTORED_BITS = 100
_BITS = 128


class _TooMuchWork(Exception):
    pass


def is_known_zero(constant: Term) -> bool:
    try:
        expansion = _Expansion()
        return expansion.is_zero(constant) or any(map(expansion.is_zero, expansion.restatements(constant)))
    except _TooMuchWork:
        return False


def _positive(constant: Term) -> bool:
    return bool(enclose(constant, _BITS) > 0)


class _Expansion:
    def __init__(self) -> None:
        self.done: dict[Term, _Quotient] = {}
        self.atoms: list[Term] = []
        self.work = 0

    def is_zero(self, constant: Term) -> bool:
        if not enclose(constant, _BITS).contains(0):
            return False
        top = self.of(constant)[0]
        if all(map(is_algebraic_zero, top.values())):
            return True
        if any(_is_radical(atom) and not 0 < power < 1 for monomial in top for atom, power in monomial):
            self.spend(_MAX_WORK // 20)
            return self.is_zero(
                add(*(mul(c, *starmap(_reduced, sorted(monomial, key=hash))) for monomial, c in top.items()))
            )
        return False

    def restatements(self, constant: Term) -> Iterator[Term]:
        """Constants that are zero only if this one is, since exp and log are one-to-one."""
        if enclose(constant, _BITS).contains(0):
            summands = [mul(coefficient, _term(monomial)) for monomial, coefficient in self.of(constant)[0].items()]
            for a, b in permutations(summands) if len(summands) == 2 else ():
                if _positive(a) and _positive(-b):
                    yield build("log", a) - build("log", -b)
            yield build("exp", add(*summands)) - 1

    def of(self, term: Term) -> _Quotient:
        if term not in self.done:
            self.spend(1)
            self.done[term] = ({frozenset(): term}, _UNIT) if is_algebraic(term) else self.rule(term)
        return self.done[term]

    def spend(self, work: int) -> None:
        self.work += work
        if self.work > _MAX_WORK:
            raise _TooMuchWork

    def rule(self, term: Term) -> _Quotient:
        args = term.args
        match term.op:
            case "add" | "mul":
                return reduce(self.plus if term.op == "add" else self.times, map(self.of, args))
            case "div":
                return self.times(self.of(args[0]), self.of(args[1])[::-1])
            case "pow" if args[1].op == "num" and args[1].kind == "int":
                self.spend(abs(int(args[1].data)))
                base = self.of(args[0]) if args[1].data > 0 else self.of(args[0])[::-1]
                return reduce(self.times, [base] * abs(int(args[1].data)), (_UNIT, _UNIT))
            case "pow" | "sqrt":
                exponent = args[1] if term.op == "pow" else num(Fraction(1, 2))
                return self.exponential(mul(exponent, build("log", args[0])))
            case "exp":
                return self.exponential(args[0])
            case "log":
                return self.logarithm(args[0])
            case "sinh" | "cosh" | "tanh":
                up, down = build("exp", args[0]), build("exp", -args[0])
                forms = {"sinh": (up - down) / 2, "cosh": (up + down) / 2, "tanh": (up - down) / (up + down)}
                return self.of(forms[term.op])
            case "sin" | "cos":
                return self.wave(term.op, args[0])
            case "acos":
                return self.of(PI / 2 - build("asin", args[0]))
            case "asin" | "atan":
                return self.angle(term)
        return self.atom(term)

    def atom(self, term: Term, exponent: Fraction = Fraction(1)) -> _Quotient:
        """`term**exponent`, under the name of an earlier atom that has equal arguments."""
        if term not in self.atoms:
            term = next((atom for atom in list(self.atoms) if self.are_twins(atom, term)), term)
        if term not in self.atoms:
            self.atoms.append(term)
        return {frozenset({(term, exponent)}): ONE}, _UNIT

    def are_twins(self, first: Term, second: Term) -> bool:
        alike = (first.op, first.data, len(first.args)) == (second.op, second.data, len(second.args))
        return alike and all(self.is_zero(a - b) for a, b in zip(first.args, second.args, strict=True))

    def exponential(self, argument: Term) -> _Quotient:
        top, bottom = self.of(argument)
        result = _UNIT, _UNIT
        if bottom != _UNIT:
            top, remainder = self.divided(top, bottom)
            if remainder:
                whole = (mul(coefficient, _term(monomial)) for monomial, coefficient in top.items())
                result = self.atom(make("exp", argument - add(*whole)))
        for monomial, coefficient in top.items():
            unit, coefficient = _term(monomial), _rational_if_so(coefficient)
            if coefficient.op != "num":
                factor = self.atom(make("exp", mul(coefficient, unit)))
            elif unit.op == "log" and (coefficient.kind == "int" or is_algebraic(unit.args[0])):
                factor = self.of(unit.args[0] ** coefficient)
            else:
                factor = self.atom(make("exp", unit), coefficient.data)
            result = self.times(result, factor)
        return result

    def logarithm(self, argument: Term) -> _Quotient:
        op, args = argument.op, argument.args
        if op == "num" and max(argument.data.as_integer_ratio()).bit_length() <= _MAX_FACTORED_BITS:
            total: _Quotient = {}, _UNIT
            for part, sign in zip(argument.data.as_integer_ratio(), (1, -1), strict=True):
                for prime, power in fmpz(part).factor():
                    multiple = self.times(self.of(num(sign * power)), self.atom(make("log", num(int(prime)))))
                    total = self.plus(total, multiple)
            return total
        if op == "exp":
            return self.of(args[0])
        if op in ("mul", "div"):
            sizes = [arg if _positive(arg) else -arg for arg in args]
            if all(map(_positive, (argument, *sizes))) and argument not in sizes:
                logs = [build("log", size) for size in sizes]
                return self.of(add(*logs) if op == "mul" else logs[0] - logs[1])
        if op in ("pow", "sqrt") and _positive(args[0]):
            return self.of(mul(args[1] if op == "pow" else Fraction(1, 2), build("log", args[0])))
        return self.of(ZERO) if self.is_zero(argument - 1) else self.atom(make("log", argument))

    def wave(self, op: str, angle: Term) -> _Quotient:
        if angle.op in ("asin", "acos", "atan"):
            (x,) = angle.args
            if angle.op == "atan":
                return self.of((x if op == "sin" else ONE) / build("sqrt", 1 + x**2))
            return self.of(x if angle.op == f"a{op}" else build("sqrt", 1 - x**2))
        top, bottom = self.of(angle)
        if bottom == _UNIT and list(top) == [_HALF_TURN] and top[_HALF_TURN].op == "num":
            return self.of(make(op, top[_HALF_TURN] * PI))
        if PI in (parts := linear_parts(angle)):
            turn = mul(parts[PI], PI)
            sin, cos = build("sin", angle - turn), build("cos", angle - turn)
            first, second = (sin, cos) if op == "sin" else (cos, -sin)
            return self.of(first * build("cos", turn) + second * build("sin", turn))
        if not _positive(1 + make("cos", angle)):
            return self.atom(make(op, angle))
        half = make("tan", angle / 2)  # as an atom, this makes sin**2 + cos**2 a polynomial identity
        return self.of((2 * half if op == "sin" else 1 - half**2) / (1 + half**2))

    def angle(self, term: Term) -> _Quotient:
        """An inverse sine or tangent, as a multiple of pi/120 where it is one."""
        ball = enclose(term / PI, _BITS)
        if ball.is_finite():
            turn = mul(Fraction(round(float(ball) * 120), 120), PI)
            scale = build("cos", turn) if term.op == "atan" else ONE
            if self.is_zero(build("sin", turn) - term.args[0] * scale):
                return self.of(turn)
        return self.atom(term)

    def divided(self, top: _Polynomial, bottom: _Polynomial) -> tuple[_Polynomial, _Polynomial]:
        """Long division: q and r with top = q*bottom + r. It makes `log(4) * (log(5)/log(4))` a polynomial."""

        def degrees(monomial: _Monomial) -> list[Fraction]:
            return [dict(monomial).get(atom, Fraction(0)) for atom in self.atoms]

        lead = max(bottom, key=degrees, default=None)
        if lead is None or not _positive(bottom[lead] ** 2):
            return {}, top
        tail = {monomial: -coefficient for monomial, coefficient in bottom.items() if monomial != lead}
        inverse = {frozenset((atom, -power) for atom, power in lead): 1 / bottom[lead]}
        quotient: _Polynomial = {}
        remainder: _Polynomial = {}
        top = dict(top)
        while top:
            first = max(top, key=degrees)
            part = {first: top.pop(first)}
            if all(own >= needed for own, needed in zip(degrees(first), degrees(lead), strict=True)):
                part = self.product(part, inverse)
                quotient, top = _sum(quotient, part), _sum(top, self.product(part, tail))
            else:
                remainder = _sum(remainder, part)
        return quotient, remainder

    def plus(self, left: _Quotient, right: _Quotient) -> _Quotient:
        if left[1] == right[1]:
            return _sum(left[0], right[0]), left[1]
        return _sum(self.product(left[0], right[1]), self.product(right[0], left[1])), self.product(left[1], right[1])

    def times(self, left: _Quotient, right: _Quotient) -> _Quotient:
        return self.product(left[0], right[0]), self.product(left[1], right[1])

    def product(self, left: _Polynomial, right: _Polynomial) -> _Polynomial:
        self.spend(len(left) * len(right))
        result: _Polynomial = {}
        for first, a in left.items():
            for second, b in right.items():
                powers = dict(first)
                for atom, power in second:
                    powers[atom] = powers.get(atom, 0) + power
                monomial = frozenset(pair for pair in powers.items() if pair[1])
                result[monomial] = result.get(monomial, ZERO) + a * b
        return {monomial: coefficient for monomial, coefficient in result.items() if coefficient is not ZERO}


def _is_radical(atom: Term) -> bool:
    return atom.op == "exp" and atom.args[0].op == "log"


def _reduced(atom: Term, power: Fraction) -> Term:
    """`atom**power`, with `sqrt(u)**3` as `u*sqrt(u)`."""
    return mul(atom.args[0].args[0] ** (power // 1), atom ** (power % 1)) if _is_radical(atom) else atom**power


def _rational_if_so(algebraic: Term) -> Term:
    if algebraic.op != "num" and math.isfinite(near := float(enclose(algebraic, _BITS))):
        simple = num(Fraction(near).limit_denominator(1_000))
        if is_algebraic_zero(algebraic - simple):
            return simple
    return algebraic


def _term(monomial: _Monomial) -> Term:
    return mul(*(atom ** num(power) for atom, power in sorted(monomial, key=hash)))


def _sum(left: _Polynomial, right: _Polynomial) -> _Polynomial:
    total = {monomial: left.get(monomial, ZERO) + right.get(monomial, ZERO) for monomial in {**left, **right}}
    return {monomial: coefficient for monomial, coefficient in total.items() if coefficient is not ZERO}
