"""Types as they are written: in `vars`, for the parameters of a `let`, and as the domain of a `for`."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from math import prod

from ..core.binders import close_function, fresh
from ..core.limits import MAX_ENTRIES
from ..core.sorts import MAX_AXES
from ..core.terms import ONE, ZERO, Term, make
from . import syntax
from .errors import ExpressionError, suggest
from .operations import entries_of, joined

ENDLESS = "inf"
TYPE_NAMES = ("real", "int", "bool", "size", "simplex", "set")

_OPS = {"real": "reals", "int": "integers", "bool": "truths", "size": "integers", "simplex": "distributions"}
_HINT = (
    "the types are real, int, bool, size, real[n], real[n,m], simplex[n], real[inf,d], set[real[d]], "
    "`real[d] -> real`, `random real` and their kin"
)


@dataclass(frozen=True)
class ValueType:
    """That of a number, a truth value or an array."""

    base: str
    lengths: tuple[syntax.Node, ...]


@dataclass(frozen=True)
class Type:
    """A value; a function if it has parameters; and a sequence or array of either if it has `positions`."""

    result: ValueType
    parameters: tuple[ValueType, ...] = ()
    positions: tuple[syntax.Node, ...] | None = None  # their number, or nothing if they have no end
    is_random: bool = False  # it then takes the outcome, after its position

    @property
    def is_size(self) -> bool:
        return self.result.base == "size"

    @property
    def lengths(self) -> Iterator[syntax.Node]:
        yield from self.positions or ()
        for part in (*self.parameters, self.result):
            yield from part.lengths

    def terms(self, length: Callable[[syntax.Node], Term]) -> tuple[Term, ...]:
        """The types of its position, its parameters and its values, as terms."""
        places = [] if self.positions is None else [make("positions", *map(length, self.positions))]
        values = (make(_OPS[part.base], *map(length, part.lengths)) for part in (*self.parameters, self.result))
        return (*places, *[make("outcomes")] * self.is_random, *values)


def read_type(node: syntax.Node, is_endless: Callable[[syntax.Node], bool]) -> Type:
    """`is_endless` tells the length `inf` from a size of that name."""
    match node:
        case syntax.Random():
            values = read_type(node.values, is_endless)
            if values.parameters or values.is_size or values.is_random:
                hint = "numbers, truth values, arrays and sequences may be; write a random function as `f(x, Z)`"
                raise ExpressionError("this type cannot be random", node.values.span, hint)
            return replace(values, is_random=True)
        case syntax.Arrow():
            parameters = tuple(read_value_type(part, is_endless) for part in node.parameters)
            return Type(read_value_type(node.result, is_endless), parameters)
        case syntax.Index(array=syntax.Arrow() | syntax.Index(array=syntax.Name(name="set")), indices=(count,)):
            member = read_type(node.array, is_endless)
            return Type(member.result, member.parameters, () if is_endless(count) else (_length(count),))
        case syntax.Index(array=syntax.Name(name="set"), indices=(member,)):
            return Type(ValueType("bool", ()), (read_value_type(member, is_endless),))
        case syntax.Index(array=syntax.Name() as base, indices=(first, *rest)) if is_endless(first):
            each = syntax.Index(node.span, base, tuple(rest)) if rest else base
            return Type(read_value_type(each, is_endless), (), ())
        case syntax.Name(name="size"):
            return Type(ValueType("size", ()))
    return Type(read_value_type(node, is_endless))


def read_value_type(node: syntax.Node, is_endless: Callable[[syntax.Node], bool]) -> ValueType:
    base, lengths = (node.array, node.indices) if isinstance(node, syntax.Index) else (node, ())
    name = base.name if isinstance(base, syntax.Name) else ""
    is_bare = not isinstance(node, syntax.Index)
    if name not in _OPS or name == "size" or (not lengths and (name == "simplex" or not is_bare)):
        hint = suggest(name, TYPE_NAMES, _HINT) if is_bare and name not in TYPE_NAMES else _HINT
        raise ExpressionError("unknown type", node.span, hint)
    if len(lengths) > MAX_AXES:
        raise ExpressionError(f"an array has at most {MAX_AXES} axes", node.span, "merge two, as in `real[S*A,S]`")
    for length in filter(is_endless, lengths):
        raise ExpressionError("`inf` cannot stand here", length.span, "it is the first length of a variable's type")
    if prod(length.value for length in map(_length, lengths) if isinstance(length, syntax.Number)) > MAX_ENTRIES:
        raise ExpressionError(
            f"this is past the limit of {MAX_ENTRIES:,} entries", node.span, "use a `size` as a length"
        )
    return ValueType(name, lengths)


def _length(node: syntax.Node) -> syntax.Node:
    is_literal = isinstance(node, syntax.Number) and node.value >= 1 and node.value.denominator == 1
    is_formula = isinstance(node, syntax.Chain) or any(syntax.free_names(node))
    if isinstance(node, syntax.Slice) or not (is_literal or is_formula):
        hint = "a length is a whole number of at least 1, or an expression in `size` variables"
        raise ExpressionError("this is not a length", node.span, hint)
    return node


def conditions_of(variable: Term, declared: Type) -> tuple[Term, ...]:
    """What the type says of a variable beyond its kind and shape."""
    if declared.is_size:
        return (make("le", ONE, variable),)
    if declared.result.base != "simplex":
        return ()
    if variable.kind != "function":
        return is_distribution(variable)
    points = [fresh("x", part.kind, part.shape) for part in variable.args[:-1]]
    checks = [check for point, part in zip(points, variable.args, strict=False) for check in membership(point, part)]
    conditions = is_distribution(make("apply", variable, *points))
    if checks:
        conditions = tuple(make("or", make("not", joined("and", checks)), condition) for condition in conditions)
    for point, part in reversed(list(zip(points, variable.args, strict=False))):
        quantifier = "surely" if part.op == "outcomes" else "forall"
        conditions = tuple(make(quantifier, close_function(point, condition)) for condition in conditions)
    return conditions


def membership(value: Term, declared: Term) -> tuple[Term, ...]:
    """What a value of the right kind and shape must also meet, to be of a type that is given as a term."""
    if declared.op == "positions":
        return (make("le", ZERO, value), *(make("lt", value, count) for count in declared.args))
    return is_distribution(value) if declared.op == "distributions" else ()


def is_distribution(array: Term) -> tuple[Term, ...]:
    """That each vector along the last axis is one."""
    loops, entry = entries_of(array)
    mass = loops[-1]._replace(op="sum", body=entry)
    conditions = [mass._replace(op="all", body=make("le", ZERO, entry)).close(), make("eq", mass.close(), ONE)]
    for loop in reversed(loops[:-1]):
        conditions = [loop._replace(op="all", body=condition).close() for condition in conditions]
    return tuple(conditions)
