"""Recognising the goals of two methods. This loads with every run, and the methods only when they apply."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from ....spec.language.core.algebra import add, linear_parts, mul
from ....spec.language.core.terms import TRUE, Term, operators, subterms
from ...kernel.goals import Goal

_DEGREES = range(2, 7)
_POLYNOMIAL = frozenset({"num", "var", "add", "mul", "div", "pow", "sqrt", "lt", "le", "eq", "not"})
_WHOLES = ("sum", "prod", "inv", "det")
_DEEP = ("matmul", "trace", "sum", "log")  # other terms are compared well enough by multiplying out
_MAX_PAIRS = 4


class _Definition(NamedTuple):
    equation: Term
    variable: Term
    degree: int
    radicand: Term


def defines_a_root(goal: Goal) -> bool:
    """Polynomial goals are left alone: their methods would only name the root again."""
    return not goal.operators <= _POLYNOMIAL and any(root_definitions(goal))


def root_definitions(goal: Goal) -> Iterator[_Definition]:
    for fact in goal.assumptions:
        if fact.op == "eq" and fact.args[0].kind != "bool" and not fact.args[0].shape:
            parts = linear_parts(fact.args[0] - fact.args[1])
            for power in (part for part in parts if _is_power_of_variable(part)):
                radicand = add(*(mul(-c / parts[power], part) for part, c in parts.items() if part is not power))
                if power.args[0] not in radicand.free:
                    yield _Definition(fact, power.args[0], int(power.args[1].data), radicand)


def _is_power_of_variable(term: Term) -> bool:
    if term.op != "pow":
        return False
    base, exponent = term.args
    return base.op == "var" and base.kind == "real" and exponent.op == "num" and exponent.data in _DEGREES


def has_parts_alike(goal: Goal) -> bool:
    return any(parts_alike(goal))


def parts_alike(goal: Goal) -> Iterator[tuple[Term, Term]]:
    """Parts of one form, of which the first is only on the left of an equation and the second only on the right.

    If the conclusion says that something is not 0, the second is in an assumption that says the same.
    """
    claim = goal.conclusion
    if claim.op not in ("eq", "not") or goal.operators.isdisjoint(_WHOLES):
        return
    others = claim.args[1:] if claim.op == "eq" else [fact for fact in goal.assumptions if fact.op == "not"]
    left, right = _wholes(claim.args[0] if claim.op == "eq" else claim), _wholes(*others)
    pairs = [
        (first, second)
        for first, second in product(left, right)
        if first not in right and second not in left and _have_one_form(first, second)
    ]
    yield from pairs if len(pairs) <= _MAX_PAIRS else ()


def _wholes(*terms: Term) -> list[Term]:
    found = [part for part in subterms(*terms) if part.op in _WHOLES]
    inner = set(subterms(*(part.args[0] for part in found if part.op in ("inv", "det"))))
    return [part for part in found if part not in inner]


def _have_one_form(first: Term, second: Term) -> bool:
    if first.op != second.op:
        return False
    if first.op in ("inv", "det"):
        return first.args[0].shape == second.args[0].shape and "var" not in (first.args[0].op, second.args[0].op)
    own, other = operators(first.args[3]), operators(second.args[3])
    is_deep = not own.isdisjoint(_DEEP) and ("log" in own) == ("log" in other)
    return is_deep and first.args[1:3] == second.args[1:3] and first.args[4] is second.args[4] is TRUE
