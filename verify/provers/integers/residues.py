"""Finite checks modulo a number.

A counterexample to the goal would also meet a weaker formula that speaks of remainders alone. That formula is
periodic in each variable, from some point on, so it is enough to see that it fails throughout one period.
"""

from collections.abc import Callable, Iterator
from itertools import product
from math import gcd, lcm, prod
from operator import eq as equal
from operator import le, lt

from flint import fmpz

from ....spec.language.core.algebra import add, and_, build, eq, linear_parts, mul, not_, or_
from ....spec.language.core.terms import COMPARISONS, MINUS_ONE, TRUE, Term
from ...kernel.goals import Goal
from ...kernel.proof import Proof
from ...toolkit.scheduler import Context
from ...toolkit.steps import gap
from .linear import Bounds
from .tools import restated
from .unfolding.powers import expanded
from .unfolding.quantifiers import introduced

_TRIAL_MODULI = (2, 3, 4, 5, 8, 7, 9, 11, 13, 16, 12, 17, 19, 24, 25, 27, 29, 31, 32, 37)
_MAX_CASES = 200_000
_MAX_TRIAL_CASES = 8_000
_MAX_MODULUS = 10**12
_MAX_PREFIX = 64

Values = dict[Term, int]
Reader = Callable[[Values], int]


class _NotPeriodic(Exception):
    pass


def prove(goal: Goal, context: Context) -> Proof | None:
    plain = introduced(goal)
    denial, bounds = and_(*plain.assumptions, not_(plain.conclusion)), Bounds(plain.assumptions)
    tried: set[Term] = set()
    for modulus in (None, *_TRIAL_MODULI):
        formula = _weakened(denial, modulus, bounds)
        if formula in tried or formula is TRUE:
            continue
        tried.add(formula)
        periods = _Periods(bounds)
        holds = periods.formula(formula)
        ranges = periods.ranges()
        if prod(map(len, ranges.values())) > (_MAX_TRIAL_CASES if modulus else _MAX_CASES):
            continue
        if not any(map(holds, _points(ranges, context))):
            cases = ", ".join(f"`{x}` from {r.start} to {r.stop - 1}" for x, r in ranges.items())
            steps = (
                f"A counterexample would have `{formula}`.",
                f"These remainders repeat, and none of the cases {cases} has that." if cases else "That is false.",
            )
            return restated(goal, gap(plain, "residues", steps))
    context.stuck("no small modulus rules out a counterexample")
    return None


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
    return gap(goal, "coprime factors", (step,), tuple(proofs)) if proofs else None


def _points(ranges: dict[Term, range], context: Context) -> Iterator[Values]:
    for number, values in enumerate(product(*ranges.values())):
        if number % 1000 == 0:
            context.check()
        yield dict(zip(ranges, values, strict=True))


def _weakened(formula: Term, modulus: int | None, bounds: Bounds, positive: bool = True) -> Term:
    """A periodic consequence of the formula, or of its negation. An equation becomes a congruence."""
    if formula.op == "not":
        return _weakened(formula.args[0], modulus, bounds, not positive)
    if formula.op in ("and", "or"):
        parts = [_weakened(part, modulus, bounds, positive) for part in formula.args]
        return and_(*parts) if (formula.op == "and") == positive else or_(*parts)
    options = [formula if positive else not_(formula)]
    if modulus and positive and formula.op == "eq" and formula.args[0].kind != "bool" and not formula.args[0].shape:
        difference = expanded(formula.args[0] - formula.args[1])
        scale = lcm(*(coefficient.denominator for coefficient in linear_parts(difference).values()))
        options.append(eq(build("mod", add(mul(scale, difference)), modulus), 0))
    for option in options:
        try:
            _Periods(bounds).formula(option)
        except _NotPeriodic:
            continue
        return option
    return TRUE


def _is_modulus(term: Term) -> bool:
    return term.op == "num" and term.kind == "int" and 0 < term.data <= _MAX_MODULUS


