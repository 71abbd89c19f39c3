"""Positivstellensatz certificates: a multiple of the claim is a sum of squares times products of constraints.

The toolkit proposes, and `is_certificate` checks the result in exact arithmetic.
"""

from collections.abc import Callable, Sequence

from ....spec.language.core.algebra import add, mul
from ...toolkit.polynomials import Polynomial, to_fraction
from ...toolkit.sign_problems import Problem, variables_of
from ...toolkit.squares import Summand, is_form, remainder, sum_of_squares
from .arguments import Argument

_PRINTED_SIZE = 160


def by_squares(problem: Problem, check: Callable[[], None], level: int) -> Argument | None:
    """Level 0 has the claim's own degree. Higher ones multiply the claim, or allow cancelling higher terms."""
    plan = _plan(problem, level)
    if plan is None:
        return None
    multiplier, slack = plan
    summands = sum_of_squares(problem, problem.claim.polynomial * multiplier, slack, check)
    if summands is None or not is_certificate(problem, multiplier, summands):
        return None
    ring = problem.ring
    parts = [
        mul(to_fraction(c), *(ring.term(problem.constraints[k].polynomial) for k in factors), ring.term(root) ** 2)
        for c, factors, root in summands[:_PRINTED_SIZE]
    ]
    total = add(*parts)
    is_short = total.size <= _PRINTED_SIZE and len(repr(total)) <= 3 * _PRINTED_SIZE
    text = f"`{total}`" if is_short else f"a sum of {len(summands)} squares times products of constraints"
    times = "" if multiplier.is_one() else f" times {problem.quote(multiplier)}"
    given = " where the equations hold" * bool(problem.equations)
    claim = problem.quote(problem.claim.polynomial)
    return Argument(
        (f"The claim is about the sign of {claim}. That{times} equals {text}{given}, as exact arithmetic confirms.",)
    )


def is_certificate(problem: Problem, multiplier: Polynomial, summands: Sequence[Summand]) -> bool:
    claim, relation = problem.claim
    rest, surely_positive = claim * multiplier, claim * 0
    for coefficient, factors, root in summands:
        signs = [problem.constraints[k] for k in factors]
        if coefficient < 0:
            return False
        term = coefficient * root * root
        evident = coefficient * root * root if len(root) == 1 else claim * 0
        for sign in signs:
            term *= sign.polynomial
            evident *= 1 if sign.relation == ">" else sign.polynomial if problem.is_evident(sign.polynomial) else 0
        rest, surely_positive = rest - term, surely_positive + evident
    if not remainder(problem, rest).is_zero() or not problem.is_evident(multiplier):
        return False
    if relation == ">":
        return problem.is_evident(surely_positive, ">")
    # A multiplier may vanish only at the origin, where a form of positive degree does too.
    return problem.is_evident(multiplier, ">") or (_vanishes_only_with(multiplier, claim))


def _vanishes_only_with(multiplier: Polynomial, claim: Polynomial) -> bool:
    """Whether the claim is 0 wherever all the monomials of the multiplier are."""
    alone = [places[0] for k in multiplier.monoms() if len(places := [x for x, power in enumerate(k) if power]) == 1]
    return all(any(powers[place] for place in alone) for powers in claim.monoms())


def _plan(problem: Problem, level: int) -> tuple[Polynomial, int] | None:
    """A multiplier, and by how much the degree of the summands may exceed that of the product."""
    one, claim = problem.ring.one, problem.claim.polynomial
    forms = all(map(is_form, (claim, *(sign.polynomial for sign in problem.binding))))
    if problem.binding and not forms:
        return one, level
    places = variables_of(claim)
    power = 1 if problem.nonnegative.issuperset(places) else 2
    base = sum((problem.generator(place) ** power for place in places), one * (not forms))
    return (base**level, 0) if level * power <= 4 else None
