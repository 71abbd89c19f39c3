"""A normal form for elementary functions on a region.

Logarithms are split over the factors of their argument, exponentials and angles over its summands, and
the other functions are written with these. Every rewriting is an equation that holds on the whole region:
where its side condition is not proved, the part is left as it is. Most normal forms only steer the search, so the
proof of one is put together when it is asked for.
"""

from collections.abc import Callable, Iterable
from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from math import gcd, lcm
from typing import NamedTuple, TypeVar

from .....spec.language.core.algebra import (
    add,
    and_,
    build,
    eq,
    implies,
    ite,
    mul,
    ne,
    not_,
    or_,
    rebuild,
    split_coefficient,
)
from .....spec.language.core.terms import MINUS_ONE, PI, Term, make
from ....kernel.errors import TooLarge
from ....kernel.proof import Proof
from ....toolkit import elementary
from ....toolkit.elementary import alike, exp, facts_of, log, sqrt
from ....toolkit.equations import Equation, chained, congruent, equal, unchanged
from ....toolkit.sequents import law
from ....toolkit.steps import axiom
from .. import angles
from ..angles import cos, sin
from ..parts import positive, root_degree
from ..region import Region
from .conditions import Conditions
from .quotients import Factors, Quotient, as_quotient, product

T = TypeVar("T")

_MAX_MULTIPLE = 16  # of a unit
_MAX_SUMMANDS = 12
_MAX_PASSES = 5


class Change:
    """Two terms that are equal on the region."""

    def __init__(self, before: Term, after: Term, prove: Callable[[], Equation]) -> None:
        self.before, self.after, self._prove = before, after, prove

    @cached_property
    def equation(self) -> Equation:
        return unchanged(self.before) if self.before is self.after else self._prove()


class _Step(NamedTuple):
    """An application equals `after` by these laws, once its first argument is rearranged as `argument`."""

    after: Term
    laws: Callable[[], Iterable[Proof]] = tuple
    argument: Term | None = None


