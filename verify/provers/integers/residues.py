"""Finite checks modulo a number.

A counterexample to the goal would also meet a weaker formula that speaks of remainders alone. That formula is
periodic in each variable, from some point on, so it is enough to see that it fails throughout one period.
"""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from math import gcd, lcm, prod
from operator import eq as equal
from operator import floordiv, le, lt
from operator import not_ as negated

from flint import fmpz

from ....spec.language.core.algebra import (
    add,
    and_,
    build,
    eq,
    is_integer,
    ite,
    linear_parts,
    mul,
    not_,
    or_,
    rebuild,
    substitute,
)
from ....spec.language.core.terms import COMPARISONS, MINUS_ONE, ONE, TRUE, ZERO, Term
from ...kernel.goals import Goal
from ...kernel.normal_form import NormalForms
from ...kernel.proof import Proof
from ...toolkit.bounds import Bounds
from ...toolkit.deferred import deferred
from ...toolkit.elementary import alike
from ...toolkit.polynomials import is_whole_power
from ...toolkit.scheduler import Context
from ...toolkit.sequents import assumed, equal_holes, hence
from ...toolkit.steps import any_values, axiom, follows, instance, told
from ...toolkit.unknowns import unknown
from .cases import among, enumerated, listed
from .congruences import congruent, in_step, mod, of_coprime_moduli, of_polynomial, of_power, recurs
from .derivations import equivalent
from .unfolding.laws import sign_by_parity
from .unfolding.powers import expanded
from .unfolding.quantifiers import introduced, restated

_TRIAL_MODULI = (2, 3, 4, 5, 8, 7, 9, 11, 13, 16, 12, 17, 19, 24, 25, 27, 29, 31, 32, 37)
_MAX_CASES = 200_000
_MAX_TRIAL_CASES = 8_000
_MAX_MODULUS = 10**12
_MAX_PREFIX = 64
_MAX_EXPANDED_POWER = 8
_MAX_POWER_BITS = 40_000  # the kernel computes a power in full before it takes the remainder

Values = dict[Term, int]
Reader = Callable[[Values], int]


class _NotPeriodic(Exception):
    pass


def prove(goal: Goal, context: Context) -> Proof | None:
    plain, tried = introduced(goal), {TRUE}
    for modulus in (None, *_TRIAL_MODULI):
        if proof := by_modulus(plain, modulus, context, tried):
            return restated(goal, proof)
    context.stuck("no small modulus rules out a counterexample")
    return None


def by_modulus(goal: Goal, modulus: int | None, context: Context, tried: set[Term] | None = None) -> Proof | None:
    """With equations read as congruences to this modulus. In a search, `tried` has the formulas that have failed."""
    bounds, laws = Bounds(goal.assumptions), list[Proof]()
    denial = and_(*goal.assumptions, not_(goal.conclusion))
    formula = _weakened(denial, modulus, partial(_Periods, bounds, context.forms), laws)
    if tried is not None:
        if formula in tried:
            return None
        tried.add(formula)
    periods = _Periods(bounds, context.forms)
    reduced, ranges = periods.reduced(formula), periods.ranges()
    too_many = prod(map(len, ranges.values())) > (_MAX_TRIAL_CASES if modulus and tried else _MAX_CASES)
    if too_many or any(map(_reader(reduced), _points(ranges, context))):
        return None
    cases = listed({x: ranges[stand_in] for x, stand_in in periods.stand_ins.items()})
    steps = (
        f"A counterexample would have `{formula}`.",
        f"These remainders repeat, and none of the cases {cases} has that." if cases else "That is false.",
    )
    refutation = periods.refutation(formula, reduced, context)
    return refutation and told(follows(goal, *laws, refutation), "residues", *steps)


