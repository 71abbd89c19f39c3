"""Comparisons, connectives and the conditional. `and`, `or` and `ite` read only what they need, from the left."""

import math
from collections.abc import Callable
from typing import Any

from .. import printer
from ..algebra import eq, implies, or_
from ..calculus import both, differ, either
from ..sorts import are_alike
from ..table import CannotTell, Exact, Operator, Signature, Value, Walk
from ..terms import TRUE, Term, Typing, make
from .common import (
    always,
    common_kind,
    everywhere,
    has_no_data,
    no_facts,
    no_kink,
    no_shape,
    smooth_if,
    strict,
    structural,
    to_scalar,
)


def _formula(
    name: str,
    signature: Signature,
    text: Callable[[Any, Term], tuple[str, int]],
    *,
    kink_free: Callable[[Walk, Term], Term],
    exact: Callable[[Exact, Term], Value],
    ball: Callable[..., bool | None],
) -> Operator:
    return structural(
        name,
        signature,
        None,
        text,
        domain=everywhere,
        kink_free=kink_free,
        derivative=None,
        facts=no_facts,
        exact=exact,
        ball=ball,
    )


def _truth(yes: bool, no: bool) -> bool | None:
    return True if yes else False if no else None


def _choice(test: bool | None, then: Any, otherwise: Any) -> Any:
    if test is not None:
        return then if test else otherwise
    if then is None or isinstance(then, bool):
        return None
    return then.union(otherwise) if then.is_finite() and otherwise.is_finite() else then.nan()


def _exact_equality(exact: Exact, term: Term) -> bool:
    left, right = term.args
    a, b = exact.value(left), exact.value(right)
    if left.shape:
        exact.spend(math.prod(exact.lengths(left)))
    return _equal(exact, a, b)


def _equal(exact: Exact, a: Value, b: Value) -> bool:
    if a is b or isinstance(a, bool):
        return bool(a == b)
    if not isinstance(a, tuple):
        return exact.compare(a, b) == 0
    doubt = None
    for pair in zip(a, b, strict=True):  # one clear difference settles it, whatever else is in doubt
        try:
            if not _equal(exact, *pair):
                return False
        except CannotTell as error:
            doubt = error
    if doubt is not None:
        raise doubt
    return True


def _smooth_until_decided(walk: Walk, term: Term) -> Term:
    smooth = TRUE
    for arg in reversed(term.args):
        smooth = both(walk.of(arg), either(arg if term.op == "or" else make("not", arg), smooth))
    return smooth


def _smooth_on_its_branch(walk: Walk, term: Term) -> Term:
    condition, then, otherwise = map(walk.of, term.args)
    return both(condition, then if then is otherwise else make("ite", term.args[0], then, otherwise))


def _branch_facts(term: Term) -> tuple[Term, Term]:
    condition, then, otherwise = term.args
    return implies(condition, eq(term, then)), or_(condition, eq(term, otherwise))


_TRUTH = always("bool")
_sides_differ = smooth_if(lambda walk, term: TRUE if term.args[0] is term.args[1] else differ(*term.args))

RECORDS = (
    _formula(
        "lt",
        to_scalar(_TRUTH, "number", "number"),
        printer.as_comparison("<", ">"),
        kink_free=_sides_differ,
        exact=strict(lambda exact, a, b: exact.compare(a, b) < 0),
        ball=lambda a, b: _truth(a < b, a >= b),
    ),
    _formula(
        "le",
        to_scalar(_TRUTH, "number", "number"),
        printer.as_comparison("<=", ">="),
        kink_free=_sides_differ,
        exact=strict(lambda exact, a, b: exact.compare(a, b) <= 0),
        ball=lambda a, b: _truth(a <= b, a > b),
    ),
    _formula(
        "eq",
        Signature(
            ("term", "term"), None, lambda term: has_no_data(term) and are_alike(*term.args), Typing(_TRUTH, no_shape)
        ),
        printer.as_comparison("==", "=="),
        kink_free=_sides_differ,
        exact=_exact_equality,
        ball=lambda a, b: None if a is None or b is None else _truth(a == b, a != b),
    ),
    _formula(
        "not",
        to_scalar(_TRUTH, "truth"),
        printer.as_negation,
        kink_free=no_kink,
        exact=lambda exact, term: not exact.value(term.args[0]),
        ball=lambda a: None if a is None else not a,
    ),
    _formula(
        "and",
        to_scalar(_TRUTH, "truth", "truth", rest="truth"),
        printer.as_conjunction,
        kink_free=_smooth_until_decided,
        exact=lambda exact, term: all(map(exact.value, term.args)),
        ball=lambda *parts: _truth(all(parts), False in parts),
    ),
    _formula(
        "or",
        to_scalar(_TRUTH, "truth", "truth", rest="truth"),
        printer.as_disjunction,
        kink_free=_smooth_until_decided,
        exact=lambda exact, term: any(map(exact.value, term.args)),
        ball=lambda *parts: _truth(any(parts), None not in parts),
    ),
    structural(
        "ite",
        Signature(
            ("truth", "any", "any"),
            None,
            lambda term: has_no_data(term) and are_alike(*term.args[1:]),
            Typing(lambda args, data: common_kind(args[1:]), lambda args: args[1].shape),
        ),
        None,
        printer.as_conditional,
        domain=everywhere,
        kink_free=_smooth_on_its_branch,
        derivative=lambda walk, term: make("ite", term.args[0], *map(walk.of, term.args[1:])),
        facts=_branch_facts,
        exact=lambda exact, term: exact.value(term.args[1 if exact.value(term.args[0]) else 2]),
        ball=_choice,
    ),
)
