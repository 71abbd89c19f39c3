"""Homogeneity: where scaling the variables keeps every sign, a positive variable may be taken to be 1."""

from dataclasses import replace

from flint import fmpz_mat

from ....spec.language.core.algebra import substitute
from ...kernel.proof import Proof
from ...toolkit.sign_problems import Problem, Sign
from ...toolkit.signs import rescaled
from ...toolkit.steps import follows, instance
from .arguments import Change
from .certificates import derived


def grading(problem: Problem) -> tuple[int, dict[int, int]] | None:
    """Whole weights for which every polynomial is homogeneous, and a nonnegative variable whose weight is 1."""
    places = problem.variables
    differences = {
        tuple(int(powers[k] - polynomial.monomial(0)[k]) for k in places)
        for polynomial, _ in (problem.claim, *problem.constraints)
        for powers in polynomial.monoms()
    }
    if not differences or not places:
        return None
    kernel, count = fmpz_mat(sorted(differences)).nullspace()
    for row in sorted(
        range(len(places)), key=lambda k: (not problem.is_evident(problem.generator(places[k]), ">"), -k)
    ):
        for column in range(count) if places[row] in problem.nonnegative else ():
            weights = [int(kernel[k, column]) for k in range(len(places))]
            if weights[row] and not any(weight % weights[row] for weight in weights):
                return places[row], {
                    place: weight // weights[row] for place, weight in zip(places, weights, strict=True)
                }
    return None


def normalised(problem: Problem, place: int, weights: dict[int, int]) -> Change:
    """Take the variable, which must be evidently positive, to be 1."""
    atoms, name = problem.ring.atoms, problem.ring.context.names()[place]
    pairs = [
        (sign, Sign(sign.polynomial.subs({name: 1}), sign.relation)) for sign in (problem.claim, *problem.constraints)
    ]
    kept = [(old, new) for old, new in pairs[1:] if not new.polynomial.is_constant()]

    def back(proof: Proof) -> Proof:
        positive = derived(problem, Sign(problem.generator(place), ">"))
        values = {atoms[k]: atoms[k] * atoms[place] ** -weight for k, weight in weights.items() if k != place}
        links = []
        for old, new in (pairs[0], *kept):
            degree = sum(weight * int(old.polynomial.monomial(0)[k]) for k, weight in weights.items())
            up, down = ([positive.goal.conclusion] * max(0, k) for k in (degree, -degree))
            before, after = problem.formula(old), substitute(problem.formula(new), values)
            sides = (after, before, up, down) if old is problem.claim else (before, after, down, up)
            links.append(rescaled(*sides, guards=[positive.goal.conclusion]))
        return follows(problem.goal, positive, *links, instance(proof, values))

    changed = replace(problem, claim=pairs[0][1], constraints=tuple(new for _, new in kept))
    return Change(changed, (f"By homogeneity, take `{atoms[place]} == 1`.",), back)
