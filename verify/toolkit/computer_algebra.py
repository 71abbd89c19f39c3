"""Terms for sympy, and its answers as terms. Each is only a proposal, which a prover must then prove."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any, TypeVar

import sympy

from ...spec.language.core.algebra import build
from ...spec.language.core.table import OPERATORS
from ...spec.language.core.terms import ONE, PI, Term, num
from .budget import OutOfTime, isolated
from .scope import Scope

_Result = TypeVar("_Result")

_NAMES = {op: record.sympy for op, record in OPERATORS.items() if record.sympy}
_NAMES |= {"abs": "Abs", "factorial": "factorial", "binomial": "binomial"}
_OPS = {name: op for op, name in _NAMES.items()}
_REWRITTEN = {
    sympy.erfc: lambda x: 1 - sympy.erf(x),
    sympy.asinh: lambda x: sympy.log(x + sympy.sqrt(x**2 + 1)),
    sympy.acosh: lambda x: sympy.log(x + sympy.sqrt(x**2 - 1)),
    sympy.atanh: lambda x: (sympy.log(1 + x) - sympy.log(1 - x)) / 2,
    sympy.sec: lambda x: 1 / sympy.cos(x),
    sympy.csc: lambda x: 1 / sympy.sin(x),
    sympy.cot: lambda x: sympy.cos(x) / sympy.sin(x),
}


class NoTerm(Exception):
    """The language has nothing for it."""


class Bridge:
    """A part that sympy does not know is a symbol. One with a lower bound is that bound plus a positive symbol."""

    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self._expressions: dict[Term, Any] = {}
        self._terms: dict[Any, Term] = {}

    def symbol(self, term: Term, **assumptions: bool) -> Any:
        """A plain one, whatever the scope says of the term."""
        symbol = sympy.Symbol(f"s{len(self._terms)}", real=True, **assumptions)
        self._expressions[term], self._terms[symbol] = symbol, term
        return symbol

    def expression(self, term: Term) -> Any:
        if term not in self._expressions:
            if term.op == "num":
                return sympy.Rational(term.data.numerator, term.data.denominator)
            if term.op == "pi":
                return sympy.pi
            if term.op == "div":
                return self.expression(term.args[0]) / self.expression(term.args[1])
            if term.op in _NAMES and not term.shape:
                return getattr(sympy, _NAMES[term.op])(*map(self.expression, term.args))
            self._expressions[term] = self._unknown(term)
        return self._expressions[term]

    def _unknown(self, term: Term) -> Any:
        bounds = [x.args[0] for x in self._scope.facts if x.op == "lt" and x.args[1] is term and x.args[0].op == "num"]
        if bounds and bounds[0].data < 0:
            return self.symbol(term - bounds[0], positive=True) + self.expression(bounds[0])
        return self.symbol(term, **({"positive": True} if self._scope.holds(term > 0) else {}))

    def term(self, expression: Any) -> Term:
        """Of several cases it takes the first. Raises `NoTerm`."""
        if expression in self._terms:
            return self._terms[expression]
        if expression.is_Rational:
            return num(Fraction(int(expression.p), int(expression.q)))
        if expression in (sympy.pi, sympy.E):
            return PI if expression is sympy.pi else build("exp", ONE)
        if isinstance(expression, sympy.Piecewise):
            return self.term(next(value for value, case in expression.args if not isinstance(case, sympy.Eq)))
        if expression.func in _REWRITTEN:
            return self.term(_REWRITTEN[expression.func](*expression.args))
        if expression.is_Pow and expression.exp.is_rational and expression.exp.could_extract_minus_sign():
            return 1 / self.term(expression.base**-expression.exp)
        if expression.is_Pow and expression.exp == sympy.S.Half:
            return build("sqrt", self.term(expression.base))
        if (op := _OPS.get(type(expression).__name__)) is None:
            raise NoTerm(str(expression))
        args = [self.term(arg) for arg in expression.args]
        if op in ("factorial", "binomial") and any(arg.kind != "int" for arg in args):
            raise NoTerm(str(expression))
        return build(op, *args)


def proposed(scope: Scope, key: object, work: Callable[[], _Result], seconds: float) -> _Result | None:
    """What sympy answers within so many seconds, since it may never stop. The answer is kept under the key."""
    memo, context = scope.context.memo("proposals"), scope.context
    if key not in memo:
        is_short = context.left < seconds
        found = isolated(work, min(seconds, context.left))
        if found is None and is_short and not context.left:
            raise OutOfTime
        memo[key] = found
    result: _Result | None = memo[key]
    return result
