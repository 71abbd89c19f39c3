"""Sums over a whole row of binomial coefficients, by the binomial theorem and Vandermonde's identity."""

from collections.abc import Callable, Sequence
from itertools import chain
from math import comb, factorial
from typing import NamedTuple

from ....spec.language.core.algebra import add, build, eq, linear_parts, mul, ne
from ....spec.language.core.binders import Fold
from ....spec.language.core.terms import ONE, ZERO, Term, num
from ...kernel.axioms.folds import over
from ...kernel.goals import Goal
from ...kernel.proof import Proof
from ...toolkit.bounds import Bounds
from ...toolkit.elementary import exp_of_multiple
from ...toolkit.folds import Loop, equal_folds, opened_with, put
from ...toolkit.library import lemma
from ...toolkit.opening import entrywise, introduced, restated
from ...toolkit.polynomials import Ring, atoms, divisors, is_whole_power
from ...toolkit.scheduler import Context
from ...toolkit.scope import Scope
from ...toolkit.sequents import conditional, hence
from ...toolkit.steps import axiom, by_substitution, by_unfolding, follows, instance, told
from ...toolkit.unknowns import unknown, unused
from .parts import parts_of
from .unfolding.direct import DirectProver, Effort
from .unfolding.fold_laws import taken_apart
from .unfolding.laws import by_factorials, falling, nonzero_factorial
from .unfolding.powers import expanded

_MAX_DEGREE = 6
_MAX_MISSING = 3
_N, _U, _W = unknown("row", "int"), unknown("first"), unknown("second")


class _Row(NamedTuple):
    """A summand in standard form, and its sum over the indices from 0 to any of the `lasts`."""

    name: str
    term: Term
    total: Term
    lasts: list[Term]
    derive: Callable[[Term], Proof | None]  # for a last index; it assumes that this one will do
    laws: Sequence[Proof] = ()  # that help to see the summand in this form


def prove(goal: Goal, context: Context) -> Proof | None:
    plain, settler = introduced(entrywise(goal)), DirectProver(context)
    found = [form for whole in parts_of(plain.terms, "sum") if (form := _closed_form(whole, plain, settler))]
    facts = [fact for fact, _ in found]
    proof = settler.settle(plain.assuming(*(fact.goal.conclusion for fact in facts)), Effort.FULL) if facts else None
    steps = (f"By {name}, `{fact.goal.conclusion}`." for fact, name in found)
    return proof and restated(goal, told(follows(plain, *facts, proof), "binomial sum", *steps))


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


def _closed_form(whole: Term, goal: Goal, settler: DirectProver) -> tuple[Proof, str] | None:
    inner, bounds = opened_with(whole, unused(goal.terms)), Bounds(goal.assumptions)
    index, body = inner.index, inner.body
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
        row = _binomial_theorem(size, others, index) if not rest else _vandermonde(size, rest, others, index)
        if row and (proof := _summed(inner, top, bottom, row, goal, settler)):
            return proof, row.name
    return None


def _summed(whole: Fold, top: Term, bottom: Term, row: _Row, goal: Goal, settler: DirectProver) -> Proof | None:
    """The closed form of a sum of `top/bottom`, where `top` is the row's term and only its ends may be left out."""
    index, bounds = whole.index, Bounds(goal.assumptions)
    defined = [ne(x, 0) for x in divisors(top) if index not in x.free]
    scope = Scope.of(goal.assuming(*defined), settler.context)
    for last in dict.fromkeys((*row.lasts, whole.stop - 1)):
        missing, loop = _missing(whole.start, whole.stop, last, bounds), Loop(index, ZERO, last + 1)
        if missing is None or (total := row.derive(last)) is None or (total := scope.apply(total)) is None:
            continue
        given = (*bounds.facts, *defined, loop.contains(index), *(law.goal.conclusion for law in row.laws))
        if same := settler.settle(Goal(given, eq(top, row.term))):
            termwise = equal_folds("sum", loop, top, row.term, hence(eq(top, row.term), *row.laws, same))
            ends = taken_apart(whole._replace(start=loop.start, stop=loop.stop), missing[0], whole, missing[1])
            needs = (bounds.proof(need) for law in ends for need in law.goal.assumptions)
            value = row.total / bottom - add(*(put(whole.body, {index: k}) for k in chain(*missing)))
            proof = scope.deduce(eq(whole.close(), value), total, termwise, *needs, *ends)
            return conditional(proof, *defined) if defined else proof
    return None


def _missing(start: Term, stop: Term, last: Term, bounds: Bounds) -> tuple[list[Term], list[Term]] | None:
    """The indices from 0 to `last` that the range leaves out before and after it, if it lies within them."""
    gaps = start, last + 1 - stop
    if all(gap.op == "num" and 0 <= gap.data <= _MAX_MISSING for gap in gaps) and bounds.proves(start <= stop):
        return [add(k) for k in range(int(gaps[0].data))], [stop + k for k in range(int(gaps[1].data))]
    return None


