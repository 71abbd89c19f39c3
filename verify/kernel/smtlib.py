"""A goal as a standard SMT-LIB script that is unsatisfiable only if the goal holds.

SMT-LIB's `div`, `mod` and `^` do not mean what the claim language means, so they are used only where
they agree. Its `/` has an unknown value at zero, exactly as a total term does.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction

from ...spec.language.core.algebra import and_, build, eq, implies, ite, not_
from ...spec.language.core.printer import fraction_text
from ...spec.language.core.terms import TRUE, Term, make, num
from ..toolkit.facts import facts_about, facts_between
from .goals import Goal

_MAX_POWER = 256
_MAX_ROOT = 24
_MAX_RELATED = 24  # of one kind of unknown; facts between them grow with the square
_INLINE_LENGTH = 80
_NATIVE = {"add": "+", "mul": "*", "lt": "<", "le": "<=", "eq": "=", "not": "not", "and": "and", "or": "or"}


@dataclass(frozen=True)
class Script:
    text: str
    logic: str
    symbols: Mapping[str, Term]  # what each declared constant stands for
    is_exact: bool  # nothing was abstracted, so a model really falsifies the goal

    @property
    def is_linear(self) -> bool:
        return self.logic.startswith("QF_L")

    @property
    def has_integers(self) -> bool:
        return "I" in self.logic


def encode(goal: Goal, *, relax_integers: bool = False) -> Script:
    """With `relax_integers` they become reals, which loses proofs but lets a complete method run."""
    return _Encoder(relax_integers).script(goal)


class _Encoder:
    def __init__(self, relax_integers: bool) -> None:
        self._relaxed = relax_integers
        self._lines: list[str] = []
        self._codes: dict[Term, str] = {}
        self._symbols: dict[str, Term] = {}
        self._unknowns: list[Term] = []
        self._facts: list[Term] = []
        self._sorts: set[str] = set()
        self._is_linear = self._is_exact = True

    def script(self, goal: Goal) -> Script:
        self._facts += [*goal.assumptions, not_(goal.conclusion)]
        assertions = [f"(assert {self._code(fact)})" for fact in self._facts if fact is not TRUE]  # it grows
        sorts = "IRA" if {"Int", "Real"} <= self._sorts else "IA" if "Int" in self._sorts else "RA"
        logic = f"QF_{'L' if self._is_linear else 'N'}{sorts}"
        text = "\n".join([f"(set-logic {logic})", *self._lines, *dict.fromkeys(assertions), "(check-sat)", ""])
        return Script(text, logic, self._symbols, self._is_exact)

    def _sort(self, term: Term) -> str:
        return "Bool" if term.kind == "bool" else "Int" if term.kind == "int" and not self._relaxed else "Real"

    def _code(self, term: Term, sort: str | None = None) -> str:
        own = self._sort(term)
        if term.op == "num":
            self._sorts.add(sort or own)
            return _numeral(term.data, sort or own)
        if term not in self._codes:
            self._sorts.add(own)
            code = self._translate(term, own)
            if len(code) > _INLINE_LENGTH:
                self._lines.append(f"(define-fun t{len(self._lines)} () {own} {code})")
                code = f"t{len(self._lines) - 1}"
            self._codes[term] = code
        if sort == "Real" and own == "Int":
            self._sorts.add(sort)
            return f"(to_real {self._codes[term]})"
        return self._codes[term]

    def _apply(self, symbol: str, args: tuple[Term, ...], sort: str | None) -> str:
        return f"({symbol} {' '.join(self._code(arg, sort) for arg in args)})"

    def _translate(self, term: Term, sort: str) -> str:
        op, args = term.op, term.args
        if op == "var":
            self._is_exact &= not (self._relaxed and term.kind == "int")
            return self._declare(term)
        if op == "bool":
            return str(term.data).lower()
        if op in _NATIVE and not args[0].shape:
            self._is_linear &= op != "mul" or sum(arg.op != "num" for arg in args) < 2
            if self._relaxed and op in ("lt", "le", "eq") and args[0].kind == args[1].kind == "int":
                left, right = (self._code(arg) for arg in args)  # keep the gap between different integers
                self._lines.append(
                    f"(assert (or (= {left} {right}) (<= (+ {left} 1.0) {right}) (<= (+ {right} 1.0) {left})))"
                )
            return self._apply(_NATIVE[op], args, "Real" if "Real" in map(self._sort, args) else None)
        match op:
            case "div":
                self._is_linear = False
                return self._apply("/", args, "Real")
            case "ite":
                return f"(ite {self._code(args[0])} {self._code(args[1], sort)} {self._code(args[2], sort)})"
            case "abs":
                return self._code(ite(args[0] < 0, -args[0], args[0]), sort)
            case "min" | "max":
                first, rest = build(op, *args[: len(args) // 2]), build(op, *args[len(args) // 2 :])
                return self._code(ite(first <= rest if op == "min" else rest <= first, first, rest), sort)
            case "floor" | "ceil" | "floordiv" | "mod":
                return self._rounding(term, sort)
            case "sqrt":
                return self._root(term, 2)
            case "pow" if (
                args[1].op == "num"
                and abs(args[1].data.numerator) <= _MAX_POWER
                and args[1].data.denominator <= _MAX_ROOT
            ):
                return self._power(term, sort)
        return self._unknown(term)

    def _declare(self, term: Term) -> str:
        name = f"v{len(self._symbols)}"
        self._symbols[name] = term
        label = repr(term)[:200] if term.size < 40 else term.op
        self._lines.append(f"(declare-const {name} {self._sort(term)}) ; {ascii(label)[1:-1]}")
        return name

    def _unknown(self, term: Term) -> str:
        self._is_exact = False
        self._facts += facts_about(term)
        family = ("sin", "cos") if term.op in ("sin", "cos") else (term.op,)
        related = [other for other in self._unknowns if other.op in family]
        if term.op == "index":
            related = [other for other in related if other.args[0] is term.args[0]]
        for other in related[-_MAX_RELATED:]:
            self._facts += facts_between(other, term)
        self._unknowns.append(term)
        return self._declare(term)

    def _root(self, term: Term, degree: int) -> str:
        radicand = term.args[0]
        self._facts.append(implies(radicand >= 0, and_(term >= 0, eq(make("mul", *[term] * degree), radicand))))
        return self._declare(term)

    def _power(self, term: Term, sort: str) -> str:
        base, (power, degree) = term.args[0], term.args[1].data.as_integer_ratio()
        if degree == 1 and power >= 0:
            return self._code(make("mul", *[base] * power) if power > 1 else base if power else num(1), sort)
        root = (
            base if degree == 1 else make("sqrt", base) if degree == 2 else make("pow", base, num(Fraction(1, degree)))
        )
        if root is term:
            return self._root(term, degree)
        # Where the power is undefined it must stay free of every other term.
        value = make("pow", root, num(power)) if power > 0 else make("div", num(1), make("pow", root, num(-power)))
        domain = base >= 0 if power > 0 else base > 0 if degree > 1 else not_(eq(base, 0))
        self._facts.append(implies(domain, eq(term, value)))
        return self._declare(term)

    def _rounding(self, term: Term, sort: str) -> str:
        op, a, b = term.op, term.args[0], term.args[-1]
        if op in ("floordiv", "mod") and self._sort(a) == self._sort(b) == "Int" and b.op == "num" and b.data > 0:
            return self._apply("div" if op == "floordiv" else "mod", term.args, None)
        if op == "mod":
            rest = a - b * make("floordiv", a, b)
            self._facts.append(implies(not_(eq(b, 0)), eq(term, rest)))
        elif op == "floordiv":
            rest = a - b * term
            self._facts += [
                implies(b > 0, and_(rest >= 0, rest < b)),
                implies(b < 0, and_(rest <= 0, rest > b)),
            ]
        else:
            low, high = (term, term + 1) if op == "floor" else (term - 1, term)
            self._facts.append(and_(low <= a, a < high) if op == "floor" else and_(low < a, a <= high))
            if a.op == "div":  # the same without a quotient, which integer reasoning can use
                top, bottom = a.args
                whole = make("floordiv", top, bottom) if op == "floor" else -make("floordiv", -top, bottom)
                self._facts.append(implies(not_(eq(bottom, 0)), eq(term, whole)))
        self._is_exact &= not self._relaxed
        return self._declare(term)


def _numeral(value: Fraction, sort: str) -> str:
    if value < 0:
        return f"(- {_numeral(-value, sort)})"
    top, _, bottom = fraction_text(value).partition("/")
    return top if sort == "Int" else f"(/ {top}.0 {bottom}.0)" if bottom else f"{top}.0"
