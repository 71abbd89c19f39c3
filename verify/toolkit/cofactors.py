"""Finding the multipliers for the kernel's `identity` rule, by polynomial division."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from ...spec.language.core.algebra import mul, ne
from ...spec.language.core.terms import Term
from ..kernel.goals import Goal
from ..kernel.normal_form import NormalForms
from ..kernel.polynomials import Polynomial, atoms_in, by_powers, from_flint, to_flint
from ..kernel.proof import Proof
from .division import by_division, by_elimination, without
from .polynomials import atoms, divisors


class Combination(NamedTuple):
    """`equation` is a sum of multiples of other equations, wherever the `conditions` hold."""

    equation: Term
    multiples: tuple[tuple[Term, Term], ...]  # (multiplier, equation)
    conditions: tuple[Term, ...]  # that divisors are not zero

    @property
    def proof(self) -> Proof:
        """Its goal assumes the equations used and the conditions."""
        goal = Goal((*(equation for _, equation in self.multiples), *self.conditions), self.equation)
        return Proof(goal, "identity", self.multiples) if self.equation.op == "eq" else Proof(goal, "cut")


class _Numerator(NamedTuple):
    polynomial: Polynomial
    cleared: dict[Term, int]  # for each `1/p`, the power of p by which the number was multiplied

    def scale(self, direction: int) -> Term:
        """What the number was multiplied by, or with -1 the reciprocal of that."""
        powers = ((reciprocal, direction * power) for reciprocal, power in self.cleared.items())
        return mul(*(reciprocal.args[1] ** k if k > 0 else reciprocal**-k for reciprocal, k in powers))


def combination_of(
    equation: Term, others: Sequence[Term], forms: NormalForms, check: Callable[[], None] = lambda: None
) -> Combination | None:
    """Write one equation between numbers in terms of others, if division finds a way. Raises `TooLarge`."""
    target = _numerator(forms.margin(equation), forms)
    if not target.polynomial:
        return Combination(equation, (), _conditions([equation], [target], forms))
    relations = {other: top for other in others if (top := _lowest(forms.margin(other), forms)).polynomial}
    if not relations:
        return None

    def combination(quotients: Sequence[Any], order: Sequence[int], target: _Numerator) -> Combination:
        used = {other: q for other, q in zip(relations, quotients, strict=True) if not q.is_zero()}
        multiples = tuple(
            (mul(forms.term(from_flint(quotient, order)), target.scale(-1), relations[other].scale(1)), other)
            for other, quotient in used.items()
        )
        numerators = [target, *map(relations.__getitem__, used)]
        return Combination(equation, multiples, _conditions([equation, *used], numerators, forms))

    polynomials = [top.polynomial for top in (target, *relations.values())]
    for order in _orders([*relations, equation], polynomials, forms):
        rest, *by = (to_flint(polynomial, order) for polynomial in polynomials)
        if (quotients := by_division(rest, by, check)) is not None:
            return combination(quotients, order, target)
    units = _numerators_of([x for top in (target, *relations.values()) for x in top.cleared], forms)
    order = tuple(sorted(set().union(*map(atoms_in, (*polynomials, *(unit.polynomial for unit in units.values()))))))
    rest, *by = (to_flint(polynomial, order) for polynomial in polynomials)
    if found := by_elimination(rest, by, [to_flint(unit.polynomial, order) for unit in units.values()], check):
        return combination(found[0], order, target._replace(cleared=_times(target.cleared, units, found[1])))
    return None


def _orders(equations: Sequence[Term], polynomials: Sequence[Polynomial], forms: NormalForms) -> list[tuple[int, ...]]:
    """Orders of the atoms worth trying: outer roots first, then what the equations seem to solve for."""
    counts = Counter(atom for polynomial in polynomials for monomial in polynomial for atom in monomial)
    parts = atoms(*(side for equation in equations for side in equation.args))
    written = [atom for part in parts for atom in sorted(atoms_in(forms.number(part))) if atom in counts]
    written = list(dict.fromkeys([*written, *counts]))
    depths = {atom: 0 if forms.atoms[atom].op == "var" else -forms.atoms[atom].depth for atom in counts}
    orders = written, written[::-1], sorted(written, key=counts.__getitem__)
    return list(dict.fromkeys(tuple(sorted(order, key=depths.__getitem__)) for order in orders))


def _numerator(polynomial: Polynomial, forms: NormalForms) -> _Numerator:
    cleared: dict[Term, int] = {}
    while reciprocals := forms.reciprocals(polynomial):
        (place,) = atoms_in(forms.number(reciprocals[0]))
        cleared[reciprocals[0]] = len(by_powers(polynomial, place)) - 1
        polynomial = forms.cleared(polynomial, reciprocals[0])
    return _Numerator(polynomial, cleared)


def _lowest(number: Polynomial, forms: NormalForms) -> _Numerator:
    """The numerator in lowest terms: a divisor that is left in it would keep it from dividing anything."""
    polynomial, cleared = _numerator(number, forms)
    if not (polynomial and cleared):
        return _Numerator(polynomial, cleared)
    units = _numerators_of(list(cleared), forms)
    order = sorted(atoms_in(polynomial).union(*(atoms_in(unit.polynomial) for unit in units.values())))
    rest, powers = without(to_flint(polynomial, order), [to_flint(unit.polynomial, order) for unit in units.values()])
    return _Numerator(from_flint(rest, order), _times(cleared, units, [-power for power in powers]))


def _numerators_of(reciprocals: Sequence[Term], forms: NormalForms) -> dict[Term, _Numerator]:
    """For each `1/p`, the numerator of p."""
    return {reciprocal: _lowest(forms.number(reciprocal.args[1]), forms) for reciprocal in dict.fromkeys(reciprocals)}


def _times(cleared: dict[Term, int], units: dict[Term, _Numerator], powers: Sequence[int]) -> dict[Term, int]:
    """What has been cleared once the numerator is also multiplied by these powers of the divisors' numerators."""
    total = dict(cleared)
    for (reciprocal, unit), power in zip(units.items(), powers, strict=True):
        for other, times in {reciprocal: 1, **unit.cleared}.items() if power else ():
            total[other] = total.get(other, 0) + power * times
    return total


def _conditions(equations: Sequence[Term], numerators: Sequence[_Numerator], forms: NormalForms) -> tuple[Term, ...]:
    """That no cleared divisor is zero: in the equations' own words where possible, which are easier to prove."""
    needed = dict.fromkeys(reciprocal.args[1] for numerator in numerators for reciprocal in numerator.cleared)
    written = (ne(divisor, 0) for divisor in divisors(*(side for equation in equations for side in equation.args)))
    chosen = [condition for condition in written if needed and not forms.nonzero([condition]).isdisjoint(needed)]
    covered = forms.nonzero(chosen)
    return (*chosen, *(ne(factor, 0) for factor in needed if factor not in covered))
