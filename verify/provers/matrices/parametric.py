"""Gram matrices whose entries depend on scalar parameters. This only proposes.

The problem is solved numerically at one generic value of the parameters and thinned until the linear
equations nearly determine the Gram matrices. They are then solved for as rational functions.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from flint import fmpq

from ...toolkit.samples import generic_point
from ...toolkit.sign_problems import variables_of
from ...toolkit.sos.facial_reduction import rational_span, simplest
from ...toolkit.sos.gram import Block, Vector, approximate, decompose, sparsest, tabulate
from .coefficients import MAX_ATOMS, NOUGHT, UNIT, Ratio, constant
from .scalars import Scalars
from .words import Terms

_Cell = tuple[int, int, int]  # a family, a row and a column
_Equation = dict[_Cell | None, Ratio]  # the combination is zero; None stands for the number 1
Solution = list[tuple[int, Ratio, dict[int, Ratio]]]  # a family, a coefficient and a mixture of its elements

_FEW_SQUARES = 3
_MAX_UNKNOWNS = 60


class Family(NamedTuple):
    """A symmetric bilinear map on so many elements."""

    size: int
    entry: Callable[[int, int], Terms]


def weighted_squares(scalars: Scalars, families: Sequence[Family], target: Terms, *, strict: bool) -> Solution | None:
    check = scalars.context.check
    cells = {(f, i, j): x.entry(i, j) for f, x in enumerate(families) for i in range(x.size) for j in range(i + 1)}
    varying = [value for terms in (target, *cells.values()) for value in terms.values() if not value.is_constant]
    point = _generic_point(scalars, varying)

    def at_point(terms: Terms) -> Vector:
        return {word: number for word, value in terms.items() if (number := value.at(point))}

    try:
        numbers, wanted = {cell: at_point(terms) for cell, terms in cells.items()}, at_point(target)
    except ZeroDivisionError:
        return None
    blocks = [tabulate(f, x.size, lambda i, j, f=f: numbers[f, i, j]) for f, x in enumerate(families)]  # type: ignore[misc]
    if not varying:
        pieces = decompose(blocks, wanted, check)
        if pieces is not None and len(pieces) > _FEW_SQUARES and not strict:
            pieces = decompose(sparsest(blocks, wanted, check) or blocks, wanted, check) or pieces
        if pieces is None:
            return None
        return [(f, constant(c), {i: constant(x) for i, x in root.items()}) for f, c, root in pieces]
    support = sparsest(blocks, wanted, check) if wanted else []
    if support is None or sum(len(block.basis) ** 2 for block in support) > 2 * _MAX_UNKNOWNS:
        return None
    for grams in _symbolic_grams(support, cells, target, wanted, check):
        parts = [_factorise(scalars, block, grams) for block in support]
        if all(part is not None for part in parts):
            return [piece for part in parts for piece in part or ()]
    return None


def _generic_point(scalars: Scalars, values: Sequence[Ratio]) -> list[fmpq]:
    """For the atoms that occur in the values. The others are 1."""
    point = [fmpq(1)] * MAX_ATOMS
    if places := variables_of(*(part for value in values for part in (value.top, value.bottom))):
        atoms = [scalars.hidden(scalars.atoms[place]) for place in places]
        for place, value in zip(places, generic_point(list(map(scalars.hidden, scalars.facts)), atoms), strict=True):
            point[place] = fmpq(value.numerator, value.denominator)
    return point


def _places(block: Block) -> list[int]:
    return [next(iter(element)) for element in block.basis]


def _symbolic_grams(
    support: Sequence[Block], cells: dict[_Cell, Terms], target: Terms, wanted: Vector, check: Callable[[], None]
) -> Iterator[dict[_Cell, Ratio]]:
    """Solutions of the linear equations: first with spare entries zero, then following the numerical solution."""
    unknowns = [(block.label, i, j) for block in support for i in _places(block) for j in _places(block) if j <= i]
    unknowns.sort(key=lambda cell: cell[1] != cell[2])
    rows: dict[str, _Equation] = {word: {None: -value} for word, value in target.items()}
    for cell in unknowns:
        for word, value in cells[cell].items():
            rows.setdefault(word, {})[cell] = value if cell[1] == cell[2] else value + value
    equations = list(rows.values())
    if (solution := _solve(equations, dict.fromkeys(unknowns, NOUGHT), check)) is None:
        return
    yield solution
    if (found := approximate(support, wanted, check)) is None:
        return
    guesses: dict[_Cell, Ratio] = {}
    kernels: list[_Equation] = []
    for block, gram in zip(support, found.grams, strict=True):
        places = _places(block)
        for a, i in enumerate(places):
            guesses |= {(block.label, i, j): constant(simplest(gram[a, b], 1e-3)) for b, j in enumerate(places)}
        values, vectors = np.linalg.eigh(gram)
        for null in rational_span(vectors[:, values < 1e-6 * values[-1]].T, 1e-4):
            pairs = [(places[b], constant(value)) for b, value in null.items()]
            kernels += [{(block.label, max(i, j), min(i, j)): value for j, value in pairs} for i in places]
    for more in (kernels, []):
        if (solution := _solve(equations + more, {cell: guesses[cell] for cell in unknowns}, check)) is not None:
            yield solution


def _solve(
    equations: Sequence[_Equation], spare: dict[_Cell, Ratio], check: Callable[[], None]
) -> dict[_Cell, Ratio] | None:
    """Gauss-Jordan elimination in the order of `spare`, which also gives the values of undetermined unknowns."""
    waiting, pivots = list(equations), dict[_Cell, _Equation]()

    def without(row: _Equation, cell: _Cell, pivot: _Equation) -> _Equation:
        if cell not in row:
            return row
        changed = row | {key: row.get(key, NOUGHT) - row[cell] * value for key, value in pivot.items()}
        return {key: value for key, value in changed.items() if value}

    for cell in spare:
        check()
        if rows := [row for row in waiting if cell in row]:
            row = min(rows, key=lambda row: (not row[cell].is_constant, len(row)))
            pivot = {key: value * row[cell].unchecked_inverse() for key, value in row.items()}
            waiting = [without(other, cell, pivot) for other in waiting]
            pivots = {key: without(other, cell, pivot) for key, other in pivots.items()} | {cell: pivot}
    if any(waiting):
        return None
    solved = {
        cell: -sum((x * (UNIT if key is None else spare[key]) for key, x in row.items() if key != cell), NOUGHT)
        for cell, row in pivots.items()
    }
    return spare | solved


def _factorise(scalars: Scalars, block: Block, grams: dict[_Cell, Ratio]) -> Solution | None:
    """An LDL factorisation whose pivots are provably nonnegative and whose denominators are not zero."""
    places = _places(block)
    gram = {(i, j): grams[block.label, max(i, j), min(i, j)] for i in places for j in places}
    pieces: Solution = []
    while any(gram.values()):
        for k in (k for k in places if gram[k, k]):
            mixture = {i: gram[k, i] * gram[k, k].unchecked_inverse() for i in places if gram[k, i]}
            if all(scalars.is_nonzero(value.bottom) for value in (gram[k, k], *mixture.values())):
                break
        else:
            return None
        if not scalars.holds(scalars.term(gram[k, k]) >= 0):
            return None
        pieces.append((block.label, gram[k, k], mixture))
        gram = {(i, j): value - gram[k, i] * mixture.get(j, NOUGHT) for (i, j), value in gram.items()}
    return pieces
