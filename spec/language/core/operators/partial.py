"""The operators that no total term has, since `Totality` writes them out.

`guard(condition, value)` is undefined unless the condition is true. An inner derivative is a guard with its point
as a third argument; its condition already covers every part but that point. `exactly_if` is a guard whose condition
makes the value defined. In `restricted(condition, value)` the value need be defined only where the condition is true,
which is how a function is given a domain. `all_from` and `any_from` take a function and the start of an endless range.
`attained` is a supremum or infimum that is defined only if it is a value.
"""

from collections.abc import Callable

from ..calculus import expand_diff
from ..precedence import ATOM
from ..table import CannotTell, Exact, Operator, Signature, Spelling, Undefined, Value, Walk
from ..terms import Term, Typing
from .common import Known, always, common_kind, no_facts, no_kink, no_shape, on_functions, structural

_NOT_SMOOTH = "`diff` where a part of its expression is not smooth"
_NOT_AN_INDEX = "an index or length that is not a whole number, or is out of range"


def _no_domain(term: Term, known: Known) -> Term:
    raise ValueError(f"`{term.op}` is not an operator of total terms")


def _must_be_expanded(walk: Walk, term: Term) -> Term:
    raise ValueError("an inner `diff` must be expanded first")


def _guarded(exact: Exact, guard: Term, reason: str) -> Value:
    if not exact.value(guard.args[0]):
        raise Undefined(reason)
    return exact.value(guard.args[1])


def _where_kept(exact: Exact, term: Term) -> Value:
    if not exact.value(term.args[0]):
        raise CannotTell("a function is applied outside its domain")
    return exact.value(term.args[1])


def _conditioned(name: str, exact: Callable[[Exact, Term], Value]) -> Operator:
    return structural(
        name,
        Signature(
            ("truth", "any"),
            None,
            lambda term: False,
            Typing(lambda args, data: args[1].kind, lambda args: args[1].shape),
        ),
        None,
        lambda out, term: out.layout(term.args[1]),
        domain=_no_domain,
        kink_free=no_kink,
        derivative=lambda walk, term: walk.of(term.args[1]),
        facts=no_facts,
        exact=exact,
        ball=None,
    )


def _endless(name: str, written: str) -> Operator:
    return on_functions(
        name,
        Signature(("function", "integer"), None, lambda term: False, Typing(always("bool"), no_shape)),
        None,
        lambda out, term: (f"{written}({out.over(term.args[0], start=term.args[1])})", ATOM),
        domain=_no_domain,
    )


RECORDS = (
    _conditioned("exactly_if", lambda exact, term: _guarded(exact, term, _NOT_AN_INDEX)),
    _conditioned("restricted", _where_kept),
    on_functions(
        "attained",
        Signature(("any",), None, lambda term: False, Typing(always("real"), no_shape)),
        None,
        lambda out, term: ({"supremum": "max", "infimum": "min"}[term.args[0].op] + out.text(term.args[0])[3:], ATOM),
        domain=_no_domain,
    ),
    _endless("all_from", "all"),
    _endless("any_from", "any"),
    structural(
        "guard",
        Signature(
            ("truth", "any"),
            "number",
            lambda term: False,
            Typing(lambda args, data: common_kind(args[1:]), lambda args: args[1].shape),
        ),
        None,
        lambda out, term: out.layout(term.args[1]),
        domain=_no_domain,
        kink_free=lambda walk, term: walk.of(term.args[2]) if len(term.args) == 3 else no_kink(walk, term),
        derivative=lambda walk, term: walk.of(term.args[1]),
        facts=no_facts,
        exact=lambda exact, term: _guarded(exact, term, _NOT_SMOOTH if len(term.args) == 3 else _NOT_AN_INDEX),
        ball=None,
    ),
    structural(
        "diff",
        Signature(("number", "number", "number"), None, lambda term: False, Typing(always("real"), no_shape)),
        Spelling("diff", False, "slope", "∂"),
        lambda out, term: (out.derivative(*term.args), ATOM),
        domain=_no_domain,
        kink_free=_must_be_expanded,
        derivative=_must_be_expanded,
        facts=no_facts,
        exact=lambda exact, term: _guarded(exact, expand_diff(term), _NOT_SMOOTH),
        ball=None,
    ),
)