def by_prime_powers(goal: Goal, context: Context) -> Proof | None:
    """`t % m == 0` for each prime power in m on its own: the periods are then far shorter."""
    claim = goal.conclusion
    remainder = next((side for side in claim.args if side.op == "mod"), None) if claim.op == "eq" else None
    if remainder is None or not _is_modulus(remainder.args[1]) or remainder.args[0].kind != "int":
        return None
    powers = [int(prime) ** int(count) for prime, count in fmpz(int(remainder.args[1].data)).factor()]
    parts = [eq(build("mod", remainder.args[0], power), 0) for power in powers]
    proofs = []
    for part in parts if len(parts) > 1 and eq(remainder, 0) in (claim, eq(*claim.args[::-1])) else ():
        if (proof := prove(goal.showing(part), context)) is None:
            return None
        proofs.append(proof)
    step = f"The factors {', '.join(map(str, powers))} are coprime, and each divides it."
    if not proofs:
        return None
    return told(follows(goal, *proofs, of_coprime_moduli(remainder.args[0], powers)), "coprime factors", step)


def _points(ranges: dict[Term, range], context: Context) -> Iterator[Values]:
    for number, values in enumerate(product(*ranges.values())):
        if number % 1000 == 0:
            context.check()
        yield dict(zip(ranges, values, strict=True))


def _weakened(
    formula: Term, modulus: int | None, periods: Callable[[], "_Periods"], laws: list[Proof], positive: bool = True
) -> Term:
    """A periodic consequence of the formula, or of its negation. An equation becomes a congruence, by a new law."""
    if formula.op == "not":
        return _weakened(formula.args[0], modulus, periods, laws, not positive)
    if formula.op in ("and", "or"):
        parts = [_weakened(part, modulus, periods, laws, positive) for part in formula.args]
        return and_(*parts) if (formula.op == "and") == positive else or_(*parts)
    if periods().can_reduce(formula):
        return formula if positive else not_(formula)
    if modulus and positive and formula.op == "eq" and formula.args[0].kind != "bool" and not formula.args[0].shape:
        difference, hole = expanded(formula.args[0] - formula.args[1]), unknown("difference")
        scale = lcm(*(coefficient.denominator for coefficient in linear_parts(difference).values()))
        law = equal_holes(mod(hole, modulus), {hole: (add(mul(scale, difference)), ZERO)})
        if periods().can_reduce(law.goal.conclusion):
            laws.append(law)
            return law.goal.conclusion
    return TRUE


def _is_modulus(term: Term) -> bool:
    return term.op == "num" and term.kind == "int" and 0 < term.data <= _MAX_MODULUS


def _is_sign(term: Term) -> bool:
    return term.op == "pow" and term.args[0] is MINUS_ONE and term.args[1].kind == "int"


