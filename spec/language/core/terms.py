"""The typed tree that everything else works on: immutable, interned, with `let` written out.

Equal terms are the same object, so `is` and `==` both compare structure. Each operator has its record in
`operators`; this is how their arguments are laid out:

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
| eigmin, eigmax, spectral_norm, spectral_radius, sqrtm, rank | a | |
| matrix_power | a, k | |
| vstack, hstack | a, b | one above the other, or two vectors end to end; and side by side |
| guard | condition, value | undefined unless the condition is true; see its record for a third argument |
| diff | z, at, body | the derivative of body in z, where z = at |
| `TYPES` | lengths | a function variable has these for its arguments: the types of its parameters and of its result |
| function | variable, body | nested for several parameters |
| apply | function, arguments | a set is a function to truth values, and a sequence a function of an integer |
| forall, exists | function | over the whole type of its parameter |
| supremum, infimum | function, set | |
| limit | function of one number | at infinity; a series is the limit of its partial sums |
| integral | function, end, end | see `intervals` |
| expectation, surely, independent, a law | functions of the outcome, then any parameters | see `chance` |
| conditional | function, outcome, functions | the mean of the first given the others, at that outcome |

Fold, array, diff and function terms bind their first argument: go into them with `binders.open_fold` and its kin.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import Any, NamedTuple, TypeVar
from weakref import ref
from zlib import crc32

# These two are filled from the records.
FUNCTIONS: set[str] = set()  # of one number
TRANSCENDENTAL: set[str] = set()
FOLDS = frozenset({"sum", "prod", "all", "any", "minimum", "maximum"})
RANGED = FOLDS | {"array"}  # these run an index over a range
BINDERS = RANGED | {"diff", "function"}
TYPES = frozenset({"reals", "integers", "truths", "distributions", "positions", "outcomes"})
NUMERIC = ("int", "real")  # kinds
COMPARISONS = frozenset({"lt", "le", "eq"})

_Entry = TypeVar("_Entry")


class UnknownOperator(Exception):
    """An operator has no record, or whoever met it has no rule for it. It is never given a default."""

    def __init__(self, op: str) -> None:
        super().__init__(f"unknown operator `{op}`")


class ByOperator(dict[str, _Entry]):
    def __missing__(self, op: str) -> _Entry:
        raise UnknownOperator(op)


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
        "has_functions",
        "height",
        "kind",
        "op",
        "shape",
        "size",
    )

    op: str
    args: tuple[Term, ...]
    data: Any
    kind: str  # `bool`, `int`, `real` or `function`; of the entries, for an array
    shape: tuple[Term, ...]  # no lengths for a scalar or a function, one for a vector, two for a matrix
    free: frozenset[Term]  # the variables it depends on
    has_functions: bool  # some part is a function, so that it may speak of infinitely many values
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
        return _text(self)

    def __add__(self, other: Operand) -> Term:
        return _build("add", self, other)

    def __radd__(self, other: Operand) -> Term:
        return _build("add", other, self)

    def __sub__(self, other: Operand) -> Term:
        return _build("add", self, -other)

    def __rsub__(self, other: Operand) -> Term:
        return _build("add", other, -self)

    def __neg__(self) -> Term:
        return _build("scale" if self.shape else "mul", -1, self)

    def __mul__(self, other: Operand) -> Term:
        return _build("mul", self, other)

    def __rmul__(self, other: Operand) -> Term:
        return _build("mul", other, self)

    def __truediv__(self, other: Operand) -> Term:
        return _build("div", self, other)

    def __rtruediv__(self, other: Operand) -> Term:
        return _build("div", other, self)

    def __pow__(self, other: Operand) -> Term:
        return _build("pow", self, other)

    def __lt__(self, other: Operand) -> Term:
        return _build("lt", self, other)

    def __le__(self, other: Operand) -> Term:
        return _build("le", self, other)

    def __gt__(self, other: Operand) -> Term:
        return _build("lt", other, self)

    def __ge__(self, other: Operand) -> Term:
        return _build("le", other, self)


Operand = Term | int | Fraction


class Typing(NamedTuple):
    """The type of an application, from its arguments and, for the kind, its `data`."""

    kind: Callable[[tuple[Term, ...], Any], str]
    shape: Callable[[tuple[Term, ...]], tuple[Term, ...]]


# The constants below need these; every other entry comes from a record.
TYPINGS: ByOperator[Typing] = ByOperator(
    num=Typing(lambda args, data: "int" if data.denominator == 1 else "real", lambda args: ()),
    bool=Typing(lambda args, data: "bool", lambda args: ()),
    pi=Typing(lambda args, data: "real", lambda args: ()),
    var=Typing(lambda args, data: str(data[1]), lambda args: () if args and args[0].op in TYPES else args),
)

_build: Callable[..., Term]
_text: Callable[[Term], str]
_NO_VARIABLES: frozenset[Term] = frozenset()


class _Interned(ref[Term]):
    __slots__ = ("key",)
    key: tuple[Any, ...]


# Most time goes through `make`, where a `WeakValueDictionary` and keys that hash terms would take twice as long.
# Addresses are safe as keys, since a term that is alive keeps its arguments alive.
_interned: dict[tuple[Any, ...], _Interned] = {}


def _release(entry: _Interned, table: dict[tuple[Any, ...], _Interned] = _interned) -> None:
    if table.get(entry.key) is entry:
        del table[entry.key]


def make(op: str, *args: Term, data: Any = ()) -> Term:
    """The term with exactly these parts. Nothing is simplified, so nothing undefined is lost."""
    key = data.as_integer_ratio() if op == "num" else (op, data, *map(id, args))
    entry = _interned.get(key)
    if entry is not None and (term := entry()) is not None:
        return term
    kind, shape = TYPINGS[op]
    term = Term()
    term.op, term.args, term.data = op, args, data
    term._hash = hash((_label_hash(op, data), args))
    free, height, depth, size, has_functions = _NO_VARIABLES, 0, 0, 1, False
    for arg in args:
        if not arg.free <= free:
            free = free | arg.free if free else arg.free
        height = arg.height if arg.height > height else height
        depth = arg.depth if arg.depth > depth else depth
        size, has_functions = size + arg.size, has_functions or arg.has_functions
    if op == "var":
        free |= {term}
    elif op in BINDERS:
        limits = args[1:3] if op in RANGED else args[1:-1]
        free = (free - {args[0]}).union(*(limit.free for limit in limits))
        height += 1
    term.free, term.height, term.depth, term.size = free, height, depth + 1, size
    term.kind, term.shape = kind(args, data), shape(args)
    term.has_functions = term.kind == "function" or has_functions
    entry = _Interned(term, _release)
    entry.key = key
    _interned[key] = entry
    return term


def _label_hash(op: str, data: Any) -> int:
    """The same in every process, unlike the hash of a string. It is blind to the origin of a fresh variable."""
    if op == "num":
        return hash((abs(data.numerator), data.numerator < 0, data.denominator))  # Python hashes -1 and -2 alike
    if op in ("bool", "root"):
        return hash(data)
    return crc32((" ".join(data[:2]) if op == "var" else op).encode())


def num(value: int | Fraction) -> Term:
    return make("num", data=value if type(value) is Fraction else Fraction(value))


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


def connect(*, build: Callable[..., Term], text: Callable[[Term], str]) -> None:
    """Give terms their arithmetic and their text, both of which are built on this module."""
    global _build, _text
    _build, _text = build, text


def _restore(op: str, args: tuple[Term, ...], data: Any) -> Term:
    return make(op, *args, data=data)


TRUE, FALSE = make("bool", data=True), make("bool", data=False)
ZERO, ONE, MINUS_ONE = num(0), num(1), num(-1)
PI = make("pi")
