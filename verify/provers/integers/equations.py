"""Polynomial equations in integers: a fact that lists their solutions is found, and z3 does the rest."""

from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from itertools import product
from math import isqrt, lcm
from operator import itemgetter

from flint import fmpq_mat, fmpz

from ....spec.language.core.algebra import and_, eq, ne, or_
from ....spec.language.core.terms import TRUE, Term
from ...kernel.errors import TooLarge
from ...kernel.goals import Goal
from ...kernel.proof import Proof
from ...toolkit.budget import isolated
from ...toolkit.deferred import deferred
from ...toolkit.opening import introduced, restated
from ...toolkit.polynomials import Polynomial, Ring, atoms, divisors, to_fraction
from ...toolkit.scheduler import Context
from ...toolkit.scope import by_solver
from ...toolkit.sequents import conditional, hence
from ...toolkit.steps import any_values, follows, told
from .parts import parts_of
from .solution_laws import by_descent, by_divisors, divisors_of, factorisations

_PRIME_POWERS = sorted(((p, p**k) for p in range(2, 100) if fmpz(p).is_prime() for k in range(1, 5)), key=itemgetter(1))
_MAX_POINTS = 20_000
_MAX_CONSTANT = 10**10
_MAX_DIVISORS = 200


def prove(goal: Goal, context: Context) -> Proof | None:
    plain = introduced(goal)
    listings: dict[Proof, str] = {}
    for difference in _differences(plain):
        found = _equation(difference)
        if found is None:
            continue
        ring, polynomial, domain = found
        solutions = _only_zero(ring, polynomial, context) or _by_factors(ring, polynomial, context)
        if solutions is None:
            _suggest_pell(ring, polynomial, context)
        else:
            listings[_listing(and_(domain, eq(difference, 0)), eq(ring.term(polynomial), 0), solutions[0])] = solutions[
                1
            ]
    facts = sorted(listings, key=lambda fact: fact.goal.conclusion.size)
    for count in range(1, len(facts) + 1):  # a long list of solutions is derived only if the short ones are not enough
        informed = plain.assuming(*(fact.goal.conclusion for fact in facts[:count]))
        if proof := by_solver(informed, context, 1 if count == len(facts) else 0.1):
            whole = follows(plain, *facts[:count], proof)
            return restated(goal, told(whole, "integer solutions", *map(listings.__getitem__, facts[:count])))
    context.stuck("neither descent nor factoring settles its equations")
    return None


def _listing(equation: Term, cleared: Term, solutions: Proof) -> Proof:
    return conditional(hence(solutions.goal.conclusion, follows(Goal((equation,), cleared)), solutions))


def _differences(goal: Goal) -> list[Term]:
    equations = [part for part in parts_of(goal.terms, "eq") if part.args[0].kind != "bool" and not part.args[0].shape]
    found = [part.args[0] - part.args[1] for part in equations] + [part.args[0] for part in parts_of(goal.terms, "abs")]
    return list(dict.fromkeys(found))


def _equation(difference: Term) -> tuple[Ring, Polynomial, Term] | None:
    """A polynomial over the integers that is zero where `difference` is, and the condition for that."""
    ring = Ring(atoms(difference))
    try:
        polynomial = ring.fraction(difference)[0]
    except TooLarge:
        return None
    for place, atom in enumerate(ring.atoms):
        degree = _root_degree(atom)
        if degree:
            relation = ring.generators[atom] ** degree - ring.constant(atom.args[0].data)
            polynomial = polynomial.resultant(relation, place) if polynomial.degrees()[place] > 0 else polynomial
        elif atom.kind != "int":
            return None
    if polynomial.total_degree() < 2:
        return None
    polynomial *= lcm(*(int(coefficient.q) for coefficient in polynomial.coeffs()))
    return ring, polynomial, and_(TRUE, *(ne(divisor, 0) for divisor in divisors(difference)))


def _root_degree(atom: Term) -> int:
    """2 for `sqrt(2)` and 3 for `5**(1/3)`; 0 for what is not a root of a positive rational."""
    if atom.op not in ("sqrt", "pow") or any(arg.op != "num" for arg in atom.args) or atom.args[0].data <= 0:
        return 0
    exponent = Fraction(1, 2) if atom.op == "sqrt" else atom.args[1].data
    return exponent.denominator if exponent.numerator == 1 and exponent.denominator <= 12 else 0


def _present(polynomial: Polynomial) -> list[int]:
    return [place for place, degree in enumerate(polynomial.degrees()) if degree > 0]


def _only_zero(ring: Ring, polynomial: Polynomial, context: Context) -> tuple[Proof, str] | None:
    """A homogeneous equation may have no solution but zero. A product of forms in two unknowns is taken apart."""
    if len({sum(powers) for powers in polynomial.monoms()}) > 1:
        return None
    places, form = _present(polynomial), ring.term(polynomial)
    unknowns = [ring.atoms[place] for place in places]
    factors = [factor for factor, _ in polynomial.factor()[1]] if len(places) == 2 else [polynomial]
    found = []
    for factor in (factor * lcm(*(int(c.q) for c in factor.coeffs())) for factor in factors):
        if factor.total_degree() < 2 or (obstacle := _obstacle(factor, places, context)) is None:
            return None
        found.append((ring.term(factor), *obstacle))
    goal = Goal((eq(form, 0),), and_(*(eq(x, 0) for x in unknowns)))

    def derive() -> Proof:
        some = any_values(goal.showing(or_(*(eq(factor, 0) for factor, _, _ in found))), *unknowns)
        return follows(goal, some, *(by_descent(factor, unknowns, p, m, context) for factor, p, m in found))

    reasons = (f"Modulo {m}, `{factor}` is zero only if {prime} divides every unknown." for factor, prime, m in found)
    return deferred(goal, derive), " ".join(
        reasons
    ) + f" Dividing gives a smaller solution, so by descent `{goal.conclusion}`."


