"""Constants and variables."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any

from .. import printer
from ..precedence import ATOM
from ..table import Exact, Operator, Signature, Value
from ..terms import ONE, TYPES, TYPINGS, Term, Typing
from .common import always, entire, everywhere, has_no_data, no_facts, no_kink, no_shape


def rational_ball(value: Fraction) -> Any:
    from flint import arb, fmpq

    return arb(value.numerator) if value.denominator == 1 else arb(fmpq(value.numerator, value.denominator))


def real_roots(coefficients: tuple[int, ...]) -> list[Any]:
    """Disjoint balls around the distinct real roots, from left to right, at the current precision."""
    from flint import fmpz_poly

    roots = [root.real for root, _ in fmpz_poly(list(coefficients)).complex_roots() if root.imag.is_zero()]
    return sorted(roots, key=lambda root: root.mid())


def _pi_ball(data: object) -> Any:
    from flint import arb

    return arb.pi()


def _names_a_root(term: Term) -> bool:
    match term.data:
        case tuple((tuple(coefficients), place)) if all(type(part) is int for part in (*coefficients, place)):
            return len(coefficients) > 1 and coefficients[-1] != 0 and 0 <= place < len(real_roots(coefficients))
    return False


def _names_a_variable(term: Term) -> bool:
    match term.data:
        case tuple((str(), kind, *_)):  # the rest only tells variables of one name apart
            if kind == "function":
                return len(term.args) > 1 and all(arg.op in TYPES for arg in term.args)
            return kind in ("bool", "int", "real") and all(arg.op not in TYPES for arg in term.args) and _counts(term)
    return False


def _counts(term: Term) -> bool:
    return all(arg.kind == "int" and not arg.shape for arg in term.args)


def _leaf(
    name: str,
    signature: Signature,
    text: Callable[[printer.Printer, Term], tuple[str, int]],
    exact: Callable[[Exact, Term], Value],
    ball: Callable[[Any], Any] | None,
) -> Operator:
    return Operator(
        name,
        signature,
        None,
        text,
        domain=everywhere,
        regular=entire,
        kink_free=no_kink,
        derivative=lambda walk, term: ONE,  # the only leaf that varies is the variable itself
        facts=no_facts,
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


RECORDS = (
    _leaf(
        "num",
        Signature((), None, lambda term: type(term.data) is Fraction, TYPINGS["num"]),
        printer.as_number,
        exact=lambda exact, term: term.data,
        ball=rational_ball,
    ),
    _leaf(
        "bool",
        Signature((), None, lambda term: type(term.data) is bool, TYPINGS["bool"]),
        lambda _, term: (str(term.data), ATOM),
        exact=lambda exact, term: term.data,
        ball=bool,
    ),
    _leaf(
        "pi",
        Signature((), None, has_no_data, TYPINGS["pi"]),
        lambda _, term: ("pi", ATOM),
        exact=lambda exact, term: term,
        ball=_pi_ball,
    ),
    _leaf(
        "root",
        Signature((), None, _names_a_root, Typing(always("real"), no_shape)),
        printer.as_root,
        exact=lambda exact, term: term,
        ball=lambda data: real_roots(data[0])[data[1]],
    ),
    _leaf(
        "var",
        Signature((), "any", _names_a_variable, TYPINGS["var"]),
        lambda out, term: (out.names[term], ATOM),
        exact=lambda exact, term: exact.variable(term.name),
        ball=None,
    ),
)
