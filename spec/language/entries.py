"""Vectors and matrices in terms of their entries, for any size. Only for total terms."""

from .algebra import add, build, eq, fold, ite, mul, rewrite, substitute
from .binders import fresh, open_fold
from .terms import Operand, Term, as_term, make, num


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
        case "array":
            opened = open_fold(array)
            return entry(substitute(opened.body, {opened.index: at[0]}), *at[1:])
        case "vector" if args:
            chosen = entry(args[-1], *at[1:])
            for place in reversed(range(len(args) - 1)):
                chosen = ite(eq(at[0], num(place)), entry(args[place], *at[1:]), chosen)
            return chosen
    return make("index", array, *at)


def product_entry(left: Term, right: Term, at: tuple[Term, ...] = ()) -> Term:
    inner = fresh("k", "int")
    rows = len(left.shape) - 1
    body = mul(entry(left, *at[:rows], inner), entry(right, inner, *at[rows:]))
    return fold("sum", inner, 0, right.shape[0], body)


def by_entries(term: Term) -> Term:
    """Write indexing, dot products, traces and array equalities with folds over entries.

    What has no such form at a symbolic size (`det`, `psd`, `pd`, entries of `inv`) stays.
    """
    return rewrite(term, _by_entries)


def _by_entries(term: Term) -> Term | None:
    args = term.args
    if term.op == "index":
        return entry(*args)
    if term.op == "matmul" and not term.shape:
        return product_entry(args[0], args[1])
    if term.op == "trace":
        place = fresh("i", "int")
        return fold("sum", place, 0, args[0].shape[0], entry(args[0], place, place))
    if term.op == "eq" and args[0].shape:
        at = [fresh(stem, "int") for stem, _ in zip("ij", args[0].shape, strict=False)]
        equal = build("eq", entry(args[0], *at), entry(args[1], *at))
        for place, length in reversed(list(zip(at, args[0].shape, strict=True))):
            equal = fold("all", place, 0, length, equal)
        return equal
    return None
