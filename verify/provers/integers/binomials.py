"""Sums over a whole row of binomial coefficients, by the binomial theorem and Vandermonde's identity."""

from math import comb, factorial

from ....spec.language.core.algebra import add, and_, build, eq, implies, linear_parts, mul, ne
from ....spec.language.core.terms import ONE, ZERO, Term
from ...kernel.goals import Goal
from ...kernel.proof import Proof
from ...toolkit.polynomials import Ring, atoms, divisors, is_whole_power
from ...toolkit.scheduler import Context
from ...toolkit.steps import gap
from .derivations import carried_out
from .linear import Bounds
from .tools import parts_of, put, unused
from .unfolding.direct import DirectProver, Effort
from .unfolding.folds import opened
from .unfolding.powers import expanded
from .unfolding.quantifiers import entrywise, introduced, restated

_MAX_DEGREE = 6
_MAX_MISSING = 3


def prove(goal: Goal, context: Context) -> Proof | None:
    plain = introduced(entrywise(goal))
    bounds = Bounds(plain.assumptions)
    found = [_closed_form(whole, plain, bounds) for whole in parts_of(plain.terms, "sum")]
    facts = [fact for fact in found if fact is not None]
    proof = DirectProver(context).settle(plain.assuming(*(fact for fact, _ in facts)), Effort.FULL) if facts else None
    if proof is None:
        return None
    steps = tuple(f"By {name}, `{fact}`." for fact, name in facts)
    return restated(goal, carried_out(gap(plain, "binomial sum", steps, (proof,))))


def _quotient(term: Term) -> tuple[list[Term], Term]:
    """The factors above the line, and the product of those below it."""
    if term.op == "mul":
        parts = [_quotient(arg) for arg in term.args]
        return [factor for above, _ in parts for factor in above], mul(*(below for _, below in parts))
    if term.op == "div":
        above, below = _quotient(term.args[0])
        return above, below * term.args[1]
    if is_whole_power(term) and term.args[0].op == "binomial" and term.args[1].data == 2:
        return [term.args[0]] * 2, ONE
    return [term], ONE


def _closed_form(whole: Term, goal: Goal, bounds: Bounds) -> tuple[Term, str] | None:
    _, index, start, stop, body, _ = opened(whole, unused(goal.terms))
    factors, bottom = _quotient(body)
    top = mul(*factors)
    rows = [factor for factor in factors if factor.op == "binomial" and index in factor.free]
    others = [factor for factor in factors if factor not in rows]
    if not rows or index in bottom.free or any(index in row.args[0].free for row in rows):
        return None
    if not all(bounds.nonnegative(row.args[0]) for row in rows):
        return None
    for first, *rest in (rows, rows[::-1]):
        size = first.args[0]
        if first.args[1] is not index and add(first.args[1]) - (size - index) is not ZERO:
            continue
        found = _binomial_theorem(size, others, index) if not rest else _vandermonde(size, rest, others, index)
        if found is None:
            continue
        # The formula is for the indices from 0 to `size`; Vandermonde's terms also vanish past its lower index.
        for last in found[2]:
            missing = _missing(start, stop, last, bounds)
            if missing is not None:
                total = found[0] - add(*(put(top, {index: place}) for place in missing))
                defined = and_(*(ne(x, 0) for x in (bottom, *divisors(top)) if index not in x.free))
                return implies(defined, eq(whole, total / bottom)), found[1]
    return None


def _missing(start: Term, stop: Term, last: Term, bounds: Bounds) -> list[Term] | None:
    """The indices from 0 to `last` that the range leaves out, if it lies within them."""
    before, after = start, last + 1 - stop
    if all(gap.op == "num" and 0 <= gap.data <= _MAX_MISSING for gap in (before, after)) and bounds.proves(
        start <= stop
    ):
        return [*(add(k) for k in range(int(before.data))), *(stop + k for k in range(int(after.data)))]
    return None


def _binomial_theorem(size: Term, factors: list[Term], index: Term) -> tuple[Term, str, list[Term]] | None:
    """The sum of binomial(k, j)*binomial(n, k)*u**k*w**(n - k) is binomial(n, j)*u**j*(u + w)**(n - j)."""
    u = w = weight = ONE
    for factor in factors:
        if factor.op == "exp" and index in factor.free and not divisors(factor.args[0]):
            constant = put(factor.args[0], {index: ZERO})
            rate = expanded(put(factor.args[0], {index: ONE}) - constant)
            if expanded(factor.args[0] - constant - rate * index) is not ZERO:
                return None
            u, weight = u * build("exp", rate), weight * build("exp", constant)
        elif factor.op == "pow" and index in factor.args[1].free and index not in factor.args[0].free:
            base, exponent = factor.args
            slope = linear_parts(exponent).get(index, 0)
            rest = exponent - slope * index if slope > 0 else exponent + slope * (size - index)
            if (
                exponent.kind != "int"
                or not slope
                or rest.op != "num"
                or (rest.data < 0 and (base.op != "num" or base is ZERO))
            ):
                return None
            u, w = (u * base**slope, w) if slope > 0 else (u, w * base**-slope)
            weight *= base**rest
        else:
            weight *= factor
    if any(index in part.free for part in (*(atom for atom in atoms(weight) if atom is not index), *divisors(weight))):
        return None
    degree = _degree(weight, index)
    if degree > _MAX_DEGREE:
        return None
    terms = []
    for j in range(degree + 1):  # Newton's expansion of the weight; where n < j the falling product is zero
        difference = add(*((-1) ** (j - k) * comb(j, k) * put(weight, {index: k}) for k in range(j + 1)))
        terms.append(mul(difference, *(size - k for k in range(j)), u**j, expanded(u + w) ** (size - j)) / factorial(j))
    return add(*terms), "the binomial theorem", [size]


def _degree(term: Term, index: Term) -> int:
    return max(0, int(Ring([index, *atoms(term)]).fraction(term)[0].degrees()[0]))


def _vandermonde(size: Term, rows: list[Term], factors: list[Term], index: Term) -> tuple[Term, str, list[Term]] | None:
    """The sum of binomial(n, k)*binomial(m, r - k) is binomial(n + m, r)."""
    if len(rows) != 1 or any(index in factor.free for factor in factors):
        return None
    other, chosen = rows[0].args
    for total in (chosen + index, other - chosen + index):
        if index not in total.free:
            return mul(*factors, build("binomial", size + other, total)), "Vandermonde's identity", [size, total]
    return None
