"""Rational Gram matrices: writing a target as a sum of weighted squares. Callers check what comes back.

A block is a symmetric bilinear map, tabulated on a basis. Where the target is tight no Gram matrix is
definite and rounding would fail, so the numerical kernel is recognised as a rational one and the basis
is cut down to its complement (facial reduction), until there is room to round.
"""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from math import comb
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq, fmpq_mat

from .facial_reduction import likely_faces
from .sdp import Array, Centre, centre

Vector = Mapping[Any, fmpq]  # sparse, with any hashable coordinates
Check = Callable[[], None]

_MAX_CELLS = 6_000_000  # coordinates times Gram entries
_MAX_COORDINATES = 900
_MAX_REDUCTIONS = 5
_MAX_SOLVES = 10
_ROOM = 1e-7


class Block(NamedTuple):
    label: int
    basis: list[Vector]  # each in terms of the caller's basis
    table: list[list[Vector]]

    def keeping(self, places: Sequence[int]) -> "Block":
        return Block(self.label, [self.basis[i] for i in places], [[self.table[i][j] for j in places] for i in places])

    def spanned_by(self, vectors: Sequence[Vector]) -> "Block":
        half = [[_mix((c, row[j]) for j, c in vector.items()) for row in self.table] for vector in vectors]
        return Block(
            self.label,
            [_mix((c, self.basis[i]) for i, c in vector.items()) for vector in vectors],
            _symmetric(len(vectors), lambda a, b: _mix((c, half[a][i]) for i, c in vectors[b].items())),
        )


class Piece(NamedTuple):
    """`coefficient` times the bilinear map of block `label` at `(root, root)`."""

    label: int
    coefficient: fmpq
    root: Vector


def tabulate(label: int, size: int, product: Callable[[int, int], Vector]) -> Block:
    return Block(label, [{i: fmpq(1)} for i in range(size)], _symmetric(size, product))


def decompose(blocks: Sequence[Block], target: Vector, check: Check) -> list[Piece] | None:
    """Pieces with positive coefficients whose sum is `target`."""
    solves = iter(range(_MAX_SOLVES))

    def search(blocks: Sequence[Block], depth: int) -> list[Piece] | None:
        blocks = pruned(blocks, target)
        found = None if next(solves, None) is None else approximate(blocks, target, check)
        if found is None:
            return None
        if found.margin > _ROOM:
            return _round(blocks, target, found, check)
        is_determined = sum(comb(len(block.basis) + 1, 2) for block in blocks) <= len(_coordinates(blocks))
        if is_determined and (pieces := _round(blocks, target, found._replace(margin=_ROOM), check)) is not None:
            return pieces
        for faces in likely_faces(found) if depth < _MAX_REDUCTIONS else ():
            check()
            smaller = [block.spanned_by(face) for block, face in zip(blocks, faces, strict=True)]
            if (pieces := search(smaller, depth + 1)) is not None:
                return pieces
        return None

    return search(blocks, 0) if target else []


def pruned(blocks: Sequence[Block], target: Vector) -> list[Block]:
    """Drop basis elements whose squares have a coordinate that nothing could cancel."""
    while True:
        signs: dict[Hashable, int] = {key: 1 if value < 0 else 2 for key, value in target.items()}
        for block in blocks:
            for i, row in enumerate(block.table):
                for key, value in row[i].items():
                    signs[key] = signs.get(key, 0) | (1 if value > 0 else 2)
                for cell in row[:i]:
                    signs.update(dict.fromkeys(cell, 3))
        kept = [
            [i for i, row in enumerate(block.table) if any(row) and all(signs[key] == 3 for key in row[i])]
            for block in blocks
        ]
        smaller = [block.keeping(places) for block, places in zip(blocks, kept, strict=True) if places]
        if sum(map(len, kept)) == sum(len(block.basis) for block in blocks):
            return smaller
        blocks = smaller


def approximate(blocks: Sequence[Block], target: Vector, check: Check) -> Centre | None:
    places = _coordinates(blocks)
    cells = len(places) * sum(len(block.basis) ** 2 for block in blocks)
    if not blocks or any(key not in places for key in target) or cells > _MAX_CELLS or len(places) > _MAX_COORDINATES:
        return None
    maps = []
    for block in blocks:
        check()
        dense = np.zeros((len(places), len(block.basis), len(block.basis)))
        for i, row in enumerate(block.table):
            for j, cell in enumerate(row[: i + 1]):
                for key, value in cell.items():
                    dense[places[key], i, j] = dense[places[key], j, i] = float(value)
        maps.append(dense)
    return centre(maps, np.array([float(target.get(key, 0)) for key in places]), check)


