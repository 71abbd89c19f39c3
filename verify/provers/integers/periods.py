"""The periods of a formula about remainders: each unknown may be replaced by one that has finitely many values."""

from collections.abc import Callable
from functools import partial
from math import gcd, lcm

from flint import fmpz

from ....spec.language.core.algebra import (
    add,
    and_,
    build,
    eq,
    is_integer,
    ite,
    linear_parts,
    not_,
    rebuild,
    substitute,
)
from ....spec.language.core.terms import COMPARISONS, MINUS_ONE, ONE, ZERO, Term, num
from ...kernel.goals import Goal
from ...kernel.normal_form import NormalForms
from ...kernel.proof import Proof
from ...toolkit.bounds import Bounds
from ...toolkit.deferred import deferred
from ...toolkit.elementary import alike
from ...toolkit.polynomials import is_whole_power
from ...toolkit.scheduler import Context
from ...toolkit.scope import by_solver
from ...toolkit.sequents import assumed, equal_holes, equivalent, hence, through
from ...toolkit.steps import any_values, axiom, follows, instance
from ...toolkit.unknowns import unknown
from .cases import among, enumerated
from .congruences import (
    by_quotient,
    congruent,
    in_step,
    mod,
    of_polynomial,
    of_power,
    recurs,
    transitive,
    within_period,
)
from .huge_powers import by_digits, by_fermat, fermat_value, is_huge
from .unfolding.laws import sign_by_parity

_MAX_MODULUS = 10**12
_MAX_PREFIX = 64
_MAX_EXPANDED_POWER = 8


class _NotPeriodic(Exception):
    pass


def is_modulus(term: Term) -> bool:
    return term.op == "num" and term.kind == "int" and 0 < term.data <= _MAX_MODULUS


def _is_sign(term: Term) -> bool:
    return term.op == "pow" and term.args[0] is MINUS_ONE and term.args[1].kind == "int"