def _binomial_theorem(size: Term, factors: list[Term], index: Term) -> _Row | None:
    """The sum of binomial(k, j)*binomial(n, k)*u**k*w**(n - k) is binomial(n, j)*u**j*(u + w)**(n - j)."""
    u = w = weight = ONE
    laws = []
    for factor in factors:
        if factor.op == "exp" and index in factor.free and not divisors(factor.args[0]):
            constant = put(factor.args[0], {index: ZERO})
            rate = expanded(put(factor.args[0], {index: ONE}) - constant)
            if expanded(factor.args[0] - constant - rate * index) is not ZERO:
                return None
            u, weight = u * build("exp", rate), weight * build("exp", constant)
            laws += [exp_of_multiple(rate, index), axiom("exp_of_sum", rate * index, constant)]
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
    # Newton's expansion of the weight
    steps = [
        add(*((-1) ** (j - k) * comb(j, k) * put(weight, {index: k}) for k in range(j + 1))) / factorial(j)
        for j in range(degree + 1)
    ]
    used = {j: step for j, step in enumerate(steps) if step is not ZERO}
    term = add(*(step * _weighted(size, u, w, j, index) for j, step in used.items()))
    total = add(*(step * _moment(size, u, w, j) for j, step in used.items()))

    def derive(last: Term) -> Proof | None:
        moments = (instance(_by_absorption(j), {_N: size, _U: u, _W: w}) for j in used)
        return hence(eq(Loop(index, ZERO, last + 1).sum(term), total), *moments) if last is size else None

    return _Row("the binomial theorem", term, total, [size], derive, laws)


def _weighted(size: Term, u: Term, w: Term, order: int, index: Term) -> Term:
    return falling(index, order) * build("binomial", size, index) * u**index * w ** (size - index)


def _moment(size: Term, u: Term, w: Term, order: int) -> Term:
    return falling(size, order) * u**order * expanded(u + w) ** (size - order)


def _by_absorption(order: int) -> Proof:
    """The first terms of the weighted sum vanish, and the others are multiples of those of an earlier row."""
    i, rest = unknown("place", "int"), _N - order
    body = _weighted(_N, _U, _W, order, i)
    total, shorter = Loop(i, ZERO, _N + 1).verbatim("sum", body), Loop(i, ZERO, rest + 1)
    goal, theorem = (
        Goal((_N >= 0,), eq(total, _moment(_N, _U, _W, order))),
        lemma("binomial-theorem", {"n": rest, "a": _U, "b": _W}),
    )
    if not order:
        return follows(goal, theorem)
    later, earlier = put(body, {i: i + order}), falling(_N, order) * _U**order * _weighted(rest, _U, _W, 0, i)
    laws = [axiom("next_factorial", start + k) for start in (i, rest) for k in range(order)]
    laws += [by_factorials(_N, i + order), by_factorials(rest, i), axiom("power_of_sum", _U, i, order)]
    laws += [nonzero_factorial(k) for k in (i, i + order, rest - i)]
    needs = [follows(Goal((shorter.contains(i),), need)) for law in laws for need in law.goal.assumptions]
    termwise = equal_folds("sum", shorter, later, earlier, hence(eq(later, earlier), *needs, *laws))
    tail = Loop(i, num(order), _N + 1).verbatim("sum", body)
    parts = (
        axiom("split_range", total, order),
        axiom("fixed_size", over(total, ZERO, num(order))),
        axiom("shifted_range", tail, -order),
    )
    needs = [follows(Goal((rest >= 0,), need)) for law in (*parts, theorem) for need in law.goal.assumptions]
    cases = (by_substitution(goal, {_N: n}, by_unfolding(goal.where({_N: n}), "fixed size")) for n in range(order))
    return follows(goal, hence(goal.conclusion, *needs, *parts, termwise, theorem), *cases)


def _degree(term: Term, index: Term) -> int:
    return max(0, int(Ring([index, *atoms(term)]).fraction(term)[0].degrees()[0]))


def _vandermonde(size: Term, rows: list[Term], factors: list[Term], index: Term) -> _Row | None:
    """The sum of binomial(n, k)*binomial(m, r - k) is binomial(n + m, r)."""
    if len(rows) != 1 or any(index in factor.free for factor in factors):
        return None
    other, chosen = rows[0].args
    total = next((x for x in (chosen + index, other - chosen + index) if index not in x.free), None)
    if total is None:
        return None
    scale, pair = mul(*factors), build("binomial", size, index) * build("binomial", other, total - index)
    value = scale * build("binomial", size + other, total)

    def derive(last: Term) -> Proof:
        identity = lemma("vandermonde", {"n": size, "m": other, "r": total, "k": last})
        return hence(eq(Loop(index, ZERO, last + 1).sum(scale * pair), value), identity)

    return _Row("Vandermonde's identity", scale * pair, value, [size, total], derive)
