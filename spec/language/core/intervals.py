"""Limits and integrals as terms.

Every limit is one at infinity, of a function of an integer or of a real. An end of an interval is a number, or one of
two truth values, which no number can be mistaken for.
"""

from .algebra import and_, build, or_
from .binders import close_function
from .terms import FALSE, TRUE, Operand, Term, as_term, make

FAR_LEFT, FAR_RIGHT = FALSE, TRUE


def is_finite(end: Term) -> bool:
    return end.kind != "bool"


def precedes(first: Term, second: Term, *, strictly: bool = True) -> Term:
    """That one end or point is to the left of another."""
    if is_finite(first) and is_finite(second):
        return first < second if strictly else first <= second
    return as_truth(not strictly if first is second else first is FAR_LEFT or second is FAR_RIGHT)


def as_truth(value: bool) -> Term:
    return TRUE if value else FALSE


def inside(x: Term, low: Term, high: Term) -> Term:
    return and_(precedes(low, x), precedes(x, high))


def between(x: Term, first: Term, second: Term) -> Term:
    """Strictly, whichever end is the lower."""
    return or_(inside(x, first, second), inside(x, second, first))


def approaching(end: Term, side: int, far: Term) -> Term:
    """A point that nears the end as `far` grows: from above for side 1, and from below for -1."""
    if is_finite(end):
        return end + side / far
    return far if end is FAR_RIGHT else -far


def tends_to(function: Term, value: Operand) -> Term:
    return make("tends_to", function, as_term(value))


def eventually(variable: Term, formula: Term) -> Term:
    return build("eventually", close_function(variable, formula))


def integral(x: Term, body: Term, low: Term, high: Term) -> Term:
    return make("integral", close_function(x, body), low, high)


def converges(term: Term) -> Term:
    """That an integral exists."""
    return make("converges", *term.args)
