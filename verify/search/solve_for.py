"""Rearranging a fact so that one unknown stands alone."""

from collections.abc import Iterable, Iterator
from fractions import Fraction

from ...spec.language.core.algebra import add, build, conjuncts, mul, not_, split_coefficient
from ...spec.language.core.terms import ONE, ZERO, Term, make, num, subterms


def linear_in(term: Term, slot: Term) -> tuple[Term, Term] | None:
    """The slope and the rest of a scalar that is `slope*slot + rest`."""
    parts = _linear(term, slot)
    return None if parts is None or parts[0] is ZERO else parts


def _linear(term: Term, slot: Term) -> tuple[Term, Term] | None:
    if term is slot:
        return ONE, ZERO
    if not _mentions(term, slot):
        return ZERO, term
    if term.op == "add":
        parts = [part for arg in term.args if (part := _linear(arg, slot)) is not None]
        return (add(*(p[0] for p in parts)), add(*(p[1] for p in parts))) if len(parts) == len(term.args) else None
    moving = [arg for arg in term.args if _mentions(arg, slot)]
    if len(moving) > 1 or not (term.op == "mul" or (term.op == "div" and moving[0] is term.args[0])):
        return None
    if (inner := _linear(moving[0], slot)) is None:
        return None
    factor = 1 / term.args[1] if term.op == "div" else mul(*(arg for arg in term.args if arg is not moving[0]))
    return mul(factor, inner[0]), mul(factor, inner[1])


def _mentions(term: Term, slot: Term) -> bool:
    return slot.free <= term.free and (slot.op == "var" or any(part is slot for part in subterms(term)))


def solved(left: Term, right: Term, unknown: Term) -> Term | None:
    """The value of `unknown` that the equation forces, if it loses no solutions to say so."""
    if unknown.shape != left.shape or unknown not in left.free | right.free:
        return None
    if not unknown.shape:
        parts = linear_in(left - right, unknown)
        if parts is None or not (parts[0].op == "num" or (not parts[1].free and parts[1] is not ZERO)):
            return None
        return -parts[1] / parts[0]
    summands = [*_summands(left, Fraction(1)), *_summands(right, Fraction(-1))]
    slope = sum(weight for weight, part in summands if part is unknown)
    rest = [(weight, part) for weight, part in summands if part is not unknown]
    if not slope or not rest or any(unknown in part.free for _, part in rest):
        return None
    scaled = [part if weight == -slope else make("scale", num(-weight / slope), part) for weight, part in rest]
    return scaled[0] if len(scaled) == 1 else make("add", *scaled)


def _summands(array: Term, weight: Fraction) -> Iterator[tuple[Fraction, Term]]:
    if array.op == "add":
        for arg in array.args:
            yield from _summands(arg, weight)
    elif array.op == "scale" and array.args[0].op == "num":
        yield from _summands(array.args[1], weight * array.args[0].data)
    else:
        yield weight, array


def requirements(fact: Term) -> Iterable[Term]:
    """The formulas that must all hold for `fact` to."""
    if fact.op == "not" and fact.args[0].op == "or":
        return [part for arg in fact.args[0].args for part in requirements(not_(arg))]
    return [part for arg in conjuncts(fact) for part in (requirements(arg) if arg is not fact else [arg])]


def unfolded(left: Term, right: Term) -> list[tuple[Term, Term]]:
    """Simpler inequalities that `left <= right` comes to."""
    weight, core = split_coefficient(left)
    if core.op == "abs" and weight > 0:
        return [*unfolded(weight * core.args[0], right), *unfolded(-weight * core.args[0], right)]
    if left.op == "pow" and left.args[1] is num(2) and right.op == "num" and right.data >= 0:
        return unfolded(make("abs", left.args[0]), build("sqrt", right))
    if left.op == "max":
        return [pair for arg in left.args for pair in unfolded(arg, right)]
    if right.op == "min":
        return [pair for arg in right.args for pair in unfolded(left, arg)]
    return [(left, right)]
