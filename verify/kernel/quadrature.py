"""The question that the kernel poses to Arb about an integral without variables: between which rationals it lies."""

from functools import lru_cache
from typing import Any

from flint import acb, ctx

from ...spec.language.core.algebra import and_
from ...spec.language.core.balls import enclose
from ...spec.language.core.binders import open_function
from ...spec.language.core.intervals import converges, is_finite
from ...spec.language.core.terms import Term, subterms
from .balls import bounds_of
from .errors import Rejected, require
from .goals import Goal

_BITS = 64
_MAX_EVALUATIONS = 4_000
_MEROMORPHIC = ("exp", "sin", "cos", "tan", "sinh", "cosh", "tanh", "erf", "gamma", "digamma")
_NAN = acb("nan")


@lru_cache(maxsize=64)
def enclosed(term: Term) -> Goal:
    """Raises `Rejected` unless the integrand is analytic on the whole of a closed interval."""
    require(term.op == "integral" and not term.free and term.args[0].op == "function", "it is no definite integral")
    require(all(map(is_finite, term.args[1:])), "the interval is not bounded")
    x, body = open_function(term.args[0])
    parts = list(subterms(body))
    fixed = {part: acb(enclose(part, {}, _BITS)) for part in parts if not part.free}

    def integrand(z: Any, analytic: bool) -> Any:
        values = {**fixed, x: z}
        for part in parts:
            if part not in values:
                arguments = [values.get(arg, _NAN) for arg in part.args]
                values[part] = _applied(part, arguments) if all(arg.is_finite() for arg in arguments) else _NAN
        return values[body]

    with ctx.workprec(_BITS):
        ends = [acb(enclose(end, {}, _BITS)) for end in term.args[1:]]
        is_usable = all(end.is_finite() for end in ends)
        bounds = bounds_of(acb.integral(integrand, *ends, eval_limit=_MAX_EVALUATIONS).real) if is_usable else None
    if bounds is None:
        raise Rejected("Arb finds no bounds")
    return Goal((), and_(converges(term), term >= bounds[0], term <= bounds[1]))


def _applied(term: Term, args: list[Any]) -> Any:
    """Not finite unless the operation is analytic on the balls, and is the real one on the real line."""
    op, first = term.op, args[0] if args and not term.shape else _NAN
    if op in ("add", "mul"):
        for arg in args[1:]:
            first = first + arg if op == "add" else first * arg
        return first
    if op == "div":
        return first / args[1]
    if op == "pow" and term.args[1].op == "num" and term.args[1].kind == "int":
        return first ** int(term.args[1].data)
    if op in ("log", "sqrt", "pow") and first.real > 0:
        return (first.log() * args[1]).exp() if op == "pow" else getattr(first, op)()
    if op in _MEROMORPHIC or (op == "atan" and abs(first.imag) < 1):
        return getattr(first, op)()
    return _NAN