def _obstacle(form: Polynomial, places: list[int], context: Context) -> tuple[int, int] | None:
    """A prime, and a power of it modulo which the form is zero only where the prime divides every unknown."""
    monomials = [(int(c), [int(powers[place]) for place in places]) for powers, c in form.terms()]
    for prime, modulus in _PRIME_POWERS:
        context.check()
        if modulus ** len(places) <= _MAX_POINTS and all(
            _value(monomials, point) % modulus
            for point in product(range(modulus), repeat=len(places))
            if any(x % prime for x in point)
        ):
            return prime, modulus
    return None


def _value(monomials: list[tuple[int, list[int]]], point: tuple[int, ...]) -> int:
    total = 0
    for coefficient, powers in monomials:
        for x, power in zip(point, powers, strict=True):
            coefficient *= x**power
        total += coefficient
    return total


def _constants(ring: Ring, polynomial: Polynomial) -> Iterator[Fraction]:
    """Constants whose removal may leave a product: the value at the origin, and at the centre of a conic."""
    origin, places = [0] * len(ring.atoms), _present(polynomial)
    yield to_fraction(polynomial(*origin))
    if polynomial.total_degree() == 2:
        slopes = [polynomial.derivative(place) for place in places]
        hessian = fmpq_mat([[slope.derivative(place)(*origin) for place in places] for slope in slopes])
        if hessian.det():
            centre = dict(
                zip(places, hessian.solve(fmpq_mat([[-slope(*origin)] for slope in slopes])).entries(), strict=True)
            )
            yield to_fraction(polynomial(*(centre.get(place, 0) for place in range(len(origin)))))


def _by_factors(ring: Ring, polynomial: Polynomial, context: Context) -> tuple[Proof, str] | None:
    """If the equation says that a product of integers is a constant, each factor is one of its divisors."""
    for constant in _constants(ring, polynomial):
        factors = (polynomial - ring.constant(constant)).factor()[1]
        if not constant or sum(int(count) for _, count in factors) < 2:
            continue
        first = min((factor for factor, _ in factors), key=lambda factor: factor.total_degree())
        pair = [first, (polynomial - ring.constant(constant)) / first]
        scales = [lcm(*(int(coefficient.q) for coefficient in part.coeffs())) for part in pair]
        scales[1] *= constant.denominator
        left, right = (ring.term(part * scale) for part, scale in zip(pair, scales, strict=True))
        target = int(-constant * scales[0] * scales[1])
        if abs(target) > _MAX_CONSTANT:
            continue
        if len(divisors_of(target)) <= _MAX_DIVISORS:
            goal = Goal((eq(ring.term(polynomial), 0),), factorisations(left, right, target))
            proof = deferred(goal, partial(_as_product, goal, left, right, target, context))
            return proof, f"The equation says `{eq(left * right, target)}`, so `{left}` is a divisor of {target}."
    return None


def _as_product(goal: Goal, left: Term, right: Term, target: int, context: Context) -> Proof:
    return follows(goal, follows(goal.showing(eq(left * right, target))), by_divisors(left, right, target, context))


def _suggest_pell(ring: Ring, polynomial: Polynomial, context: Context) -> None:
    """Offer solutions of a*x**2 + b*y**2 + c = 0, which may be far too large for a search to meet."""
    places = _present(polynomial)
    coefficients = {tuple(int(powers[place]) for place in places): int(c) for powers, c in polynomial.terms()}
    if set(coefficients) != {(2, 0), (0, 2), (0, 0)}:
        return
    a, b, c = (coefficients[powers] for powers in ((2, 0), (0, 2), (0, 0)))
    if a * b > 0 or isqrt(-a * b) ** 2 == -a * b:
        return
    from sympy.solvers.diophantine.diophantine import diop_DN

    def solve() -> list[list[tuple[int, int]]]:
        return [[(int(x), int(y)) for x, y in diop_DN(-a * b, norm)] for norm in (1, -a * c)]

    found = isolated(solve, context.left)
    if found is None:
        context.wants_more_time = True
        return
    ((u, v),), solutions = found
    for _ in range(24):  # each solution times the unit is another
        for x, y in solutions:
            for signs in product((1, -1), repeat=2) if x % a == 0 else ():
                values = (signs[0] * abs(x // a), signs[1] * abs(y))
                context.suggest(
                    {ring.atoms[place]: Fraction(value) for place, value in zip(places, values, strict=True)}, "sympy"
                )
        solutions = [(x * u - a * b * y * v, x * v + y * u) for x, y in solutions]
