"""Functions as terms: their types, and building total terms with them.

A type is itself a term, with the kind and shape of its values. `positions` is the type of the index of a sequence or
of an array of functions, and `distributions` that of a simplex. Their ranges are kept by guards, not by the type.
"""

from collections.abc import Sequence

from .algebra import build
from .binders import Fold, close_function, fresh
from .terms import ZERO, Operand, Term, make

_TYPE_OF_KIND = {"real": "reals", "int": "integers", "bool": "truths"}


def type_of(value: Term) -> Term:
    return make(_TYPE_OF_KIND[value.kind], *value.shape)


def signature(function: Term) -> tuple[Term, ...]:
    """The types of its parameters, and then that of its result."""
    if function.op == "var":
        return function.args
    if function.op != "function":
        return signature(function.args[1])  # a guard
    variable, body = function.args
    return type_of(variable), *(signature(body) if body.kind == "function" else (type_of(body),))


def lengths_of(term: Term) -> list[Term]:
    """Those in its type."""
    return [length for part in signature(term) for length in part.shape] if term.kind == "function" else [*term.shape]


def apply(function: Term, *arguments: Operand) -> Term:
    return build("apply", function, *arguments)


def parameter(function: Term, stem: str = "x") -> Term:
    """A new variable of the type of the function's first parameter."""
    first = signature(function)[0]
    return fresh(stem, first.kind, first.shape)


def forall(variables: Term | Sequence[Term], body: Term) -> Term:
    return _quantified("forall", variables, body)


def exists(variables: Term | Sequence[Term], body: Term) -> Term:
    return _quantified("exists", variables, body)


def _quantified(op: str, variables: Term | Sequence[Term], body: Term) -> Term:
    for variable in [variables] if isinstance(variables, Term) else reversed(variables):
        body = build(op, close_function(variable, body))
    return body


# The Euclidean space of numbers, vectors or matrices


def times(factor: Operand, value: Term) -> Term:
    return build("scale" if value.shape else "mul", factor, value)


def inner(left: Term, right: Term) -> Term:
    if len(left.shape) == 2:
        return make("trace", make("matmul", build("transpose", left), right))
    return make("matmul", left, right) if left.shape else left * right


def squared_norm(value: Term) -> Term:
    return inner(value, value)


def norm(value: Term) -> Term:
    return build("sqrt", squared_norm(value)) if value.shape else build("abs", value)


def filled(shape: Sequence[Term], value: Term = ZERO) -> Term:
    """The array with one value everywhere, or that value if the shape is empty."""
    for length in reversed(shape):
        value = Fold("array", fresh("i", "int"), ZERO, length, value).close()
    return value
