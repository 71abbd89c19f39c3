"""Proofs of a problem's goal, from the identities that the search has found."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from flint import fmpq

from ....spec.language.core.algebra import mul, not_
from ....spec.language.core.terms import FALSE, Term
from ...kernel.goals import Goal
from ...kernel.proof import Proof
from ...toolkit.polynomials import Polynomial, to_fraction
from ...toolkit.sign_problems import Problem, Sign, variables_of
from ...toolkit.signs import Product, cancelling
from ...toolkit.steps import follows, instance
from .arguments import in_turn


class Multiple(NamedTuple):
    """`weight * root**2` times the polynomials of the signs."""

    signs: Sequence[Sign]
    weight: fmpq | int = 1
    root: Polynomial | None = None


def by_multiples(
    problem: Problem, multiples: Sequence[Multiple], proofs: Sequence[Proof] = (), modulo: Sequence[Polynomial] = ()
) -> Proof:
    """The multiples add up to zero, modulo some of the equations. Among their signs is the denial of the claim.

    A sign that is not a constraint, and that none of the `proofs` shows, must be one that `derived` finds.
    """
    ring, goal = problem.ring, problem.goal
    products: list[Product] = [
        (to_fraction(fmpq(weight)), 1 if root is None else ring.term(root), [problem.formula(x) for x in signs])
        for signs, weight, root in multiples
    ]
    needs = [sign for multiple in multiples for sign in multiple.signs]
    for equation, quotient in _quotients(problem, multiples, modulo):
        needs.append(Sign(equation, "=="))
        products.append((ring.term(-quotient), 1, [problem.formula(needs[-1])]))
    denial = not_(goal.conclusion)
    known = {*goal.assumptions, denial, *(proof.goal.conclusion for proof in proofs)}
    missing = {fact: sign for sign in needs if (fact := problem.formula(sign)) not in known}
    premises = [*proofs, *(derived(problem, sign) for sign in missing.values())]
    is_indirect = any(denial in proof.goal.assumptions for proof in proofs)
    step = cancelling(goal.conclusion, products)
    return follows(goal, follows(goal.assuming(denial) if is_indirect else goal, *premises, step))


def _quotients(
    problem: Problem, multiples: Sequence[Multiple], equations: Sequence[Polynomial]
) -> Iterator[tuple[Polynomial, Polynomial]]:
    rest, before = problem.ring.constant(0), None
    for signs, weight, root in multiples if equations else ():
        part = weight * (problem.ring.one if root is None else root * root)
        for sign in signs:
            part *= sign.polynomial
        rest += part
    while rest != before:
        before = rest
        for equation in equations:
            quotient, rest = divmod(rest, equation)
            if not quotient.is_zero():
                yield equation, quotient


def derived(problem: Problem, sign: Sign) -> Proof:
    """A sign that is evident, or that one constraint gives: less positive factors, or less evident terms."""
    problem = problem.showing(*sign)
    goal, (polynomial, relation), denial = problem.goal, sign, sign.denied
    if goal.conclusion in goal.assumptions or FALSE in goal.assumptions:
        return follows(goal)
    if relation == "==":
        return follows(goal, *(derived(problem, Sign(side, ">=")) for side in (polynomial, -polynomial)))
    multiples = [] if polynomial.is_zero() else list(_multiples_of(problem, sign))
    for cofactor, own, modulo in multiples:
        if cofactor.is_constant() and cofactor.leading_coefficient() > 0:
            return by_multiples(problem, [Multiple([denial], cofactor.leading_coefficient()), *own], (), modulo)
    if problem.is_evident(polynomial, relation):
        return _evident(problem)
    for cofactor, own, modulo in multiples:
        if problem.is_evident(cofactor, ">"):
            return by_multiples(problem, [Multiple([denial, Sign(cofactor, ">")]), *own], (), modulo)
    for equation in problem.equations:
        for rest in (Sign(polynomial + equation, relation), Sign(polynomial - equation, relation)):
            if problem.is_evident(*rest):
                return by_multiples(problem, [Multiple([denial]), Multiple([rest])], (), [equation])
    return follows(goal)


def each_derived(problem: Problem, signs: Iterable[Sign]) -> list[Proof]:
    """Proofs of those that are not constraints already."""
    return [derived(problem, sign) for sign in signs if sign not in problem.constraints]


def _multiples_of(problem: Problem, sign: Sign) -> Iterator[tuple[Polynomial, list[Multiple], list[Polynomial]]]:
    """For each strong enough constraint that the sign's polynomial divides: the cofactor, and how to use it."""
    for constraint in problem.constraints:
        if not constraint.polynomial.is_zero() and (constraint.relation == ">" or sign.relation == ">="):
            cofactor, rest = divmod(constraint.polynomial, sign.polynomial)
            if rest.is_zero() and constraint.relation == "==":
                yield from ((side, [], [constraint.polynomial]) for side in (cofactor, -cofactor))
            elif rest.is_zero():
                yield cofactor, [Multiple([constraint])], []