class Normaliser:
    """Unless `deep`, only z3 is asked about side conditions."""

    def __init__(self, region: Region, *, deep: bool = True) -> None:
        self.region, self.conditions = region, Conditions(region, deep=deep)
        self.holds = self.conditions.holds
        self._done: dict[Term, Change] = {}
        self._latest: dict[Term, Change] = {}  # for each term whose quotient was asked for
        self._quotients: dict[Term, Quotient] = {}
        self._factors: set[Term] = set()  # which are not factored again
        self._multiples: dict[tuple[str, Term], set[Fraction]] = {}
        self._units: dict[tuple[str, Term], Fraction] = {}
        self._stale = False  # a unit has changed since the first part was rewritten

    def expand(self, term: Term) -> Change:
        """The term or formula with each function in normal form, and the arithmetic around them as it was."""
        return self._settled(lambda: self._visit(term))

    def quotient(self, term: Term) -> Quotient | None:
        """The whole normal form. None if a divisor may be zero, or it is too large."""
        change = self._latest[term] = self.expand(term)
        return self._quotient(change.after)

    def is_zero(self, term: Term) -> bool:
        quotient = self.quotient(term)
        return quotient is not None and bool(quotient.top.is_zero())

    def equality(self, term: Term, value: Term) -> Proof:
        """That a term equals a value, which is some way to write the `quotient` that was found for it."""
        change = self._latest[term]
        return chained(self.region, change.equation, self.conditions.rearranged(change.after, value)).proof

    def same_sign(self, term: Term, value: Term, strict: bool) -> Proof:
        """As `equality`, that either is positive just where the other is."""
        both = alike(lambda u: positive(u, strict), term, value)
        return self.region.deduce(both.goal.conclusion, self.equality(term, value), both)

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

    def _quotient(self, expanded: Term) -> Quotient | None:
        if expanded not in self._quotients and self.conditions.has_no_pole(expanded):
            with suppress(TooLarge):
                self._quotients[expanded] = as_quotient(expanded, lambda radicand: self.holds(radicand >= 0))
        return self._quotients.get(expanded)

    def _final(self, term: Term) -> Term:
        """Note that a term is in normal form."""
        self._done.setdefault(term, Change(term, term, lambda: unchanged(term)))
        return term

    def _visit(self, term: Term) -> Change:
        if not term.args or term.op == "var":
            self._final(term)
        if term not in self._done:
            self.region.context.check()
            parts = [self._visit(arg) for arg in term.args]
            args = [part.after for part in parts]
            if term.op == "div" and args[1] is not term.args[1]:
                self._holds_of(parts[1], lambda u: ne(u, 0), deep=False)
            rebuilt = rebuild(term, args)
            step = self._step(rebuilt, parts[0]) if rebuilt is make(term.op, *args) else None
            rest = self._visit(self._final(rebuilt) if step is None else step.after)
            self._done[term] = Change(term, rest.after, lambda: self._equation(term, parts, rebuilt, step, rest))
            self._final(rest.after)
        return self._done[term]

    def _equation(self, term: Term, parts: list[Change], rebuilt: Term, step: _Step | None, rest: Change) -> Equation:
        links = [congruent(self.region, term, [part.equation for part in parts])]
        links.append(equal(self.region, links[0].after, rebuilt))
        if step is not None:
            first = self.conditions.rearranged(
                rebuilt.args[0], rebuilt.args[0] if step.argument is None else step.argument
            )
            links.append(congruent(self.region, rebuilt, [first, *map(unchanged, rebuilt.args[1:])]))
            links.append(equal(self.region, links[-1].after, step.after, *map(self.conditions.applied, step.laws())))
        return chained(self.region, *links, rest.equation)

    def _holds_of(self, part: Change, condition: Callable[[Term], Term], *, deep: bool = True) -> bool:
        """It is asked of the part as it was written, which is how the assumptions speak of it."""
        before, after = condition(part.before), condition(part.after)
        if not self.holds(before, deep=deep):
            return False

        def prove() -> Proof:
            carried = part.equation.proof, alike(condition, part.before, part.after)
            return self.region.deduce(after, self.conditions.proof(before), *carried)

        if after is not before:
            self.conditions.learn(after, prove)
        return True

    def _step(self, term: Term, first: Change) -> _Step | None:
        x = term.args[0]

        def holds(condition: Callable[[Term], Term]) -> bool:
            return self._holds_of(first, condition)

        def is_plain(condition: Term) -> bool:
            return self.holds(condition, deep=False)

        match term.op:
            case "exp":
                return self._exp(x)
            case "log" if holds(lambda u: u > 0):
                return self._log(x)
            case "sqrt" if holds(lambda u: u >= 0):
                return self._root(x, Fraction(1, 2))
            case "pow":
                y = term.args[1]
                if y.op == "num" and y.data.denominator <= _MAX_MULTIPLE:
                    return self._root(x, y.data) if y.kind != "int" and holds(lambda u: u >= 0) else None
                if x is MINUS_ONE and y.kind == "int":
                    return _Step(angles.alternating(y), lambda: [axiom("half_turns", y)])
                if holds(lambda u: u > 0):
                    return _Step(exp(y * log(x)), lambda: [axiom("real_power", x, y)])
            case "sinh" | "cosh" | "tanh":
                up, down = exp(x), exp(-x)
                values = {"sinh": (up - down) / 2, "cosh": (up + down) / 2, "tanh": (up - down) / (up + down)}
                return _Step(values[term.op], lambda: [axiom("hyperbolic", x)])
            case "sin" | "cos":
                return self._wave(term.op, x)
            case "tan" if holds(lambda u: ne(cos(u), 0)):
                return _Step(sin(x) / cos(x), lambda: [angles.tangent(x)])
            case "atan":
                return self._inverse_wave("atan", x)
            case "asin" | "acos" if holds(lambda u: u >= -1) and holds(lambda u: u <= 1):
                if term.op == "acos":
                    return _Step(PI / 2 - build("asin", x), lambda: [axiom("arcsine", x)])
                return self._inverse_wave("asin", x)
            case "ite" if not term.shape and (truth := next(filter(is_plain, (x, not_(x))), None)) is not None:
                chosen = law(
                    lambda c, a, b: and_(implies(c, eq(ite(c, a, b), a)), or_(c, eq(ite(c, a, b), b))), *term.args
                )
                return _Step(term.args[1 if truth is x else 2], lambda: [self.conditions.proof(truth), chosen])
            case "abs" if sign := 1 if holds(lambda u: u >= 0) else -holds(lambda u: -u >= 0):
                value = law(lambda u: implies(sign * u >= 0, eq(build("abs", u), sign * u)), x)
                return _Step(sign * x, lambda: [self.conditions.proof(sign * x >= 0), value])
        return None

    def _summands(self, argument: Term) -> list[tuple[Fraction, Term]]:
        quotient = self._quotient(argument)
        if quotient is None:
            return [split_coefficient(argument)]
        found = list(quotient.summands())
        return found if len(found) <= _MAX_SUMMANDS else [(Fraction(1), quotient.term)]

    def _exp(self, x: Term) -> _Step:
        summands = self._summands(x)
        total = add(*(multiple * monomial for multiple, monomial in summands))
        parts: Factors = []
        for multiple, monomial in summands:
            is_small = abs(multiple) <= _MAX_MULTIPLE and multiple.denominator <= _MAX_MULTIPLE
            if monomial.op == "log" and is_small and self.holds(monomial.args[0] > 0):
                if len(summands) == 1:
                    base, power = monomial.args[0], multiple
                    return _Step(base**power, lambda: [axiom("real_power", base, power)], total)  # noqa: B023
                parts.append((multiple * monomial, 1))
            elif multiple:
                unit = self._unit("exp", monomial, multiple)
                parts.append((unit * monomial, int(multiple / unit)))
                self._final(exp(unit * monomial))
        return _Step(product([(exp(u), k) for u, k in parts]), lambda: [elementary.exp_of_summands(parts)], total)

    def _signed_factors(self, argument: Term, strict: bool) -> Factors | None:
        """An argument that is positive (or, if not `strict`, at least zero) as a product of powers of such terms."""
        quotient = None if argument in self._factors else self._quotient(argument)
        if quotient is None or quotient.top.is_zero():
            return None
        content, factors = quotient.factors
        known: Factors = []
        doubtful: Factors = []  # whose sign follows from that of the argument
        unknown: Factors = []
        for factor, power in factors:
            if sign := next((s for s in (1, -1) if self.holds(positive(add(s * factor), strict))), 0):
                known.append((add(sign * factor), power))
                content *= sign ** abs(power)
            elif power % 2 == 0:
                doubtful.append((build("abs", factor), power))
            else:
                unknown.append((factor, power))
        if unknown:
            rest = product(unknown) if content > 0 else -product(unknown)
            if not strict and not self.holds(rest >= 0):
                return None
            doubtful.append((rest, 1))
        elif content < 0:
            return None
        signs = [positive(x, strict) for x in (argument, *(factor for factor, _ in known))]
        for factor, _ in doubtful if strict else ():
            self.conditions.learn_from(factor > 0, signs, argument)
        found = [*known, *doubtful, *elementary.prime_factors(abs(content))]
        self._factors.update(factor for factor, _ in found)
        return None if found == [(argument, 1)] else found

    def _log(self, x: Term) -> _Step | None:
        if x.op == "exp":
            return _Step(x.args[0], lambda: [axiom("log_of_exp", *x.args)])
        if (degree := root_degree(x)) and self.holds(x.args[0] > 0):
            return _Step(log(x.args[0]) / degree, lambda: [elementary.log_of_power(x.args[0], Fraction(1, degree))])
        if (factors := self._signed_factors(x, strict=True)) is None:
            return None
        after = add(*(power * log(factor) for factor, power in factors))
        return _Step(after, lambda: [elementary.log_of_factors(factors)], product(factors))

    def _root(self, base: Term, exponent: Fraction) -> _Step:
        """A rational power of a base that is at least zero."""
        if base.op == "exp":
            return _Step(exp(exponent * base.args[0]), lambda: [elementary.exp_of_multiple(*base.args, exponent)])
        if (factors := self._signed_factors(base, strict=False)) is not None:
            after = mul(*(x ** (k * exponent) for x, k in factors))
            return _Step(after, lambda: [elementary.power_of_factors(factors, exponent)], product(factors))
        unit = self._unit("root", base, Fraction(1, exponent.denominator))
        root = self._final(sqrt(base) if unit.denominator == 2 else base**unit)
        times = int(exponent / unit)
        return _Step(product([(root, times)]), lambda: [axiom("real_power_of_power", base, unit, times)])

    def _wave(self, op: str, x: Term) -> _Step:
        summands = [multiple * monomial for multiple, monomial in self._summands(x) if multiple]
        total = add(*summands)
        found = angles.of_sum(op, summands[0], add(*summands[1:])) if summands[1:] else self._simple_wave(op, total)
        if found is None:
            return _Step(self._final(build(op, total)), tuple, total)
        return _Step(found[0], lambda: found[1], total)

    def _simple_wave(self, op: str, angle: Term) -> angles.Rewriting | None:
        multiple, monomial = split_coefficient(angle)
        if multiple <= 0:
            value = -sin(-angle) if op == "sin" else cos(-angle)
            return (value, [axiom("opposite_angle", -angle)]) if multiple else None
        if monomial is PI:
            return angles.of_share_of_pi(op, multiple)
        is_inverse = monomial.op in ("asin", "atan") and multiple.denominator == 1 and multiple <= _MAX_MULTIPLE
        if is_inverse and multiple == 1:
            (x,) = monomial.args
            if monomial.op == "atan":
                return (x if op == "sin" else 1) / sqrt(1 + x**2), [axiom("arctangent", x)]
            if self.holds(x >= -1) and self.holds(x <= 1):
                return x if op == "sin" else sqrt(1 - x**2), [axiom("arcsine", x)]
        if multiple.denominator == 1 and monomial.op == "mul" and monomial.args.count(PI) == 1:
            count = mul(*(factor for factor in monomial.args if factor is not PI))
            if count.kind == "int":
                return angles.of_half_turns(op, int(multiple), count)
        unit = Fraction(1) if is_inverse else self._unit("angle", monomial, multiple)
        half = multiple / unit // 2 * unit
        return angles.of_sum(op, half * monomial, (multiple - half) * monomial) if half else None

    def _inverse_wave(self, name: str, x: Term) -> _Step | None:
        """Both `asin` and `atan` are odd, and are known at a few points."""
        definition = "arcsine" if name == "asin" else "arctangent"
        if (angle := angles.SPECIAL_ANGLES[name].get(x)) is not None:
            values = [self._visit(wave(angle)) for wave in (sin, cos)]
            laws = axiom(definition, x), facts_of(term := build(name, x)), axiom("opposite_angle", angle)
            difference = axiom("sin_of_sum", term, -angle), angles.sign_of_sine(term - angle)
            return _Step(angle, lambda: [*laws, *difference, *(value.equation.proof for value in values)])
        if (quotient := self._quotient(x)) is None:
            return None
        sign = -1 if not quotient.top.is_zero() and quotient.top.leading_coefficient() < 0 else 1
        y = Quotient(quotient.ring, sign * quotient.top, quotient.bottom).term
        value = build(name, y) if y in angles.SPECIAL_ANGLES[name] else self._final(build(name, y))
        if sign > 0:
            return _Step(value, tuple, y)
        same = self.conditions.rearranged
        return _Step(
            -value, lambda: [axiom(definition, x), congruent(self.region, build(name, -x), [same(-x, y)]).proof]
        )