class _Periods:
    """Compiles terms to functions of integers, and records the period that each needs of each unknown."""

    def __init__(self, bounds: Bounds) -> None:
        self._bounds = bounds
        self._periods: dict[Term, int] = {}
        self._prefixes: dict[Term, range] = {}  # of a variable in an exponent: its first values, before any period

    def ranges(self) -> dict[Term, range]:
        prefixes = {x: self._prefixes.get(x, range(0)) for x in self._periods}
        return {x: range(prefixes[x].start, prefixes[x].stop + period) for x, period in self._periods.items()}

    def formula(self, term: Term) -> Reader:
        if term.op == "bool":
            return lambda _: int(term.data)
        if term.op in ("and", "or", "not"):
            parts, join = [self.formula(arg) for arg in term.args], any if term.op == "or" else all
            return lambda values: join(part(values) for part in parts) != (term.op == "not")
        if term.op not in COMPARISONS:
            raise _NotPeriodic
        left, right = map(self.formula if term.args[0].kind == "bool" else self._value, term.args)
        compare = {"lt": lt, "le": le, "eq": equal}[term.op]
        return lambda values: compare(left(values), right(values))

    def _value(self, term: Term) -> Reader:
        """The value itself, of a term that is built from remainders."""
        args = term.args
        if term.op == "num" and term.kind == "int":
            return lambda _: int(term.data)
        if term.op == "mod" and _is_modulus(args[1]):
            return self._residue(args[0], int(args[1].data))
        if term.op == "pow" and args[0] is MINUS_ONE:
            parity = self._residue(args[1], 2)
            return lambda values: 1 - 2 * parity(values)
        if term.op in ("add", "mul") and not term.shape:
            parts = [self._value(arg) for arg in args]
            return lambda values: (sum if term.op == "add" else prod)([part(values) for part in parts])
        if term.op == "ite":
            condition, then, otherwise = self.formula(args[0]), self._value(args[1]), self._value(args[2])
            return lambda values: then(values) if condition(values) else otherwise(values)
        raise _NotPeriodic

    def _residue(self, term: Term, modulus: int) -> Reader:
        """The remainder of a term that is an integer."""
        args = term.args
        if term.shape or modulus > _MAX_MODULUS:
            raise _NotPeriodic
        if (
            term.op == "num"
            or (term.op == "mod" and _is_modulus(args[1]))
            or (term.op == "pow" and args[0] is MINUS_ONE)
        ):
            exact = self._value(term)
            return lambda values: exact(values) % modulus
        if term.op in ("add", "mul"):
            parts = [self._residue(arg, modulus) for arg in args]
            return lambda values: (sum if term.op == "add" else prod)([part(values) for part in parts]) % modulus
        if term.op == "floordiv" and _is_modulus(args[1]):
            divisor = int(args[1].data)
            top = self._residue(args[0], modulus * divisor)
            return lambda values: top(values) // divisor
        if term.op == "pow" and self._bounds.nonnegative(args[1]):
            base, exponent = self._residue(args[0], modulus), self._exponent(args[0], args[1], modulus)
            return lambda values: pow(base(values), exponent(values), modulus)
        if term.kind != "int":
            raise _NotPeriodic
        self._periods[term] = lcm(self._periods.get(term, 1), modulus)  # any other integer is an unknown
        return lambda values: values[term] % modulus

    def _exponent(self, base: Term, term: Term, modulus: int) -> Reader:
        """An exponent that gives the same power as the natural number `term`.

        Powers repeat with period phi(modulus) once the exponent reaches the highest multiplicity of a prime
        in the modulus; and from the start if the base is coprime to it.
        """
        if term.op == "num":
            return lambda _: int(term.data)
        period = int(fmpz(modulus).euler_phi())
        coprime = base.op == "num" and gcd(int(base.data), modulus) == 1
        if coprime:
            for prime, _ in fmpz(period).factor():
                while period % int(prime) == 0 and pow(int(base.data), period // int(prime), modulus) == 1 % modulus:
                    period //= int(prime)
        settled = 0 if coprime else max((int(count) for _, count in fmpz(modulus).factor()), default=0)
        remainder = self._residue(term, period)
        if self._bounds.nonnegative(term - settled):
            return lambda values: remainder(values) + period * settled
        parts = linear_parts(term)
        offset = int(parts.pop(add(1), 0))
        for variable, slope in parts.items():
            lows = [
                k for k in range(_MAX_PREFIX, -1, -1) if variable.op == "var" and self._bounds.proves(variable >= k)
            ]
            if slope < 0 or not lows:
                raise _NotPeriodic
            stop = max(lows[0], settled - offset, self._prefixes.get(variable, range(0)).stop)
            self._prefixes[variable] = range(lows[0], stop)
        if offset + sum(slope * self._prefixes[variable].start for variable, slope in parts.items()) < 0:
            raise _NotPeriodic
        return lambda values: offset + sum(int(slope) * values[variable] for variable, slope in parts.items())
