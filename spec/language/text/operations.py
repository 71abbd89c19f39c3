"""The type and shape rules of operators and functions. Each checks its operands and builds a term."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from ..core.binders import Fold, fresh
from ..core.limits import MAX_LITERAL_POWER
from ..core.printer import to_text
from ..core.ranges import same_length
from ..core.sorts import are_alike
from ..core.table import OPERATORS, Sort
from ..core.terms import FOLDS, MINUS_ONE, ONE, ZERO, Term, make, num
from .errors import ExpressionError, Span

_SPELLINGS = {op: record.spelling for op, record in OPERATORS.items() if record.spelling}
FOLD_OPS = {spelling.name: op for op, spelling in _SPELLINGS.items() if op in FOLDS}
_FUNCTION_OPS = {spelling.name: op for op, spelling in _SPELLINGS.items() if spelling.name not in FOLD_OPS}
# These are written out in terms of operators, so they have no record.
_ABBREVIATIONS = {"log2": 1, "len": 1, "norm": 1, "implies": 2, "iff": 2, "xlogy": 2, "symmetric": 1, "block": 1}
_ARITY = {
    **{name: len(OPERATORS[op].signature.operands) for name, op in _FUNCTION_OPS.items()},
    **_ABBREVIATIONS,
    "diff": 2,  # its variable is also its point
}
BUILT_IN = frozenset({*_ARITY, *FOLD_OPS, "pi", "range", "True", "False"})
# These came after the first format, so a file may still give them its own meaning.
REDEFINABLE = frozenset(
    {
        "norm",
        "iff",
        "xlogy",
        "symmetric",
        "block",
        "True",
        "False",
        *(spelling.name for spelling in _SPELLINGS.values() if spelling.redefinable),
    }
)


class Operand(NamedTuple):
    """A term, and where it was written."""

    term: Term
    span: Span

    def wrong(self, wanted: str, hint: str) -> ExpressionError:
        return ExpressionError(f"expected {wanted}, found {describe(self.term)}", self.span, hint)

    def truth(self) -> Term:
        if self.term.kind != "bool" or self.term.shape:
            hint = "use `all(...)` or `any(...)`" if self.term.shape else "compare it, as in `x > 0`"
            raise self.wrong("a truth value", hint)
        return self.term

    def numeric(self) -> Term:
        if self.term.kind == "bool":
            raise self.wrong("a number", "to count a truth value, write `1 if b else 0`")
        return self.term

    def number(self) -> Term:
        if self.numeric().shape:
            raise self.wrong("a number", "take an entry, as in `x[i]`; a matrix product is `A @ B`")
        return self.term

    def integer(self) -> Term:
        term = self.number()
        if term.kind == "int":
            return term
        if not _whole_but_for_powers(term):
            raise self.wrong("an integer", "use `//` or `floor`, or declare the variable as `int`")
        return make("guard", make("eq", make("floor", term), term), make("floor", term))

    def vector(self) -> Term:
        if len(self.term.shape) != 1:
            raise self.wrong("a vector", "declare one as `real[n]`, or loop with `for i in range(n)`")
        return self.term

    def table(self) -> Term:
        if len(self.numeric().shape) != 2:
            raise self.wrong("a matrix", "declare one as `real[n,m]`")
        return self.term

    def square(self) -> Term:
        shape = self.numeric().shape
        if len(shape) != 2 or not same_length(*shape):
            raise self.wrong("a square matrix", "declare one as `real[n,n]`")
        return self.term


_AS_SORT: dict[Sort, Callable[[Operand], Term]] = {
    "truth": Operand.truth,
    "number": Operand.number,
    "integer": Operand.integer,
    "numeric": Operand.numeric,
    "vector": lambda operand: Operand(operand.numeric(), operand.span).vector(),
    "table": Operand.table,
    "square": Operand.square,
}


def describe(term: Term) -> str:
    if not term.shape:
        return {"bool": "a truth value", "int": "an integer", "real": "a real number"}[term.kind]
    noun = "vector" if len(term.shape) == 1 else "matrix"
    return f"a {noun} of type `{term.kind}[{','.join(map(to_text, term.shape))}]`"


def check_arity(name: str, count: int, span: Span, wanted: int | None = None) -> None:
    wanted = _ARITY[name] if wanted is None else wanted
    if count != wanted:
        hint = "for another base write `log(x)/log(b)`" if name == "log" else "check the commas and brackets"
        raise ExpressionError(f"`{name}` takes {wanted} argument{'s' * (wanted != 1)}, not {count}", span, hint)


def alike(first: Operand, second: Operand) -> None:
    """Require the same shape, and either two truth values or two numbers."""
    a, b = first.term, second.term
    if not are_alike(a, b):
        hint = "both sides need the same type and shape"
        if len(a.shape) != len(b.shape):
            hint += "; a number is never spread over entries, so write `c*eye(n)` or loop over indices"
        raise ExpressionError(f"{describe(a)} does not match {describe(b)}", (first.span[0], second.span[1]), hint)


def negated(operand: Operand) -> Term:
    term = operand.numeric()
    return num(-term.data) if term.op == "num" else make("scale" if term.shape else "mul", MINUS_ONE, term)


def compared(operator: str, left: Operand, right: Operand) -> Term:
    if operator in ("==", "!="):
        alike(left, right)
        equal = make("eq", left.term, right.term)
        return equal if operator == "==" else make("not", equal)
    for side in (left, right):
        if side.term.shape:
            raise side.wrong("a number", "order matrices with `psd(B - A)` and entries with `all(...)`")
    sides = (left.number(), right.number())
    return make("le" if "=" in operator else "lt", *(sides if "<" in operator else sides[::-1]))


def multiplied(operator: str, left: Operand, right: Operand) -> Term:
    """One of `* / // % @ **`."""
    a, b = left.numeric(), right.numeric()
    if operator == "@":
        if not a.shape or not b.shape or not same_length(a.shape[-1], b.shape[0]):
            hint = "the inner lengths must agree" if a.shape and b.shape else "multiply by a number with `*`"
            raise ExpressionError(
                f"cannot multiply {describe(a)} by {describe(b)}", (left.span[0], right.span[1]), hint
            )
        return make("matmul", a, b)
    if operator == "*" and (a.shape or b.shape):
        return make("scale", right.number(), a) if a.shape else make("scale", a, b)
    if operator == "/" and a.shape:
        return make("scale", make("div", ONE, right.number()), a)
    if operator == "**" and b.op == "num" and abs(b.data) > MAX_LITERAL_POWER:
        message = f"this exponent is past the limit of {MAX_LITERAL_POWER:,}"
        raise ExpressionError(message, right.span, "use a variable for the exponent")
    if operator == "**" and len(a.shape) == 2:
        return make("matrix_power", left.square(), right.integer())
    op = {"*": "mul", "/": "div", "//": "floordiv", "%": "mod", "**": "pow"}[operator]
    return make(op, left.number(), right.number())


def indexed(array: Operand, indices: Sequence[Operand], span: Span) -> Term:
    shape = array.term.shape
    if not 1 <= len(indices) <= len(shape):
        message = f"cannot take {len(indices)} {'index' if len(indices) == 1 else 'indices'} of {describe(array.term)}"
        raise ExpressionError(message, span, "a vector takes `x[i]` and a matrix `A[i, j]`")
    places = [index.integer() for index in indices]
    if len(places) == len(shape):
        return make("index", array.term, *places)
    column = fresh("j", "int")
    row = Fold("array", column, ZERO, shape[1], make("index", array.term, *places, column)).close()
    return _needing(array.term, row, make("le", ZERO, places[0]), make("lt", places[0], shape[0]))


def folded_vector(name: str, operand: Operand) -> Term:
    """`sum(v)` and its kin."""
    vector, place = operand.vector(), fresh("i", "int")
    item = Operand(make("index", vector, place), operand.span)
    body = item.truth() if name in ("all", "any") else item.number()
    folded = Fold(FOLD_OPS[name], place, ZERO, vector.shape[0], body).close()
    return _needing(vector, folded)


def is_defined(term: Term) -> Term:
    """A formula that is true where `term` is defined, and undefined elsewhere."""
    return make("eq", term, term)


def _needing(array: Term, value: Term, *conditions: Term) -> Term:
    """`value`, which reads entries of `array`. Only a variable is sure to have any, and to be defined."""
    if array.op == "var":
        return value
    return make("guard", make("and", is_defined(array), *conditions) if conditions else is_defined(array), value)


def applied(name: str, operands: Sequence[Operand], span: Span) -> Term:
    """A built-in function whose arguments are all values."""
    if name in FOLD_OPS:
        if name in ("min", "max") and len(operands) > 1:
            return make(name, *(operand.number() for operand in operands))
        check_arity(name, len(operands), span, 1)
        return folded_vector(name, operands[0])
    if name == "norm" and len(operands) == 2 and operands[1].term is num(2):
        is_matrix = len(operands[0].term.shape) == 2
        return make("spectral_norm", operands[0].table()) if is_matrix else applied(name, operands[:1], span)
    check_arity(name, len(operands), span)
    first, last = operands[0], operands[-1]
    match name:
        case "log2":
            return make("div", make("log", first.number()), make("log", num(2)))
        case "xlogy":
            x, y = first.number(), last.number()
            return make("ite", make("eq", x, ZERO), make("mul", ZERO, y), make("mul", x, make("log", y)))
        case "implies":
            return make("or", make("not", first.truth()), last.truth())
        case "iff":
            return make("eq", first.truth(), last.truth())
        case "symmetric":
            return make("eq", first.square(), make("transpose", first.term))
        case "len":
            array = first.term if first.term.shape else first.vector()
            return _needing(array, array.shape[0])
        case "norm":
            array = first.numeric() if first.term.shape else first.vector()
            if len(array.shape) == 1:
                return make("sqrt", make("matmul", array, array))
            return make("sqrt", make("trace", make("matmul", make("transpose", array), array)))
        case "diag" if len(first.numeric().shape) == 1:
            return make(name, first.term)
        case "diag":
            place, matrix = fresh("i", "int"), first.square()
            diagonal = Fold("array", place, ZERO, matrix.shape[0], make("index", matrix, place, place))
            return _needing(matrix, diagonal.close())
    op = _FUNCTION_OPS[name]
    sorts = OPERATORS[op].signature.operands
    return make(op, *(_AS_SORT[sort](operand) for sort, operand in zip(sorts, operands, strict=True)))


def _whole_but_for_powers(term: Term) -> bool:
    """Whether the term is an integer as long as its exponents are not negative, like `2**n - 1`."""
    if term.kind == "int":
        return True
    if term.op in FOLDS or term.op in ("ite", "guard"):
        return all(map(_whole_but_for_powers, term.args[3:4] if term.op in FOLDS else term.args[1:]))
    return term.op in ("add", "mul", "pow", "mod", "abs", "min", "max") and all(map(_whole_but_for_powers, term.args))
