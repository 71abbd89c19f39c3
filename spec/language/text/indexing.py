"""Taking parts of arrays and sequences, and applying functions."""

from collections.abc import Sequence
from typing import NamedTuple

from ..core.algebra import build
from ..core.binders import Fold, close_function, fresh, replace
from ..core.chance import OUTCOME, is_random_variable
from ..core.functions import signature
from ..core.limits import MAX_RANGE_SIZE
from ..core.ranges import Ranges
from ..core.sorts import can_stand_for
from ..core.terms import MINUS_ONE, TRUE, ZERO, Term, make, operators
from ..core.totality import Totality
from .errors import ExpressionError, Span
from .operations import Operand, describe, joined, needing, reading, tabulated
from .types import membership


class Slice(NamedTuple):
    start: Term | None
    stop: Term | None
    span: Span


def as_length(count: Term, ranges: Ranges) -> Term:
    """A count in the simplified form in which shapes are compared."""
    length = Totality(ranges).total(count)
    return length if ranges.nonnegative(length) else build("max", length, 0)


def indexed(array: Operand, indices: Sequence[Operand | Slice], span: Span, ranges: Ranges) -> Term:
    """`array[indices]`. With fewer indices than axes it is the rest."""
    if array.term.kind == "function" and signature(array.term)[0].op == "positions" and indices:
        return _of_a_sequence(array, indices, span, ranges)
    shape = array.term.shape
    if not 1 <= len(indices) <= len(shape):
        message = f"cannot take {len(indices)} {'index' if len(indices) == 1 else 'indices'} of {describe(array.term)}"
        hint = "call it: `f(x)`" if array.term.kind == "function" else "a vector takes `x[i]` and a matrix `A[i, j]`"
        raise ExpressionError(message, span, hint)
    places, loops, checks = [], [], []
    for length, index in zip(shape, indices, strict=False):
        if isinstance(index, Slice):
            loop, place, bounds = _sliced(index, length, ranges)
            loops.append(loop)
        else:
            place = index.integer()
            bounds = [make("le", ZERO, place), make("lt", place, length)]
        places.append(place)
        checks += bounds
    rest = [Fold("array", fresh("j", "int"), ZERO, length, TRUE) for length in shape[len(indices) :]]
    part = tabulated([*loops, *rest], make("index", array.term, *places, *(loop.index for loop in rest)))
    if loops:
        return reading([array.term], part, *_unsure(checks, ranges))
    return needing(array.term, part, *checks) if rest else part


def called(function: Operand, arguments: Sequence[Operand], span: Span, ranges: Ranges) -> Term:
    """`function(*arguments)`."""
    if function.term.kind != "function" or signature(function.term)[0].op == "positions":
        hint = (
            "take one by its index: `f[t]`" if function.term.kind == "function" else "a product is written `x[i]*(...)`"
        )
        raise function.wrong("a function", hint)
    parameters = signature(function.term)[:-1]
    if len(arguments) != len(parameters):
        message = f"this function takes {len(parameters)} argument{'s' * (len(parameters) > 1)}, not {len(arguments)}"
        raise ExpressionError(message, span, "check the commas and brackets")
    values = list(map(fitted, arguments, parameters))
    checks = [check for value, wanted in zip(values, parameters, strict=True) for check in membership(value, wanted)]
    return guarded(checks, _at(function.term, values))


def is_member(value: Operand, members: Operand) -> Term:
    """`value in members`."""
    if not is_set(members.term):
        if members.term.op == "vector":
            raise members.wrong("a set", "for an interval write `a <= x <= b`, and for a few values `x == a or x == b`")
        raise members.wrong(
            "a set", "after `in` comes a variable of type `set[...]`, a type, a `range` or `argmin(...)`"
        )
    wanted = signature(members.term)[0]
    point = fitted(value, wanted)
    return joined("and", [*membership(point, wanted), _at(members.term, [point])])


