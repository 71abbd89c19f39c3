"""The questions that the kernel poses to SMT solvers: a goal as a script that is unsatisfiable only if the goal holds.

SMT-LIB's `div`, `mod` and `^` do not mean what the claim language means, so they are used only where they agree.
Its `/` may have any value at zero. Every other part becomes an unknown, of which the script says only what axioms say.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from ...spec.language.core.algebra import and_, build, ite, not_
from ...spec.language.core.operators import is_increasing
from ...spec.language.core.printer import fraction_text
from ...spec.language.core.terms import BINDERS, ONE, TRUE, Term, make
from .axioms import AXIOMS
from .balls import rational_bounds
from .goals import Goal
from .written_out import is_fixed_entry

_MAX_POWER = 256
_MAX_ROOT = 24
_MAX_RELATED = 24  # of one kind of unknown; facts between them grow with the square
_INLINE_LENGTH = 80
_NATIVE = {"add": "+", "mul": "*", "lt": "<", "le": "<=", "eq": "=", "not": "not", "and": "and", "or": "or"}
_ROUNDING = ("floor", "ceil", "floordiv", "mod")


@dataclass(frozen=True)
class Script:
    body: str  # with numbered names only, so that goals of one form have one body
    logic: str
    symbols: Mapping[str, Term]  # what each declared constant stands for
    axioms: tuple[tuple[str, tuple[Term, ...]], ...]  # the instances that it asserts
    is_exact: bool  # nothing was abstracted, so a model really falsifies the goal
    is_relaxed: bool
    has_enclosures: bool  # it asserts bounds that Arb gave

    @cached_property
    def text(self) -> str:
        """The body, after comments that say what each name stands for."""
        labels = {name: repr(term)[:200] if term.size < 40 else term.op for name, term in self.symbols.items()}
        return "".join(f"; {name}: {ascii(label)[1:-1]}\n" for name, label in labels.items()) + self._standard_body

    @property
    def _standard_body(self) -> str:
        """Solvers take `div` and `mod` by a constant as linear, and the standard does not."""
        is_nonlinear = "(div " in self.body or "(mod " in self.body
        return self.body.replace("(set-logic QF_L", "(set-logic QF_N", 1) if is_nonlinear else self.body

    @property
    def is_linear(self) -> bool:
        return self.logic.startswith("QF_L")

    @property
    def has_quantifiers(self) -> bool:
        return not self.logic.startswith("QF_")

    @property
    def has_integers(self) -> bool:
        return "I" in self.logic or self.logic == "ALL"


def encode(goal: Goal, *, relax_integers: bool = False) -> Script:
    """With `relax_integers` they become reals, which loses proofs but lets a complete method run."""
    return Encoder(relax_integers).script(goal)


class Encoder:
    def __init__(self, relax_integers: bool) -> None:
        self._relaxed = relax_integers
        self._lines: list[str] = []
        self._codes: dict[Term, str] = {}
        self._symbols: dict[str, Term] = {}
        self._unknowns: list[Term] = []
        self._facts: list[Term] = []
        self._sorts: set[str] = set()
        self._axioms: list[tuple[str, tuple[Term, ...]]] = []
        self._is_linear = self._is_exact = True
        self._has_enclosures = False

    def script(self, goal: Goal) -> Script:
        self._facts += [*goal.assumptions, not_(goal.conclusion)]
        assertions = [f"(assert {self._code(fact)})" for fact in self._facts if fact is not TRUE]  # it grows
        sorts = "IRA" if {"Int", "Real"} <= self._sorts else "IA" if "Int" in self._sorts else "RA"
        logic = f"QF_{'L' if self._is_linear else 'N'}{sorts}"
        text = "\n".join([f"(set-logic {logic})", *self._lines, *dict.fromkeys(assertions), "(check-sat)", ""])
        axioms = tuple(self._axioms)
        return Script(text, logic, self._symbols, axioms, self._is_exact, self._relaxed, self._has_enclosures)

    def _may_name(self, term: Term) -> bool:
        """Whether the term means something outside every quantifier."""
        return True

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
            if len(code) > _INLINE_LENGTH and self._may_name(term):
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
        if op in _NATIVE and not args[0].shape and args[0].kind != "function":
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
            case "floordiv" | "mod" if sort == self._sort(args[0]) == "Int" and _is_natural(args[1]) and args[1].data:
                return self._apply("div" if op == "floordiv" else "mod", args, None)
            case "pow" if _is_natural(args[1]) and args[1].data <= _MAX_POWER:
                factors = [args[0]] * int(args[1].data) or [ONE]
                return self._code(make("mul", *factors) if factors[1:] else factors[0], sort)
        return self._unknown(term)

    def _unknown(self, term: Term) -> str:
        self._use("operator_facts", term)
        if _is_pinned_down(term):
            self._is_exact &= not (self._relaxed and term.op in _ROUNDING)
        else:
            self._relate(term)
        return self._declare(term)

    def _declare(self, term: Term) -> str:
        name = f"v{len(self._symbols)}"
        self._symbols[name] = term
        self._lines.append(f"(declare-const {name} {self._sort(term)})")
        return name

    def _use(self, axiom: str, *arguments: Term) -> None:
        if (fact := AXIOMS[axiom](*arguments).formula) is not TRUE:
            self._facts.append(fact)
            self._axioms.append((axiom, arguments))

    def _relate(self, term: Term) -> None:
        """Tie an unknown to its value, if it is a constant, and to the earlier unknowns of its kind."""
        if is_fixed_entry(term):
            self._is_exact &= not (self._relaxed and term.kind == "int")
        else:
            self._is_exact = False
        if not term.free and term.kind != "bool" and (bounds := rational_bounds(term)):
            self._facts.append(and_(term >= bounds[0], term <= bounds[1]))
            self._has_enclosures = True
        if term.op in BINDERS or not term.args:
            return
        first, family = term.args[0], ("sin", "cos") if term.op in ("sin", "cos") else (term.op,)
        if any(arg.kind == "function" for arg in term.args) and term.op != "apply":
            return
        is_named = bool(first.shape) or term.op == "apply"  # by an array or a function, which the others must share
        related = [x for x in self._unknowns if x.op in family and (not is_named or x.args[0] is first)]
        for other in related[-_MAX_RELATED:]:
            if other.op != term.op:
                if other.args == term.args:
                    self._use("pythagoras", first)
            elif is_increasing(term.op):
                self._use("increasing", other, term)
            elif not first.shape or (term.op == "index" and not (is_fixed_entry(other) and is_fixed_entry(term))):
                self._use("equal_arguments", other, term)
        self._unknowns.append(term)


def _is_natural(term: Term) -> bool:
    return term.op == "num" and term.kind == "int" and term.data >= 0


def _is_pinned_down(term: Term) -> bool:
    """Whether the facts in its record leave it one value, wherever it is defined."""
    if term.op == "pow" and term.args[1].op == "num":
        return bool(abs(term.args[1].data.numerator) <= _MAX_POWER and term.args[1].data.denominator <= _MAX_ROOT)
    return term.op in (*_ROUNDING, "sqrt", "sign")


def _numeral(value: Fraction, sort: str) -> str:
    if value < 0:
        return f"(- {_numeral(-value, sort)})"
    top, _, bottom = fraction_text(value).partition("/")
    return top if sort == "Int" else f"(/ {top}.0 {bottom}.0)" if bottom else f"{top}.0"