class Periods:
    """Puts a bounded stand-in for each unknown of a formula about remainders, and notes why that changes nothing."""

    def __init__(self, bounds: Bounds, forms: NormalForms) -> None:
        self.stand_ins: dict[Term, Term] = {}
        self._bounds, self._forms = bounds, forms
        self._periods: dict[Term, int] = {}
        self._prefixes: dict[Term, range] = {}  # of a variable in an exponent: its first values, before any period
        self._laws: list[Proof] = []
        self._primes: dict[tuple[Term, int], None] = {}  # where the laws assume Fermat's theorem of a base
        self._needs: list[Term] = []  # what the laws assume of an unknown and its stand-in
        self._checks: list[Term] = []  # what they assume of stand-ins alone

    def ranges(self) -> dict[Term, range]:
        prefixes = {x: self._prefixes.get(x, range(0)) for x in self._periods}
        return {self.stand_ins[x]: range(prefixes[x].start, prefixes[x].stop + p) for x, p in self._periods.items()}

    def refutation(self, formula: Term, reduced: Term, context: Context) -> Proof | None:
        """That the formula is false, since it is so for all values of the stand-ins."""
        ranges, values = self.ranges(), {}
        claim = and_(*self._checks, not_(reduced))
        theorems = [proof for base, prime in self._primes if (proof := by_fermat(base, prime, context))]
        # After Fermat's theorem there are too many cases to compute, but little is left to say of them.
        table = by_solver(Goal((), claim), context) if theorems else None
        if len(theorems) < len(self._primes) or (table := table or enumerated(claim, ranges, context)) is None:
            return None
        for x, period in self._periods.items():
            stop = self._prefixes.get(x, range(0)).stop
            periodic = stop + mod(x - stop, period)
            values[self.stand_ins[x]] = ite(x < stop, x, periodic) if x in self._prefixes else periodic
        needs = (*self._needs, *(among(stand_in, ranges[stand_in]) for stand_in in values))
        general = follows(
            Goal((*self._bounds.facts, *needs), not_(formula)),
            table,
            *theorems,
            *self._laws,
            equivalent(formula, reduced),
        )
        met = (self._bounds.proof(substitute(need, values)) for need in needs)
        return follows(Goal(self._bounds.facts, not_(formula)), *met, instance(general, values))

    def can_reduce(self, formula: Term) -> bool:
        try:
            self.reduced(formula)
        except _NotPeriodic:
            return False
        return True

    def reduced(self, term: Term) -> Term:
        """An equal term in the stand-ins, for one that is built from remainders."""
        holes: dict[Term, tuple[Term, Term]] = {}

        def pattern(part: Term) -> Term:
            if part.op == "bool" or (part.op == "num" and part.kind == "int"):
                return part
            if part.op in ("and", "or", "not", "ite", "add", "mul", *COMPARISONS) and not part.shape:
                return rebuild(part, [pattern(arg) for arg in part.args])
            if part.op == "mod" and is_modulus(part.args[1]):
                value = mod(self._residue(part.args[0], int(part.args[1].data)), part.args[1])
            elif _is_sign(part):
                value = self._equal_through(part, sign_by_parity(part.args[1]))
            else:
                raise _NotPeriodic
            holes[hole := unknown(f"remainder {len(holes)}")] = part, value
            return hole

        frame = pattern(term)
        self._laws.append(equal_holes(frame, holes))
        return substitute(frame, {hole: value for hole, (_, value) in holes.items()})

    def _equal_through(self, term: Term, law: Proof) -> Term:
        middle = law.goal.conclusion.args[1]
        value = self.reduced(middle)
        self._laws += [law, through(term, middle, value)]
        return value

    def _residue(self, term: Term, modulus: int) -> Term:
        """An integer in the stand-ins that is congruent to the term."""
        args = term.args
        given: tuple[Term, ...]
        if term.shape or modulus > _MAX_MODULUS:
            raise _NotPeriodic
        if term.op == "num" or (term.op == "mod" and is_modulus(args[1])) or _is_sign(term):
            value, hole = self.reduced(term), unknown("value")
            self._laws.append(equal_holes(mod(hole, modulus), {hole: (term, value)}))
            return value
        if (quotient := _whole_multiples(term, modulus)) is not ZERO:
            rest = term - modulus * quotient
            value = self._residue(rest, modulus)
            self._laws += [
                hence(
                    congruent(term, rest, modulus),
                    follows(Goal((), eq(term, rest + modulus * quotient))),
                    by_quotient(term, rest, quotient, num(modulus)),
                ),
                transitive(term, rest, value, modulus),
            ]
            return value
        if _is_polynomial(term):
            return self._of_polynomial(term, modulus)
        if term.op in ("abs", "min", "max") and (chosen := self._bounds.simplest(term)) is not term:
            value = self._residue(chosen, modulus)
            self._laws.append(self._bounds.proof(eq(term, chosen)))
            given = (eq(term, chosen), congruent(chosen, value, modulus))
            return self._by(given, term, value, modulus, lambda goal: any_values(goal, term, chosen, value))
        if term.op == "floordiv" and is_modulus(args[1]):
            top = self._residue(args[0], wider := modulus * int(args[1].data))
            given, value = (congruent(args[0], top, wider),), build("floordiv", top, args[1])
            return self._by(given, term, value, modulus, lambda goal: any_values(goal, args[0], top))
        if term.op == "pow" and self._bounds.nonnegative(args[1]):
            return self._of_power(term, modulus)
        if term.kind != "int":
            raise _NotPeriodic
        return self._stand_in(term, modulus)  # any other integer is an unknown

    def _by(
        self, given: tuple[Term, ...], term: Term, value: Term, modulus: int, derive: Callable[[Goal], Proof]
    ) -> Term:
        goal = Goal(given, congruent(term, value, modulus))
        self._laws.append(deferred(goal, lambda: derive(goal)))
        return value

    def _stand_in(self, term: Term, modulus: int) -> Term:
        self._periods[term] = lcm(self._periods.get(term, 1), modulus)
        stand_in = self.stand_ins.setdefault(term, unknown(f"residue {len(self.stand_ins)}", "int"))
        self._needs.append(congruent(term, stand_in, modulus))
        return stand_in

    def _of_polynomial(self, term: Term, modulus: int) -> Term:
        holes: dict[Term, Term] = {}

        def pattern(part: Term) -> Term:
            if _is_polynomial(part):
                return rebuild(part, [pattern(arg) for arg in part.args])
            return (
                part
                if part.op == "num" and part.kind == "int"
                else holes.setdefault(part, unknown(f"atom {len(holes)}"))
            )

        frame = pattern(term)
        pairs = {hole: (atom, self._residue(atom, modulus)) for atom, hole in holes.items()}
        value = substitute(frame, {hole: pair[1] for hole, pair in pairs.items()})
        given = tuple(congruent(*pair, modulus) for pair in pairs.values())
        return self._by(given, term, value, modulus, lambda _: of_polynomial(frame, pairs, modulus, self._forms))

    def _of_power(self, term: Term, modulus: int) -> Term:
        base, exponent = term.args
        given: tuple[Term, ...]
        small = mod(integer := self._residue(base, modulus), modulus)
        self._by(
            (congruent(base, integer, modulus),), base, small, modulus, lambda goal: any_values(goal, base, integer)
        )
        start, period = _cycle(base, modulus)
        if exponent.op == "num" and exponent.data < start + period:
            law = axiom("congruent_powers", base, small, exponent, modulus)
            self._by((congruent(base, small, modulus),), term, small**exponent, modulus, lambda _: law)
            return self._computable(term, small**exponent, small, exponent, start + period, modulus)
        count, steps = self._exponent(exponent, start, period), build("floor", exponent)
        again = small ** (start + period)
        last = self._computable(again, again, small, num(start + period), start + period, modulus)
        self._checks.append(congruent(last, small**start, modulus))
        self._laws.append(transitive(again, last, small**start, modulus))
        given = (
            congruent(base, small, modulus),
            recurs(small, start, period, modulus),
            in_step(steps, count, start, period),
        )
        derive = partial(of_power, (base, small), (steps, count), start, period, modulus)
        value = self._by(given, base**steps, build("floor", small**count), modulus, lambda _: derive())
        value = self._computable(base**steps, value, small, count, start + period, modulus)
        if steps is not exponent:
            same = alike(lambda n: mod(base**n, modulus), steps, exponent)
            self._laws.append(
                hence(congruent(term, value, modulus), same, assumed(congruent(base**steps, value, modulus)))
            )
        return value

    def _computable(self, term: Term, value: Term, base: Term, count: Term, highest: int, modulus: int) -> Term:
        """For a term congruent to `value`, which is `base**count`: the same value, with no huge number on the way."""
        highest = int(count.data) if count.op == "num" else highest
        if not is_huge(base, highest, modulus):
            return value
        if (short := fermat_value(base, count, modulus)) is not None:
            self._primes[base, modulus] = None
            self._laws.append(transitive(term, value, short, modulus))
            return short
        short, law = by_digits(base, count, highest, modulus)
        self._laws += [law, transitive(term, value, short, modulus)]
        return short

    def _exponent(self, term: Term, start: int, period: int) -> Term:
        """An integer in the stand-ins that is `in_step` with the natural number `term`."""
        if self._bounds.nonnegative(term - start):
            remainder = self._residue(term, period)
            count = start + mod(remainder - start, period)
            steps, whole = build("floor", term), self._bounds.proof(is_integer(term))
            given = (steps >= start, congruent(steps, remainder, period))
            self._laws += [
                whole,
                hence(given[0], whole, self._bounds.proof(term >= start)),
                *[
                    hence(
                        given[1],
                        alike(lambda n: mod(n, period), steps, term),
                        assumed(congruent(term, remainder, period)),
                    )
                ]
                * (steps is not term),
                within_period(steps, remainder, start, period),
            ]
            return count
        # Before the period begins the exponent counts in full, so no multiple of the period may be dropped.
        remainder = self._of_polynomial(term, period) if _is_polynomial(term) else self._residue(term, period)
        parts = linear_parts(term)
        offset = int(parts.pop(ONE, 0))
        for variable, slope in parts.items():
            lows = (
                k for k in range(_MAX_PREFIX, -1, -1) if variable.op == "var" and self._bounds.proves(variable >= k)
            )
            if slope < 0 or (low := next(lows, None)) is None:
                raise _NotPeriodic
            self._prefixes[variable] = range(low, max(low, start - offset, self._prefixes.get(variable, range(0)).stop))
        if offset + sum(slope * self._prefixes[variable].start for variable, slope in parts.items()) < 0:
            raise _NotPeriodic
        self._needs.append(in_step(term, remainder, start, period))
        return remainder


def _cycle(base: Term, modulus: int) -> tuple[int, int]:
    """From which exponent on the powers repeat, and with what period.

    The period divides phi(modulus). It begins by the highest multiplicity of a prime in the modulus, or at once if the
    base is coprime to that.
    """
    start = max((int(count) for _, count in fmpz(modulus).factor()), default=0)
    period = int(fmpz(modulus).euler_phi())
    if base.op == "num":
        value = int(base.data)
        start *= gcd(value, modulus) != 1
        for prime in (int(prime) for prime, _ in fmpz(period).factor()):
            while period % prime == 0 and pow(value, start + period // prime, modulus) == pow(value, start, modulus):
                period //= prime
    return start, period


def _is_polynomial(term: Term) -> bool:
    return term.op in ("add", "mul") or (is_whole_power(term) and 0 < term.args[1].data <= _MAX_EXPANDED_POWER)


def _whole_multiples(term: Term, modulus: int) -> Term:
    """The summands that are plainly multiples of the modulus, divided by it. Their unknowns need no cases."""
    parts = linear_parts(term).items() if _is_polynomial(term) else ()
    return add(*(k / modulus * x for x, k in parts if x.free and x.kind == "int" and k % modulus == 0))
