"""A normal form for elementary functions on a region.

Logarithms are split over the factors of their argument, exponentials and angles over its summands, and
the other functions are written with these. Every rewriting is an equation that holds on the whole region:
where its side condition is not proved, the part is left as it is.
"""

from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from math import gcd, lcm
from typing import TypeVar

from flint import fmpz

from .....spec.language.core.algebra import add, build, mul, ne, rebuild, split_coefficient
from .....spec.language.core.terms import MINUS_ONE, PI, Term, make, num
from ....kernel.errors import TooLarge
from ....kernel.proof import Proof
from ....toolkit.polynomials import divisors
from ..region import Region
from ..vocabulary import exp, log, positive, root_degree, sqrt
from . import angles
from .quotients import Factors, Quotient, as_quotient, product

T = TypeVar("T")

_MAX_MULTIPLE = 16  # of a unit
_MAX_SUMMANDS = 12
_MAX_PASSES = 5
_MAX_FACTORED = 10**18


class Normaliser:
    """`premises` gathers the proofs of the side conditions that were used. Unless `deep`, only z3 is asked."""

    def __init__(self, region: Region, *, deep: bool = True) -> None:
        self.region, self._deep = region, deep
        self.premises: list[Proof] = []
        self._done: dict[Term, Term] = {}
        self._multiples: dict[tuple[str, Term], set[Fraction]] = {}
        self._units: dict[tuple[str, Term], Fraction] = {}
        self._nonzero: set[Term] = set()
        self._stale = False  # a unit has changed since the first part was rewritten

    def expand(self, term: Term) -> Term:
        """The term or formula with each function in normal form, and the arithmetic around them as it was."""
        return self._settled(lambda: self._visit(term))

    def quotient(self, term: Term) -> Quotient | None:
        """The whole normal form. None if a divisor may be zero, or it is too large."""
        return self._settled(lambda: self._quotient(self._visit(term)))

    def _settled(self, work: Callable[[], T]) -> T:
        """Repeat until the units stay, so that exp(x) is written exp(x/2)**2 if exp(x/2) occurs later."""
        for _ in range(_MAX_PASSES):
            result = work()
            if not self._stale:
                break
            self._done, self._stale = {}, False
        return result

    def _unit(self, family: str, monomial: Term, multiple: Fraction) -> Fraction:
        """A positive rational of which `multiple` is a small whole multiple, shared with others if it can be."""
        key = family, monomial
        seen = self._multiples.get(key, set()) | {abs(multiple)}
        unit = Fraction(gcd(*(x.numerator for x in seen)), lcm(*(x.denominator for x in seen)))
        if max(seen) > _MAX_MULTIPLE * unit:
            return abs(multiple)
        if self._units.get(key, unit) != unit:
            self._stale = True
        self._multiples[key], self._units[key] = seen, unit
        return unit

    def holds(self, formula: Term, *, deep: bool = True) -> bool:
        proof = self.region.holds(formula, deep=deep and self._deep)
        self.premises += [] if proof is None else [proof]
        return proof is not None

    def _sign(self, term: Term, strict: bool) -> int:
        return next((sign for sign in (1, -1) if self.holds(positive(sign * term, strict))), 0)

    def _quotient(self, expanded: Term) -> Quotient | None:
        if not all(map(self._is_nonzero, divisors(expanded))):
            return None
        with suppress(TooLarge):
            return as_quotient(expanded, lambda radicand: self.holds(radicand >= 0))
        return None

    def _is_nonzero(self, term: Term) -> bool:
        if term in self._nonzero:
            return True
        if term.op == "mul" or (term.op == "pow" and term.args[1].op == "num" and term.args[1].kind == "int"):
            return all(map(self._is_nonzero, term.args if term.op == "mul" else term.args[:1]))
        return self.holds(ne(term, 0))

    def _visit(self, term: Term) -> Term:
        if not term.args or term.op == "var":
            return term
        if term not in self._done:
            self.region.workspace.context.check()
            args = [self._visit(arg) for arg in term.args]
            if term.op == "div" and args[1] is not term.args[1] and self.holds(ne(term.args[1], 0), deep=False):
                self._nonzero.add(args[1])
            rebuilt = rebuild(term, args)
            changed = self._rewritten(rebuilt, term) if rebuilt is make(term.op, *args) else None
            self._done[term] = rebuilt if changed is None else changed
        return self._done[term]

    def _rewritten(self, term: Term, original: Term) -> Term | None:
        """Conditions are asked of the `original` arguments, which is how the assumptions speak of them."""
        x, given = term.args[0], original.args[0]
        match term.op:
            case "exp":
                return self._exp(x)
            case "log":
                return self._log(x) if self.holds(given > 0) else None
            case "sqrt":
                return self._root(x, Fraction(1, 2)) if self.holds(given >= 0) else None
            case "pow":
                return self._power(x, term.args[1], given)
            case "sinh" | "cosh" | "tanh":
                up, down = self._exp(x), self._exp(-x)
                if term.op == "tanh":
                    return (up - down) / (up + down)
                return (up + down) / 2 if term.op == "cosh" else (up - down) / 2
            case "sin" | "cos":
                return self._turn(x)[term.op == "sin"]
            case "tan" if self.holds(ne(build("cos", given), 0)):
                cosine, sine = self._turn(x)
                self._nonzero.add(cosine)
                return sine / cosine
            case "atan":
                return self._odd("atan", x)
            case "asin" | "acos" if self.holds(given >= -1) and self.holds(given <= 1):
                return self._odd("asin", x) if term.op == "asin" else PI / 2 - self._odd("asin", x)
            case "abs" if sign := self._sign(given, strict=False):
                return sign * x
        return None

    def _summands(self, argument: Term) -> list[tuple[Fraction, Term]]:
        quotient = self._quotient(argument)
        if quotient is None:
            return [split_coefficient(argument)]
        found = list(quotient.summands())
        return found if len(found) <= _MAX_SUMMANDS else [(Fraction(1), quotient.term)]

    def _exp(self, argument: Term) -> Term:
        factors: Factors = []
        for multiple, monomial in self._summands(argument):
            is_small = abs(multiple) <= _MAX_MULTIPLE and multiple.denominator <= _MAX_MULTIPLE
            if monomial.op == "log" and is_small and self.holds(monomial.args[0] > 0):
                factors.append((self._radical(monomial.args[0], abs(multiple)), 1 if multiple > 0 else -1))
            elif multiple:
                unit = self._unit("exp", monomial, multiple)
                factors.append((exp(unit * monomial), int(multiple / unit)))
        return product(factors)

    def _signed_factors(self, argument: Term, strict: bool) -> Factors | None:
        """An argument that is positive (or, if not `strict`, at least zero) as a product of powers of such terms."""
        quotient = self._quotient(argument)
        if quotient is None or quotient.top.is_zero():
            return None
        content, factors = quotient.factors
        known: Factors = []
        unknown: Factors = []
        for factor, power in factors:
            if sign := self._sign(factor, strict):
                known.append((add(sign * factor), power))
                content *= sign ** abs(power)
            elif power % 2 == 0:  # with `strict`, a factor of a positive term is not zero
                known.append((build("abs", factor), power))
            else:
                unknown.append((factor, power))
        if unknown:
            rest = product(unknown) if content > 0 else -product(unknown)
            if not strict and not self.holds(rest >= 0):
                return None
            known.append((rest, 1))
        elif content < 0:
            return None
        for whole, side in ((abs(content.numerator), 1), (content.denominator, -1)):
            primes = fmpz(whole).factor() if whole < _MAX_FACTORED else [(whole, 1)]
            known += [(num(int(prime)), side * int(power)) for prime, power in primes]
        return known

    def _log(self, argument: Term) -> Term:
        """The logarithm of a positive argument."""
        factors = self._signed_factors(argument, strict=True)
        if factors is None:
            return log(argument)
        parts = []
        for factor, power in factors:
            if root_degree(factor) and self.holds(factor.args[0] > 0):
                parts.append(Fraction(power, root_degree(factor)) * self._log(factor.args[0]))
            else:
                parts.append(power * (factor.args[0] if factor.op == "exp" else log(factor)))
        return add(*parts)

    def _power(self, base: Term, exponent: Term, given: Term) -> Term | None:
        if exponent.op == "num" and exponent.data.denominator <= _MAX_MULTIPLE:
            if exponent.kind == "int" or not self.holds(positive(given, exponent.data < 0)):
                return None
            return self._root(base, exponent.data)
        if base is MINUS_ONE and exponent.kind == "int":
            return angles.alternating(exponent)
        return self._exp(exponent * self._log(base)) if self.holds(given > 0) else None

    def _root(self, base: Term, exponent: Fraction) -> Term | None:
        """A rational power of a base that is at least zero, and positive if the exponent is negative."""
        factors = self._signed_factors(base, strict=False)
        if factors is None:
            return None
        return product([(self._radical(x, abs(k * exponent)), 1 if k * exponent > 0 else -1) for x, k in factors])

    def _radical(self, base: Term, exponent: Fraction) -> Term:
        """A positive rational power of a base that is at least zero."""
        whole, part = divmod(exponent, 1)
        if not part:
            return base**whole
        if base.op == "exp":
            return self._exp(exponent * base.args[0])
        unit = self._unit("root", base, Fraction(1, part.denominator))
        return mul(base**whole, (sqrt(base) if unit.denominator == 2 else base**unit) ** (part / unit))

    def _turn(self, argument: Term) -> angles.Turn:
        total = angles.NO_TURN
        for multiple, monomial in self._summands(argument):
            if multiple:
                total = angles.added(total, self._simple_turn(multiple, monomial))
        return total

    def _simple_turn(self, multiple: Fraction, monomial: Term) -> angles.Turn:
        if monomial is PI:
            return angles.share_of_pi(multiple)
        if multiple.denominator == 1:
            if monomial.op == "mul" and monomial.args.count(PI) == 1:
                count = mul(*(factor for factor in monomial.args if factor is not PI))
                if count.kind == "int":
                    return (angles.alternating(count), num(0)) if multiple % 2 else angles.NO_TURN
            if monomial.op in ("asin", "atan") and abs(multiple) <= _MAX_MULTIPLE:
                x = monomial.args[0]
                if monomial.op == "atan":
                    length = self._visit(sqrt(1 + x**2))
                    return angles.repeated((1 / length, x / length), int(multiple))
                if self.holds(x**2 <= 1):
                    return angles.repeated((self._visit(sqrt(1 - x**2)), x), int(multiple))
        unit = self._unit("angle", monomial, multiple)
        return angles.repeated(angles.turn(unit * monomial), int(multiple / unit))

    def _odd(self, name: str, argument: Term) -> Term:
        quotient = self._quotient(argument)
        if quotient is None:
            return build(name, argument)
        sign = -1 if not quotient.top.is_zero() and quotient.top.leading_coefficient() < 0 else 1
        x = Quotient(quotient.ring, sign * quotient.top, quotient.bottom).term
        return sign * angles.SPECIAL_VALUES[name].get(x, build(name, x))
