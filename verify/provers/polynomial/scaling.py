"""Homogeneity: where scaling the variables keeps every sign, a positive variable may be taken to be 1."""

from dataclasses import replace

from flint import fmpz_mat

from ...toolkit.sign_problems import Problem, Sign
from .arguments import Argument


def normalised(problem: Problem) -> tuple[Problem, Argument]:
    steps = []
    while (found := _scalable(problem)) is not None:
        name = problem.ring.context.names()[found]
        claim, *signs = (Sign(p.subs({name: 1}), relation) for p, relation in (problem.claim, *problem.constraints))
        steps.append(f"By homogeneity, take `{problem.ring.atoms[found]} == 1`.")
        problem = replace(problem, claim=claim, constraints=tuple(x for x in signs if not x.polynomial.is_constant()))
    return problem, Argument(tuple(steps))


def _scalable(problem: Problem) -> int | None:
    """A positive variable that has nonzero weight in a grading for which every polynomial is homogeneous."""
    places = problem.variables
    # A weak inequality on the open orthant holds on the closed one too, by continuity.
    is_closure = problem.claim.relation == ">=" and not problem.binding
    differences = {
        tuple(int(powers[k] - polynomial.monomial(0)[k]) for k in places)
        for polynomial, _ in (problem.claim, *(problem.binding if is_closure else problem.constraints))
        for powers in polynomial.monoms()
    }
    if not differences or not places:
        return None
    kernel, count = fmpz_mat(sorted(differences)).nullspace()
    for row, place in reversed(list(enumerate(places))):
        is_positive = problem.is_evident(problem.generator(place), ">") or (is_closure and place in problem.nonnegative)
        if is_positive and any(kernel[row, column] for column in range(count)):
            return place
    return None
