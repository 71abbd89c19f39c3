"""Signs of numbers, by explicit certificates."""

from collections.abc import Sequence
from typing import NamedTuple

from .....spec.language.core.algebra import add, and_, build, eq, implies, mul, not_
from .....spec.language.core.terms import FALSE, ONE, TRUE, ZERO, Operand, Term, as_term, make
from ....kernel.goals import Goal
from ....kernel.proof import Proof
from ....toolkit.equations import Equation
from ....toolkit.sequents import assumed, hence, law
from .equality import equal, transported


class Positive(NamedTuple):
    """`proof` shows that a number is at least 0, or above it, or that a matrix is psd."""

    term: Term
    proof: Proof
    regular: Proof | None = None  # for a pd matrix, that its determinant is not zero

    @property
    def is_strict(self) -> bool:
        return bool(self.term.data > 0) if self.term.op == "num" else self.proof.goal.conclusion.op == "lt"


def constant(value: Operand) -> Positive:
    return Positive(as_term(value), assumed(as_term(value) >= 0))


def supposed(term: Term, *, strict: bool = False) -> Positive:
    return Positive(term, assumed(term > 0 if strict else term >= 0))


def moved(known: Positive, equation: Equation) -> Positive:
    """What is known of the left side of an equation holds of its right side."""
    if not known.term.shape:
        sign = transported(known.proof, lambda x: x > 0 if known.is_strict else x >= 0, equation)
        return Positive(equation.after, sign)
    regular = known.regular and transported(known.regular, lambda x: not_(eq(make("det", x), 0)), equation)
    return Positive(equation.after, transported(known.proof, lambda x: make("psd", x), equation), regular)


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
    goal = Goal(tuple(premise.goal.conclusion for premise in premises), claim)
    step = Proof(goal, "cut") if FALSE in goal.assumptions else Proof(goal, "positivstellensatz", tuple(summands))
    return hence(claim, *premises, step)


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
    return equal(term, ZERO, *sides)


UNIT = constant(ONE)


def by_squaring(comparison: Term, *, is_assumed: bool) -> Proof:
    """A comparison gives that of the squares if its left side is at least 0, and follows from it if its right is."""

    def statement(low: Term, high: Term) -> Term:
        plain, squared = build(comparison.op, low, high), build(comparison.op, low**2, high**2)
        return implies(and_(low >= 0, plain), squared) if is_assumed else implies(and_(high >= 0, squared), plain)

    return law(statement, *comparison.args)
