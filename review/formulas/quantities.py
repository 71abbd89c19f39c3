"""Functions, derivatives, integrals and moments. One that cannot be written exactly stands as an unknown.

That is sound for a proof: what holds for every value of the unknown holds for the true one. It is not for a
counterexample, so a reading with an unknown is never an `error`.
"""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from ...spec.language.core.precedence import ATOM
from .densities import by_product_rule, density_in
from .tree import (
    INFINITY,
    Application,
    Derivative,
    Gradient,
    Integral,
    Limit,
    Moment,
    Node,
    Quantity,
    Sum,
    Symbol,
    Unreadable,
    mentions,
    spelling,
    walk,
)
from .values import Binder, Mismatch, Value, call, divided, scalar
from .vocabulary import HOLE, VECTOR, Vocabulary

if TYPE_CHECKING:
    from .translator import Translator


def parameters_of(node: Quantity, vocabulary: Vocabulary) -> list[Symbol]:
    """The indices that a quantity may change with."""
    return [Symbol(letter) for letter in dict.fromkeys(node.written) if letter in vocabulary.indices]


def is_function(node: Node, vocabulary: Vocabulary) -> bool:
    """Whether it is a function at the values of its arguments. `h(X)` of a random `X` may depend on the law of `X`."""
    if not isinstance(node, Application | Gradient) or not vocabulary.indices.isdisjoint(node.function.subscript):
        return False
    arguments = node.arguments if isinstance(node, Application) else (node.point,)
    return not any(
        mentions(x, symbol.letter) for x in arguments for symbol in vocabulary.random if symbol.letter.isupper()
    )


def definable(node: Quantity, vocabulary: Vocabulary) -> bool:
    """Whether it can stand as an unknown, for which an equation then gives a value."""
    return not isinstance(node, Derivative | Limit) and not is_function(node, vocabulary)


def translated(writer: Translator, node: Quantity) -> Value:
    exact = None
    is_applied = is_function(node, writer.vocabulary)
    if isinstance(node, Application) and is_applied:
        if not node.is_certain:
            writer.doubts[f"`{node.function.letter}` before a bracket may be a factor"] = None
        _define_as_derivative(writer, node.function)
        exact = writer.applied(node.function, [_argument(writer, part) for part in node.arguments])
    elif isinstance(node, Gradient) and is_applied:
        exact = _gradient(writer, node)
    elif isinstance(node, Derivative):
        exact = _derivative(writer, node)
    elif writer.is_close and Quantity(node.written) not in writer.abbreviations:
        exact = _moment(writer, node) if isinstance(node, Moment) else _integral_or_limit(writer, node)
        exact = exact or _conditional_density(writer, node)
    return exact or _unknown(writer, node)


def unprimed(function: Symbol) -> Symbol | None:
    return replace(function, marks=function.marks[:-1]) if function.marks[-1:] == ("prime",) else None


def _define_as_derivative(writer: Translator, function: Symbol) -> None:
    """`f'` is the derivative of a defined `f`, unless it is defined itself."""
    if (base := unprimed(function)) is None or function in writer.abbreviations or function in writer.variables:
        return
    _define_as_derivative(writer, base)
    known = writer.abbreviations.get(base)
    if known and [x.rank for x in (known.body, *known.parameters)] == [0, 0]:
        writer.doubts["a prime may be part of a name"] = None
        head = f"{writer.names.of(function)}({known.parameters[0].text})"
        writer.abbreviations[function] = replace(
            known, head=head, body=call("diff", Value(known.head), *known.parameters)
        )


def _argument(writer: Translator, node: Node) -> Value:
    value = writer.value(node)
    if value.is_row:
        raise Mismatch("a row is the argument of a function")
    return value


def _unknown(writer: Translator, node: Quantity) -> Value:
    key = Quantity(node.written)
    indices = [x for x in parameters_of(node, writer.vocabulary) if x.letter in writer.indexing.letters]
    others = [symbol for symbol in writer.bound if symbol not in indices and mentions(node, symbol.letter)]
    arguments = [writer.bound[x].value if x in writer.bound else writer.applied(x, ()) for x in (*indices, *others)]
    is_array = key in writer.indexing.lengths and not others and all(x in writer.bound for x in indices)
    value = writer.member(key, arguments) if is_array else writer.applied(key, arguments)
    if not is_array and value.rank != writer.ranks.get(key, 0):
        raise Unreadable(f"`{spelling(node.written)}` stands both inside and outside a sum over its index")
    writer.unknowns[writer.names.of(key)] = spelling(node.written)
    return value


