"""Vectors and matrices. The exact value of a vector is a tuple, and that of a matrix a tuple of rows."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any

from .. import printer
from ..algebra import and_, build, ne
from ..binders import Fold, fresh
from ..precedence import ATOM
from ..ranges import same_length
from ..sorts import are_alike
from ..table import Exact, Operator, OutOfRange, Real, Signature, Sort, Spelling, Value, Walk
from ..terms import FALSE, MINUS_ONE, TRUE, ZERO, Term, Typing, make, num
from .common import (
    KindRule,
    Known,
    always,
    at_least,
    called,
    common_kind,
    everywhere,
    has_no_data,
    no_facts,
    no_kink,
    smooth_if,
    strict,
    structural,
    to_scalar,
)


def _on_arrays(
    name: str,
    signature: Signature,
    spelling: Spelling | None,
    text: Callable[[Any, Term], tuple[str, int]],
    *,
    domain: Callable[[Term, Known], Term],
    derivative: Callable[[Walk, Term], Term] | None,
    exact: Callable[[Exact, Term], Value],
) -> Operator:
    """One that is rational in the entries, and so has no kink."""
    return structural(
        name,
        signature,
        spelling,
        text,
        domain=domain,
        kink_free=no_kink,
        derivative=derivative,
        facts=no_facts,
        exact=exact,
        ball=None,
    )


def _definiteness(name: str, mark: str, *, strictly: bool) -> Operator:
    return structural(
        name,
        to_scalar(always("bool"), "square"),
        Spelling(name, False, "relation", mark),
        printer.as_call,
        domain=everywhere,
        kink_free=smooth_if(lambda walk, term: FALSE),  # a claim that would ask is refused as it loads
        derivative=None,
        facts=no_facts,
        exact=_costing(lambda exact, term, a: exact.is_semidefinite(a, strictly=strictly), cubic=True),
        ball=None,
    )


def _to_array(kind: KindRule, shape: Callable[[tuple[Term, ...]], tuple[Term, ...]], *operands: Sort) -> Signature:
    return Signature(operands, None, has_no_data, Typing(kind, shape))


def _costing(meaning: Callable[..., Value], *, cubic: bool) -> Callable[[Exact, Term], Value]:
    """Charges for the work first. `meaning` takes the evaluator, the term and the values of its arguments."""

    def evaluate(exact: Exact, term: Term) -> Value:
        values = [exact.value(arg) for arg in term.args]
        lengths = exact.lengths(term if term.shape else term.args[0])
        longest = max(*lengths, 0)
        exact.spend(longest**3 // 2 if cubic and len(lengths) == 2 else longest ** len(lengths))
        return meaning(exact, term, *values)

    return evaluate


def _linear(walk: Walk, term: Term) -> Term:
    return make(term.op, *map(walk.of, term.args))


def _bilinear(walk: Walk, term: Term) -> Term:
    a, b = term.args
    return make("add", make(term.op, walk.of(a), b), make(term.op, a, walk.of(b)))


def _slope_of_inverse(walk: Walk, term: Term) -> Term:
    return make("scale", MINUS_ONE, make("matmul", make("matmul", term, walk.of(term.args[0])), term))


def _slope_of_determinant(walk: Walk, term: Term) -> Term:
    """Differentiate one row at a time, which unlike Jacobi's formula needs no inverse."""
    (matrix,) = term.args
    row, i, j = (fresh(stem, "int") for stem in "rij")
    size = matrix.shape[0]
    cell = make("ite", make("eq", i, row), make("index", walk.of(matrix), i, j), make("index", matrix, i, j))
    changed = Fold("array", i, ZERO, size, Fold("array", j, ZERO, size, cell).close()).close()
    return Fold("sum", row, ZERO, size, make("det", changed)).close()


def _in_range(term: Term, known: Known) -> Term:
    checks = []
    for place, length in zip(term.args[1:], term.args[0].shape, strict=True):
        checks += [at_least(place, 0, known), TRUE if known(length - 1 - place) else place < length]
    return and_(*checks)


def _can_multiply(term: Term) -> bool:
    left, right = term.args
    return (
        has_no_data(term)
        and {len(left.shape), len(right.shape)} <= {1, 2}
        and same_length(left.shape[-1], right.shape[0])
    )


def _entry(exact: Exact, array: Value, *places: Real) -> Value:
    for place in map(exact.floor, places):
        if not 0 <= place < len(array):
            raise OutOfRange(f"the index {place} is out of range: indices start at 0, and the last is {len(array) - 1}")
        array = array[int(place)]
    return array


def _scaled(exact: Exact, factor: Real, array: Value) -> Value:
    if isinstance(array, tuple):
        return tuple(_scaled(exact, factor, item) for item in array)
    return exact.product(factor, array)


def _columns(exact: Exact, matrix: Term, rows: Value) -> Value:
    return tuple(tuple(row[j] for row in rows) for j in range(exact.lengths(matrix)[1]))


