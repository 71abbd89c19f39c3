"""The problem statement, checked once so that no solver has to."""

import math
from dataclasses import dataclass
from decimal import Decimal
from numbers import Real
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from ...base.errors import InputError
from .linear import Matrix, symmetric

MAX_DIMENSION = 64
MAX_MAGNITUDE = 1e60
MATRIX_FIELDS = ("A", "B", "Q", "R", "Cx", "Cu")
FIELDS = (*MATRIX_FIELDS, "cn")

_ASYMMETRY = 1e-8
_SINGULAR = 1e-13


class FieldError(InputError):
    """Bad input in one field, which a file reader can point at."""

    def __init__(self, field: str, complaint: str) -> None:
        super().__init__(field, complaint)
        self.field = field

    def __str__(self) -> str:
        return f"`{self.field}` {self.args[1]}"


@dataclass(frozen=True, init=False, eq=False)
class ControlProblem:
    """A linear plant, quadratic costs and a price `cn` for each bit.

        x' = A x + B u + w,  y = x + v,  w ~ N(0, Q),  v ~ N(0, R),  u_t = Gamma u_{t-1} + Psi y_t
        loss = tr(Cx Sx) + tr(Cu Su) + cn (I(x; y) + I(x; u))

    This is Problem 5 of "Control when confidence is costly" (Olivos Castillo, Schrater and Pitkow).
    All matrices are N by N, and a number is a 1 by 1 matrix. B is invertible, Q and R are positive
    definite, and Cx and Cu positive semidefinite. `dt` only labels an exported `StateSpace`.
    """

    A: Matrix
    B: Matrix
    Q: Matrix
    R: Matrix
    Cx: Matrix
    Cu: Matrix
    cn: float
    dt: float

    def __init__(
        self,
        A: ArrayLike,
        B: ArrayLike,
        Q: ArrayLike,
        R: ArrayLike,
        Cx: ArrayLike,
        Cu: ArrayLike,
        cn: float,
        dt: float = True,
    ) -> None:
        matrices = {"A": as_matrix("A", A)}
        size = len(matrices["A"])
        matrices["B"] = as_matrix("B", B, size)
        for name, given in (("Q", Q), ("R", R), ("Cx", Cx), ("Cu", Cu)):
            matrices[name] = _positive(name, as_matrix(name, given, size), definite=name in ("Q", "R"))
        _require_invertible(matrices["B"])
        for name, matrix in matrices.items():
            matrix.flags.writeable = False
            object.__setattr__(self, name, matrix)
        object.__setattr__(self, "cn", _number("cn", cn))
        object.__setattr__(self, "dt", dt)
        if self.cn < 0:
            raise FieldError("cn", f"is a price and cannot be negative, but is {self.cn:g}")

    @classmethod
    def from_statespace(
        cls, system: Any, *, Q: ArrayLike, R: ArrayLike, Cx: ArrayLike, Cu: ArrayLike, cn: float
    ) -> Self:
        """Take A and B from a discrete-time `StateSpace` whose output is its state (C = I, D = 0)."""
        if not all(hasattr(system, name) for name in ("A", "B", "C", "D", "dt")):
            raise FieldError("system", f"must be a StateSpace, not a {type(system).__name__}")
        if not system.dt:
            raise FieldError("dt", "shows no discrete time base; sample the system first")
        if not np.array_equal(system.C, np.eye(len(system.A))):
            raise FieldError("C", "must be the identity, because the agent observes y = x + v")
        if np.any(system.D):
            raise FieldError("D", "must be zero, because the agent observes y = x + v")
        return cls(system.A, system.B, Q, R, Cx, Cu, cn, system.dt)

    @property
    def size(self) -> int:
        return len(self.A)

    @property
    def kappa(self) -> float:
        """The price of one unit of log-determinant: cn I = kappa ln(det Sx / det P)."""
        return self.cn / (2 * math.log(2))


class Controller(NamedTuple):
    """The filter and controller in one: u_t = Gamma u_{t-1} + Psi y_t."""

    Gamma: Matrix
    Psi: Matrix


