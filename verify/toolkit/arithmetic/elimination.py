"""Making facts simpler: solving equations, which also clears denominators, cancelling factors, and rounding."""

from collections.abc import Callable, Iterator, Sequence
from itertools import combinations

from flint import fmpq

from ...kernel.normal_form import NormalForms
from ...kernel.polynomials import UNIT, Polynomial, atoms_in, by_powers, combination, factorised, product
from .facts import (
    Fact,
    Summand,
    by_refuting,
    content,
    degree,
    inequalities,
    is_whole,
    key,
    paired,
    scaled,
    single,
    total,
)
from .products import by_products, linear_columns, refuting

_MAX_ORDERED = 3


class System:
    """Facts that hold together. Each change leaves facts that follow from the earlier ones."""

    def __init__(self, facts: Sequence[Fact], forms: NormalForms, check: Callable[[], None]) -> None:
        self.facts, self._forms, self._check = list(facts), forms, check
        self.unsigned: list[Polynomial] = []  # factors that would cancel if their sign were known
        self._signs: dict[object, Fact | None] = {}

    def solve_one(self, *, constant_only: bool) -> bool:
        """Remove an atom in which an equation is linear, with a coefficient of known sign. False if there is none."""
        for equation, atom, coefficient in sorted(self._solvable(), key=self._cost):
            if not degree(coefficient):
                positive = None
            elif constant_only or not (positive := self._sign(coefficient, "lt", self.facts)):
                continue
            others = [fact for fact in self.facts if fact is not equation] + ([positive] if positive else [])
            self._replace([new for fact in others for new in self._without(atom, fact, equation, positive)])
            return True
        return False

    def cancel(self) -> None:
        """Divide each fact by its factors of known sign."""
        self.unsigned = []
        for fact in sorted(self.facts, key=lambda fact: degree(fact.polynomial)):
            if degree(fact.polynomial) > 1 and fact in self.facts:
                others = [other for other in self.facts if other is not fact]
                if smaller := self._cancelled(fact, others):
                    self._replace([*others, *smaller])

    def sign_atoms(self) -> None:
        """State the sign of each atom in a product, where that is a linear consequence."""
        atoms = {atom for fact in self.facts for monomial in fact.polynomial if monomial[1:] for atom in monomial}
        for polynomial in (single(atom) for atom in sorted(atoms)):
            if sign := self._sign(polynomial, "lt", self.facts) or self._sign(polynomial, "le", self.facts):
                self._replace([*self.facts, sign])

    def orderings(self) -> Iterator[Polynomial]:
        """Differences of the atoms in the largest fact, if they are few and none is negative."""
        largest = max((fact.polynomial for fact in self.facts), key=lambda p: (degree(p), len(p)), default={})
        atoms = [single(atom) for atom in sorted(atoms_in(largest))]
        signs = [self._sign(atom, "le", self.facts) for atom in atoms] if len(atoms) <= _MAX_ORDERED else [None]
        if all(sign and sign.polynomial in atoms for sign in signs):
            for first, second in combinations(atoms, 2):
                if not self._sign(difference := combination([(1, first), (-1, second)]), "le", self.facts):
                    yield difference

    def _replace(self, facts: Sequence[Fact]) -> None:
        self.facts = paired(map(self._rounded, facts))

    def _rounded(self, fact: Fact) -> Fact:
        moving = {monomial: value for monomial, value in fact.polynomial.items() if monomial}
        if fact.op == "eq" or not moving or not is_whole(moving, self._forms):
            return fact
        unit = content(moving.values())
        constant = fact.polynomial.get((), fmpq(0)) / unit
        bound = constant.ceil() - 1 if fact.op == "lt" else constant.floor()
        if bound == constant or (fact.op == "lt" and len(fact.polynomial) == 1):
            return fact
        return Fact(combination([(1 / unit, moving), (bound, UNIT)]), "le", sources=(fact,))

    def _solvable(self) -> Iterator[tuple[Fact, int, Polynomial]]:
        for equation in (fact for fact in self.facts if fact.op == "eq"):
            for atom in sorted(atoms_in(equation.polynomial)):
                if len(rows := by_powers(equation.polynomial, atom)) == 2:
                    yield equation, atom, rows[1]

    def _cost(self, option: tuple[Fact, int, Polynomial]) -> tuple[object, ...]:
        equation, atom, coefficient = option
        term = self._forms.atoms[atom]
        size = abs(coefficient.get((), 0)) if term.kind == "int" else 0  # a larger one forgets a divisibility
        return (
            degree(coefficient) > 0,
            term.op != "div" and degree(coefficient) > 0,
            size,
            -term.depth,
            len(equation.polynomial),
        )

    def _without(self, atom: int, fact: Fact, equation: Fact, positive: Fact | None) -> list[Fact]:
        """The fact's pseudo-remainder by the equation. `positive` is the atom's coefficient there, up to a constant."""
        if atom not in atoms_in(fact.polynomial):
            return [fact]
        coefficient, multiplier = by_powers(equation.polynomial, atom)[1], positive.polynomial if positive else UNIT
        monomial = next(iter(multiplier))
        ratio = multiplier[monomial] / coefficient[monomial]
        found = []
        for part in inequalities(fact):
            while len(rows := by_powers(part.polynomial, atom)) > 1:
                self._check()
                quotient = product(rows[-1], {(atom,) * (len(rows) - 2): -ratio})
                part = total(
                    [Summand((part, positive) if positive else (part,)), Summand((equation,), weight=quotient)]
                )
            found.append(part)
        return found

    def _cancelled(self, fact: Fact, others: Sequence[Fact]) -> list[Fact]:
        factors = factorised(fact.polynomial)[1]
        kept, signs = list[Polynomial](), list[Fact]()
        for factor in factors if len(factors) > 1 else ():
            if sign := self._sign(factor, "lt", others) or (fact.op == "lt" and self._sign(factor, "le", others)):
                signs.append(sign)
            else:
                kept.append(factor)
        if len(kept) > 1:
            self.unsigned += kept
        if not signs:
            return []
        divisor, rest = product(*(sign.polynomial for sign in signs)), product(*kept)
        whole, found = product(divisor, rest), []
        for part in inequalities(fact):
            monomial = next(iter(whole))
            ratio = part.polynomial[monomial] / whole[monomial]
            denial = Fact(scaled(rest, -1 if ratio > 0 else 1), "le" if part.op == "lt" else "lt")
            found.append(by_refuting(denial, [Summand((part,)), Summand((denial, *signs)).times(abs(ratio))]))
        for place, sign in enumerate(signs):  # a factor of what is positive is not zero
            if sign.op == "le":
                denial, (quotient,) = Fact(scaled(sign.polynomial, -1), "le"), found[:1]
                facts = (denial, quotient, *signs[:place], *signs[place + 1 :])
                found.append(by_refuting(denial, [Summand((fact,)), Summand(facts).times(abs(ratio))]))
        return [*found, *signs]

    def _sign(self, polynomial: Polynomial, op: str, facts: Sequence[Fact]) -> Fact | None:
        """That it or its negative is positive, or with `le` at least 0, if that follows easily."""
        polynomial = scaled(polynomial, 1 / content(polynomial.values()))
        sides = polynomial, scaled(polynomial, -1)
        for fact in facts:
            if fact.op == op and fact.polynomial in sides:
                return fact
        size = degree(polynomial)
        facts = [
            fact
            for fact in facts
            if degree(fact.polynomial) <= max(size, 2) and len(fact.polynomial) <= max(6, len(polynomial))
        ]
        memo = key(polynomial), op, frozenset(facts)
        if memo not in self._signs:
            self._signs[memo] = self._derived_sign(sides, op, facts)
        return self._signs[memo]

    def _derived_sign(self, sides: Sequence[Polynomial], op: str, facts: Sequence[Fact]) -> Fact | None:
        denials = [Fact(side, op).denied() for side in sides]
        for denial in denials:
            if summands := refuting(linear_columns([*facts, denial]), self._check):
                return by_refuting(denial, summands)
        for denial in denials if degree(sides[0]) > 1 else ():
            if summands := by_products([*facts, denial], 2, 0, self._check):
                return by_refuting(denial, summands)
        return None
