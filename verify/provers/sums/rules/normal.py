"""The normal form of a term: multiplied out, with sums, logs, exponentials and powers taken apart.

It equals the term wherever the facts of the scope hold. A law with a side condition, such as
`log(a*b) == log(a) + log(b)`, is used only where the scope proves it; otherwise the part stays an atom.
"""

from __future__ import annotations

from fractions import Fraction
from typing import TYPE_CHECKING

from .....spec.language.core.algebra import (
    and_,
    build,
    conjuncts,
    eq,
    fold,
    ite,
    mul,
    ne,
    not_,
    rational_value,
    rebuild,
    substitute,
)
from .....spec.language.core.terms import BINDERS, COMPARISONS, FALSE, TRUE, ZERO, Term, num, operators
from ....kernel.proof import Proof
from .monomials import (
    UNIT,
    Monomial,
    Poly,
    constant,
    content,
    indicator,
    is_indicator,
    merged,
    order,
    plus,
    product,
    raised,
    scaled,
    sides,
    single,
    term_of,
)
from .summation import expand_sum

if TYPE_CHECKING:
    from .scope import Scope

_MAX_EXPANDED_POWER = 8
_MAX_SIGNED_SIZE = 30  # of a polynomial whose sign is worth asking about when nothing needs it


class Normaliser:
    """With `shallow`, sums stay as they are written."""

    def __init__(self, scope: Scope, *, shallow: bool = False) -> None:
        self.scope, self._shallow = scope, shallow
        self._done: dict[tuple[Term, Term], tuple[Poly, tuple[Proof, ...]]] = {}

    def of(self, term: Term) -> Term:
        """The normal form of a number or a formula, as a term."""
        if term.shape:
            return term
        if term.kind != "bool":
            return term_of(self.expand(term))
        if term.op in COMPARISONS and term.args[0].kind != "bool" and not term.args[0].shape:
            gap = plus(self.expand(term.args[1]), scaled(self.expand(term.args[0]), -1))
            if gap:
                gap = scaled(gap, 1 / (content(gap) if term.op == "eq" else abs(content(gap))))
            larger, smaller = sides(gap)
            return build(term.op, term_of(smaller), term_of(larger))
        return self._inside(term)

    def whole(self, term: Term) -> Term:
        """The normal form of an index, a count or the end of a range, unless that would not be an integer everywhere.

        The term around it may leave this scope, as `x[t]` leaves a sum in whose range `y[i] == t`.
        """
        normal = self.of(term)
        return normal if normal.kind == "int" else term

    def expand(self, term: Term, given: Term = TRUE) -> Poly:
        """The normal form of a number. It need only be right where `given` holds, which helps to split logs."""
        if (term, given) not in self._done:
            self.scope.context.check()
            with self.scope.recording() as used:
                poly = self._expand(term, given)
            self._done[term, given] = poly, tuple(used)
        poly, conditions = self._done[term, given]
        self.scope.log.extend(conditions)
        return poly

    def times(self, *polys: Poly) -> Poly:
        total = constant(1)
        for poly in polys:
            total = plus(*(scaled(self._tidy(m), c) for m, c in product(total, poly).items()))
        return total

    def _expand(self, term: Term, given: Term) -> Poly:
        args = term.args
        match term.op:
            case "num":
                return constant(term.data)
            case "add":
                return plus(*(self.expand(arg, given) for arg in args))
            case "mul" if any(map(is_indicator, args)):
                condition = and_(*(self.of(arg.args[0]) for arg in args if is_indicator(arg)))
                return self._choice(condition, mul(*(arg for arg in args if not is_indicator(arg))), ZERO)
            case "mul":  # where a factor is zero the others do not matter
                logs = [arg for arg in args if "log" in operators(arg)]
                plain = [arg for arg in args if arg not in logs]
                given = and_(given, *(ne(arg, 0) for arg in plain if arg.free)) if logs else TRUE
                return self.times(*map(self.expand, plain), *(self.expand(arg, given) for arg in logs))
            case "div":
                inverse = self._power(self.expand(args[1]), -UNIT, args[1])
                if inverse is not None:
                    return self.times(self.expand(args[0], given), inverse)
            case "pow" | "sqrt":
                power = self._any_power(args[0], self.of(args[1]) if args[1:] else num(UNIT / 2))
                if power is not None:
                    return power
            case "exp":
                return self._exp(self.expand(args[0]))
            case "log":
                return self._log(self.expand(args[0]), self.scope.assuming(given))
            case "abs":
                return self._abs(self.expand(args[0]))
            case "ite":
                return self._choice(self.of(args[0]), args[1], args[2])
            case "sum":
                if self._shallow or term in self.scope.background.basic_sums:
                    return single(term)
                poly = expand_sum(self.scope, term)
                self.scope.background.basic_sums.update(a for monomial in poly for a, _ in monomial if a.op == "sum")
                return poly
            case "prod":
                inner, body = self.scope.open(term)
                if inner.positive(body):
                    return self._exp(self.expand(fold("sum", inner.index, args[1], args[2], build("log", body))))
            case "index" if (value := self.scope.defined_entry(term)) is not None:
                return self.expand(value)
        atom = self._inside(term)
        return single(atom) if atom.op == term.op else self.expand(atom)

    def _inside(self, term: Term) -> Term:
        """The term with its arguments in normal form."""
        if term.op == "var" or term.op == "diff" or (self._shallow and term.op in BINDERS):
            return term
        if term.op not in BINDERS:
            form = self.whole if term.op in ("index", "factorial", "binomial") else self.of
            args = [form(arg) for arg in term.args]
            return rebuild(term, sorted(args, key=order) if term.op in ("min", "max") else args)
        inner, body = self.scope.open(term)
        keep = substitute(term.args[4], {term.args[0]: inner.index})
        body = inner.assuming(keep).normal.of(body)
        return fold(
            term.op, inner.index, self.whole(term.args[1]), self.whole(term.args[2]), body, inner.normal.of(keep)
        )

    def _tidy(self, monomial: Monomial) -> Poly:
        """Multiply out what a whole power frees from a root or from `abs`."""
        for place, (atom, power) in enumerate(monomial):
            rest = monomial[:place] + monomial[place + 1 :]
            if atom.op == "abs" and power >= 2:
                inner = self.expand(atom.args[0])
                return self.times({merged(rest, [(atom, power - 2)]): UNIT}, inner, inner)
            if atom.op == "num" and not 0 < power < 1:
                return self.times({merged(rest, [(atom, power % 1)]): atom.data ** (power // 1)})
            if atom.op in ("add", "mul") and power.denominator == 1 and 0 < power <= _MAX_EXPANDED_POWER:
                return self.times({rest: UNIT}, *[self.expand(atom)] * int(power))
        return {monomial: UNIT}

    def factors(self, poly: Poly, *, signed: bool = False) -> tuple[Fraction, Monomial]:
        """A rational and a product of atoms that equal a nonzero polynomial. One atom may be a polynomial itself."""
        common = []
        for atom in sorted({atom for monomial in poly for atom, _ in monomial}, key=order):
            powers = [dict(monomial).get(atom, Fraction(0)) for monomial in poly]
            whole = all(power.denominator == 1 for power in powers)
            least = min(powers)
            if least and (least > 0 or self.scope.nonzero(atom)) and (whole or self.scope.nonnegative(atom)):
                common.append((atom, least))
        rest = {merged(monomial, [(atom, -power) for atom, power in common]): c for monomial, c in poly.items()}
        rest = self.times(rest)
        if list(rest) == [()] or not rest:
            return rest.get((), UNIT * 0), tuple(common)
        if any(is_indicator(atom) for atom, _ in common):  # the rest may make sense only beside it
            common, rest = [], poly
        scale, base = content(rest), term_of(scaled(rest, 1 / content(rest)))
        nonnegative = self.scope.nonnegative if signed else self._has_sign
        if len(rest) > 1 and not nonnegative(base) and nonnegative(-base):
            scale, base = -scale, term_of(scaled(rest, -1 / scale))
        return scale, merged(common, [(base, UNIT)])

    def _any_power(self, base: Term, exponent: Term) -> Poly | None:
        if exponent.op == "num":
            return self._power(self.expand(base), exponent.data, base)
        if self.scope.positive(base):
            return self._exp(self.times(self.expand(exponent), self.expand(build("log", base))))
        return None

    def _power(self, poly: Poly, exponent: Fraction, written: Term) -> Poly | None:
        scope, whole = self.scope, exponent.denominator == 1
        if whole and 0 <= exponent <= _MAX_EXPANDED_POWER:
            return self.times(*[poly] * int(exponent))
        if not poly:
            return {} if exponent > 0 else None
        if (exponent < 0 and not scope.nonzero(written)) or (not whole and not scope.nonnegative(written)):
            return None
        scale, factors = self.factors(poly, signed=not whole)
        if not whole and scale > 0:
            factors = merged(self._unsigned(atom, power) for atom, power in factors)
        if not whole and (scale < 0 or not all(scope.nonnegative(atom) for atom, _ in factors)):
            scale, factors = UNIT, ((term_of(poly), UNIT),)
        value = rational_value("pow", [scale, exponent])
        if value is None and whole:
            return None
        return self.times({raised(factors, exponent): UNIT}, constant(value) if value else single(num(scale), exponent))

    def _unsigned(self, atom: Term, power: Fraction) -> tuple[Term, Fraction]:
        return build("abs", atom) if power % 2 == 0 and not self.scope.nonnegative(atom) else atom, power

    def _exp(self, exponent: Poly) -> Poly:
        factors = []
        for monomial, coefficient in exponent.items():
            inner = term_of({monomial: UNIT})
            undone = inner.op == "log" and self.scope.positive(inner.args[0])
            power = self._power(self.expand(inner.args[0]), coefficient, inner.args[0]) if undone else None
            factors.append(single(build("exp", inner), coefficient) if power is None else power)
        return self.times(*factors)

    def _log(self, poly: Poly, scope: Scope) -> Poly:
        """`scope` may know more than this one. It only decides whether the log splits."""
        scale, factors = self.factors(poly, signed=True) if poly else (UNIT * 0, ())
        factors = merged(self._unsigned(atom, power) for atom, power in factors) if scale > 0 else ()
        if scale <= 0 or not all(self.scope.positive(atom) or scope.positive(atom) for atom, _ in factors):
            return single(build("log", term_of(poly)))
        parts = [scaled(single(build("log", num(base))), power) for base, power in _rational_factors(scale)]
        for atom, power in factors:
            if atom.op == "exp":
                part = self.expand(atom.args[0])
            elif atom.op == "div" and all(map(scope.positive, atom.args)):
                top, bottom = (self._log(self.expand(arg), scope) for arg in atom.args)
                part = plus(top, scaled(bottom, -1))
            else:
                part = single(build("log", atom))
            parts.append(scaled(part, power))
        return plus(*parts)

    def _abs(self, poly: Poly) -> Poly:
        if not poly:
            return poly
        scale, factors = self.factors(poly)
        parts, sign = [], 1
        for atom, power in factors:
            if power % 2 == 0 or (self._has_sign(atom)):
                parts.append((atom, power))
            elif power.denominator == 1 and self._has_sign(-atom):
                parts.append((atom, power))
                sign = -sign
            else:
                parts.append((build("abs", atom), power))
        return self.times({merged(parts): sign * abs(scale)})

    def _has_sign(self, term: Term) -> bool:
        """Whether it is plainly not negative. This only tidies, so it is not worth much time."""
        return (term.op != "add" or term.size <= _MAX_SIGNED_SIZE) and self.scope.holds(term >= 0, plainly=True)

    def _is_settled(self, condition: Term) -> bool:
        """Whether it holds. Only what is cheap to refute is tried, since most conditions do not."""
        plain = (not condition.height and "and" not in operators(condition)) or condition in self.scope.facts
        return plain and self.scope.holds(condition, plainly=True)

    def _choice(self, condition: Term, then: Term, otherwise: Term) -> Poly:
        scope = self.scope
        if condition.op == "ite":
            return self._choice(condition.args[0], *(ite(case, then, otherwise) for case in condition.args[1:]))
        for case, value, other in ((condition, then, otherwise), (not_(condition), otherwise, then)):
            if all(map(self._is_settled, conjuncts(case))):
                return self.expand(value)
            if other is ZERO and "log" in operators(value) and scope.assuming(not_(case)).holds(eq(value, 0)):
                return self.expand(value)  # as in `xlogy`
        parts = []
        for case, value in ((condition, then), (not_(condition), otherwise)):
            if value is not ZERO and case is not FALSE:
                poly = self.expand(value)
                if any(atom.op in ("div", "pow", "sqrt", "log") for monomial in poly for atom, _ in monomial):
                    branch = scope.assuming(case)  # a side condition may hold only in this case
                    poly = (branch.shallow if self._shallow else branch.normal).expand(value)
                marks = merged((indicator(part), UNIT) for part in conjuncts(case) if not self._is_settled(part))
                parts.append(product({marks: UNIT}, poly))
        return plus(*parts)


def _rational_factors(value: Fraction) -> list[tuple[int, int]]:
    found = []
    for rest, sign in ((value.numerator, 1), (value.denominator, -1)):
        for prime in (2, 3, 5, 7):
            while rest % prime == 0:
                found.append((prime, sign))
                rest //= prime
        if rest > 1:
            found.append((rest, sign))
    return found