def _gradient(writer: Translator, node: Gradient) -> Value:
    point, name = _argument(writer, node.point), writer.names.of(node.function)
    scalar(writer.applied(node.function, [point]))
    if node.function not in writer.abbreviations:
        writer.assume(f"differentiable({name})")
    return call("grad", Value(name), point, shape=point.shape)


def _is_defined_function(writer: Translator, node: Node) -> bool:
    return (
        isinstance(node, Application) and is_function(node, writer.vocabulary) and node.function in writer.abbreviations
    )


def _conditional_density(writer: Translator, node: Quantity) -> Value | None:
    if (density := density_in(node)) is None or not density.given or writer.ranks.get(Quantity(node.written)):
        return None
    quotient = by_product_rule(density, writer.vocabulary)
    top, bottom = writer.value(quotient.top), writer.value(quotient.bottom)
    writer.require(bottom, "> 0")
    value = divided(top, bottom)
    writer.conventions[f"`{spelling(node.written)}` is {value.text}"] = None
    return value


def _derivative(writer: Translator, node: Derivative) -> Value | None:
    """Exact only where all dependence on the variable is in plain sight."""
    known, parts = writer.vocabulary, list(walk(node.body))
    keys = {known.key(part) for part in parts if isinstance(part, Symbol)}
    is_hidden = any(
        isinstance(part, Quantity) and not isinstance(part, Derivative) and not _is_defined_function(writer, part)
        for part in parts
    )
    is_plain = node.variable not in writer.bound and not known.split(node.variable)[1]
    if is_hidden or not is_plain or node.variable not in keys or node.variable in writer.abbreviations:
        return None
    if node.variable in known.integers or any(
        node.variable in known.depends.get(x, ()) for x in keys - {node.variable}
    ):
        return None
    variable, body = writer.value(node.variable), writer.value(node.body)
    return None if body.rank else call("diff", body, variable, shape=variable.shape)


def _integral_or_limit(writer: Translator, node: Quantity) -> Value | None:
    """Exact only if the variable is in plain sight: a symbol that is defined through it would pass for a constant."""
    if not isinstance(node, Integral | Limit):
        return None
    name, ends = ("integral", node.limits) if isinstance(node, Integral) else ("limit", (node.point,))
    known, keys = writer.vocabulary, [writer.vocabulary.key(x) for x in walk(node.body) if isinstance(x, Symbol)]
    is_hidden = any(node.variable in known.depends.get(key, ()) for key in keys)
    is_hidden |= name == "limit" and any(type(part) is Quantity for part in walk(node.body))
    if not ends or is_hidden or node.variable in known.integers or writer.ranks.get(node.variable):
        return None
    variable = Value(writer.names.of(node.variable))
    with writer.binding({node.variable: Binder(variable)}):
        body = writer.value(node.body)
    return _existing(writer, call(name, body, variable, *(_end(writer, end) for end in ends), shape=body.shape))


def _end(writer: Translator, node: Node) -> Value:
    infinite = {INFINITY: "inf", Sum(("-",), (INFINITY,)): "-inf"}
    return Value(infinite[node]) if node in infinite else scalar(writer.value(node))


def _moment(writer: Translator, node: Moment) -> Value | None:
    known = writer.vocabulary
    if node.law or len(node.arguments) > (2 if node.name == "Cov" else 1):
        return None
    values = [writer.value(argument) for argument in node.arguments]
    inside = writer.variables_in(" ".join(value.text for value in values))
    if any(
        x.kind == "size" and key in known.random or x.parameters and not _is_fixed(key, known)
        for key, x in inside.items()
    ):
        return None
    writer.make_random(inside)
    if node.name == "E":
        return _existing(writer, replace(values[0], text=f"E({values[0].text})", level=ATOM))
    if any(value.rank > VECTOR or value.is_row for value in values):
        raise Mismatch("a covariance is read only of numbers and vectors")
    name = "Cov" if len(values) == 2 else "Var"
    return _existing(writer, call(name, *values, shape=(*values[0].shape, *values[-1].shape)))


def _is_fixed(function: Node, known: Vocabulary) -> bool:
    """A family with several indices, or a quantity that changes with an index, is held as a function too."""
    return isinstance(function, Symbol) and HOLE not in function.subscript and function not in known.random


def _existing(writer: Translator, value: Value) -> Value:
    writer.require(value, f"== {value.text}")
    return value
