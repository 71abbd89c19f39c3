"""The modes of a plant that its inputs cannot reach. By duality, also those that its sensors cannot see."""

from typing import NamedTuple

import numpy as np

from .linear import Matrix, spectral_radius

_NEGLIGIBLE = 1e-11
_ON_THE_CIRCLE = 1e-10
_MAX_NAMED = 6


class Mode(NamedTuple):
    pole: complex
    entries: list[int]  # of x, that take part in it

    def __str__(self) -> str:
        real, imaginary = round(self.pole.real, 9) + 0, abs(self.pole.imag)
        pole = f"{real:.6g} +/- {imaginary:.6g}i" if imaginary > 1e-5 else f"{real:.6g}"
        names = [f"x[{index}]" for index in self.entries[:_MAX_NAMED]] + ["..."] * (len(self.entries) > _MAX_NAMED)
        return f"the mode with eigenvalue {pole} (modulus {abs(self.pole):.6g}) in {', '.join(names)}"


def reach(A: Matrix, B: Matrix) -> Matrix:
    """How strongly B moves each entry of x, directly or through others, if nothing cancels."""
    step = np.abs(A) / max(1.0, spectral_radius(np.abs(A)))
    total = np.abs(B).max(axis=1)
    for _ in range(len(A) - 1):
        total = np.maximum(total, (step * total).max(axis=1))
    return np.asarray(total)


def _staircase(A: Matrix, B: Matrix) -> tuple[Matrix, Matrix, Matrix]:
    """Units for x and, in them, the dynamics and an orthonormal basis of what B cannot reach."""
    unit = reach(A, B)
    touched = unit > 0
    unit = np.where(touched, unit, 1.0)
    A, B = A * unit / unit[:, None], B / unit[:, None]
    # Entries that nothing touches have no unit to compare, so they are kept out of the rank decisions.
    rest, inner = np.eye(len(A))[:, touched], A * np.outer(touched, touched)
    newest, size = B / np.maximum(np.linalg.norm(B, axis=0), 1e-300), float(np.linalg.norm(inner, 2)) or 1.0
    while rest.size and newest.size:
        axes, strengths, _ = np.linalg.svd(rest.T @ newest)
        found, rest = np.hsplit(rest @ axes, [np.count_nonzero(strengths > _NEGLIGIBLE)])
        newest = inner @ found / size
    return unit, A, np.hstack([rest, np.eye(len(A))[:, ~touched]])


def unreached(A: Matrix, B: Matrix) -> Matrix:
    """Directions of x that complete the span of B, A B, A^2 B and so on to the whole space."""
    unit, _, rest = _staircase(A, B)
    return unit[:, None] * rest


def unstable_unreached_mode(A: Matrix, B: Matrix) -> Mode | None:
    """The least stable mode that keeps (A, B) from being stabilisable, if there is one."""
    unit, A, rest = _staircase(A, B)
    poles, vectors = np.linalg.eig(rest.T @ A.T @ rest)
    vectors = rest @ vectors
    if np.abs(poles).max(initial=0) < 1 - _ON_THE_CIRCLE:
        # Rounding grows along a long staircase. Hautus's test on the eigenvectors finds a simple mode that it hid.
        poles, vectors = np.linalg.eig(A.T)
        B = B / unit[:, None]
        push, uncancelled = np.abs(vectors.T @ B), np.abs(vectors.T) @ np.abs(B)
        simple = np.count_nonzero(np.abs(poles[:, None] - poles) < 1e-4, axis=1) == 1
        unmoved = simple & (push <= _NEGLIGIBLE / 10 * uncancelled).all(axis=1) & uncancelled.any(axis=1)
        poles, vectors = poles[unmoved], vectors[:, unmoved]
    if np.abs(poles).max(initial=0) < 1 - _ON_THE_CIRCLE:
        return None
    worst = np.abs(poles).argmax()
    weights = np.abs(vectors[:, worst])
    return Mode(complex(poles[worst]), np.flatnonzero(weights > 1e-6 * weights.max()).tolist())
