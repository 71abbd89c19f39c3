"""Simpler forms that a sequence seems to take from some index on: cases end, and geometric series are summed."""

from ....spec.language.core.algebra import add, fold, linear_parts, rewrite, substitute, swap
from ....spec.language.core.terms import COMPARISONS, ONE, Term, num, subterms
from ...toolkit.solve_for import isolate


def beyond_cases(term: Term, index: Term) -> tuple[Term, Term]:
    """A start that is past each number with which the index is compared, and the term from there on."""
    tests = [x for x in subterms(term) if x.op in COMPARISONS and x.free == {index} and not x.args[0].shape]
    roots = {test: isolate(test.args[0] - test.args[1], index) for test in tests if test.args[0].kind == "int"}
    ends = {test: root[1].data for test, root in roots.items() if root and root[1].op == "num"}
    start = num(max([0, *(int(end) + 1 for end in ends.values())]))
    return start, rewrite(swap(term, {test: substitute(test, {index: start}) for test in ends}), _as_a_power)


def _as_a_power(term: Term) -> Term | None:
    """`a/2**k` as `a*(1/2)**k`, whose factors converge."""
    if term.op == "div" and term.args[1].op == "pow" and (base := term.args[1].args[0]).op == "num" and base.data:
        return term.args[0] * (1 / base) ** term.args[1].args[1]
    return None


def summed(first: Term, term: Term, index: Term) -> tuple[Term, Term] | None:
    """A start, and from there the sum of the terms before the index, if they become sums of geometric ones."""
    if first.op != "num":
        return None
    start, tail = beyond_cases(term, index)
    start, parts = num(max(start.data, first.data)), []
    for part, weight in linear_parts(tail).items():
        if (ratio := _ratio(part, index)) is None or ratio is ONE:
            return None
        parts.append(weight * part / (ratio - 1))
    head = fold("sum", index, first, start, term)
    return start, head + add(*parts) - substitute(add(*parts), {index: start})


def _ratio(term: Term, index: Term) -> Term | None:
    """Of each term to the one before, if that is evidently constant."""
    if index not in term.free:
        return ONE
    if term.op == "pow" and index not in term.args[0].free:
        step = linear_parts(term.args[1]).get(index)
        return term.args[0] ** step if step and index not in (term.args[1] - step * index).free else None
    if term.op == "pow" and term.args[1].op == "num":
        return None if (ratio := _ratio(term.args[0], index)) is None else ratio ** term.args[1]
    if term.op not in ("mul", "div"):
        return None
    found = ONE
    for place, factor in enumerate(term.args):
        if (ratio := _ratio(factor, index)) is None:
            return None
        found = found / ratio if term.op == "div" and place else found * ratio
    return found