class _Periods:
    """Puts a bounded stand-in for each unknown of a formula about remainders, and notes why that changes nothing."""

    def __init__(self, bounds: Bounds, forms: NormalForms) -> None:
        self.stand_ins: dict[Term, Term] = {}
        self._bounds, self._forms = bounds, forms
        self._periods: dict[Term, int] = {}
        self._prefixes: dict[Term, range] = {}  # of a variable in an exponent: its first values, before any period
        self._laws: list[Proof] = []
        self._needs: list[Term] = []  # what the laws assume of an unknown and its stand-in
        self._checks: list[Term] = []  # what they assume of stand-ins alone

    def ranges(self) -> dict[Term, range]:
        prefixes = {x: self._prefixes.get(x, range(0)) for x in self._periods}
        return {self.stand_ins[x]: range(prefixes[x].start, prefixes[x].stop + p) for x, p in self._periods.items()}

    def refutation(self, formula: Term, reduced: Term, context: Context) -> Proof | None:
        """That the formula is false, since it is so for all values of the stand-ins."""
        ranges, values = self.ranges(), {}
        if (table := enumerated(and_(*self._checks, not_(reduced)), ranges, context)) is None:
            return None
        for x, period in self._periods.items():
            stop = self._prefixes.get(x, range(0)).stop
            periodic = stop + mod(x - stop, period)
            values[self.stand_ins[x]] = ite(x < stop, x, periodic) if x in self._prefixes else periodic
        needs = (*self._needs, *(among(stand_in, ranges[stand_in]) for stand_in in values))
        general = follows(
            Goal((*self._bounds.facts, *needs), not_(formula)), table, *self._laws, equivalent(formula, reduced)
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
            if part.op == "mod" and _is_modulus(part.args[1]):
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
        self._laws += [law, follows(Goal((eq(term, middle), eq(middle, value)), eq(term, value)))]
        return value

    def _residue(self, term: Term, modulus: int) -> Term:
        """An integer in the stand-ins that is congruent to the term."""
        args = term.args
        given: tuple[Term, ...]
        if term.shape or modulus > _MAX_MODULUS:
            raise _NotPeriodic
        if term.op == "num" or (term.op == "mod" and _is_modulus(args[1])) or _is_sign(term):
            value, hole = self.reduced(term), unknown("value")
            self._laws.append(equal_holes(mod(hole, modulus), {hole: (term, value)}))
            return value
        if _is_polynomial(term):
            return self._of_polynomial(term, modulus)
        if term.op in ("abs", "min", "max") and (chosen := self._bounds.simplest(term)) is not term:
            value = self._residue(chosen, modulus)
            self._laws.append(self._bounds.proof(eq(term, chosen)))
            given = (eq(term, chosen), congruent(chosen, value, modulus))
            return self._by(given, term, value, modulus, lambda goal: any_values(goal, term, chosen, value))
        if term.op == "floordiv" and _is_modulus(args[1]):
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
        """Powers repeat with period phi(modulus) once the exponent reaches the highest multiplicity of a prime
        in the modulus; and from the start if the base is coprime to it.
        """
        base, exponent = term.args
        given: tuple[Term, ...]
        small = mod(integer := self._residue(base, modulus), modulus)
        self._by(
            (congruent(base, integer, modulus),), base, small, modulus, lambda goal: any_values(goal, base, integer)
        )
        period = int(fmpz(modulus).euler_phi())
        coprime = base.op == "num" and gcd(int(base.data), modulus) == 1
        if coprime:
            for prime, _ in fmpz(period).factor():
                while period % int(prime) == 0 and pow(int(base.data), period // int(prime), modulus) == 1 % modulus:
                    period //= int(prime)
        start = 0 if coprime else max((int(count) for _, count in fmpz(modulus).factor()), default=0)
        highest = min(int(exponent.data), start + period) if exponent.op == "num" else start + period
        if highest * (int(small.data) if small.op == "num" else modulus).bit_length() > _MAX_POWER_BITS:
            raise _NotPeriodic
        if highest < start + period:
            value, given = small**exponent, (congruent(base, small, modulus),)
            return self._by(
                given, term, value, modulus, lambda _: axiom("congruent_powers", base, small, exponent, modulus)
            )
        count, steps = self._exponent(exponent, start, period), build("floor", exponent)
        self._checks.append(recurs(small, start, period, modulus))
        given = (congruent(base, small, modulus), self._checks[-1], in_step(steps, count, start, period))
        law = partial(of_power, (base, small), (steps, count), start, period, modulus)
        value = self._by(given, base**steps, build("floor", small**count), modulus, lambda _: law())
        if steps is not exponent:
            same = alike(lambda n: mod(base**n, modulus), steps, exponent)
            self._laws.append(hence(congruent(term, value, modulus), same, self._laws[-1]))
        return value

    def _exponent(self, term: Term, start: int, period: int) -> Term:
        """An integer in the stand-ins that is `in_step` with the natural number `term`."""
        remainder = self._residue(term, period)
        if self._bounds.nonnegative(term - start):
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
                any_values(Goal(given, in_step(steps, count, start, period)), steps, remainder),
            ]
            return count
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


def _is_polynomial(term: Term) -> bool:
    return term.op in ("add", "mul") or (is_whole_power(term) and 0 < term.args[1].data <= _MAX_EXPANDED_POWER)


_OPERATIONS: dict[str, Callable[..., int]] = {
    "add": lambda *parts: sum(parts),
    "mul": lambda *parts: prod(parts),
    "and": lambda *parts: all(parts),
    "or": lambda *parts: any(parts),
    "ite": lambda condition, then, otherwise: then if condition else otherwise,
    "not": negated,
    "lt": lt,
    "le": le,
    "eq": equal,
    "floor": int,
    "floordiv": floordiv,
    "pow": pow,
    "mod": int.__mod__,
}


def _reader(term: Term) -> Reader:
    """A reduced term as a function of Python's integers, which rule out a modulus far sooner than the kernel would."""
    if not term.args:
        return (lambda values: values[term]) if term.op == "var" else lambda _: int(term.data)
    operation, parts = _OPERATIONS[term.op], [_reader(arg) for arg in term.args]
    return lambda values: operation(*[part(values) for part in parts])
