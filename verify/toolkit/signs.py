"""Small proofs of signs and comparisons, by the kernel's rule that positive terms cannot add up to zero."""

from collections.abc import Iterable, Sequence
from math import comb
from typing import NamedTuple

from ...spec.language.core.algebra import add, build, eq, mul, not_
from ...spec.language.core.terms import FALSE, ONE, TRUE, ZERO, Operand, Term, as_term, make
from ..kernel.goals import Goal
from ..kernel.proof import Proof
from .equations import Equation
from .sequents import assumed, hence
from .steps import follows, instance
from .unknowns import unknown

Product = tuple[Operand, Operand, Sequence[Term]]  # a weight, what is squared, and comparisons whose margins multiply


def cancelling(conclusion: Term, products: Iterable[Product], guards: Iterable[Term] = ()) -> Proof:
    """The products add up to zero. The goal assumes the guards and their comparisons, but for the denied conclusion."""
    summands = tuple((as_term(weight), as_term(root), tuple(facts)) for weight, root, facts in products)
    used = dict.fromkeys(fact for *_, facts in summands for fact in facts if fact is not not_(conclusion))
    goal = Goal((*used, *guards), conclusion)
    if FALSE in goal.assumptions or any(fact.op == "bool" for fact in (conclusion, *used)):
        return follows(goal)
    return Proof(goal, "positivstellensatz", summands)


def rescaled(
    given: Term, wanted: Term, up: Sequence[Term] = (), down: Sequence[Term] = (), guards: Sequence[Term] = ()
) -> Proof:
    """`wanted` is `given` times the margins of `up`, over those of `down`. All of those read `0 < x`."""
    if given.op != "eq" or wanted.op != "eq":
        return cancelling(wanted, [(1, 1, (given, *up)), (1, 1, (not_(wanted), *down))], guards)
    goal = Goal((given, *up, *down, *guards), wanted)
    ratio = mul(*(fact.args[1] for fact in up), *(make("div", ONE, fact.args[1]) for fact in down))
    return follows(goal) if FALSE in goal.assumptions else Proof(goal, "identity", ((ratio, given),))


def positive_reciprocal(term: Term, sign: Term | None, guards: Sequence[Term] = ()) -> Proof:
    """`0 < 1/term`, where it is not zero. `sign` has the term as its margin, and a square needs none.

    The kernel multiplies by a reciprocal at no cost, where it would have to expand a product with the term.
    """
    claim = make("lt", ZERO, make("div", ONE, term))
    product = (1, term.args[0], [not_(claim)]) if sign is None else (1, 1, [not_(claim), sign])
    return cancelling(claim, [(1, 1, ()), product], guards)


def by_powers(op: str, low: Term, high: Term, power: int) -> Proof:
    """`low op high`, from the same of their powers and `0 <= high`."""
    u, v = unknown("u"), unknown("v")
    claim = build(op, u, v)
    binomial = [(comb(power, k), 1, [not_(claim)] * k + [v >= 0] * (power - k)) for k in range(1, power + 1)]
    return instance(cancelling(claim, [(1, 1, [build(op, u**power, v**power)]), *binomial]), {u: low, v: high})


# Signs that carry their proofs


class Positive(NamedTuple):
    """`proof` shows that a number is at least 0, or above it, or that a matrix is psd."""

    term: Term
    proof: Proof
    regular: Proof | None = None  # for a pd matrix, that its determinant is not zero

    @property
    def is_strict(self) -> bool:
        return bool(self.term.data > 0) if self.term.op == "num" else self.proof.goal.conclusion.op == "lt"


def supposed(value: Operand, *, strict: bool = False) -> Positive:
    term = as_term(value)
    return Positive(term, assumed(term > 0 if strict else term >= 0))


UNIT = supposed(ONE)


def denial(term: Term, *, strict: bool = False) -> Positive:
    """The opposite of `term >= 0`, or if `strict` of `term > 0`, as a factor for `by_refutation`."""
    return Positive(-term, assumed(term <= 0 if strict else term < 0))


def by_refutation(claim: Term, *products: Sequence[Positive | Term]) -> Proof:
    """The products add up to 0 although one is positive. A plain term among the factors stands for its square."""
    if claim is TRUE:
        return hence(claim)
    summands, premises = [], list[Proof]()
    for factors in products:
        signs = [factor for factor in factors if isinstance(factor, Positive)]
        weight = mul(*(sign.term for sign in signs if sign.term.op == "num"))
        facts = tuple(sign.proof.goal.conclusion for sign in signs if sign.term.op != "num")
        premises += [sign.proof for sign in signs if sign.proof.goal.assumptions != (not_(claim),)]
        if weight is not ZERO:
            summands.append((weight, mul(*(factor for factor in factors if isinstance(factor, Term))), facts))
    return hence(claim, *premises, cancelling(claim, summands, [premise.goal.conclusion for premise in premises]))


def weighted_sum(pairs: Sequence[tuple[Positive, Positive]]) -> Positive:
    """A sum of products of numbers that are not negative. It is positive if one product is."""
    total = add(*(mul(a.term, b.term) for a, b in pairs))
    strict = any(a.is_strict and b.is_strict for a, b in pairs)
    return Positive(total, by_refutation(total > 0 if strict else total >= 0, [denial(total, strict=strict)], *pairs))


def square(term: Term) -> Positive:
    product = mul(term, term)
    return Positive(product, by_refutation(product >= 0, [denial(product)], [term]))


def zero_square(term: Term) -> Equation:
    """Assuming that its square is not positive, a number is 0."""
    small = Positive(-mul(term, term), assumed(mul(term, term) <= 0))
    sides = [by_refutation(x >= 0, [denial(x), denial(x)], [small]) for x in (term, -term)]
    return Equation(term, ZERO, hence(eq(term, ZERO), *sides))