def _diagonal_matrix(diagonal: Sequence[Real]) -> Value:
    return tuple(tuple(x if i == j else Fraction(0) for j in range(len(diagonal))) for i, x in enumerate(diagonal))


def _matrix_product(exact: Exact, term: Term, a: Value, b: Value) -> Value:
    left, right = term.args
    columns = _columns(exact, right, b) if len(right.shape) == 2 else None

    def times(row: Value) -> Value:
        return exact.dot(row, b) if columns is None else tuple(exact.dot(row, column) for column in columns)

    return tuple(map(times, a)) if len(left.shape) == 2 else times(a)


RECORDS = (
    _on_arrays(
        "vector",
        Signature(
            ("any",),
            "any",
            lambda term: has_no_data(term) and are_alike(*term.args),
            Typing(common_kind, lambda args: (num(len(args)), *(args[0].shape if args else ()))),
        ),
        None,
        lambda out, term: (f"[{out.listed(term.args)}]", ATOM),
        domain=everywhere,
        derivative=_linear,
        exact=strict(lambda exact, *entries: entries),
    ),
    _on_arrays(
        "index",
        Signature(
            ("array", "integer"),
            "integer",
            lambda term: has_no_data(term) and len(term.args) == 1 + len(term.args[0].shape),
            Typing(lambda args, data: args[0].kind, lambda args: ()),
        ),
        None,
        printer.as_entry,
        domain=_in_range,
        derivative=lambda walk, term: make("index", walk.of(term.args[0]), *term.args[1:]),
        exact=strict(_entry),
    ),
    _on_arrays(
        "scale",
        Signature(
            ("number", "numeric"),
            None,
            lambda term: has_no_data(term) and bool(term.shape),
            Typing(common_kind, lambda args: args[1].shape),
        ),
        None,
        printer.as_product,
        domain=everywhere,
        derivative=_bilinear,
        exact=_costing(lambda exact, term, factor, array: _scaled(exact, factor, array), cubic=False),
    ),
    _on_arrays(
        "matmul",
        Signature(
            ("numeric", "numeric"),
            None,
            _can_multiply,
            Typing(common_kind, lambda args: args[0].shape[:-1] + args[1].shape[1:]),
        ),
        None,
        printer.between(" @ "),
        domain=everywhere,
        derivative=_bilinear,
        exact=_costing(_matrix_product, cubic=True),
    ),
    _on_arrays(
        "outer",
        _to_array(common_kind, lambda args: args[0].shape + args[1].shape, "vector", "vector"),
        called("outer", redefinable=True),
        printer.as_call,
        domain=everywhere,
        derivative=_bilinear,
        exact=_costing(lambda exact, term, a, b: tuple(_scaled(exact, factor, b) for factor in a), cubic=False),
    ),
    _on_arrays(
        "transpose",
        _to_array(common_kind, lambda args: args[0].shape[::-1], "matrix"),
        None,
        lambda out, term: (f"{out.text(term.args[0], ATOM)}.T", ATOM),
        domain=everywhere,
        derivative=_linear,
        exact=_costing(lambda exact, term, a: _columns(exact, term.args[0], a), cubic=False),
    ),
    _on_arrays(
        "eye",
        _to_array(always("int"), lambda args: args * 2, "integer"),
        Spelling("eye", False, "subscript", "𝐈"),
        printer.as_call,
        domain=everywhere,
        derivative=None,
        exact=_costing(lambda exact, term, n: _diagonal_matrix([Fraction(1)] * int(exact.floor(n))), cubic=False),
    ),
    _on_arrays(
        "diag",
        _to_array(common_kind, lambda args: args[0].shape * 2, "vector"),
        called("diag", redefinable=True),
        printer.as_call,
        domain=everywhere,
        derivative=_linear,
        exact=_costing(lambda exact, term, a: _diagonal_matrix(a), cubic=False),
    ),
    _on_arrays(
        "trace",
        to_scalar(common_kind, "square"),
        called("trace", redefinable=False),
        printer.as_call,
        domain=everywhere,
        derivative=_linear,
        exact=_costing(lambda exact, term, a: exact.total(*(row[i] for i, row in enumerate(a))), cubic=False),
    ),
    _on_arrays(
        "det",
        to_scalar(common_kind, "square"),
        called("det", redefinable=False),
        printer.as_call,
        domain=everywhere,
        derivative=_slope_of_determinant,
        exact=_costing(lambda exact, term, a: exact.determinant(a), cubic=True),
    ),
    _on_arrays(
        "inv",
        _to_array(always("real"), lambda args: args[0].shape, "square"),
        Spelling("inv", False, "power", "−1"),
        printer.as_call,
        domain=lambda term, known: ne(build("det", term.args[0]), 0),
        derivative=_slope_of_inverse,
        exact=_costing(lambda exact, term, a: exact.inverse(a), cubic=True),
    ),
    _definiteness("psd", "⪰", strictly=False),
    _definiteness("pd", "≻", strictly=True),
)