def is_set(term: Term) -> bool:
    types = signature(term) if term.kind == "function" else ()
    return len(types) == 2 and types[0].op != "positions" and types[1] is make("truths")


def fitted(argument: Operand, wanted: Term) -> Term:
    """The argument, which must be of a type."""
    value = argument.integer() if wanted.kind == "int" and not wanted.shape else argument.term
    if not can_stand_for(value, wanted):
        raise argument.wrong(f"a value of type `{wanted}`", "check the order and the types of the arguments")
    return value


def guarded(conditions: Sequence[Term], value: Term) -> Term:
    return make("guard", joined("and", conditions), value) if conditions else value


def _at(function: Term, values: Sequence[Term]) -> Term:
    """A `let` is an abbreviation, so one that stands for a function is written out where it is called."""
    if not values:
        return function
    if function.op == "guard":
        return make("guard", function.args[0], _at(function.args[1], values))
    if function.op == "function":
        return _at(replace(function.args[1], {function.args[0]: values[0]}), values[1:])
    return make("apply", function, *values)


def _of_a_sequence(sequence: Operand, indices: Sequence[Operand | Slice], span: Span, ranges: Ranges) -> Term:
    (positions, *parameters, _), (first, *rest) = signature(sequence.term), indices
    outcome = [OUTCOME] * is_random_variable(sequence.term)
    parameters = [] if outcome else parameters
    if isinstance(first, Slice):
        if parameters or first.stop is None:
            raise ExpressionError(
                "only a sequence of values has slices, each with an end", first.span, "write `x[a:b]`"
            )
        loop, place, checks = _sliced(first, None, ranges)
        whole = reading([], tabulated([loop], make("apply", sequence.term, place, *outcome)), *_unsure(checks, ranges))
        rest = [Slice(None, None, first.span), *rest] if rest else []
    else:
        place, points = first.integer(), [fresh("x", part.kind, part.shape) for part in parameters]
        if any(part.op == "distributions" for part in parameters):
            raise sequence.wrong("functions on a whole space", "declare their argument as `real[n]`")
        whole = make("apply", sequence.term, place, *outcome, *points)
        for point in reversed(points):
            whole = close_function(point, whole)
        whole = guarded(_unsure(membership(place, positions), ranges), whole)
    return indexed(Operand(whole, span), rest, span, ranges) if rest else whole


def _sliced(part: Slice, length: Term | None, ranges: Ranges) -> tuple[Fold, Term, list[Term]]:
    """The loop over a slice, the index that it reads, and the conditions on its ends."""
    start, stop = ZERO if part.start is None else part.start, length if part.stop is None else part.stop
    assert stop is not None
    count = stop if start is ZERO else make("add", stop, make("mul", MINUS_ONE, start))
    loop = Fold("array", fresh("j", "int"), ZERO, as_length(count, ranges), TRUE)
    checks = [make("le", ZERO, start), make("le", start, stop), *([] if length is None else [make("le", stop, length)])]
    return loop, loop.index if start is ZERO else make("add", loop.index, start), checks


def _unsure(checks: Sequence[Term], ranges: Ranges) -> list[Term]:
    """The comparisons of integers that the ranges do not settle."""
    totality = Totality(ranges)

    def is_sure(check: Term) -> bool:
        low, high = map(totality.total, check.args)
        return totality.defined(check) is TRUE and ranges.nonnegative(high - low - int(check.op == "lt"))

    return [check for check in checks if not is_sure(check)]


def as_count(operand: Operand) -> Term:
    """An integer that shapes may depend on. It is simplified while the file loads, so it must be cheap."""
    term = operand.integer()
    if term.size > MAX_RANGE_SIZE or "diff" in operators(term):
        message = f"a bound of `range` or a length is limited to {MAX_RANGE_SIZE:,} parts and no `diff`"
        raise ExpressionError(message, operand.span, "use a variable, and assume that it equals this")
    return term
