"""Congruences to a variable modulus, by exhibiting the quotient.

Each `a % m` is `a - m*(a // m)`. With the assumed equations solved for their variables, a number is a
multiple of m if it is m times a polynomial with integer coefficients in integers.
"""

from collections.abc import Iterator
from itertools import islice

from ....spec.language.core.algebra import build, conjuncts, disjuncts, eq, ne, not_, rewrite, swap
from ....spec.language.core.terms import ZERO, Term
from ...kernel.errors import TooLarge
from ...kernel.goals import Goal
from ...kernel.proof import Proof
from ...toolkit.bounds import compares_integers
from ...toolkit.cofactors import combination_of
from ...toolkit.opening import introduced, restated
from ...toolkit.polynomials import Ring, atoms, divisors
from ...toolkit.scheduler import Context
from ...toolkit.scope import Scope
from ...toolkit.solve_for import unit_solutions
from ...toolkit.steps import follows, told
from .congruences import by_division, by_quotient, of_multiple
from .parts import parts_of
from .unfolding.powers import expanded

_MAX_ORDERS = 24


def prove(goal: Goal, context: Context) -> Proof | None:
    opened = introduced(goal)
    scope, decided = Scope.of(opened, context), list[Proof]()

    def branch(formula: Term) -> Term:
        """Of a choice whose condition is known."""
        if formula.op == "ite" and (proof := scope.holds(formula.args[0])):
            decided.append(proof)
            return formula.args[1]
        return formula

    *conditions, claim = disjuncts(branch(opened.conclusion)) or (opened.conclusion,)
    plain = Goal((*map(branch, opened.assumptions), *map(_denied, conditions)), claim)
    congruence = _congruence(claim)
    if congruence is None:
        return None
    equations = [fact for fact in plain.assumptions if fact.op == "eq" and compares_integers(fact)]
    first, second, modulus = congruence
    difference = first - second
    remainders = parts_of((difference, modulus, *equations), "mod")
    needs = dict.fromkeys([modulus, *(part.args[1] for part in remainders)])
    terms = [_without_mod(term) for term in (difference, modulus, *(e.args[0] - e.args[1] for e in equations))]
    for quotient in _quotients(terms[0], terms[1], terms[2:], context):
        proofs = scope.assuming(*plain.assumptions).all_hold(ne(need, 0) for need in needs)
        if proofs is None:
            break
        divisions = [by_division(*part.args) for part in remainders]
        known = (*equations, *(division.goal.conclusion for division in divisions))
        multiple = follows(Goal(known, eq(first, second + modulus * quotient)))
        rule = (
            of_multiple(first, quotient, modulus)
            if ZERO in claim.args
            else by_quotient(first, second, quotient, modulus)
        )
        steps = (
            "Write each `a % m` as `a - m*(a//m)`, and put in the assumed equations.",
            f"Then `{difference}` is `{modulus}` times the integer `{quotient}`.",
        )
        proof = follows(
            opened, *decided, follows(plain.assuming(*opened.assumptions), *proofs, *divisions, multiple, rule)
        )
        return restated(goal, told(proof, "divisibility", *steps))
    context.stuck(f"found no quotient of `{difference}` by `{modulus}`")
    return None


def _denied(term: Term) -> Term:
    return not_(term) if term.op != "and" else build("or", *map(not_, conjuncts(term)))


def _congruence(claim: Term) -> tuple[Term, Term, Term] | None:
    """Two numbers and a modulus, if the claim says that they are congruent."""
    if claim.op == "eq" and compares_integers(claim):
        for left, right in (claim.args, claim.args[::-1]):
            if left.op == "mod" and right is ZERO:
                return left.args[0], ZERO, left.args[1]
            if left.op == right.op == "mod" and left.args[1] is right.args[1]:
                return left.args[0], right.args[0], left.args[1]
    return None


def _without_mod(term: Term) -> Term:
    def rule(part: Term) -> Term | None:
        return part.args[0] - part.args[1] * build("floordiv", *part.args) if part.op == "mod" else None

    return swap(term, {}) if term.height else rewrite(term, rule)


def _quotients(top: Term, bottom: Term, zeros: list[Term], context: Context) -> Iterator[Term]:
    for pair in islice(_solved(top, bottom, zeros), _MAX_ORDERS):
        context.check()
        if (quotient := _quotient(*pair)) is not None:
            yield quotient
    vanishes = eq(bottom, 0)
    found = (
        combination_of(eq(top, 0), [*(eq(zero, 0) for zero in zeros), vanishes], context.forms, context.check)
        if top.free and bottom.free
        else None
    )
    if found and not found.conditions:
        yield from (factor for factor, equation in found.multiples if equation is vanishes and factor.kind == "int")


def _solved(top: Term, bottom: Term, zeros: list[Term]) -> Iterator[tuple[Term, Term]]:
    """The pair, after each way of solving some of the equations for an atom with coefficient 1 or -1."""
    if not zeros:
        yield top, bottom
        return
    zero = expanded(zeros[0])
    for atom, _, value in unit_solutions(zero):
        if atom in atoms(zero) and atom not in atoms(value):
            first, second, *rest = (_put_atom(term, atom, value) for term in (top, bottom, *zeros[1:]))
            yield from _solved(first, second, rest)
    yield from _solved(top, bottom, zeros[1:])


def _put_atom(term: Term, atom: Term, value: Term) -> Term:
    return swap(term, {**{other: other for other in atoms(term)}, atom: value})


def _quotient(top: Term, bottom: Term) -> Term | None:
    ring = Ring(atoms(top, bottom))
    if divisors(top, bottom) or any(atom.kind != "int" for atom in ring.atoms):
        return None
    try:
        above, below = ring.fraction(top)[0], ring.fraction(bottom)[0]
    except TooLarge:
        return None
    if below.is_zero():
        return None
    quotient, remainder = divmod(above, below)
    return ring.term(quotient) if remainder.is_zero() and all(c.q == 1 for c in quotient.coeffs()) else None
