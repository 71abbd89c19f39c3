"""Writing out whatever has a fixed size: folds become sums of terms, and arrays become lists of their entries."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import combinations

from ...spec.language.core.algebra import add, and_, build, eq, ite, mul, or_, rebuild, substitute
from ...spec.language.core.binders import map_children, open_fold
from ...spec.language.core.entries import entry, entry_anywhere
from ...spec.language.core.operators.spectra import SPECTRAL
from ...spec.language.core.ranges import Ranges
from ...spec.language.core.terms import BINDERS, FALSE, ONE, RANGED, ZERO, Term, make
from .errors import TooLarge, require

JOINS: dict[str, Callable[..., Term]] = {"sum": add, "prod": mul, "all": and_, "any": or_}

_MAX_STEPS = 60_000
_MAX_MINOR = 8


@lru_cache(maxsize=64)
def written_out(*terms: Term) -> tuple[Term, ...]:
    """Terms equal to these. Raises `TooLarge`."""
    return tuple(map(_Writer().of, terms))


def is_fixed(term: Term) -> bool:
    return bool(term.shape) and all(length.op == "num" and length.data > 0 for length in term.shape)


def is_fixed_entry(term: Term) -> bool:
    """Whether it is a definite entry of an array variable of fixed size, which is as free as a scalar variable."""
    if term.op != "index" or term.args[0].op != "var" or term.shape:
        return False
    pairs = zip(term.args[1:], term.args[0].shape, strict=True)
    return all(place.op == length.op == "num" and 0 <= place.data < length.data for place, length in pairs)


def _is_written_out(array: Term) -> bool:
    return array.op == "vector" and all(_is_written_out(row) for row in array.args if row.shape)


def _vector(items: Sequence[Term]) -> Term:
    return make("vector", *items)


class _Writer:
    """Writes terms out, within one allowance of steps."""

    def __init__(self) -> None:
        self._done: dict[Term, Term] = {}
        self._minors: dict[tuple[Term, tuple[int, ...], tuple[int, ...]], Term] = {}
        self._steps = 0

    def of(self, term: Term) -> Term:
        if term not in self._done:
            self._spend(1)
            self._done[term] = self._rule(term)
        return self._done[term]

    def _spend(self, steps: int) -> None:
        self._steps += steps
        if self._steps > _MAX_STEPS:
            raise TooLarge("there are too many entries to write out")

    def _rule(self, term: Term) -> Term:
        if term.op == "var":
            return self._entries(term) if is_fixed(term) else term
        if term.op == "index" and term.args[0].op == "var" and is_fixed(term.args[0]):
            return self._entry(term.args[0], [self.of(place) for place in term.args[1:]])
        if term.op in RANGED:
            start, stop = self.of(term.args[1]), self.of(term.args[2])
            if start.op == stop.op == "num" and (term.op != "array" or stop.data > 0):
                return self._unrolled(term, range(int(start.data), int(stop.data)))
        rebuilt = map_children(term, self.of, rebuild)
        arrays = [arg for arg in rebuilt.args if arg.shape]
        if rebuilt.op in BINDERS or not all(map(_is_written_out, arrays)):
            return rebuilt
        if rebuilt.op in SPECTRAL and not rebuilt.shape:
            return rebuilt
        if rebuilt.op == "matrix_power" and rebuilt.args[1].op == "num" and rebuilt.args[1].data >= 0:
            return self._power(rebuilt.args[0], int(rebuilt.args[1].data))
        if arrays and not rebuilt.shape and not any(arg.kind == "function" for arg in rebuilt.args):
            return self._scalar(rebuilt)
        return self._entries(rebuilt) if is_fixed(rebuilt) and rebuilt.op != "vector" else rebuilt

    def _power(self, matrix: Term, exponent: int) -> Term:
        self._spend(exponent)
        result = self.of(make("eye", matrix.shape[0]))
        for _ in range(exponent):
            result = self._entries(make("matmul", result, matrix))
        return result

    def _entry(self, array: Term, places: Sequence[Term]) -> Term:
        term = make("index", array, *places)
        return term if is_fixed_entry(term) else entry_anywhere(self.of(array), places, Ranges())

    def _unrolled(self, term: Term, places: range) -> Term:
        self._spend(max(0, places.stop - places.start))
        fold = open_fold(term)
        items = [[self.of(substitute(part, {fold.index: k})) for part in (fold.keep, fold.body)] for k in places]
        bodies = [body for keep, body in items if keep is not FALSE]
        if term.op in JOINS:
            return JOINS[term.op](*bodies)
        if term.op == "array":
            return _vector(bodies)
        op = "min" if term.op == "minimum" else "max"
        if bodies and all(keep.op == "bool" for keep, _ in items):
            return build(op, *bodies)
        best, seen = ZERO, FALSE
        for keep, body in items:
            best, seen = ite(keep, ite(seen, build(op, best, body), body), best), or_(seen, keep)
        return best

    def _entries(self, array: Term, *places: int) -> Term:
        if len(places) < len(array.shape):
            length = int(array.shape[len(places)].data)
            self._spend(length)
            return _vector([self._entries(array, *places, place) for place in range(length)])
        if array.op == "matmul":
            return self._product_entry(array, places)
        if array.op == "inv":
            matrix, everything = array.args[0], tuple(range(len(array.args[0].args)))
            rows, columns = (tuple(k for k in everything if k != skipped) for skipped in places[::-1])
            return mul((-1) ** sum(places), self._minor(matrix, rows, columns)) / self._minor(matrix, everything)
        return entry(array, *places)

    def _product_entry(self, product: Term, places: tuple[int, ...]) -> Term:
        left, right = product.args
        row = left.args[places[0]].args if len(left.shape) == 2 else left.args
        column = [item.args[places[-1]] for item in right.args] if len(right.shape) == 2 else right.args
        self._spend(len(row))
        return add(*map(mul, row, column))

    def _scalar(self, term: Term) -> Term:
        first = term.args[0]
        everything = tuple(range(len(first.args)))
        match term.op:
            case "index":
                return entry_anywhere(first, term.args[1:], Ranges())
            case "matmul":
                return self._product_entry(term, ())
            case "eq":
                equalities = map(eq, first.args, term.args[1].args)
                return and_(
                    *(self._scalar(part) if len(first.shape) > 1 and part.args else part for part in equalities)
                )
            case "trace":
                return add(*(first.args[k].args[k] for k in everything))
            case "det":
                return self._minor(first, everything)
        require(term.op in ("psd", "pd"), f"`{term.op}` cannot be written out")
        cells = [row.args for row in first.args]
        symmetric = and_(*(eq(cells[i][j], cells[j][i]) for j in everything for i in range(j)))
        upper = _vector([_vector([cells[min(i, j)][max(i, j)] for j in everything]) for i in everything])
        if term.op == "pd":  # Sylvester's criterion; for `psd` the leading minors are not enough
            return and_(symmetric, *(self._minor(upper, everything[: k + 1]) > 0 for k in everything))
        subsets = (subset for k in everything for subset in combinations(everything, k + 1))
        return and_(symmetric, *(self._minor(upper, subset) >= 0 for subset in subsets))

    def _minor(self, matrix: Term, rows: tuple[int, ...], columns: tuple[int, ...] | None = None) -> Term:
        columns = rows if columns is None else columns
        if len(rows) > _MAX_MINOR:
            raise TooLarge("there are too many entries to write out")
        if rows and (matrix, rows, columns) not in self._minors:
            self._spend(len(rows))
            top = matrix.args[rows[0]].args
            self._minors[matrix, rows, columns] = add(
                *(
                    mul((-1) ** k, top[column], self._minor(matrix, rows[1:], columns[:k] + columns[k + 1 :]))
                    for k, column in enumerate(columns)
                    if top[column] is not ZERO
                )
            )
        return self._minors[matrix, rows, columns] if rows else ONE
