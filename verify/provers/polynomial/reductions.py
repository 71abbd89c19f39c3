"""Ways to replace a claim by claims with one variable fewer. Sample points choose among them."""

from collections.abc import Iterator

from ...toolkit.polynomials import Polynomial, coefficients_in
from ...toolkit.sign_problems import Problem, Sign, variables_of
from ...toolkit.sos.sdp import Array
from .constraints import root_equations
from .sampling import seems_negative

Reduction = tuple[str, list[Problem]]  # a step, and problems that together imply the one at hand

_MAX_RAISED = 700
_MIN_POINTS = 20


def with_low_roots(problem: Problem) -> Problem:
    """Lower the claim's degree in each root with its equation, multiplying only by what is positive."""
    polynomial = problem.claim.polynomial
    for place, degree, equation in root_equations(problem):
        lead, root = coefficients_in(equation, place)[-1], problem.generator(place)
        while (power := polynomial.degrees()[place]) >= degree:
            top = coefficients_in(polynomial, place)[-1]
            polynomial = lead * polynomial - top * root ** (power - degree) * equation
    return problem.showing(polynomial, problem.claim.relation)


def by_coefficients(problem: Problem, points: Array) -> Iterator[Reduction]:
    """A polynomial in a nonnegative variable is not negative if its coefficients are not."""
    polynomial, relation = problem.claim
    for place in problem.nonnegative.intersection(variables_of(polynomial)) if len(points) >= _MIN_POINTS else ():
        parts = coefficients_in(polynomial, place)
        if not any(seems_negative(part, points) for part in parts):
            problems = [problem.showing(part, ">=" if power else relation) for power, part in enumerate(parts)]
            step = f"Take the coefficient of each power of `{problem.ring.atoms[place]}`."
            yield step, [part for part in problems if not part.is_evident(*part.claim)]


def without_a_root(problem: Problem, points: Array) -> Iterator[Reduction]:
    polynomial, last_resorts = problem.claim.polynomial, []
    for place, degree, equation in root_equations(problem) if len(polynomial) <= _MAX_RAISED else ():
        parts, root = coefficients_in(polynomial, place), problem.ring.atoms[place]
        low, *_, lead = coefficients_in(equation, place)
        if len(parts) > 1 and all(part.is_zero() for part in parts[1:-1]):
            step = f"Isolate `{root ** (len(parts) - 1)}` and raise both sides to the power {degree}"
            options, cases = _isolated(problem, parts, degree, -low, lead)
            last_resorts.append((f"{step}, in each case of their signs.", cases))
        elif len(parts) == degree == 3:
            step = f"Multiply by the two complex conjugates in `{root}`"
            options = _conjugates(problem, parts, -low, lead)
        else:
            continue
        for option in options:
            if not any(seems_negative(part.claim.polynomial, points) for part in option):
                yield f"{step}.", option
    yield from last_resorts


def _isolated(
    problem: Problem, parts: list[Polynomial], degree: int, top: Polynomial, bottom: Polynomial
) -> tuple[list[list[Problem]], list[Problem]]:
    """For `a + b*r**j` with `r**degree == top/bottom`: options where a sign is fixed, and cases for when none is."""
    a, b, power, relation = parts[0], parts[-1], len(parts) - 1, problem.claim.relation
    own, other, flip = a**degree * bottom**power, b**degree * top**power, (-1) ** degree
    a_wins = [problem.showing(a), problem.showing(own - flip * other, relation)]
    b_wins = [problem.showing(b), problem.showing(other - flip * own, relation)]
    cases = [] if problem.is_evident(b) else [part.assuming(Sign(-b, ">")) for part in a_wins]
    cases.append(b_wins[1].assuming(Sign(b, ">="), Sign(-a, ">" if relation == ">=" else ">=")))
    return [a_wins, b_wins], cases


def _conjugates(problem: Problem, parts: list[Polynomial], top: Polynomial, bottom: Polynomial) -> list[list[Problem]]:
    """`x**3 + y**3 + z**3 - 3*x*y*z` is `x + y + z` times a sum of squares that vanishes only if `x == y == z`."""
    a, b, c = parts
    norm = a**3 * bottom**2 + (b**3 - 3 * a * b * c) * top * bottom + c**3 * top**2
    return [[problem.showing(part), problem.showing(norm, problem.claim.relation)] for part in parts]
