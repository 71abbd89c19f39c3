"""The type and shape rules of operators and functions. Each checks its operands and builds a term."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from ..core.binders import Fold, fresh
from ..core.functions import signature
from ..core.laws import LAWS
from ..core.limits import MAX_LITERAL_POWER
from ..core.printer import to_text
from ..core.ranges import same_length
from ..core.sorts import are_alike, can_stand_for, is_well_formed
from ..core.table import OPERATORS, Sort
from ..core.terms import FOLDS, MINUS_ONE, ONE, TRUE, ZERO, Term, make, num
from .errors import ExpressionError, Span

_SPELLINGS = {op: record.spelling for op, record in OPERATORS.items() if record.spelling}
FOLD_OPS = {spelling.name: op for op, spelling in _SPELLINGS.items() if op in FOLDS}
_FUNCTION_OPS = {spelling.name: op for op, spelling in _SPELLINGS.items() if spelling.name not in FOLD_OPS}
# These are written out in terms of operators, so they have no record.
_ABBREVIATIONS = {"log2": 1, "len": 1, "norm": 1, "implies": 2, "iff": 2, "xlogy": 2, "mean": 1}
_ABBREVIATIONS |= {"symmetric": 1, "block": 1, "ln": 1, "log10": 1}
_OF_ANY_VALUES = ("closed", "increasing", "lipschitz", "continuous")
_ENTRYWISE = ("abs", "exp", "log", "sqrt")
# These take a `for`, or lengths, or stand for a domain, and the elaborator reads them itself.
_FORMS: tuple[str, ...] = ("sup", "inf", "argmin", "argmax", "limit", "ones", "zeros", "real", "int", "bool", "simplex")
OF_CHANCE = (
    "E",
    "Pr",
    "Var",
    "Cov",
    "integrable",
    "independent",
    "iid",
    "same_law",
    "entropy",
    "mutual_information",
    "kl",
)
_FORMS += ("integral", *OF_CHANCE, *LAWS)
_ARITY = {
    **{name: len(OPERATORS[op].signature.operands) for name, op in _FUNCTION_OPS.items()},
    **_ABBREVIATIONS,
    "diff": 2,  # its variable is also its point
}
BUILT_IN = frozenset({*_ARITY, *FOLD_OPS, *_FORMS, "pi", "π", "range", "True", "False"})
# These came after the first format, so a file may still give them its own meaning.
REDEFINABLE = frozenset(
    {
        "norm",
        "iff",
        "xlogy",
        "symmetric",
        "block",
        "mean",
        "ln",
        "log10",
        "π",
        *_FORMS,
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
        if self.term.kind == "function":
            raise self.wrong("a number", "apply it to an argument")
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
    if term.kind == "function":
        *parameters, result = signature(term)
        if parameters[0].op == "positions":
            return "an array of functions" if parameters[1:] and parameters[1].op != "outcomes" else "a sequence"
        taken = ", ".join(map(to_text, parameters))
        return f"a set of `{taken}`" if result.op == "truths" else f"a function of type `{taken} -> {result}`"
    if not term.shape:
        return {"bool": "a truth value", "int": "an integer", "real": "a real number"}[term.kind]
    noun = {1: "a vector", 2: "a matrix"}.get(len(term.shape), "an array")
    return f"{noun} of type `{term.kind}[{','.join(map(to_text, term.shape))}]`"


def check_arity(name: str, count: int, span: Span, wanted: int | None = None) -> None:
    wanted = _ARITY[name] if wanted is None else wanted
    if count != wanted:
        hint = "for another base write `log(x)/log(b)`" if name == "log" else "check the commas and brackets"
        raise ExpressionError(f"`{name}` takes {wanted} argument{'s' * (wanted != 1)}, not {count}", span, hint)


def takes_a_function(name: str) -> bool:
    return name in _FUNCTION_OPS and "function" in OPERATORS[_FUNCTION_OPS[name]].signature.operands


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
        if len(side.numeric().shape) > 1:
            raise side.wrong("a number or a vector", "order matrices with `psd(B - A)` and entries with `all(...)`")
    op, sides = (
        "le" if "=" in operator else "lt",
        [left.term, right.term] if "<" in operator else [right.term, left.term],
    )
    vectors = [side for side in sides if side.shape]
    if not vectors:
        return make(op, *sides)
    if vectors[1:]:
        alike(left, right)
    place = fresh("i", "int")
    each = make(op, *(make("index", side, place) if side.shape else side for side in sides))
    return reading(sides, Fold("all", place, ZERO, vectors[0].shape[0], each).close())


def multiplied(operator: str, left: Operand, right: Operand) -> Term:
    """One of `* / // % @ **`."""
    a, b = left.numeric(), right.numeric()
    if operator == "@":
        if not {len(a.shape), len(b.shape)} <= {1, 2} or not same_length(a.shape[-1], b.shape[0]):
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


def entries_of(array: Term) -> tuple[list[Fold], Term]:
    """A loop over each axis, and the entry at their indices."""
    loops = [Fold("array", fresh("i", "int"), ZERO, length, TRUE) for length in array.shape]
    return loops, make("index", array, *(loop.index for loop in loops))


def tabulated(loops: Sequence[Fold], entry: Term) -> Term:
    """The array with this entry at the indices of the loops."""
    for loop in reversed(loops):
        entry = loop._replace(body=entry).close()
    return entry


def joined(op: str, parts: Sequence[Term]) -> Term:
    return parts[0] if len(parts) == 1 else make(op, *parts)


def reading(operands: Sequence[Term], value: Term, *conditions: Term) -> Term:
    """`value`, which is defined wherever the operands are and the conditions hold, and nowhere else."""
    needs = [*(is_defined(term) for term in operands if term.op not in ("var", "num")), *conditions]
    return make("exactly_if", joined("and", needs), value) if needs else value


def norm_of(operand: Operand, order: str) -> Term:
    """The 1-norm or the largest size of an entry; for a matrix, the norms that these induce."""
    array = operand.numeric() if len(operand.term.shape) == 2 else _AS_SORT["vector"](operand)
    loops, entry = entries_of(array)
    ops = ["sum" if order == "1" else "maximum"] if len(loops) == 1 else ["maximum", "sum"]
    value = make("abs", entry)
    for op, loop in reversed(list(zip(ops, loops[::-1] if order == "1" else loops, strict=True))):
        value = loop._replace(op=op, body=value).close()
        if op == "maximum" and loop.stop.op != "var" and not (loop.stop.op == "num" and loop.stop.data > 0):
            value = make("ite", make("lt", ZERO, loop.stop), value, ZERO)  # a slice may be empty
    return reading([array], value)


def folded_vector(name: str, operand: Operand) -> Term:
    """`sum(v)` and its kin."""
    vector, place = operand.vector(), fresh("i", "int")
    item = Operand(make("index", vector, place), operand.span)
    body = item.truth() if name in ("all", "any") else item.number()
    folded = Fold(FOLD_OPS[name], place, ZERO, vector.shape[0], body).close()
    return needing(vector, folded)


def is_defined(term: Term) -> Term:
    """A formula that is true where `term` is defined, and undefined elsewhere."""
    return make("eq", term, term)


def needing(array: Term, value: Term, *conditions: Term) -> Term:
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
    if name in _ENTRYWISE and first.numeric().shape:
        loops, entry = entries_of(first.term)
        return needing(first.term, tabulated(loops, make(name, entry)))
    match name:
        case "mean":
            return make("div", folded_vector("sum", first), first.term.shape[0])
        case "ln":
            return applied("log", operands, span)
        case "log2" | "log10":
            return make("div", make("log", first.number()), make("log", num(int(name.removeprefix("log")))))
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
            return needing(array, array.shape[0])
        case "norm":
            array = first.numeric() if len(first.term.shape) in (1, 2) else first.vector()
            if len(array.shape) == 1:
                return make("sqrt", make("matmul", array, array))
            return make("sqrt", make("trace", make("matmul", make("transpose", array), array)))
        case "diag" if len(first.numeric().shape) == 1:
            return make(name, first.term)
        case "diag":
            place, matrix = fresh("i", "int"), first.square()
            diagonal = Fold("array", place, ZERO, matrix.shape[0], make("index", matrix, place, place))
            return needing(matrix, diagonal.close())
    op = _FUNCTION_OPS[name]
    sorts = OPERATORS[op].signature.operands
    if "function" in sorts:
        return _about_a_function(name, op, operands, span)
    return make(op, *(_AS_SORT[sort](operand) for sort, operand in zip(sorts, operands, strict=True)))


def _about_a_function(name: str, op: str, operands: Sequence[Operand], span: Span) -> Term:
    """A property or a gradient."""
    sorts = OPERATORS[op].signature.operands
    function = operands[sorts.index("function")]
    if function.term.kind != "function":
        raise function.wrong("a function or a set", 'name it without its argument; define one as `"f(x: real[d])"`')
    if op == "convex" and signature(function.term)[-1].kind == "bool":
        op = "convex_set"
    args = [x.term if sort == "function" else _AS_SORT[sort](x) for sort, x in zip(sorts, operands, strict=True)]
    space = signature(function.term)[0]
    for sort, operand in zip(sorts, operands, strict=True):
        if sort == "numeric" and space.op == "reals" and not can_stand_for(operand.term, space):
            raise operand.wrong(f"a point of `{space}`", 'a `let` takes real numbers unless typed: `"f(x: real[d])"`')
    if not is_well_formed(term := make(op, *args)):
        wanted = {
            "closed": "a set of real numbers, vectors or matrices",
            "increasing": "a function of type `real -> real`",
        }.get(name, "a function of one real number, vector or matrix")
        hint = f"it takes {wanted}" + (", with a number as its value" if name not in _OF_ANY_VALUES else "")
        raise ExpressionError(f"`{name}` does not take {describe(function.term)}", function.span, hint)
    return term


def _whole_but_for_powers(term: Term) -> bool:
    """Whether the term is an integer as long as its exponents are not negative, like `2**n - 1`."""
    if term.kind == "int":
        return True
    if term.op in FOLDS or term.op in ("ite", "guard", "exactly_if"):
        return all(map(_whole_but_for_powers, term.args[3:4] if term.op in FOLDS else term.args[1:]))
    return term.op in ("add", "mul", "pow", "mod", "abs", "min", "max") and all(map(_whole_but_for_powers, term.args))
