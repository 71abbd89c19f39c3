"""Guessing a gradient: the g for which a term that is linear in a direction h is `inner(g, h)`."""

from collections.abc import Iterator, Sequence
from itertools import product

from ....spec.language.core.algebra import add, build, fold, mul, substitute
from ....spec.language.core.binders import Fold, fresh, open_fold
from ....spec.language.core.functions import filled, inner, times
from ....spec.language.core.terms import ONE, ZERO, Term, make, num
from ...kernel.written_out import written_out

_LINEAR = ("add", "transpose", "trace", "diag", "vector", "vstack", "hstack", "index", "sum", "array")
_MULTILINEAR = ("mul", "scale", "matmul", "outer")


def degree(term: Term, variable: Term) -> float:
    """A bound on its degree in the entries of the variable. It is infinite unless the term is a polynomial in them."""
    if variable not in term.free or term is variable:
        return int(term is variable)
    op, args = term.op, term.args
    if op in _LINEAR:
        return max(degree(arg, variable) for arg in args)
    if op in _MULTILINEAR:
        return sum(degree(arg, variable) for arg in args)
    if op == "div" and variable not in args[1].free:
        return degree(args[0], variable)
    if op == "pow" and args[1].op == "num" and args[1].kind == "int" and args[1].data > 0:
        return degree(args[0], variable) * int(args[1].data)
    return float("inf")


def as_a_whole(slope: Term, h: Term) -> Term | None:
    """By moving each factor to the other side of the inner product, if no entry of h is read."""
    parts: list[Term] = []

    def move(term: Term, weight: Term) -> bool:
        if h not in term.free or term is h:
            parts.extend([weight] * (term is h))
            return True
        steps = _transposed(term, weight, h)
        return steps is not None and all(move(*step) for step in steps)

    if not move(slope, ONE):
        return None
    return make("add", *parts) if parts[1:] else parts[0] if parts else filled(h.shape)


def by_unit_vectors(slope: Term, h: Term) -> Term:
    """For a number, or an array of fixed size."""
    lengths = [int(length.data) for length in h.shape]

    def listed(values: Sequence[Term], axis: int = 0) -> Term:
        if axis == len(lengths):
            return values[0]
        step = len(values) // lengths[axis]
        return make("vector", *(listed(values[k : k + step], axis + 1) for k in range(0, len(values), step)))

    places = list(product(*map(range, lengths)))
    units = (listed([num(int(place == other)) for other in places]) for place in places)
    values = [substitute(slope, {h: unit}) for unit in units]
    return listed(written_out(*values) if lengths else values)


def entry_by_entry(slope: Term, h: Term) -> Term:
    """For sums of multiples of entries of h, each of whose indices is that of a sum over a whole axis."""
    at = [fresh("j", "int") for _ in h.shape]
    value = add(*(weight for weight, _ in _reads(slope, h, at)))
    for index, length in reversed(list(zip(at, h.shape, strict=True))):
        value = Fold("array", index, ZERO, length, value).close()
    return value


def _transposed(term: Term, weight: Term, h: Term) -> list[tuple[Term, Term]] | None:
    """Parts of the term with weights, whose inner products add up to that of the term with this weight."""
    args = term.args
    is_first = h in args[0].free
    match term.op:
        case "add":
            return [(arg, weight) for arg in args]
        case "mul":
            return [(arg, mul(weight, *args[:k], *args[k + 1 :])) for k, arg in enumerate(args)]
        case "div":
            return [(args[0], weight / args[1])]
        case "scale":
            return [(args[0], inner(weight, args[1])) if is_first else (args[1], times(args[0], weight))]
        case "transpose":
            return [(args[0], build("transpose", weight))]
        case "trace":
            return [(args[0], times(weight, make("eye", args[0].shape[0])))]
        case "outer" if is_first:
            return [(args[0], make("matmul", weight, args[1]))]
        case "outer":
            return [(args[1], make("matmul", args[0], weight))]
        case "matmul":
            moving, other = args if is_first else args[::-1]
            if not weight.shape:
                return [(moving, times(weight, other))]
            if len(other.shape) == 1:
                return [(moving, make("outer", *((weight, other) if is_first else (other, weight))))]
            turned = build("transpose", other)
            return [(moving, make("matmul", *((weight, turned) if is_first else (turned, weight))))]
    return None


def _reads(term: Term, h: Term, at: Sequence[Term]) -> Iterator[tuple[Term, tuple[Term, ...]]]:
    """The entries of h that it adds up, each with its weight. A sum over a whole axis is read at `at`."""
    if h not in term.free:
        return
    if term.op == "index":
        yield ONE, term.args[1:]
    elif term.op == "sum":
        each = open_fold(term)
        for weight, places in _reads(each.body, h, at):
            if each.index in places:
                yield substitute(weight, {each.index: at[places.index(each.index)]}), places
            else:
                yield fold("sum", *each[1:4], weight), places
    else:
        for part, factor in _transposed(term, ONE, h) or ():
            yield from ((factor * weight, places) for weight, places in _reads(part, h, at))
