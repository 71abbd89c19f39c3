"""How sums, powers and logarithms change from one time to the next. A law's assumptions are its side conditions."""

from typing import NamedTuple

from ....spec.language.core.algebra import build, eq
from ....spec.language.core.terms import ONE, ZERO, Term, subterms
from ...kernel.axioms.folds import at, over
from ...kernel.goals import Goal
from ...kernel.proof import Proof
from ...toolkit.elementary import alike, derived, exp, log, real_power_of_sum
from ...toolkit.folds import opened, put
from ...toolkit.library import lemma
from ...toolkit.opening import entrywise, introduced, restated
from ...toolkit.sequents import hence
from ...toolkit.steps import axiom, follows
from .margins import simplified
from .reading import innermost


class Law(NamedTuple):
    """`proof` compares `before` with `after`."""

    before: Term
    after: Term
    proof: Proof


def last_term(term: Term) -> Law:
    """A sum or product with its last term split off, or with no terms."""
    start, stop = term.args[1:3]
    rule = axiom("empty_range" if (stop - start) is ZERO else "last_term", term)
    rest = over(term, start, stop - 1), at(term, stop - 1)[1]
    if stop - start is ZERO:
        return Law(term, ZERO if term.op == "sum" else ONE, rule)
    return Law(term, build("add" if term.op == "sum" else "mul", *rest), rule)


def last_array(array: Term) -> Law:
    """The same for a sum of vectors or matrices, whose last term is written as a whole where it is one."""

    def parts(term: Term) -> tuple[Term, Term]:
        if term.op == "sum":
            start, stop = term.args[1:3]
            return (ZERO, ZERO) if start is stop else (over(term, start, stop - 1), at(term, stop - 1)[1])
        loop, body = opened(term)
        places.append(loop.variable)
        rest, last = parts(body)
        return loop.verbatim("array", rest), loop.verbatim("array", last)

    places: list[Term] = []
    rest, last = parts(array)
    entry = last
    for place in places:
        entry = at(entry, place)[1]
    if entry.op == "index" and list(entry.args[1:]) == places and entry.args[0].free.isdisjoint(places):
        last = entry.args[0] if entry.args[0].shape == array.shape else last
    start, stop = innermost(array).args[1:3]
    goal = Goal((start < stop,), eq(array, rest + last))
    plain = introduced(entrywise(goal))
    totals = [x for x in subterms(plain.conclusion) if x.op == "sum" and x.args[1:3] == (start, stop)]
    return Law(array, rest + last, restated(goal, follows(plain, *(axiom("last_term", x) for x in totals))))


def is_power(term: Term, index: Term) -> bool:
    """Whether the index counts its factors."""
    return (
        term.op in ("pow", "exp")
        and index in term.args[-1].free
        and index not in term.args[0].free - term.args[-1].free
    )


def next_power(power: Term, index: Term) -> Law | None:
    """Of the power and that at the next index, the one whose exponent looks larger as a multiple of the other."""
    later = put(power, {index: index + 1})
    rise = simplified(later.args[-1] - power.args[-1])
    if index in rise.free or later.op != power.op or (power.op == "pow" and index in power.args[0].free):
        return None
    if power.op == "pow" and rise.op == "num" and rise.data < 0:
        power, later, rise = later, power, -rise
    exponent = power.args[-1]
    if power.op == "exp":
        same = alike(exp, later.args[0], exponent + rise)
        same = follows(Goal((), same.goal.conclusion), follows(Goal((), eq(later.args[0], exponent + rise))), same)
        return Law(
            later, exp(rise) * power, hence(eq(later, exp(rise) * power), same, axiom("exp_of_sum", exponent, rise))
        )
    base = power.args[0]
    if exponent.kind == rise.kind == "int":
        rule = axiom("power_of_sum", base, exponent, rise)
    else:
        rule = real_power_of_sum(base, exponent, rise)
    return Law(later, base**rise * power, hence(eq(later, base**rise * power), rule))


@derived
def log_step(a: Term, b: Term) -> Proof:
    """`log(a)` is at least `log(b) + 1 - b/a`."""
    ratio = a / b
    laws = lemma("log-linear", {"t": ratio}), axiom("log_of_product", ratio, b), alike(log, ratio * b, a)
    return follows(Goal((a > 0, b > 0), log(b) + 1 - b / a <= log(a)), *laws)


@derived
def exp_tangent(x: Term) -> Proof:
    at_zero = alike(exp, x, ZERO), axiom("operator_facts", exp(x))
    return follows(Goal((), 1 + x <= exp(x)), lemma("exp-linear", {"t": x}), *at_zero)


@derived
def log_of_multiple(product: Term, a: Term, factor: Term) -> Proof:
    laws = axiom("log_of_product", a, factor), alike(log, product, a * factor)
    return follows(Goal((a > 0, factor > 0, eq(product, a * factor)), eq(log(product), log(a) + log(factor))), *laws)


def determinant_factor(matrix: Term, updated: Term) -> Term | None:
    """What the determinant is multiplied by, if the update adds an outer product: the matrix determinant lemma."""
    changes = [part for part in updated.args if part is not matrix] if updated.op == "add" else []
    if len(changes) != 1:
        return None
    weight, change = changes[0].args if changes[0].op == "scale" else (ONE, changes[0])
    if change.op != "outer":
        return None
    return 1 + weight * build("matmul", build("matmul", change.args[1], build("inv", matrix)), change.args[0])
