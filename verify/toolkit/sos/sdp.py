"""A small interior-point solver for semidefinite feasibility. It works in floats, so it only proposes.

Given linear maps `A_b` and a target `c`, it maximises `t` subject to `sum_b A_b(X_b) = s*c`, `X_b >= t*I`,
`s >= t` and a fixed total trace. That problem is bounded and strictly feasible even where the original has
no interior, and its central path ends at a solution of the largest rank. The steps are Mehrotra's
predictor and corrector along the HKM direction.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

_MAX_ITERATIONS = 45
_INFEASIBLE = -2e-7
_FINAL_GAP = 1e-13
_LEAST_TARGET_WEIGHT = 1e-5


class Centre(NamedTuple):
    margin: float  # the least eigenvalue, where the mean is 1
    scaled: list[Array]  # the solution, on that scale
    units: list[Array]  # `scaled * outer(unit, unit)` solves the problem as it was given

    @property
    def grams(self) -> list[Array]:
        return [block * np.outer(unit, unit) for block, unit in zip(self.scaled, self.units, strict=True)]


def centre(maps: Sequence[Array], target: Array, check: Callable[[], None]) -> Centre | None:
    """Nearly psd `X_b` with `sum_b <maps[b][k], X_b> = target[k]` for every k, or None if there seem to be none."""
    maps = [*maps, -target.reshape(-1, 1, 1)]
    units = [np.linalg.norm(np.einsum("kii->ki", block), axis=0) for block in maps]
    units = [np.where(unit > 0, unit, 1.0) ** -0.5 for unit in units]
    layout = _Layout([len(unit) for unit in units])
    rows = np.hstack([(maps[b] * np.outer(units[b], units[b])).reshape(len(target), -1) for b in layout.order])
    found = _follow_path(_orthonormal(rows), layout, check)
    if found is None:
        return None
    *blocks, weight = layout.blocks(found[1])
    if weight[0, 0] < _LEAST_TARGET_WEIGHT:
        return None
    return Centre(found[0], blocks, [unit / (units[-1][0] * weight[0, 0] ** 0.5) for unit in units[:-1]])


class _Layout:
    """Blocks laid end to end in one vector, those of equal size together so that numpy treats them at once."""

    def __init__(self, sizes: Sequence[int]) -> None:
        self.order = sorted(range(len(sizes)), key=sizes.__getitem__)
        self.groups = [(sizes.count(size), size) for size in sorted(set(sizes))]
        self.identity = np.concatenate([np.eye(sizes[b]).ravel() for b in self.order])
        self.side = sum(sizes)

    def stacks(self, flat: Array) -> list[Array]:
        found, start = [], 0
        for count, size in self.groups:
            found.append(flat[..., start : start + count * size * size].reshape(*flat.shape[:-1], count, size, size))
            start += count * size * size
        return found

    def blocks(self, flat: Array) -> list[Array]:
        placed = dict(zip(self.order, (block for stack in self.stacks(flat) for block in stack), strict=True))
        return [placed[b] for b in range(len(placed))]


def _flat(stacks: Sequence[Array]) -> Array:
    return np.concatenate([(stack + stack.swapaxes(-1, -2)).ravel() for stack in stacks]) / 2


def _orthonormal(rows: Array) -> Array:
    lengths = np.linalg.norm(rows, axis=1)
    rows = rows[lengths > 0] / lengths[lengths > 0, None]
    if len(rows) > rows.shape[1]:
        values, vectors = np.linalg.eigh(rows.T @ rows)
        return np.ascontiguousarray(vectors[:, values > 1e-13 * values[-1]].T)
    values, vectors = np.linalg.eigh(rows @ rows.T)
    kept = values > 1e-13 * values[-1]
    return np.asarray((vectors[:, kept] / np.sqrt(values[kept])).T @ rows)


def _follow_path(rows: Array, layout: _Layout, check: Callable[[], None]) -> tuple[float, Array] | None:
    """Minimise the trace of `x = X - t*I`, from which `t` has been eliminated."""
    identity, side = layout.identity, layout.side
    right = -rows @ identity
    start = identity + rows.T @ right
    if start @ identity < 1e-9:
        return None
    start *= side / (start @ identity)
    x = start + (1 - min(float(np.linalg.eigvalsh(stack).min()) for stack in layout.stacks(start))) * identity
    rows = rows + np.outer(right, identity) / side
    z, y = identity.copy(), np.zeros(len(rows))
    for _ in range(_MAX_ITERATIONS):
        check()
        margin, gap = 1 - x @ identity / side, x @ z / side
        if margin + gap < _INFEASIBLE:
            return None
        if gap < max(_FINAL_GAP, margin / 2):
            break
        try:
            step = _step(rows, right, layout, x, y, z)
        except np.linalg.LinAlgError:
            break
        if np.abs(rows @ step[0] - right).max() > 1e-7:  # rounding errors have taken over
            break
        x, y, z = step
    margin = float(1 - x @ identity / side)
    return None if margin < -1e-5 else (margin, x + margin * identity)


def _step(rows: Array, right: Array, layout: _Layout, x: Array, y: Array, z: Array) -> tuple[Array, Array, Array]:
    xs = layout.stacks(x)
    x_roots = [np.linalg.cholesky(stack) for stack in xs]
    x_whiteners = [np.linalg.inv(root) for root in x_roots]
    z_whiteners = [np.linalg.inv(np.linalg.cholesky(stack)) for stack in layout.stacks(z)]
    z_inverses = [w.swapaxes(-1, -2) @ w for w in z_whiteners]
    parts = zip(z_whiteners, layout.stacks(rows), x_roots, strict=True)
    half = np.hstack([(w @ a @ root).reshape(len(rows), -1) for w, a, root in parts])
    schur = half @ half.T
    schur[np.diag_indices_from(schur)] *= 1 + 1e-15

    def direction(wanted: Array) -> tuple[Array, Array, Array]:
        dx, dy = wanted, np.zeros(len(rows))
        for _ in range(2):  # the second pass removes most of the rounding error of the first
            change = np.linalg.solve(schur, right - rows @ (x + dx))
            moves = zip(xs, layout.stacks(rows.T @ change), z_inverses, strict=True)
            dx, dy = dx + _flat([a @ b @ c for a, b, c in moves]), dy + change
        return dx, dy, -rows.T @ dy

    def reach(whiteners: list[Array], move: Array) -> float:
        pairs = zip(whiteners, layout.stacks(move), strict=True)
        least = min(float(np.linalg.eigvalsh(w @ d @ w.swapaxes(-1, -2)).min()) for w, d in pairs)
        return float(0.95 / max(0.95, -least))

    dx, dy, dz = direction(-x)
    gap = float(x @ z)
    predicted = float((x + reach(x_whiteners, dx) * dx) @ (z + reach(z_whiteners, dz) * dz))
    centring = max(0.02, (predicted / gap) ** 2)
    second = _flat([a @ b @ c for a, b, c in zip(layout.stacks(dx), layout.stacks(dz), z_inverses, strict=True)])
    dx, dy, dz = direction(centring * gap / layout.side * _flat(z_inverses) - x - second)
    primal, dual = reach(x_whiteners, dx), reach(z_whiteners, dz)
    return x + primal * dx, y + dual * dy, z + dual * dz
