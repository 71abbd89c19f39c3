"""Choosing what stays known about a power, factorial or entry once it is replaced by a plain variable."""

from collections.abc import Iterator, Sequence
from itertools import combinations, permutations, product

from .....spec.language.core.algebra import and_, disjuncts, eq, implies, ne
from .....spec.language.core.terms import MINUS_ONE, TRUE, ZERO, Term
from ....kernel.goals import Goal
from ....kernel.proof import Proof
from ....toolkit.bounds import Bounds
from ....toolkit.elementary import facts_of, log, log_of_power, positive_power
from ....toolkit.polynomials import divisors, in_lowest_terms
from ....toolkit.sequents import conditional
from ....toolkit.steps import axiom, follows
from ..derivations import Fact
from ..parts import is_variable_power, parts_of
from . import fact_laws as laws

_MAX_PAIRED = 8


def scalar_facts(terms: Sequence[Term], originals: Sequence[Term], bounds: Bounds, *, rich: bool) -> Iterator[Fact]:
    """Facts that are true for all values within the bounds. `originals` are powers before any rewrite."""
    powers = [part for part in parts_of(terms, "pow") if is_variable_power(part)]
    factorials, logs, exps = (parts_of(terms, op) for op in ("factorial", "log", "exp"))
    found: list[Fact] = []
    for term in dict.fromkeys([*powers, *originals]):
        found += _power_signs(term, bounds)
        if rich and bounds.whole(term.args[1]):
            found += _power_sizes(term, has_exp=bool(logs or exps))
    yield from found
    for term in (*factorials, *parts_of(terms, "binomial")):
        yield _stated(facts_of(term))
    for first, second in combinations(parts_of(terms, "index"), 2):
        if first.args[0] is second.args[0] and (rich or bool(first.args[1].free) == bool(second.args[1].free)):
            yield _stated(axiom("equal_arguments", first, second))
    if not rich:
        return
    for term in factorials:
        yield laws.empty_factorial(*term.args)
    for first, second in permutations(powers[:_MAX_PAIRED], 2):
        yield from _power_order(first, second, bounds, has_exp=bool(logs or exps))
    for first, second in permutations(factorials[:_MAX_PAIRED], 2):
        yield laws.increasing_factorial(*first.args, *second.args)
    for first, second in permutations(logs[:_MAX_PAIRED], 2):
        yield laws.below_tangent(*first.args, *second.args)
        for constant in (other for other in logs if not other.free and first.free and second.free):
            yield laws.sum_of_logs(*first.args, *second.args, *constant.args)
    yield from (_stated(log_of_power(*term.args)) for term in powers if logs and log(term.args[0]) in logs)
    yield from (laws.log_bounds(*term.args) for term in logs)
    yield from (laws.below_reciprocal(*term.args) for term in exps)
    exps = parts_of([*terms, *(fact.formula for fact in found)], "exp")
    for term, other in product(exps[:_MAX_PAIRED], logs[:_MAX_PAIRED]):
        yield laws.exp_against_log(*term.args, *other.args)
        yield laws.exp_against_negated_log(*term.args, *other.args)


def _stated(proof: Proof) -> Fact:
    return Fact(proof.goal.formula, lambda: [conditional(proof)])


def _power_signs(term: Term, bounds: Bounds) -> Iterator[Fact]:
    base, exponent = term.args
    yield _stated(positive_power(base, exponent))
    if bounds.whole(exponent):
        yield laws.alternating(exponent) if base is MINUS_ONE else laws.vanishing_power(base, exponent)


def _power_sizes(term: Term, *, has_exp: bool) -> list[Fact]:
    if term.args[0] is MINUS_ONE:
        return [laws.by_parity(term.args[1])]
    chosen = [laws.unit_power, laws.growing, laws.shrinking, laws.oscillating, laws.negative_exponent, laws.bernoulli]
    return [law(*term.args) for law in chosen + [laws.below_exponential] * has_exp]


def _power_order(first: Term, second: Term, bounds: Bounds, *, has_exp: bool) -> Iterator[Fact]:
    (a, s), (b, t) = first.args, second.args
    if not (bounds.whole(s) and bounds.whole(t)) or not (a is b or s - t is ZERO):
        return
    yield _stated(axiom("equal_arguments", first, second))
    if a is b:
        yield laws.by_exponents(a, s, t)
        return
    yield from (laws.by_sizes_of_bases(a, b, s), laws.by_bases(a, b, s))
    close = bool(a.free) and (a - b).op == "num"
    if close or not (s.free.isdisjoint(a.free) or s.free.isdisjoint(b.free)):  # the same bounds, on (b/a)**s
        growth = in_lowest_terms(s * (b - a) / a)
        positive = and_(s >= 0, a > 0, b >= 0, *(ne(x, 0) for x in divisors(s, a, b)))
        for law in (laws.least_ratio, laws.greatest_ratio)[: 1 + has_exp]:
            yield _given(positive, eq(growth * a, s * (b - a)), law(a, b, s, growth))


def _given(condition: Term, need: Term, fact: Fact) -> Fact:
    """The fact under a condition that implies all of its own, of which only `need` is not plain."""
    formula = implies(condition, disjuncts(fact.formula)[-1]) if fact.formula.args else TRUE
    return Fact(formula, lambda: [conditional(follows(Goal((condition,), need))), *fact.premises()])


def row_facts(terms: Sequence[Term]) -> Iterator[Fact]:
    """Facts about binomial coefficients and factorials, stated only where something in the goal could use them."""
    exponents = [power.args[1] for power in parts_of(terms, "pow") if is_variable_power(power)]
    for term in parts_of(terms, "binomial"):
        top, chosen = term.args
        if any(exponent.free & top.free for exponent in exponents):
            yield laws.below_row_sum(top, chosen)
        if any(exponent.free & chosen.free - top.free for exponent in exponents):
            yield laws.below_power(top, chosen)
    for term, remainder in product(parts_of(terms, "factorial"), parts_of(terms, "mod")):
        if (divisor := remainder.args[1]).kind == "int":
            yield laws.divides_factorial(divisor, *term.args)
