"""Functions, derivatives, integrals and moments. One that cannot be written exactly stands as an unknown.

That is sound for a proof: what holds for every value of the unknown holds for the true one. It is not for a
counterexample, so a reading with an unknown is never an `error`.
"""

from __future__ import annotations

from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING

from ...spec.language.core.precedence import ATOM
from ...spec.language.text.claim import Claim
from ...spec.language.text.errors import SpecError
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
from .values import Binder, Mismatch, Value, call, scalar
from .vocabulary import VECTOR, Vocabulary

if TYPE_CHECKING:
    from .translator import Translator

_SAMPLES = {
    "integral": "integral(x, x, 0, 1) > 0",
    "limit": "limit(x, x, 0) == 0",
    "E": "E(X) == 0",
    "Var": "Var(X) == 0",
    "Cov": "Cov(X, X) == 0",
}


@cache
def language_has(construct: str) -> bool:
    try:
        Claim(vars={"X": "random real"} if "X" in _SAMPLES[construct] else {}, show=_SAMPLES[construct])
    except SpecError:
        return False
    return True


def parameters_of(node: Quantity, vocabulary: Vocabulary) -> list[Symbol]:
    """The indices that a quantity may change with."""
    return [Symbol(letter) for letter in dict.fromkeys(node.written) if letter in vocabulary.indices]


def is_function(node: Node, vocabulary: Vocabulary) -> bool:
    """Whether it is a function at the values of its arguments. `h(X)` of a random `X` may depend on the law of `X`."""
    if not isinstance(node, Application | Gradient) or not vocabulary.indices.isdisjoint(node.function.subscript):
        return False
    return not any(mentions(node, symbol.letter) for symbol in vocabulary.random if symbol.letter.isupper())


def definable(node: Quantity, vocabulary: Vocabulary) -> bool:
    """Whether it always stands as an unknown, for which an equation can then give a value."""
    if isinstance(node, Moment | Integral):
        return not language_has(node.name if isinstance(node, Moment) else "integral")
    return not isinstance(node, Derivative | Limit) and not is_function(node, vocabulary)


def translated(writer: Translator, node: Quantity) -> Value:
    exact = None
    is_applied = is_function(node, writer.vocabulary)
    if isinstance(node, Application) and is_applied:
        if not node.is_certain:
            writer.doubts[f"`{node.function.letter}` before a bracket may be a factor"] = None
        exact = writer.applied(node.function, [_argument(writer, part) for part in node.arguments])
    elif isinstance(node, Gradient) and is_applied:
        exact = _gradient(writer, node)
    elif isinstance(node, Derivative):
        exact = _derivative(writer, node)
    elif isinstance(node, Integral | Limit):
        exact = _integral_or_limit(writer, node)
    elif isinstance(node, Moment):
        exact = _moment(writer, node)
    return exact or _unknown(writer, node)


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


def _derivative(writer: Translator, node: Derivative) -> Value | None:
    """Exact only where all dependence on the variable is in plain sight."""
    known, parts = writer.vocabulary, list(walk(node.body))
    keys = {known.key(part) for part in parts if isinstance(part, Symbol)}
    is_hidden = any(isinstance(part, Quantity) and not isinstance(part, Derivative) for part in parts)
    is_plain = node.variable not in writer.bound and not known.split(node.variable)[1]
    if is_hidden or not is_plain or node.variable not in keys or node.variable in writer.abbreviations:
        return None
    if node.variable in known.integers or any(node.variable in known.depends.get(key, ()) for key in keys):
        return None
    variable, body = writer.value(node.variable), writer.value(node.body)
    return None if body.rank else call("diff", body, variable, shape=variable.shape)


def _integral_or_limit(writer: Translator, node: Integral | Limit) -> Value | None:
    name, ends = ("integral", node.limits) if isinstance(node, Integral) else ("limit", (node.point,))
    if not language_has(name):
        writer.missing[name] = None
        return None
    if not ends or node.variable in writer.vocabulary.integers or writer.ranks.get(node.variable):
        return None
    variable = Value(writer.names.of(node.variable))
    with writer.binding({node.variable: Binder(variable)}):
        body = writer.value(node.body)
    return _existing(writer, call(name, body, variable, *(_end(writer, end) for end in ends), shape=body.shape))


def _end(writer: Translator, node: Node) -> Value:
    infinite = {INFINITY: "inf", Sum(("-",), (INFINITY,)): "-inf"}
    return Value(infinite[node]) if node in infinite else scalar(writer.value(node))


def _moment(writer: Translator, node: Moment) -> Value | None:
    """Exact only if it is known of each symbol whether it is random, since a wrong guess would prove too much."""
    if not language_has(node.name):
        writer.missing[node.name] = None
        return None
    known = writer.vocabulary
    keys = {known.key(part) for part in walk(node) if isinstance(part, Symbol) and part not in writer.bound}
    if keys.isdisjoint(known.random) or len(node.arguments) > (2 if node.name == "Cov" else 1):
        return None
    values = [writer.value(argument) for argument in node.arguments]
    for key in (keys - known.integers - known.constants) & writer.variables.keys():
        writer.variables[key].is_random = True
    if node.name == "E":
        return _existing(writer, replace(values[0], text=f"E({values[0].text})", level=ATOM))
    if any(value.rank > VECTOR or value.is_row for value in values):
        raise Mismatch("a covariance is read only of numbers and vectors")
    name = "Cov" if len(values) == 2 else "Var"
    return _existing(writer, call(name, *values, shape=(*values[0].shape, *values[-1].shape)))


def _existing(writer: Translator, value: Value) -> Value:
    writer.require(value, f"== {value.text}")
    return value
