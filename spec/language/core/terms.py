"""The typed tree that everything else works on: immutable, interned, with `let` written out.

Equal terms are the same object, so `is` and `==` both compare structure. The operators:

| op | args | notes |
| --- | --- | --- |
| num, bool, pi | | `data` is the Fraction or bool |
| root | | `data` is (integer coefficients, lowest first; k): the k-th real root from the left, from 0 |
| var | its lengths | `data` is (name, kind), and for a fresh variable its origin |
| add, mul | two or more | `a - b` is `add(a, mul(-1, b))`; add also takes arrays |
| div, pow, floordiv, mod, binomial | a, b | |
| min, max | two or more | |
| `FUNCTIONS`, factorial | a | |
| lt, le, eq | a, b | eq also takes arrays and truth values |
| not, and, or, ite | | `implies(a, b)` is `or(not a, b)`; ite is (condition, then, otherwise) |
| `FOLDS` | index, start, stop, body, keep | the filter `keep` is true except in minimum and maximum |
| array | index, 0, length, body, true | `[body for index in range(length)]`; nested for a matrix |
| vector | entries | a matrix is a vector of rows |
| index | array, i or array, i, j | |
| scale, matmul, outer | a, b | scale is (number, array) |
| transpose, inv, det, trace, eye, diag, psd, pd | a | diag makes a matrix from a vector |
| guard | condition, value | undefined unless the condition is true; see `calculus` for a third argument |
| diff | z, at, body | the derivative of body in z, where z = at |

Fold, array and diff terms bind their first argument: go into them with `binders.open_fold`.
"""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from typing import Any
from weakref import WeakValueDictionary

TRANSCENDENTAL = frozenset({"exp", "log", "sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh"})
FUNCTIONS = TRANSCENDENTAL | {"abs", "floor", "ceil", "sqrt"}
FOLDS = frozenset({"sum", "prod", "all", "any", "minimum", "maximum"})
BINDERS = FOLDS | {"array", "diff"}
COMPARISONS = frozenset({"lt", "le", "eq"})

_TRUTH_VALUED = COMPARISONS | {"bool", "not", "and", "or", "all", "any", "psd", "pd"}
_INTEGER_VALUED = frozenset({"floor", "ceil", "floordiv", "factorial", "binomial", "eye"})
_REAL_VALUED = TRANSCENDENTAL | {"pi", "root", "div", "sqrt", "inv", "diff"}


class Term:
    """Build with `make` (verbatim) or with `algebra` (which simplifies), never directly.

    Python's arithmetic and ordering operators go through `algebra`: `x*y + 1 <= 2` is a term.
    """

    __slots__ = (
        "__weakref__",
        "_hash",
        "args",
        "data",
        "depth",
        "free",
        "height",
        "kind",
        "op",
        "shape",
        "size",
    )

    op: str
    args: tuple[Term, ...]
    data: Any
    kind: str  # `bool`, `int` or `real`; of the entries, for an array
    shape: tuple[Term, ...]  # no lengths for a scalar, one for a vector, two for a matrix
    free: frozenset[Term]  # the variables it depends on
    height: int  # how deeply binders nest inside it
    depth: int
    size: int  # of the tree, counting shared parts each time
    _hash: int

    @property
    def name(self) -> str:
        """The name of a variable."""
        name: str = self.data[0]
        return name

    def __hash__(self) -> int:
        return self._hash  # structural, so that sets iterate alike in every run

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore, (self.op, self.args, self.data)

    def __bool__(self) -> bool:
        raise TypeError("a term has no truth value: compare with `is`, or prove it")

    def __repr__(self) -> str:
        from .printer import to_text

        return to_text(self)

    def __add__(self, other: Operand) -> Term:
        return _algebra("add", self, other)

    def __radd__(self, other: Operand) -> Term:
        return _algebra("add", other, self)

    def __sub__(self, other: Operand) -> Term:
        return _algebra("add", self, -other)

    def __rsub__(self, other: Operand) -> Term:
        return _algebra("add", other, -self)

    def __neg__(self) -> Term:
        return _algebra("scale" if self.shape else "mul", -1, self)

    def __mul__(self, other: Operand) -> Term:
        return _algebra("mul", self, other)

    def __rmul__(self, other: Operand) -> Term:
        return _algebra("mul", other, self)

    def __truediv__(self, other: Operand) -> Term:
        return _algebra("div", self, other)

    def __rtruediv__(self, other: Operand) -> Term:
        return _algebra("div", other, self)

    def __pow__(self, other: Operand) -> Term:
        return _algebra("pow", self, other)

    def __lt__(self, other: Operand) -> Term:
        return _algebra("lt", self, other)

    def __le__(self, other: Operand) -> Term:
        return _algebra("le", self, other)

    def __gt__(self, other: Operand) -> Term:
        return _algebra("lt", other, self)

    def __ge__(self, other: Operand) -> Term:
        return _algebra("le", other, self)


