"""Where an elementary term is continuous, or infinitely differentiable, in some of its variables."""

from collections.abc import Collection

from .....spec.language.core.algebra import build, ne
from .....spec.language.core.terms import FALSE, TRUE, Term, subterms
from ..vocabulary import SMOOTH, positive


def conditions(term: Term, moving: Collection[Term], *, smooth: bool) -> list[Term]:
    """On a set where these hold the term is continuous; with `smooth`, it is analytic around each point."""
    found: list[Term] = []
    for part in subterms(term):
        if not part.free.isdisjoint(moving):
            found += _own_conditions(part, smooth)
    return [condition for condition in dict.fromkeys(found) if condition is not TRUE]


def _own_conditions(part: Term, smooth: bool) -> list[Term]:
    if part.op not in SMOOTH or part.kind != "real":
        return [FALSE]
    x = part.args[0] if part.args else part
    match part.op:
        case "div":
            return _nonzero(part.args[1])
        case "log":
            return [x > 0]
        case "sqrt":
            return [positive(x, smooth)]
        case "tan":
            return [ne(build("cos", x), 0)]
        case "asin" | "acos":
            return [positive(1 - x, smooth), positive(1 + x, smooth)]
        case "pow":
            exponent = part.args[1]
            if exponent.op == "num" and exponent.kind == "int":
                return _nonzero(x) if exponent.data < 0 else []
            return [positive(x, smooth or exponent.op != "num" or exponent.data < 0)]
    return []


def _nonzero(term: Term) -> list[Term]:
    if term.op == "mul":
        return [condition for factor in term.args for condition in _nonzero(factor)]
    if term.op == "pow" and term.args[1].op == "num" and term.args[1].kind == "int":
        return _nonzero(term.args[0])
    return [ne(term, 0)]