def sparsest(blocks: Sequence[Block], target: Vector, check: Check) -> list[Block] | None:
    """Blocks from which no basis element can be spared. Later blocks and elements are given up first."""

    def used(blocks: Sequence[Block]) -> list[Block] | None:
        blocks = pruned(blocks, target)
        found = approximate(blocks, target, check)
        if found is None:
            return None
        kept = [np.flatnonzero(np.diag(gram) > 1e-5).tolist() for gram in found.scaled]
        return [block.keeping(places) for block, places in zip(blocks, kept, strict=True) if places]

    best = used(blocks)
    if best is None:
        return None
    for label in [block.label for block in reversed(best)]:
        if any(block.label == label for block in best):
            best = used([block for block in best if block.label != label]) or best
    for label, element in [(block.label, x) for block in best if len(block.basis) > 1 for x in block.basis][::-1]:
        places = [[i for i, x in enumerate(b.basis) if b.label != label or x is not element] for b in best]
        if sum(map(len, places)) < sum(len(block.basis) for block in best):
            best = used([block.keeping(kept) for block, kept in zip(best, places, strict=True)]) or best
    return best


def _round(blocks: Sequence[Block], target: Vector, found: Centre, check: Check) -> list[Piece] | None:
    """Round the entries, and solve exactly for a well-conditioned choice of them."""
    places = _coordinates(blocks)
    cells = [(b, i, j) for b, block in enumerate(blocks) for i in range(len(block.basis)) for j in range(i + 1)]
    columns = [_mix([(fmpq(1 if i == j else 2), blocks[b].table[i][j])]) for b, i, j in cells]
    units = np.array([found.units[b][i] * found.units[b][j] for b, i, j in cells])
    dense = np.zeros((len(places), len(cells)))
    for k, column in enumerate(columns):
        dense[[places[key] for key in column], k] = [float(value) for value in column.values()]
    solved = _independent_columns(dense * units)
    for precision in (found.margin / 8, found.margin / 2000):
        check()
        steps = [fmpq(2) ** int(np.floor(np.log2(precision * unit))) for unit in units]
        values = [
            step * round(found.scaled[b][i, j] * unit / float(step))
            for (b, i, j), unit, step in zip(cells, units, steps, strict=True)
        ]
        missing = _mix([(fmpq(1), target), *((-value, column) for value, column in zip(values, columns, strict=True))])
        system = fmpq_mat(len(places), len(solved) + 1)
        for k, column in enumerate([*(columns[k] for k in solved), missing]):
            for key, value in column.items():
                system[places[key], k] = value
        echelon, rank = system.rref()
        if rank != len(solved):
            return None
        for row, k in enumerate(solved):
            values[k] += echelon[row, len(solved)]
        entries = dict(zip(cells, values, strict=True))
        parts = [_squares(block, b, entries) for b, block in enumerate(blocks)]
        if all(part is not None for part in parts):
            return [piece for part in parts for piece in part or ()]
    return None


def _independent_columns(dense: Array) -> list[int]:
    """Gram-Schmidt, always on the longest column that is left."""
    dense = dense / np.maximum(np.linalg.norm(dense, axis=1, keepdims=True), 1e-300)
    lengths = (dense**2).sum(axis=0)
    least, basis = 1e-13 * lengths.max(), np.zeros((0, len(dense)))
    chosen: list[int] = []
    while len(chosen) < min(dense.shape) and lengths.max() > least:
        best = int(np.argmax(lengths))
        column = dense[:, best] - basis.T @ (basis @ dense[:, best])
        column -= basis.T @ (basis @ column)
        if column @ column > least:
            chosen.append(best)
            basis = np.vstack([basis, column / np.linalg.norm(column)])
            lengths -= (basis[-1] @ dense) ** 2
        lengths[best] = 0
    return chosen


def _squares(block: Block, number: int, entries: Mapping[tuple[int, int, int], fmpq]) -> list[Piece] | None:
    """The LDL factorisation of a Gram matrix, or None if it is not psd."""
    size, pieces = len(block.basis), []
    gram = [[entries[number, i, j] for j in range(i + 1)] for i in range(size)]
    for k in reversed(range(size)):
        row = gram[k]
        if row[k] < 0 or (row[k] == 0 and any(row)):
            return None
        if row[k] > 0:
            ratios = [value / row[k] for value in row]
            pieces.append(Piece(block.label, row[k], _mix(zip(ratios, block.basis, strict=False))))
            for i in range(k):
                if ratios[i]:
                    gram[i] = [value - ratios[i] * other for value, other in zip(gram[i], row, strict=False)]
    return pieces


def _coordinates(blocks: Sequence[Block]) -> dict[Hashable, int]:
    keys = dict.fromkeys(key for block in blocks for row in block.table for cell in row for key in cell)
    return {key: place for place, key in enumerate(keys)}


def _symmetric(size: int, entry: Callable[[int, int], Vector]) -> list[list[Vector]]:
    lower = [[entry(i, j) for j in range(i + 1)] for i in range(size)]
    return [[lower[max(i, j)][min(i, j)] for j in range(size)] for i in range(size)]


def _mix(parts: Iterable[tuple[fmpq, Vector]]) -> Vector:
    total: dict[Hashable, fmpq] = {}
    for factor, vector in parts:
        for key, value in vector.items():
            total[key] = total[key] + factor * value if key in total else factor * value
    return {key: value for key, value in total.items() if value}
