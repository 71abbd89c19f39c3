"""Positivstellensatz certificates: a multiple of the claim is a sum of squares times products of constraints."""

from collections.abc import Callable, Sequence

from ....spec.language.core.algebra import add, mul
from ...kernel.proof import Proof
from ...toolkit.polynomials import Polynomial, to_fraction
from ...toolkit.sign_problems import Problem, Sign, variables_of
from ...toolkit.squares import Summand, is_form, sum_of_squares
from .arguments import Argument
from .certificates import Multiple, by_multiples, derived

_PRINTED_SIZE = 160


def by_squares(problem: Problem, check: Callable[[], None], level: int) -> Argument | None:
    """Level 0 has the claim's own degree. Higher ones multiply the claim, or allow cancelling higher terms."""
    plan = _plan(problem, level)
    if plan is None:
        return None
    multiplier, slack = plan
    summands = sum_of_squares(problem, problem.claim.polynomial * multiplier, slack, check)
    proof = None if summands is None else _certified(problem, multiplier, summands)
    if summands is None or proof is None:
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
        proof, (f"The claim is about the sign of {claim}. That{times} equals {text}{given}.",), "sum of squares"
    )


def _certified(problem: Problem, multiplier: Polynomial, summands: Sequence[Summand]) -> Proof | None:
    """None if no part of the sum is sure to be positive."""
    denial, is_strict = problem.claim.denied, problem.claim.relation == ">"
    multiples = [Multiple([problem.constraints[k] for k in factors], c, root) for c, factors, root in summands]
    # A multiplier may vanish at the origin, since a form of positive degree is not negative there.
    denied, scale = problem.assuming(denial), Sign(multiplier, ">=" if is_strict else ">")
    chosen = _with_a_positive_part(problem, multiples) if is_strict else multiples
    if chosen is None or not denied.is_evident(*scale):
        return None
    return by_multiples(problem, [Multiple([denial, scale]), *chosen], [derived(denied, scale)], problem.equations)


def _with_a_positive_part(problem: Problem, multiples: Sequence[Multiple]) -> list[Multiple] | None:
    """Gather the evident multiples of one product of strict constraints, if they cannot all vanish."""
    groups: dict[str, tuple[list[Sign], dict[int, Polynomial]]] = {}
    for number, (signs, weight, root) in enumerate(multiples):
        strict = [sign for sign in signs if sign.relation == ">" and sign in problem.binding]
        part = weight * (problem.ring.one if root is None else root**2)
        for sign in signs:
            part *= 1 if sign in strict else sign.polynomial
        if problem.is_evident(part):
            groups.setdefault(str(strict), (strict, {}))[1][number] = part
    for strict, parts in groups.values():
        if problem.is_evident(total := sum(parts.values()), ">"):
            return [Multiple([*strict, Sign(total, ">")]), *(x for k, x in enumerate(multiples) if k not in parts)]
    return None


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
