"""Recognising zero among constants with exp, log and trigonometry, such as `log(6) - log(2) - log(3)`.

The constant is rewritten, by identities alone, as a quotient of polynomials in transcendental atoms
with algebraic coefficients. It is zero if every coefficient of the numerator is. Nothing is assumed
about the atoms being independent, so the test may miss a zero but never invents one.
"""

from fractions import Fraction
from functools import reduce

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
        return _Expansion().is_zero(constant)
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
        return all(is_algebraic_zero(coefficient) for coefficient in self.of(constant)[0].values())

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
        if bottom != _UNIT:
            return self.atom(make("exp", argument))
        result = _UNIT, _UNIT
        for monomial, coefficient in top.items():
            unit = mul(*(atom ** num(power) for atom, power in sorted(monomial, key=hash)))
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
        if op in ("mul", "div") and all(map(_positive, args)):
            logs = [build("log", arg) for arg in args]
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


def _sum(left: _Polynomial, right: _Polynomial) -> _Polynomial:
    total = {monomial: left.get(monomial, ZERO) + right.get(monomial, ZERO) for monomial in {**left, **right}}
    return {monomial: coefficient for monomial, coefficient in total.items() if coefficient is not ZERO}
