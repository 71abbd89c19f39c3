"""Pieces that many records share."""

from collections.abc import Callable, Iterable
from fractions import Fraction
from typing import Any

from ..algebra import build, mul, ne
from ..calculus import both
from ..printer import as_call
from ..table import Exact, Floats, Inverse, Operator, Real, Signature, Sort, Spelling, Value, Walk
from ..terms import FALSE, TRUE, Term, Typing

Known = Callable[[Term], bool]  # true only if an integer term is surely at least 0
KindRule = Callable[[tuple[Term, ...], Any], str]


def always(kind: str) -> KindRule:
    return lambda args, data: kind


def common_kind(args: tuple[Term, ...], data: Any = ()) -> str:
    kinds = {arg.kind for arg in args}
    return kinds.pop() if len(kinds) == 1 else "real"


def no_shape(args: tuple[Term, ...]) -> tuple[Term, ...]:
    return ()


def has_no_data(term: Term) -> bool:
    return bool(term.data == ())


def to_scalar(kind: KindRule, *operands: Sort, rest: Sort | None = None) -> Signature:
    return Signature(operands, rest, has_no_data, Typing(kind, no_shape))


def called(name: str, *, redefinable: bool) -> Spelling:
    return Spelling(name, redefinable, "call", "")


def everywhere(term: Term, known: Known) -> Term:
    return TRUE


def at_least(term: Term, bound: int, known: Known) -> Term:
    return TRUE if term.kind == "int" and known(term - bound) else term >= bound


def nonzero_divisor(term: Term, known: Known) -> Term:
    return TRUE if at_least(term.args[1], 1, known) is TRUE else ne(term.args[1], 0)


def positive(term: Term, strictly: bool) -> Term:
    return term > 0 if strictly else term >= 0


def entire(term: Term, smooth: bool) -> list[Term]:
    return []


def no_kink(walk: Walk, term: Term) -> Term:
    return both(*map(walk.of, term.args))


def smooth_if(condition: Callable[[Walk, Term], Term]) -> Callable[[Walk, Term], Term]:
    """For an operator with kinks or jumps, which matter only if an argument moves."""
    return lambda walk, term: both(
        *map(walk.of, term.args), condition(walk, term) if any(map(walk.moves, term.args)) else TRUE
    )


def chain_rule(slope: Callable[[Term, Term], Term]) -> Callable[[Walk, Term], Term]:
    """`slope` takes the argument and the application."""
    return lambda walk, term: mul(slope(term.args[0], term), walk.of(term.args[0]))


def no_facts(term: Term) -> tuple[Term, ...]:
    return ()


def strict(meaning: Callable[..., Value]) -> Callable[[Exact, Term], Value]:
    """For an operator that needs the values of all its arguments. `meaning` takes the evaluator, and then those."""
    return lambda exact, term: meaning(exact, *[exact.value(arg) for arg in term.args])


def lowered(term: Term) -> Real:
    return term.data if term.op == "num" else term


def constant(op: str, x: Real) -> Real:
    """A function's exact value at a point of its domain: a rational if that is known, or else the term itself."""
    return lowered(build(op, x))


def only_at(point: int, value: int) -> Callable[[Fraction], Fraction | None]:
    return lambda x: Fraction(value) if x == point else None


def undone_by(preimage: Callable[[Term], tuple[Term, Term]]) -> Inverse:
    """For a function that takes no value twice."""
    return Inverse(lambda y: [preimage(y)], periodic=False)


def analytic_function(
    name: str,
    *,
    redefinable: bool,
    domain: Callable[[Term, Known], Term],
    regular: Callable[[Term, bool], list[Term]],
    kink_free: Callable[[Walk, Term], Term],
    slope: Callable[[Term, Term], Term],
    facts: Callable[[Term, Term], Iterable[Term]],
    increasing: bool,
    inverse: Inverse | None,
    exact: Callable[[Exact, Real], Real],
    rational: Callable[[Fraction], Fraction | None],
    ball: Callable[[Any], Any],
    series: Callable[[Any], Any],
    floats: Floats,
    sympy: str,
) -> Operator:
    """A transcendental function of one real, written `name(x)`. `slope` and `facts` take x and the application."""
    return Operator(
        name,
        to_scalar(always("real"), "number"),
        called(name, redefinable=redefinable),
        as_call,
        domain=domain,
        regular=regular,
        kink_free=kink_free,
        derivative=chain_rule(slope),
        facts=lambda term: facts(term.args[0], term),
        increasing=increasing,
        inverse=inverse,
        transcendental=True,
        exact=strict(exact),
        rational=rational,
        ball=ball,
        series=lambda term, x: series(x),
        floats=floats,
        sympy=sympy,
    )


def structural(
    name: str,
    signature: Signature,
    spelling: Spelling | None,
    text: Callable[[Any, Term], tuple[str, int]],
    *,
    domain: Callable[[Term, Known], Term],
    kink_free: Callable[[Walk, Term], Term],
    derivative: Callable[[Walk, Term], Term] | None,
    facts: Callable[[Term], Iterable[Term]],
    exact: Callable[[Exact, Term], Value],
    ball: Callable[..., Any] | None,
) -> Operator:
    """An operator that is no function of numbers: it works on truth values, arrays or a range."""
    return Operator(
        name,
        signature,
        spelling,
        text,
        domain=domain,
        regular=None,
        kink_free=kink_free,
        derivative=derivative,
        facts=facts,
        increasing=False,
        inverse=None,
        transcendental=False,
        exact=exact,
        rational=None,
        ball=ball,
        series=None,
        floats=None,
        sympy=None,
    )


def on_functions(
    name: str,
    signature: Signature,
    spelling: Spelling | None,
    text: Callable[[Any, Term], tuple[str, int]],
    *,
    domain: Callable[[Term, Known], Term],
) -> Operator:
    """An operator that asks about infinitely many values of a function, so that only a proof can evaluate it."""
    return structural(
        name,
        signature,
        spelling,
        text,
        domain=domain,
        kink_free=lambda walk, term: FALSE,  # `calculus` has one rule for all that takes a function
        derivative=None,
        facts=no_facts,
        exact=lambda exact, term: exact.settled(term),
        ball=None,
    )
