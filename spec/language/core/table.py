"""What is known of an operator: the fields of its one record, and the table of records.

The records are in `operators`. No field has a default, and an operator without a record is an error.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from typing import Any, Literal, NamedTuple, Protocol

from .terms import FUNCTIONS, TRANSCENDENTAL, TYPINGS, ByOperator, Term, Typing

Real = Fraction | Term  # an exact real: a rational, or a closed term that is defined
Value = Any  # bool | Real | tuple[Value, ...] | a closed `function` term; the term's type says which
Matrix = Sequence[Sequence[Real]]

# `number`, `integer` and `truth` are scalars; `numeric`, `vector`, `table` (a matrix) and `square` hold numbers.
# `any` is a term that is no function.
Sort = Literal[
    "term", "function", "any", "truth", "number", "integer", "numeric", "array", "vector", "matrix", "table", "square"
]


class Undefined(Exception):
    """The value does not exist. The message says why."""


class OutOfRange(Undefined):
    """An index is negative, or past the end."""


class CannotTell(Exception):
    """The answer is out of reach, which says nothing about what it is."""


class Exact(Protocol):
    """The exact evaluator, as a record sees it. Every answer is certain, or `CannotTell` is raised."""

    def value(self, term: Term) -> Value: ...
    def variable(self, name: str) -> Value: ...
    def lengths(self, array: Term) -> list[int]: ...
    def iterations(self, fold: Term) -> Iterator[Value]: ...
    def closed(self, term: Term) -> Term: ...
    def call(self, function: Term, arguments: Sequence[Value]) -> Value: ...
    def settled(self, term: Term) -> Value: ...
    def over_outcomes(self, term: Term) -> Value: ...
    def spend(self, steps: int) -> None: ...
    def sign(self, x: Real, /) -> int: ...
    def compare(self, a: Real, b: Real, /) -> int: ...
    def total(self, *terms: Real) -> Real: ...
    def product(self, *factors: Real) -> Real: ...
    def quotient(self, a: Real, b: Real, /) -> Real: ...
    def power(self, base: Real, exponent: Real, /) -> Real: ...
    def floor(self, x: Real, /) -> Fraction: ...
    def dot(self, left: Sequence[Real], right: Sequence[Real], /) -> Real: ...
    def determinant(self, matrix: Matrix, /) -> Real: ...
    def inverse(self, matrix: Matrix, /) -> Matrix: ...
    def is_semidefinite(self, matrix: Matrix, /, *, strictly: bool) -> bool: ...
    def rank(self, matrix: Matrix, /) -> int: ...
    def extreme_eigenvalue(self, matrix: Matrix, /, *, largest: bool) -> Real: ...
    def spectral_radius(self, matrix: Matrix, /) -> Real: ...
    def matrix_root(self, matrix: Matrix, /) -> Matrix: ...


class Walk(Protocol):
    """A pass over the body of a `diff`, as a record sees it."""

    def of(self, term: Term) -> Term:
        """The pass's result for a part: its derivative, or its condition of smoothness."""

    def moves(self, term: Term) -> bool:
        """Whether the part changes with any variable of this `diff` or of one around it."""


class Signature(NamedTuple):
    operands: tuple[Sort, ...]
    rest: Sort | None  # of any further arguments
    fits: Callable[[Term], bool]  # what else must hold, given those sorts: of lengths, or of `data`
    result: Typing


class Spelling(NamedTuple):
    """How a claim calls it, and how MathML shows that call."""

    name: str
    redefinable: bool  # must be true of every name that came after the first release
    form: Literal["call", "fence", "radical", "power", "postfix", "relation", "subscript", "big", "quantifier", "slope"]
    marks: str  # the symbols of that form


class Floats(NamedTuple):
    """Values in floating point, for searches and guesses. No verdict rests on them."""

    one: Callable[..., float]  # of floats; outside the domain it raises ArithmeticError or ValueError
    many: Callable[..., Any]  # of numpy and then arrays; outside the domain it is not finite
    # Of numpy, the argument and the value: about the size of the derivative, which scales rounding errors.
    # None where the float evaluator has a finer estimate.
    slope: Callable[[Any, Any, Any], Any] | None


class Inverse(NamedTuple):
    """How to undo a function of one number."""

    # Of a value: arguments that give it, the principal one first, each with the condition on which it does.
    preimages: Callable[[Term], list[tuple[Term, Term]]]
    periodic: bool  # it repeats after 2*pi, and the preimages are those of one turn


class Operator(NamedTuple):
    """One operator. `None` says that it has no such thing, so that whoever needs one gives up or raises.

    A formula is total (see `totality`) unless its field says otherwise.
    """

    name: str
    signature: Signature
    spelling: Spelling | None  # None if it is written with signs, or not at all
    text: Callable[[Any, Term], tuple[str, int]]  # from a `Printer`: the text, and how tightly it binds

    # Exactly where it is defined. The second argument can tell that some integer terms are at least 0.
    domain: Callable[[Term, Callable[[Term], bool]], Term]
    # Conditions on which it is continuous in its arguments, or, if the flag is true, analytic.
    regular: Callable[[Term, bool], list[Term]] | None
    # What `diff` asks of it, given that it is defined: no kink, jump or switch in any part reached. A partial formula.
    kink_free: Callable[[Walk, Term], Term]
    derivative: Callable[[Walk, Term], Term] | None  # None if its values are never real, and so locally constant
    facts: Callable[[Term], Iterable[Term]]  # true of one application, for all values
    increasing: bool  # strictly, on its whole domain, as a function of one number
    inverse: Inverse | None  # None unless it has one in closed form
    transcendental: bool

    exact: Callable[[Exact, Term], Value]  # its meaning
    rational: Callable[..., Fraction | None] | None  # at rationals, where it is defined, rational and not enormous
    # Of finite Arb balls, or True, False or None (cannot tell); a leaf takes its `data`. Not finite off the domain.
    ball: Callable[..., Any] | None
    series: Callable[..., Any] | None  # of the term and then Arb's Taylor series, where it is analytic
    floats: Floats | None  # None unless it takes numbers to a number
    sympy: str | None  # the name of the same function there, if that is smooth


OPERATORS: ByOperator[Operator] = ByOperator()


def register(*records: Operator) -> None:
    for record in records:
        if record.name in OPERATORS:
            raise ValueError(f"`{record.name}` already has a record")
        OPERATORS[record.name], TYPINGS[record.name] = record, record.signature.result
        if record.signature.operands == ("number",):
            FUNCTIONS.add(record.name)
        if record.transcendental:
            TRANSCENDENTAL.add(record.name)
