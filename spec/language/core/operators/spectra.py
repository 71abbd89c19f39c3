"""Eigenvalues and what is made of them, ranks, and whole powers of a matrix."""

from collections.abc import Callable, Iterable
from fractions import Fraction
from typing import Any

from .. import printer
from ..algebra import and_, build, eq, implies, ne, or_
from ..binders import Fold, fresh
from ..precedence import ATOM
from ..table import Exact, Matrix, Operator, Real, Signature, Spelling, Undefined, Value, Walk
from ..terms import TRUE, ZERO, Term, Typing, make
from .common import (
    Known,
    always,
    at_least,
    called,
    everywhere,
    has_no_data,
    no_facts,
    no_kink,
    smooth_if,
    structural,
    to_scalar,
)

SPECTRAL = frozenset({"eigmin", "eigmax", "spectral_norm", "spectral_radius", "sqrtm", "rank"})


def _refuse(walk: Walk, term: Term) -> Term:
    raise NotImplementedError(f"`{term.op}` has no derivative")  # a claim that would ask is refused as it loads


def _spectral(
    name: str,
    signature: Signature,
    spelling: Spelling | None,
    text: Callable[[Any, Term], tuple[str, int]],
    *,
    domain: Callable[[Term, Known], Term],
    facts: Callable[[Term], Iterable[Term]],
    exact: Callable[[Exact, Matrix], Value],
) -> Operator:
    def evaluate(evaluator: Exact, term: Term) -> Value:
        matrix = evaluator.value(term.args[0])
        evaluator.spend(max(*evaluator.lengths(term.args[0]), 0) ** (6 if name == "spectral_radius" else 4) // 4)
        return exact(evaluator, matrix)

    return structural(
        name,
        signature,
        spelling,
        text,
        domain=domain,
        kink_free=smooth_if(_refuse),
        derivative=_refuse,
        facts=facts,
        exact=evaluate,
        ball=None,
    )


def _has_eigenvalues(term: Term, known: Known) -> Term:
    (matrix,) = term.args
    return and_(at_least(matrix.shape[0], 1, known), eq(matrix, build("transpose", matrix)))


def _eigenvalue(name: str, *, largest: bool) -> Operator:
    return _spectral(
        name,
        to_scalar(always("real"), "square"),
        called(name, redefinable=True),
        printer.as_call,
        domain=_has_eigenvalues,
        facts=no_facts,
        exact=lambda exact, a: exact.extreme_eigenvalue(a, largest=largest),
    )


def _largest_singular_value(exact: Exact, rows: Matrix) -> Real:
    gram = [[exact.dot(a, b) for b in rows] for a in rows]
    return exact.power(exact.extreme_eigenvalue(gram, largest=True), Fraction(1, 2)) if rows else Fraction(0)


def _rank_facts(term: Term) -> list[Term]:
    return [term >= 0, *(implies(length >= 0, term <= length) for length in term.args[0].shape)]


def _power_domain(term: Term, known: Known) -> Term:
    matrix, exponent = term.args
    is_natural = at_least(exponent, 0, known)
    return TRUE if is_natural is TRUE else or_(is_natural, ne(build("det", matrix), 0))


def _exact_power(exact: Exact, term: Term) -> Value:
    base, exponent = exact.value(term.args[0]), int(exact.floor(exact.value(term.args[1])))

    def times(left: Matrix, right: Matrix) -> Matrix:
        exact.spend(len(left) ** 3 // 2 + 1)
        return tuple(tuple(exact.dot(row, column) for column in zip(*right, strict=True)) for row in left)

    if exponent < 0:
        exact.spend(len(base) ** 3)
        try:
            base = exact.inverse(base)
        except Undefined:
            raise Undefined("a negative power of a singular matrix") from None
    result: Matrix = tuple(tuple(Fraction(i == j) for j in range(len(base))) for i in range(len(base)))
    for bit in f"{abs(exponent):b}":
        result = times(result, result)
        result = times(result, base) if bit == "1" else result
    return result


def _slope_of_power(walk: Walk, term: Term) -> Term:
    """The product rule. Of the two sums, one is empty."""
    base, exponent = term.args
    place, i, j = (fresh(stem, "int") for stem in "kij")
    left, right = (make("matrix_power", base, power) for power in (place, exponent - 1 - place))
    cell = make("index", make("matmul", make("matmul", left, walk.of(base)), right), i, j)
    total = Fold("sum", place, ZERO, exponent, cell).close() - Fold("sum", place, exponent, ZERO, cell).close()
    return Fold("array", i, ZERO, base.shape[0], Fold("array", j, ZERO, base.shape[0], total).close()).close()


_SAME_SHAPE = Typing(always("real"), lambda args: args[0].shape)

RECORDS = (
    _eigenvalue("eigmin", largest=False),
    _eigenvalue("eigmax", largest=True),
    _spectral(
        "spectral_norm",
        to_scalar(always("real"), "table"),
        None,
        lambda out, term: (f"norm({out.text(term.args[0])}, 2)", ATOM),
        domain=everywhere,
        facts=lambda term: [term >= 0],
        exact=_largest_singular_value,
    ),
    _spectral(
        "spectral_radius",
        to_scalar(always("real"), "square"),
        called("spectral_radius", redefinable=True),
        printer.as_call,
        domain=everywhere,
        facts=lambda term: [term >= 0],
        exact=lambda exact, a: exact.spectral_radius(a),
    ),
    _spectral(
        "sqrtm",
        Signature(("square",), None, has_no_data, _SAME_SHAPE),
        Spelling("sqrtm", True, "power", "1/2"),
        printer.as_call,
        domain=lambda term, known: make("psd", term.args[0]),
        facts=no_facts,
        exact=lambda exact, a: exact.matrix_root(a),
    ),
    _spectral(
        "rank",
        to_scalar(always("int"), "table"),
        called("rank", redefinable=True),
        printer.as_call,
        domain=everywhere,
        facts=_rank_facts,
        exact=lambda exact, a: Fraction(exact.rank(a)),
    ),
    structural(
        "matrix_power",
        Signature(("square", "integer"), None, has_no_data, _SAME_SHAPE),
        None,
        printer.as_power,
        domain=_power_domain,
        kink_free=no_kink,
        derivative=_slope_of_power,
        facts=no_facts,
        exact=_exact_power,
        ball=None,
    ),
)
