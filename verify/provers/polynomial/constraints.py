"""Reading a problem's constraints, and replacing them by simpler consequences."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from ...toolkit.polynomials import Polynomial, coefficients_in
from ...toolkit.sign_problems import Problem, Sign, variables_of
from ...toolkit.steps import follows
from .arguments import Change
from .certificates import each_derived


class Root(NamedTuple):
    """A variable `r >= 0` with `bottom * r**degree == top` and `bottom > 0`."""

    place: int
    degree: int
    top: Polynomial
    bottom: Polynomial
    equation: Polynomial  # the left side less the right


def tidied(problem: Problem) -> Change:
    """Cancel positive factors, and drop constraints that say nothing new or nothing about the claim."""
    signs: dict[tuple[str, str], Sign] = {}
    for polynomial, relation in problem.constraints:
        if polynomial.is_zero() or polynomial.is_constant():
            continue
        pieces = [Sign(polynomial, relation)]
        if polynomial.total_degree() > 1 and len(polynomial) < 200:
            pieces = _without_positive_factors(problem, polynomial, relation)
        for piece in pieces:
            sign = Sign(piece.polynomial / abs(piece.polynomial.leading_coefficient()), piece.relation)
            signs[sign.key] = sign
    kept = [
        sign
        for (text, relation), sign in signs.items()
        if relation != ">=" or ((text, ">") not in signs and (_is_variable(sign) or not problem.is_evident(sign[0])))
    ]
    for place, _, radicand, *_ in roots_of(problem):
        users = [sign for sign in kept if place in variables_of(sign.polynomial) and not _is_variable(sign)]
        if len(users) == 1 and place not in variables_of(problem.claim.polynomial):  # only its radicand matters
            kept = [sign for sign in kept if place not in variables_of(sign.polynomial)]
            kept += [] if problem.is_evident(radicand) else [Sign(radicand, ">=")]
    reached, count = set(variables_of(problem.claim.polynomial)), -1
    while count != len(reached):
        count = len(reached)
        reached.update(*(own for sign in kept if reached & (own := set(variables_of(sign.polynomial)))))
    kept = [sign for sign in kept if reached.issuperset(variables_of(sign.polynomial))]
    tidy = replace(problem, constraints=tuple(kept))
    return Change(tidy, (), lambda proof: follows(problem.goal, *each_derived(problem, kept), proof))


def _without_positive_factors(problem: Problem, polynomial: Polynomial, relation: str) -> list[Sign]:
    """Consequences of a constraint that are as strong together."""
    rest, more = polynomial, []
    for factor, power in polynomial.factor()[1]:
        for oriented in (factor, -factor):
            if problem.is_evident(oriented, ">=" if relation == ">" else ">") and oriented != polynomial:
                rest /= oriented**power
                more += [Sign(oriented, ">")] if relation == ">" else []
    return more if rest.is_constant() else [Sign(rest, relation), *more]


def _is_variable(sign: Sign) -> bool:
    return len(sign.polynomial) == 1 and sign.polynomial.total_degree() == 1


def roots_of(problem: Problem) -> Iterator[Root]:
    for equation in reversed(problem.equations):
        for place in reversed(variables_of(equation)):
            parts = coefficients_in(equation, place)
            if place in problem.nonnegative and len(parts) > 2 and all(part.is_zero() for part in parts[1:-1]):
                sign = next((sign for sign in (1, -1) if problem.is_evident(sign * parts[-1], ">")), None)
                if sign is not None:
                    yield Root(place, len(parts) - 1, -sign * parts[0], sign * parts[-1], sign * equation)
                    break
