"""Solving `difference == 0` for one unknown, which may be a variable or any other atom, such as an entry.

`isolate` keeps integers whole, `forced_value` and `linear_solution` lose no solution, and `solutions` goes furthest.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

from ...spec.language.core.algebra import add, and_, build, conjuncts, eq, linear_parts, mul, ne, not_, swap
from ...spec.language.core.operators import is_periodic, preimages
from ...spec.language.core.terms import FALSE, ONE, TRUE, ZERO, Term, make, num, subterms
from ..kernel.errors import TooLarge
from .polynomials import Polynomial, Ring, atoms, coefficients_in, divisors

Guarded = tuple[Term, Term]  # a term, and the condition under which it serves


class Solution(NamedTuple):
    """Where the unknown is `value`, the conditions hold and the difference is defined, the difference is zero."""

    value: Term
    conditions: tuple[Term, ...]


def mentions(term: Term, unknown: Term) -> bool:
    """Whether the unknown occurs other than as the length of an array."""
    if not unknown.free <= term.free:
        return False
    if term is unknown or (unknown.op == "var" and unknown.kind != "int"):
        return True
    return any(unknown in part.args for part in subterms(term, into_binders=True) if part.op != "var")


def unit_solutions(difference: Term) -> Iterator[tuple[Term, Fraction, Term]]:
    """Each summand with coefficient 1 or -1, that coefficient, and what the other summands make it equal to."""
    for summand, sign in linear_parts(difference).items():
        if abs(sign) == 1:
            yield summand, sign, summand - sign * difference


def isolate(difference: Term, unknown: Term) -> tuple[Fraction, Term] | None:
    """The sign of the unknown in `difference` and the value that makes it zero, if its coefficient is 1 or -1."""
    for summand, sign, value in unit_solutions(difference):
        if summand is unknown and not mentions(value, unknown):
            return sign, value
    return None


def linear_in(term: Term, slot: Term) -> tuple[Term, Term] | None:
    """The slope and the rest of a scalar that is `slope*slot + rest` by its form. Nothing is multiplied out."""
    parts = _linear(term, slot)
    return None if parts is None or parts[0] is ZERO else parts


def _linear(term: Term, slot: Term) -> tuple[Term, Term] | None:
    if term is slot:
        return ONE, ZERO
    if not mentions(term, slot):
        return ZERO, term
    if term.op == "add":
        parts = [part for arg in term.args if (part := _linear(arg, slot)) is not None]
        return (add(*(p[0] for p in parts)), add(*(p[1] for p in parts))) if len(parts) == len(term.args) else None
    moving = [arg for arg in term.args if mentions(arg, slot)]
    if len(moving) > 1 or not (term.op == "mul" or (term.op == "div" and moving[0] is term.args[0])):
        return None
    if (inner := _linear(moving[0], slot)) is None:
        return None
    factor = 1 / term.args[1] if term.op == "div" else mul(*(arg for arg in term.args if arg is not moving[0]))
    return mul(factor, inner[0]), mul(factor, inner[1])


def forced_value(left: Term, right: Term, unknown: Term) -> Term | None:
    """The value of a variable, which may be an array, that the equation forces, if it loses no solutions to say so."""
    if unknown.shape != left.shape or unknown not in left.free | right.free:
        return None
    if not unknown.shape:
        parts = linear_in(left - right, unknown)
        if parts is None or not (parts[0].op == "num" or (not parts[1].free and parts[1] is not ZERO)):
            return None
        return -parts[1] / parts[0]
    summands = [*_summands(left, Fraction(1)), *_summands(right, Fraction(-1))]
    slope = sum(weight for weight, part in summands if part is unknown)
    rest = [(weight, part) for weight, part in summands if part is not unknown]
    if not slope or not rest or any(unknown in part.free for _, part in rest):
        return None
    scaled = [part if weight == -slope else make("scale", num(-weight / slope), part) for weight, part in rest]
    return scaled[0] if len(scaled) == 1 else make("add", *scaled)


def _summands(array: Term, weight: Fraction) -> Iterator[tuple[Fraction, Term]]:
    if array.op == "add":
        for arg in array.args:
            yield from _summands(arg, weight)
    elif array.op == "scale" and array.args[0].op == "num":
        yield from _summands(array.args[1], weight * array.args[0].data)
    else:
        yield weight, array


def linear_solution(difference: Term, unknown: Term) -> Solution | None:
    """The zero of a term whose numerator is linear in the unknown. Where its conditions hold there is no other.

    >>> from lemmata.spec.language.core.terms import var
    >>> x, a = var("x"), var("a")
    >>> linear_solution(a * x - 1, x)
    Solution(value=1/a, conditions=(a != 0,))
    """
    found = atoms(difference)
    if [atom for atom in found if mentions(atom, unknown)] != [unknown]:
        return None
    ring = Ring([unknown, *found])
    try:
        top, _ = ring.fraction(difference)
    except TooLarge:
        return None
    if top.degrees()[0] != 1:
        return None
    rest, slope = coefficients_in(top, 0)
    conditions = and_(*(ne(part, 0) for part in (ring.term(slope), *divisors(difference))))
    return Solution(ring.term(-rest) / ring.factored(slope), conjuncts(conditions))


def solved_for(difference: Term, unknown: Term) -> Term | None:
    """A guess at the unknown, if `difference` is linear in it. Divisors are not checked."""
    solution = linear_solution(difference, unknown)
    if solution is None or any(mentions(condition, unknown) for condition in solution.conditions):
        return None
    return solution.value


def solutions(difference: Term, unknown: Term) -> Iterator[Solution]:
    """Zeros in closed form, principal values first. There may be others.

    >>> from lemmata.spec.language.core.terms import var
    >>> x, a = var("x"), var("a")
    >>> list(solutions(build("exp", 2 * x) - a, x))
    [Solution(value=log(a)/2, conditions=(a > 0,))]
    """
    return Solver(unknown).solutions(difference)


class Solver:
    """Splits cases, factors, solves each factor for its one atom with the unknown, and undoes that atom's function.

    A subclass that knows more, such as signs or the present value of the unknown, extends any of these steps.
    """

    max_steps = 4  # splits, rewritings and inversions on the way to one solution

    def __init__(self, unknown: Term) -> None:
        self.unknown = unknown

    def solutions(self, difference: Term) -> Iterator[Solution]:
        with suppress(TooLarge):
            for value, condition in self.zeros(difference, TRUE, self.max_steps):
                yield Solution(value, conjuncts(condition))

    def moves(self, term: Term) -> bool:
        return mentions(term, self.unknown)

    def zeros(self, term: Term, given: Term, steps: int) -> Iterator[Guarded]:
        if steps <= 0 or given is FALSE or not self.moves(term):
            return
        if cases := self.cases(term):
            for case, condition in cases:
                yield from self.zeros(case, and_(given, condition), steps - 1)
            return
        ring, top = self.numerator(term)
        for factor, _ in top.factor()[1]:
            degrees = zip(ring.atoms, factor.degrees(), strict=False)
            moving = [atom for atom, degree in degrees if degree > 0 and self.moves(atom)]
            if len(moving) == 1:
                coefficients = list(map(ring.term, coefficients_in(factor, ring.atoms.index(moving[0]))))
                for value, condition in self.polynomial_zeros(coefficients, moving[0]):
                    yield from self._undone(moving[0], value, and_(given, condition), steps)
            elif moving:
                for simpler, condition in self.simpler(ring, factor, moving):
                    yield from self.zeros(simpler, and_(given, condition), steps - 1)

    def _undone(self, atom: Term, value: Term, given: Term, steps: int) -> Iterator[Guarded]:
        if atom is not self.unknown:
            for equation, condition in self.inverted(atom, value):
                yield from self.zeros(equation, and_(given, condition), steps - 1)
        elif given is not FALSE:
            yield value, given

    def cases(self, term: Term) -> list[Guarded]:
        """The term on each branch of its innermost piecewise part with the unknown."""
        for part in subterms(term):
            if part.op in ("abs", "min", "max", "ite") and part.kind != "bool" and self.moves(part):
                first, *others = part.args
                if part.op == "ite":
                    branches = [(others[0], first), (others[1], not_(first))]
                else:
                    branches = [(arg, eq(part, arg)) for arg in ((first, -first) if part.op == "abs" else part.args)]
                return [(swap(term, {part: branch}), condition) for branch, condition in branches]
        return []

    def numerator(self, term: Term) -> tuple[Ring, Polynomial]:
        ring = Ring(atoms(term))
        return ring, ring.fraction(term)[0]

    def polynomial_zeros(self, coefficients: Sequence[Term], atom: Term) -> Iterator[Guarded]:
        """Of a polynomial in the atom, lowest power first, that is linear, quadratic or has two terms."""
        c, *middle, a = coefficients
        if not middle:
            yield -c / a, ne(a, 0)
        elif all(b is ZERO for b in middle):
            for root, condition in _radicals(-c / a, num(len(middle) + 1)):
                yield root, and_(ne(a, 0), condition)
        elif len(middle) == 1:
            b = middle[0]
            discriminant = b**2 - 4 * a * c
            for side in (1, -1):
                yield -b / (2 * a) + side * (build("sqrt", discriminant) / (2 * a)), and_(ne(a, 0), discriminant >= 0)

    def inverted(self, atom: Term, value: Term) -> Iterator[Guarded]:
        """Terms that vanish only where the atom has this value."""
        holders = [arg for arg in atom.args if self.moves(arg)]
        if len(holders) == 1:
            for target, condition in self.preimages(atom, value):
                yield holders[0] - target, condition

    def preimages(self, atom: Term, y: Term) -> list[Guarded]:
        """Values of the one argument with the unknown at which the atom is y."""
        first, last = atom.args[0], atom.args[-1]
        match atom.op:
            case "pow" if self.moves(first):
                return _radicals(y, last)
            case "pow":
                return [(build("log", y) / build("log", first), and_(y > 0, first > 0, ne(first, 1)))]
        return preimages(atom.op, y)[: 1 if is_periodic(atom.op) else None]

    def simpler(self, ring: Ring, factor: Polynomial, moving: Sequence[Term]) -> Iterator[Guarded]:
        """Terms that vanish only where the factor does, and may have the unknown in fewer atoms."""
        for atom in moving:
            parts = coefficients_in(factor, ring.atoms.index(atom))
            if len(parts) != 2:
                continue
            rest, slope = map(ring.term, parts)
            if atom.op == "sqrt" or (atom.op == "pow" and atom.args[1] is ONE / 2):
                yield slope**2 * atom.args[0] - rest**2, slope * rest <= 0
                return
            if atom.op == "sin" and (cosine := build("cos", *atom.args)) in moving:
                top, bottom = ring.fraction(-rest / (slope * cosine))
                if not self.moves(tangent := ring.term(top) / ring.factored(bottom)):
                    yield atom.args[0] - build("atan", tangent), ne(ring.term(bottom), 0)


def _radicals(y: Term, exponent: Term) -> list[Guarded]:
    """The numbers whose power is y."""

    def root(size: Term) -> Term:
        return build("sqrt", size) if exponent is num(2) else size ** (1 / exponent)

    if exponent.op != "num":
        return [(root(y), and_(y > 0, ne(exponent, 0)))]
    found = [(root(y), y >= 0 if exponent.data > 0 else y > 0)]
    if exponent.kind == "int":
        found.append((-root(-y), y < 0) if exponent.data % 2 else (-root(y), y > 0))
    return found
