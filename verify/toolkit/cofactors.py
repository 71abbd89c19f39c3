"""Finding the multipliers for the kernel's `identity` rule, by polynomial division."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from ...spec.language.core.algebra import mul, ne
from ...spec.language.core.terms import Term
from ..kernel.errors import TooLarge
from ..kernel.goals import Goal
from ..kernel.normal_form import NormalForms
from ..kernel.polynomials import Polynomial, atoms_in, by_powers, from_flint, to_flint
from ..kernel.proof import Proof
from .polynomials import atoms, divisors

_MAX_ROUNDS = 20
_MAX_WORK = 10**6
_MAX_DEGREE = 200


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
    polynomials = [*(relation.polynomial for relation in relations.values()), target.polynomial]
    for order in _orders([*relations, equation], polynomials, forms) if relations else ():
        *by, rest = (to_flint(polynomial, order) for polynomial in polynomials)
        if (quotients := _quotients(rest, by, check)) is not None:
            used = {other: q for other, q in zip(relations, quotients, strict=True) if not q.is_zero()}
            multiples = tuple(
                (mul(forms.term(from_flint(quotient, order)), target.scale(-1), relations[other].scale(1)), other)
                for other, quotient in used.items()
            )
            numerators = [target, *map(relations.__getitem__, used)]
            return Combination(equation, multiples, _conditions([equation, *used], numerators, forms))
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
    for reciprocal in list(cleared) if polynomial else ():
        factor = _lowest(forms.number(reciprocal.args[1]), forms)
        order = sorted(atoms_in(polynomial) | atoms_in(factor.polynomial))
        rest, divisor = to_flint(polynomial, order), to_flint(factor.polynomial, order)
        while not divisor.is_constant() and (rest % divisor).is_zero():
            rest /= divisor
            for other, power in {reciprocal: 1, **factor.cleared}.items():
                cleared[other] = cleared.get(other, 0) - power
        polynomial = from_flint(rest, order)
    return _Numerator(polynomial, cleared)


def _quotients(rest: Any, by: Sequence[Any], check: Callable[[], None]) -> list[Any] | None:
    quotients = [rest * 0 for _ in by]
    for _ in range(_MAX_ROUNDS):
        before = rest
        for number, divisor in enumerate(by):
            check()
            if len(rest) * len(divisor) > _MAX_WORK or rest.total_degree() > _MAX_DEGREE:
                raise TooLarge("the division is too long")
            quotient, rest = divmod(rest, divisor)
            quotients[number] += quotient
        if rest.is_zero():
            return quotients
        if rest == before:
            break
    return None


def _conditions(equations: Sequence[Term], numerators: Sequence[_Numerator], forms: NormalForms) -> tuple[Term, ...]:
    """That no cleared divisor is zero: in the equations' own words where possible, which are easier to prove."""
    needed = dict.fromkeys(reciprocal.args[1] for numerator in numerators for reciprocal in numerator.cleared)
    written = (ne(divisor, 0) for divisor in divisors(*(side for equation in equations for side in equation.args)))
    chosen = [condition for condition in written if needed and not forms.nonzero([condition]).isdisjoint(needed)]
    covered = forms.nonzero(chosen)
    return (*chosen, *(ne(factor, 0) for factor in needed if factor not in covered))
