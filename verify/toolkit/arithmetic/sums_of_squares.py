"""Refuting facts by semidefinite programming, the last resort."""

from collections.abc import Callable, Sequence

from ...kernel.normal_form import NormalForms
from ...kernel.polynomials import UNIT, atoms_in, combination, from_flint, product, to_flint
from ..division import by_division
from ..polynomials import Ring
from ..sign_problems import Problem, Sign
from ..squares import sum_of_squares
from .facts import Fact, Summand, degree, scaled

_RELATIONS = {"lt": ">", "le": ">=", "eq": "=="}


def by_squares(facts: Sequence[Fact], forms: NormalForms, check: Callable[[], None]) -> list[Summand]:
    """Write the negative of something positive as squares times products of the facts, modulo the equations."""
    atoms = sorted(set().union(*(atoms_in(fact.polynomial) for fact in facts)))
    ring = Ring(forms.atoms[atom] for atom in atoms)
    signs = {fact: Sign(to_flint(fact.polynomial, atoms), _RELATIONS[fact.op]) for fact in facts}
    strict = sorted((f for f in facts if f.op == "lt"), key=lambda f: (degree(f.polynomial), len(f.polynomial)))
    largest = tuple(strict[-1:])
    for positive, slack in dict.fromkeys([(largest, 0), ((), 0), (largest * 2, 0), (largest, 2)]) if atoms else ():
        others = [fact for fact in facts if (fact,) != positive or slack]
        target = -to_flint(product(*(fact.polynomial for fact in positive)), atoms)
        problem = Problem(ring, Sign(target, ">="), tuple(signs[fact] for fact in others))
        if (found := sum_of_squares(problem, target, slack, check)) is None:
            continue
        summands = [Summand(positive)]
        for weight, places, root in found:
            summands.append(Summand(tuple(others[k] for k in places), from_flint(root, atoms), scaled(UNIT, weight)))
        rest = -to_flint(combination((1, summand.polynomial) for summand in summands), atoms)
        if (quotients := by_division(rest, problem.equations, check)) is not None:
            multiples = zip((fact for fact in others if fact.op == "eq"), quotients, strict=True)
            return summands + [Summand((fact,), weight=from_flint(quotient, atoms)) for fact, quotient in multiples]
    return []
