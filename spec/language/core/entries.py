"""Vectors and matrices in terms of their entries, for any size. Only for total terms.

An entry past either end of an array is 0, or false. `entry_anywhere` is the one place that says so.
"""

from collections.abc import Sequence
from functools import lru_cache

from .algebra import add, and_, build, eq, fold, ite, mul, rebuild, substitute
from .binders import Fold, fresh, map_children, open_fold
from .ranges import Ranges
from .terms import FALSE, RANGED, ZERO, Operand, Term, as_term, make, num

_LISTING = ("array", "vector", "eye", "vstack", "hstack")


def entry(array: Term, *places: Operand) -> Term:
    """The entry of an array expression at indices that are in range.

    An entry of a variable or of an inverse stays an `index` term.
    """
    at = tuple(map(as_term, places))
    args = array.args
    if not at:
        return array
    match array.op:
        case "add":
            return add(*(entry(arg, *at) for arg in args))
        case "scale":
            return mul(args[0], entry(args[1], *at))
        case "ite":
            return ite(args[0], entry(args[1], *at), entry(args[2], *at))
        case "transpose":
            return entry(args[0], *at[::-1])
        case "eye":
            return ite(eq(*at), 1, 0)
        case "diag":
            return ite(eq(*at), entry(args[0], at[0]), 0)
        case "outer":
            return mul(entry(args[0], at[0]), entry(args[1], at[1]))
        case "matmul":
            return product_entry(args[0], args[1], at)
        case "vstack" | "hstack":
            axis = int(array.op == "hstack")
            split = args[0].shape[axis]
            later = entry(args[1], *at[:axis], at[axis] - split, *at[axis + 1 :])
            return ite(at[axis] < split, entry(args[0], *at), later)
        case "array":
            opened = open_fold(array)
            return entry(substitute(opened.body, {opened.index: at[0]}), *at[1:])
        case "vector" if args:
            chosen = entry(args[-1], *at[1:])
            for place in reversed(range(len(args) - 1)):
                chosen = ite(eq(at[0], num(place)), entry(args[place], *at[1:]), chosen)
            return chosen
    return make("index", array, *at)


def lists_entries(array: Term) -> bool:
    """Whether `entry` reads a part that spells out its entries, and so would give one past the end a value."""
    if array.op in ("apply", "grad"):  # its entries are not those of its arguments
        return False
    return array.op in _LISTING or any(arg.shape and lists_entries(arg) for arg in array.args)


def entry_anywhere(array: Term, places: Sequence[Term], ranges: Ranges) -> Term:
    """The entry at any indices. `ranges` spares the checks that cannot fail."""
    if not lists_entries(array):  # sums and products of entries that are 0 past the end are 0 there too
        return entry(array, *places)
    checks = []
    for place, length in zip(places, array.shape, strict=True):
        checks += [] if ranges.nonnegative(place) else [place >= 0]
        checks += [] if ranges.nonnegative(length - 1 - place) else [place < length]
    return ite(and_(*checks), entry(array, *places), FALSE if array.kind == "bool" else ZERO)


def product_entry(left: Term, right: Term, at: tuple[Term, ...] = ()) -> Term:
    inner = fresh("k", "int")
    rows = len(left.shape) - 1
    body = mul(entry(left, *at[:rows], inner), entry(right, inner, *at[rows:]))
    return fold("sum", inner, 0, right.shape[0], body)


@lru_cache(maxsize=4096)  # each goal of a claim has the same assumptions
def by_entries(term: Term) -> Term:
    """Write indexing, dot products, traces and array equalities with folds over entries.

    What has no such form at a symbolic size (`det`, `psd`, `pd`, entries of `inv`) stays.
    """
    return _by_entries_in(term, Ranges(), {})


def _by_entries_in(term: Term, ranges: Ranges, done: dict[Term, Term]) -> Term:
    if term not in done:
        if term.op in RANGED:
            each = open_fold(term)
            start, stop = (_by_entries_in(end, ranges, done) for end in (each.start, each.stop))
            inside, memo = ranges.with_index(each.index, start, stop), dict[Term, Term]()
            body, keep = (_by_entries_in(part, inside, memo) for part in (each.body, each.keep))
            closed = Fold(term.op, each.index, start, stop, body, keep).close()
            done[term] = rebuild(closed, closed.args)
        else:
            rebuilt = map_children(term, lambda part: _by_entries_in(part, ranges, done), rebuild)
            done[term] = _outermost_by_entries(rebuilt, ranges)
    return done[term]


def _outermost_by_entries(term: Term, ranges: Ranges) -> Term:
    args = term.args
    if term.op == "index":
        return entry_anywhere(args[0], args[1:], ranges)
    if term.op == "matmul" and not term.shape:
        return product_entry(args[0], args[1])
    if term.op == "trace":
        place = fresh("i", "int")
        return fold("sum", place, 0, args[0].shape[0], entry(args[0], place, place))
    if term.op == "eq" and args[0].shape:
        at = [fresh("ijkl"[axis], "int") for axis in range(len(args[0].shape))]
        equal = build("eq", entry(args[0], *at), entry(args[1], *at))
        for place, length in reversed(list(zip(at, args[0].shape, strict=True))):
            equal = fold("all", place, 0, length, equal)
        return equal
    return term
