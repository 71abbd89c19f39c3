"""Operations with a fixed meaning: their shapes, their spelling in the claim language, and where they are defined."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ...spec.language.core.precedence import ATOM, COMPARISON
from ..source.tokens import words
from .laws import density, has_law, is_law
from .tree import (
    Ambiguous,
    Call,
    Matrix,
    Node,
    Number,
    Power,
    Product,
    Quantity,
    Quotient,
    Sum,
    Symbol,
    Unreadable,
    children,
    walk,
)
from .values import Mismatch, Value, call, fitted, later, multiplied, raised, scalar, transposed
from .vocabulary import DENSITIES, MATRIX, SCALAR, VECTOR

if TYPE_CHECKING:
    from .translator import Translator

MINUS_ONE = Sum(("-",), (Number("1"),))
DIFFERENTIAL = "`d` or `δ` before a symbol may be a differential"

_DOMAINS = {"log": "> 0", "sqrt": ">= 0", "gamma": "> 0"}
_OF_NUMBERS = words("exp log sqrt gamma sin cos tan asin acos atan sinh cosh tanh erf sign floor ceil min max")
_OF_FUNCTIONS = ("convex", "concave", "smooth", "strongly_convex", "lipschitz", "differentiable")


def power(writer: Translator, node: Power) -> Value:
    base, exponent = writer.value(node.base), scalar(writer.value(node.exponent))
    is_whole = writer.is_integer(node.exponent)
    if base.rank:
        writer.lengths.need_square(base)
        if not is_whole:
            raise Mismatch("a matrix is raised to a power that may not be an integer")
        if exponent.text.startswith("-"):
            writer.require(call("det", base), "!= 0")
        return call("inv", base, shape=base.shape) if node.exponent == MINUS_ONE else raised(base, exponent)
    if not is_whole:
        writer.require(base, "> 0")
    elif "-" in exponent.text or not (exponent.text.isdecimal() or node.exponent in writer.vocabulary.sizes):
        writer.require(base, "!= 0")
    return raised(base, exponent)


def matrix(writer: Translator, node: Matrix) -> Value:
    entries = [writer.value(entry) for entry in node.entries]
    texts, height = [entry.text for entry in entries], len(entries) // node.width
    if len(entries) == 1:
        return entries[0]
    if 1 in (node.width, height) and all(x.rank == VECTOR and x.is_row == (height > 1) for x in entries):
        fitted(entries, writer.lengths)
        stacked = Value(f"[{', '.join(texts)}]", ATOM, (str(len(texts)), *entries[0].shape))
        return stacked if height > 1 else transposed(stacked)
    if any(entry.rank for entry in entries):
        raise Mismatch("a matrix of blocks is read only as columns side by side, or as rows")
    if 1 in (node.width, height):
        return Value(f"[{', '.join(texts)}]", ATOM, (str(len(texts)),), is_row=height == 1)
    rows = (f"[{', '.join(texts[start : start + node.width])}]" for start in range(0, len(texts), node.width))
    return Value(f"[{', '.join(rows)}]", ATOM, (str(height), str(node.width)))


def called(writer: Translator, node: Call) -> Value:
    name = node.name
    if name == "inf":
        raise Unreadable("`∞` is read only as a limit")
    if name.startswith(("density ", "law ")):
        return (has_law if is_law(node) else density)(writer, name.split()[1], node)
    if name in ("zeros", "ones"):
        return _constant_array(writer, node)
    if name in _OF_FUNCTIONS:
        return _property(writer, node)
    if name in ("factorial", "binomial"):
        counts = [writer.integer(argument) for argument in node.arguments]
        writer.require(counts[0], ">= 0")
        return call(name, *counts)
    if name == "transpose or power":
        return _transpose_or_power(writer, node)
    doubts = dict(writer.doubts)
    values = [writer.value(argument) for argument in node.arguments]
    if name in _OF_NUMBERS:
        if DIFFERENTIAL not in doubts:  # none stands inside such a function
            writer.doubts.pop(DIFFERENTIAL, None)
        for factor in _densities_in(node.arguments[0]) if name == "log" else ():
            writer.require(writer.value(factor), "> 0")
        if name in _DOMAINS:
            writer.require(values[0], _DOMAINS[name])
        return call(name, *map(scalar, values))
    if name == "inner":
        if any(value.rank != VECTOR or value.is_row for value in values):
            raise Mismatch("an inner product is read only between vectors")
        return multiplied([transposed(values[0]), values[1]], writer.lengths)
    return _of_an_array(writer, name, values[0])


def _densities_in(node: Node) -> list[Node]:
    """Among its factors and divisors."""
    if isinstance(node, Product | Quotient):
        return [found for child in children(node) for found in _densities_in(child)]
    return [node] if type(node) is Quantity and node.written[0] in DENSITIES else []


def _of_an_array(writer: Translator, name: str, value: Value) -> Value:
    if value.rank == SCALAR and name in ("transpose", "det", "trace") and "@" not in value.text:
        raise Mismatch(f"a plain number has no {name}")  # read as numbers, matrices would commute
    if name == "transpose":
        return transposed(value)
    if name.startswith("norm"):
        kind = name[5:]
        if value.rank == SCALAR or (value.rank == MATRIX and kind not in ("F", "2")):
            raise Mismatch("it is not clear which norm is meant")
        is_default = kind in ("", "F") or (kind == "2" and value.rank == VECTOR)
        return call("norm", value) if is_default else call("norm", value, Value(kind))
    if value.rank == SCALAR and name in ("bars", "det", "trace"):
        return call("abs", value) if name == "bars" else value
    if value.rank == SCALAR and name in ("pd", "psd"):
        return Value(f"{value.text} {'>' if name == 'pd' else '>='} 0", COMPARISON)
    if name == "diag" and value.rank == VECTOR:
        return call(name, value, shape=value.shape * 2)
    if name == "diag":
        raise Mismatch("`diag` is read only of a vector")
    if name != "rank" or value.rank != MATRIX:
        writer.lengths.need_square(value)
    return call("det" if name == "bars" else name, value)


def _transpose_or_power(writer: Translator, node: Call) -> Value:
    """An italic `T`, in a section where `T` is also a number."""
    base, exponent = node.arguments
    value, known = writer.value(base), writer.vocabulary
    if value.rank == VECTOR or len({writer.lengths.find(length) for length in value.shape}) == 2:
        return transposed(value)
    symbols = (known.key(part) for part in walk(base) if isinstance(part, Symbol))
    if value.rank == SCALAR and all(SCALAR in (known.declared.get(x), known.likely.get(x)) for x in symbols):
        return power(writer, Power(base, exponent))
    raise Ambiguous("`^T` may be a transpose or a power")


def _constant_array(writer: Translator, node: Call) -> Value:
    if node.name == "zeros" and not node.arguments:
        return Value("0")
    shape = tuple(map(writer.length, node.arguments or (None,)))
    if len(shape) > (MATRIX if node.name == "zeros" else VECTOR):
        raise Unreadable("a subscript of 0 or 1 is not understood")
    return Value(f"{node.name}({later(*shape)})", ATOM, shape)


def _property(writer: Translator, node: Call) -> Value:
    function, *constants = node.arguments
    name = Value(writer.names.of(function))
    return call(node.name, name, *(scalar(writer.value(part)) for part in constants))
