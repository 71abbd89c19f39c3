"""Closing the loops of a `for` around its body.

An open loop is a `Fold` whose `op` says what it runs over: a `RANGE`, an `ENDLESS_RANGE` from its start, or a `DOMAIN`,
which is all of its variable's type that its filter keeps.
"""

from collections.abc import Sequence

from ..core.binders import Fold, close_function, fresh, replace
from ..core.sorts import can_stand_for
from ..core.terms import ONE, TRUE, ZERO, Term, make, subterms
from .operations import Operand, entries_of, is_defined, joined, tabulated

RANGE, ENDLESS_RANGE, DOMAIN = "range", "endless range", "domain"

_OVER_A_RANGE = {"supremum": "maximum", "infimum": "minimum"}
_OVER_A_DOMAIN = {"all": "forall", "any": "exists", "maximum": "supremum", "minimum": "infimum"}
_EXTREMES = ("minimum", "maximum", "infimum", "supremum")


def close_folds(op: str, loops: Sequence[Fold], body: Term) -> Term:
    """Nest the loops around `body`. Filters move into the body, except in an extreme."""
    occupied = TRUE  # whether the loops inside yield anything: an empty one is skipped, not undefined
    for loop in reversed(loops):
        if op in _EXTREMES:
            loop = loop._replace(keep=_both(loop.keep, occupied))
            occupied = _closed("any", loop, loop.keep)
            body = _extreme(op, loop, body)
        else:
            body = _closed(op, loop, _filtered(op, loop.keep, body))
    return body


def sum_of_arrays(loops: Sequence[Fold], operand: Operand) -> Term:
    shape = operand.term.shape
    if not has_fixed_shape(operand.term, loops):
        raise operand.wrong("terms of one fixed shape", "a length may not depend on the loop")
    axes, entry = entries_of(operand.term)
    total = tabulated(axes, close_folds("sum", loops, entry))
    if all(length.op == "var" or (length.op == "num" and length.data > 0) for length in shape):
        return total
    return make("guard", close_folds("all", loops, is_defined(operand.term)), total)  # it may have no entries


def limit_of(loop: Fold, operand: Operand) -> Term:
    """The limit of a sequence, entry by entry."""
    if not has_fixed_shape(operand.numeric(), [loop]):
        raise operand.wrong("terms of one fixed shape", "a length may not depend on the loop")
    axes, entry = entries_of(operand.term) if operand.term.shape else ([], operand.term)
    return tabulated(axes, make("limit", _on_its_domain(loop, entry)))


def is_optimal(point: Operand, loop: Fold, value: Term, *, is_least: bool) -> Term:
    """`point in argmin(value for ...)`, or `argmax`."""
    candidate, inside = point.numeric(), []
    if loop.index.kind == "int" and candidate.kind == "real" and not candidate.shape:
        candidate = make("floor", candidate)
        inside.append(make("eq", candidate, point.term))
    if not can_stand_for(candidate, loop.index):
        raise point.wrong("a point of the domain", "it needs the type of the variable after `for`")
    there = {loop.index: candidate}
    inside += [] if loop.op == DOMAIN else [make("le", loop.start, candidate)]
    inside += [make("lt", candidate, loop.stop)] if loop.op == RANGE else []
    sides = replace(value, there), value
    is_best = close_folds("all", [loop], make("le", *(sides if is_least else sides[::-1])))
    needs = make("and", is_defined(point.term), close_folds("all", [loop], is_defined(value)))
    return make("guard", needs, _both(*inside, replace(loop.keep, there), is_best))


def for_citation(loop: Fold) -> Fold:
    """A loop as `Citation.loops` holds it."""
    return loop if loop.op == RANGE else loop._replace(op="forall", keep=_where(loop))


def has_fixed_shape(term: Term, loops: Sequence[Fold]) -> bool:
    return always_defined(*term.shape) and not any(loop.index in size.free for loop in loops for size in term.shape)


def _filtered(op: str, keep: Term, body: Term) -> Term:
    if keep is TRUE:
        return body
    if op in ("sum", "prod"):
        return make("ite", keep, body, ZERO if op == "sum" else ONE)
    return make("or", make("not", keep), body) if op == "all" else make("and", keep, body)


def _closed(op: str, loop: Fold, body: Term) -> Term:
    if loop.op == RANGE:
        return loop._replace(op=op, body=body, keep=TRUE).close()
    if op == "sum":
        count = fresh("n", "int")
        partial_sum = make("exactly_if", TRUE, Fold("sum", loop.index, loop.start, count, body).close())
        return make("guard", _closed("all", loop, is_defined(body)), make("limit", close_function(count, partial_sum)))
    function = close_function(loop.index, body)
    return make(_OVER_A_DOMAIN[op], function) if loop.op == DOMAIN else make(f"{op}_from", function, loop.start)


def _extreme(op: str, loop: Fold, body: Term) -> Term:
    if loop.op == RANGE:
        return loop._replace(op=_OVER_A_RANGE.get(op, op), body=body).close()
    extreme = make(_OVER_A_DOMAIN.get(op, op), _on_its_domain(loop, body), close_function(loop.index, _where(loop)))
    return extreme if op in _OVER_A_RANGE else make("attained", extreme)


def _where(loop: Fold) -> Term:
    """The condition on the variable of a loop that is not over a finite range."""
    return loop.keep if loop.op == DOMAIN else _both(make("le", loop.start, loop.index), loop.keep)


def _on_its_domain(loop: Fold, body: Term) -> Term:
    where = _where(loop)
    return close_function(loop.index, body if where is TRUE else make("restricted", where, body))


def _both(*parts: Term) -> Term:
    return joined("and", [part for part in parts if part is not TRUE] or [TRUE])


def always_defined(*terms: Term) -> bool:
    """Whether integer terms are surely defined, so that simplifying them loses nothing."""
    return all(
        part.args[1].op == "num" and part.args[1] is not ZERO
        if part.op in ("floordiv", "mod")
        else part.op in ("num", "var", "add", "mul", "abs", "min", "max") or (part.op, part.kind) == ("pow", "int")
        for part in subterms(*terms)
    )