def _evident(problem: Problem) -> Proof:
    """No monomial is negative and, for `>`, a few of them cannot all vanish."""
    polynomial, relation = problem.claim
    if relation == ">=":
        return _by_monomials(problem, polynomial, [])
    few: dict[frozenset[int], tuple[tuple[int, ...], fmpq]] = {}
    for powers, value in polynomial.terms():
        few.setdefault(frozenset(k for k, power in enumerate(powers) if power), (powers, value))
    least = problem.ring.context.from_dict(dict(few[own] for own in few if not any(other < own for other in few)))
    positive = _not_all_zero(problem.showing(least, ">"), {}, [])
    return positive if least == polynomial else _by_monomials(problem, polynomial - least, [positive])


def _by_monomials(problem: Problem, polynomial: Polynomial, others: Sequence[Proof]) -> Proof:
    """The claim's polynomial is this one, of which no monomial is negative, plus those that the proofs are about."""
    goal, ring = problem.goal, problem.ring
    places = problem.nonnegative.intersection(variables_of(polynomial))
    signs = {k: Sign(problem.generator(k), ">=") for k in places}
    facts = {k: problem.formula(sign) for k, sign in signs.items()}
    products: list[Product] = [(1, 1, [x]) for x in (not_(goal.conclusion), *(x.goal.conclusion for x in others))]
    for powers, value in polynomial.terms():
        used = [(k, int(power)) for k, power in enumerate(powers) if power]
        root = mul(*(ring.power(k, power // 2) for k, power in used if power > 1))
        products.append((to_fraction(value), root, [facts[k] for k, power in used if power % 2]))
    return follows(goal, *each_derived(problem, signs.values()), *others, cancelling(goal.conclusion, products))


def _not_all_zero(problem: Problem, nonzero: Mapping[int, Sign], zero: Sequence[Polynomial]) -> Proof:
    """Decide the variables one by one, until a monomial is positive or a strict constraint reads `0 < 0`."""
    polynomial, vanishing = problem.claim.polynomial, variables_of(*zero)

    def alive(polynomial: Polynomial) -> list[tuple[tuple[int, ...], fmpq]]:
        return [(powers, value) for powers, value in polynomial.terms() if not any(powers[k] for k in vanishing)]

    for constraint in problem.constraints:
        if constraint.relation == ">" and not alive(constraint.polynomial):
            return by_multiples(problem, [Multiple([constraint])], (), zero)
    powers, value = alive(polynomial)[0]
    place = next((k for k, power in enumerate(powers) if power and k not in nonzero), None)
    if place is None:
        monomial = Sign(problem.ring.context.from_dict({powers: value}), ">")
        factors = [nonzero[k] for k, power in enumerate(powers) for _ in range(power)]
        positive = by_multiples(problem.showing(*monomial), [Multiple([monomial.denied]), Multiple(factors, value)])
        return _by_monomials(problem, polynomial - monomial.polynomial, [positive])
    variable, goal, cases = problem.generator(place), problem.goal, []
    if problem.is_assumed(variable, ">"):
        return _not_all_zero(problem, {**nonzero, place: Sign(variable, ">")}, zero)
    for sign in [Sign(variable, ">"), Sign(-variable, ">")][: 1 if place in problem.nonnegative else 2]:
        cases.append(_not_all_zero(problem.assuming(sign), {**nonzero, place: sign}, zero))
        problem = problem.assuming(sign.denied)
    return in_turn(goal, [*cases, _not_all_zero(problem, nonzero, [*zero, variable])])


def pulled_back(problem: Problem, other: Problem, values: Sequence[Polynomial], proof: Proof) -> Proof:
    """From a proof of `other`, whose claim at these values of its variables is a positive multiple of this one.

    Its constraints must then be ones that `derived` finds.
    """
    ring = problem.ring
    needs = [Sign(p.compose(*values, ctx=ring.context), relation) for p, relation in other.constraints]
    terms: dict[Term, Term] = {other.ring.atoms[k]: ring.term(values[k]) for k in other.variables}
    goal = Goal(tuple(map(problem.formula, needs)), problem.goal.conclusion)
    if not (proof := instance(proof, terms)).goal.covers(goal):
        proof = Proof(goal, "normal_form", (), (proof,))
    return follows(problem.goal, *each_derived(problem, needs), proof)