def _number(field: str, value: object, place: str = "") -> float:
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value.item()
    if isinstance(value, bool | np.bool_) or not isinstance(value, Real | Decimal):
        hint = "\n  = hint: write numbers without quotes and with a decimal point" * isinstance(value, str)
        raise FieldError(field, f"needs a real number{place}, not {value!r:.40}{hint}")
    try:
        number = float(value)
    except OverflowError:
        number = math.inf
    if not math.isfinite(number):
        raise FieldError(field, f"needs a finite number{place}, not {number}")
    if abs(number) > MAX_MAGNITUDE:
        raise FieldError(field, f"has {number:g}{place}, past the limit of {MAX_MAGNITUDE:g}")
    return number


def as_matrix(field: str, value: Any, size: int | None = None) -> Matrix:
    """Read a number or a list of rows as a square matrix, of the given size if there is one."""
    if np.ma.is_masked(value):
        raise FieldError(field, "has a masked entry, but needs a number in each")
    rows = value.tolist() if isinstance(value, np.generic) else value
    if hasattr(rows, "__array__"):
        rows = np.asarray(rows)
        rows = rows.tolist() if rows.size <= MAX_DIMENSION**2 else list(rows)
    if not isinstance(rows, list | tuple):
        rows = [[_number(field, rows)]]
    if len(rows) > MAX_DIMENSION:
        raise FieldError(field, f"has {len(rows)} rows, past the limit of {MAX_DIMENSION} dimensions")
    if len(rows) == 1 and isinstance(rows[0], Real):
        rows = [rows]
    if not rows or not all(isinstance(row, list | tuple) or np.ndim(row) for row in rows):
        raise FieldError(field, "must be a number or a list of rows, such as [[1, 0], [0, 1]]")
    for index, row in enumerate(rows, 1):
        if len(row) != len(rows):
            raise FieldError(field, f"must be square, but has {len(rows)} row(s) and {len(row)} entries in row {index}")
    if size is not None and len(rows) != size:
        raise FieldError(field, f"is {len(rows)} by {len(rows)}, but must be {size} by {size} like A")
    return np.array(
        [
            [_number(field, entry, f" in row {i}, column {j}") for j, entry in enumerate(row, 1)]
            for i, row in enumerate(rows, 1)
        ]
    )


def _positive(field: str, matrix: Matrix, *, definite: bool) -> Matrix:
    """Test symmetry and sign on the correlation matrix, so that units do not matter."""
    wanted = "positive definite" if definite else "positive semidefinite"
    diagonal = np.diag(matrix)
    for index, entry in enumerate(diagonal):
        if entry < 0 or (entry == 0 and (definite or matrix[index].any() or matrix[:, index].any())):
            raise FieldError(field, f"must be {wanted}, but has {entry:g} on its diagonal in row {index + 1}")
        if 0 < entry < 1 / MAX_MAGNITUDE:
            raise FieldError(field, f"has {entry:g} on its diagonal, below the limit of {1 / MAX_MAGNITUDE:g}")
    deviation = np.sqrt(np.where(diagonal > 0, diagonal, 1))
    correlation = matrix / np.outer(deviation, deviation)
    asymmetry = np.abs(correlation - correlation.T)
    if asymmetry.max() > _ASYMMETRY:
        i, j = np.unravel_index(asymmetry.argmax(), asymmetry.shape)
        raise FieldError(
            field,
            f"must be symmetric, but row {i + 1}, column {j + 1} is {matrix[i, j]:.10g} "
            f"and row {j + 1}, column {i + 1} is {matrix[j, i]:.10g}",
        )
    lowest = np.linalg.eigvalsh(symmetric(correlation))[0]
    if lowest < (_SINGULAR if definite else -_SINGULAR):
        fault = "has a negative eigenvalue" if lowest < -_SINGULAR else "is singular"
        raise FieldError(field, f"must be {wanted}, but {fault}")
    return symmetric(matrix)


def _require_invertible(B: Matrix) -> None:
    # The spectral radius of |B^-1| |B| is the condition number in the best units (Bauer).
    try:
        with np.errstate(all="ignore"):
            condition = np.abs(np.linalg.eigvals(np.abs(np.linalg.inv(B)) @ np.abs(B))).max()
    except np.linalg.LinAlgError:
        condition = np.inf
    if not condition < 1 / _SINGULAR:
        raise FieldError(
            "B",
            "is singular, but must be invertible\n"
            "  = note: the last action is this controller's only memory, so it must span the state",
        )