Operand = Term | int | Fraction

_interned: WeakValueDictionary[tuple[Any, ...], Term] = WeakValueDictionary()
_NO_VARIABLES: frozenset[Term] = frozenset()


def make(op: str, *args: Term, data: Any = ()) -> Term:
    """The term with exactly these parts. Nothing is simplified, so nothing undefined is lost."""
    key = (op, args, data)
    term = _interned.get(key)
    if term is not None:
        return term
    term = Term()
    term.op, term.args, term.data = op, args, data
    term._hash = hash((op, args, data[:2]) if op == "var" else key)  # blind to the origin of a fresh variable
    free, height, depth, size = _NO_VARIABLES, 0, 0, 1
    for arg in args:
        if not arg.free <= free:
            free = free | arg.free if free else arg.free
        height, depth, size = max(height, arg.height), max(depth, arg.depth), size + arg.size
    if op == "var":
        free |= {term}
    elif op in BINDERS:
        limits = args[1:2] if op == "diff" else args[1:3]
        free = (free - {args[0]}).union(*(limit.free for limit in limits))
        height += 1
    term.free, term.height, term.depth, term.size = free, height, depth + 1, size
    term.kind, term.shape = _kind(op, args, data), _shape(op, args)
    _interned[key] = term
    return term


def num(value: int | Fraction) -> Term:
    return make("num", data=Fraction(value))


def var(name: str, kind: str = "real", shape: tuple[Term, ...] = ()) -> Term:
    return make("var", *shape, data=(name, kind))


def as_term(value: Operand) -> Term:
    return value if isinstance(value, Term) else num(value)


def subterms(*roots: Term, into_binders: bool = False) -> Iterator[Term]:
    """Yield each distinct part once, parts before wholes.

    With `into_binders` the parts include bound variables: look at them, but do not build with them.
    """
    seen: set[Term] = set()
    stack = [(root, False) for root in reversed(roots)]
    while stack:
        term, finished = stack.pop()
        if finished:
            yield term
        elif term not in seen:
            seen.add(term)
            stack.append((term, True))
            if into_binders or term.op not in BINDERS:
                stack.extend((arg, False) for arg in reversed(term.args))


def operators(*roots: Term) -> frozenset[str]:
    """Every op that occurs anywhere in the terms."""
    return frozenset(term.op for term in subterms(*roots, into_binders=True))


def variables(*roots: Term) -> list[Term]:
    """The free variables, by name."""
    return sorted(_NO_VARIABLES.union(*(root.free for root in roots)), key=lambda variable: variable.name)


def _restore(op: str, args: tuple[Term, ...], data: Any) -> Term:
    return make(op, *args, data=data)


def _algebra(op: str, *operands: Operand) -> Term:
    from .algebra import build

    return build(op, *operands)


def _kind(op: str, args: tuple[Term, ...], data: Any) -> str:
    if op == "num":
        return "int" if data.denominator == 1 else "real"
    if op == "var":
        return str(data[1])
    if op in _TRUTH_VALUED:
        return "bool"
    if op in _INTEGER_VALUED:
        return "int"
    if op in _REAL_VALUED:
        return "real"
    if op == "pow":
        natural = args[1].op == "num" and args[1].kind == "int" and args[1].data >= 0
        return args[0].kind if natural else "real"
    values = args[3:4] if op in BINDERS else args[1:] if op in ("ite", "guard") else args
    kinds = {value.kind for value in (args[:1] if op == "index" else values)}
    return kinds.pop() if len(kinds) == 1 else "real"


def _shape(op: str, args: tuple[Term, ...]) -> tuple[Term, ...]:
    match op:
        case "var":
            return args
        case "add" | "inv":
            return args[0].shape
        case "ite" | "guard" | "scale":
            return args[1].shape
        case "vector":
            return (num(len(args)), *(args[0].shape if args else ()))
        case "array":
            return (args[2], *args[3].shape)
        case "matmul":
            return args[0].shape[:-1] + args[1].shape[1:]
        case "outer":
            return args[0].shape + args[1].shape
        case "transpose":
            return args[0].shape[::-1]
        case "eye":
            return args * 2
        case "diag":
            return args[0].shape * 2
    return ()


TRUE, FALSE = make("bool", data=True), make("bool", data=False)
ZERO, ONE, MINUS_ONE = num(0), num(1), num(-1)
PI = make("pi")
