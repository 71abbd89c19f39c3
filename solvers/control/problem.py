"""The problem statement, checked once so that no solver has to."""

import math
from dataclasses import dataclass
from decimal import Decimal
from functools import cache, cached_property
from numbers import Real
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from ...base.errors import InputError
from .linear import SINGULAR, Matrix, Sensor, cholesky, range_of, square_root, symmetric
from .modes import unstable_unreached_mode

MAX_DIMENSION = 64
MAX_MAGNITUDE = 1e60
MATRIX_FIELDS = ("A", "B", "C", "Q", "R", "Cx", "Cu")
FIELDS = (*MATRIX_FIELDS, "cn")
REQUIRED_FIELDS = tuple(name for name in FIELDS if name != "C")

_ASYMMETRY = 1e-8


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

        x' = A x + B u + w,  y = C x + v,  w ~ N(0, Q),  v ~ N(0, R)
        e_t = alpha e_{t-1} + beta y_t,  u_t = L e_t
        loss = tr(Cx Sx) + tr(Cu Su) + cn (I(x; y) + I(x; e))

    These are Equations 3 to 5 of "Control when confidence is costly" (Olivos Castillo, Schrater and Pitkow).
    A number is a 1 by 1 matrix, and C defaults to the identity. The plant is stabilisable and detectable,
    R is positive definite, and Q, Cx and Cu are semidefinite. `dt` only labels an exported `StateSpace`.
    """

    A: Matrix
    B: Matrix
    Q: Matrix
    R: Matrix
    Cx: Matrix
    Cu: Matrix
    cn: float
    dt: float
    C: Matrix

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
        C: ArrayLike | None = None,
    ) -> None:
        for name, matrix in _checked_matrices(A, B, C, Q, R, Cx, Cu).items():
            matrix.flags.writeable = False
            object.__setattr__(self, name, matrix)
        object.__setattr__(self, "cn", _number("cn", cn))
        object.__setattr__(self, "dt", dt)
        if self.cn < 0:
            raise FieldError("cn", f"is a price and cannot be negative, but is {self.cn:g}")
        if not self.is_square:
            _require_stable_hidden_modes(self.A, self.B, self.C)

    @classmethod
    def from_statespace(
        cls, system: Any, *, Q: ArrayLike, R: ArrayLike, Cx: ArrayLike, Cu: ArrayLike, cn: float
    ) -> Self:
        """Take A, B and C from a discrete-time `StateSpace` whose D is 0."""
        if not all(hasattr(system, name) for name in ("A", "B", "C", "D", "dt")):
            raise FieldError("system", f"must be a StateSpace, not a {type(system).__name__}")
        if not system.dt:
            raise FieldError("dt", "shows no discrete time base; sample the system first")
        if np.any(system.D):
            raise FieldError("D", "must be zero, because the action is chosen after y = C x + v is seen")
        return cls(system.A, system.B, Q, R, Cx, Cu, cn, system.dt, system.C)

    @property
    def size(self) -> int:
        return len(self.A)

    @property
    def inputs(self) -> int:
        return len(self.Cu)

    @property
    def outputs(self) -> int:
        return len(self.R)

    @cached_property
    def sensor(self) -> Sensor:
        return Sensor.of(self.C, self.R)

    @cached_property
    def noise_everywhere(self) -> bool:
        """Whether Q is positive definite."""
        return len(range_of(self.Q)[1]) == self.size

    @cached_property
    def noise_roots(self) -> tuple[Matrix, Matrix]:
        """Square roots of Q and R."""
        return square_root(self.Q), cholesky(self.R)

    @cached_property
    def is_square(self) -> bool:
        """Whether B is invertible, C is the identity and Q is definite. Then u itself can be the memory."""
        return self.sensor.direct and self.noise_everywhere and _is_invertible(self.B)

    @property
    def kappa(self) -> float:
        """The price of one unit of log-determinant: cn I = kappa ln(det Sx / det P)."""
        return self.cn / (2 * math.log(2))


class Controller(NamedTuple):
    """The filter and controller in one: u_t = Gamma u_{t-1} + Psi y_t."""

    Gamma: Matrix
    Psi: Matrix


class Compensator(NamedTuple):
    """A filter and a gain: e_t = alpha e_{t-1} + beta y_t and u_t = L e_t, where e has as many entries as x."""

    alpha: Matrix
    beta: Matrix
    L: Matrix


AnyController: TypeAlias = Controller | Compensator


@cache
def _identity(size: int) -> Matrix:
    return np.eye(size)


def _checked_matrices(A: Any, B: Any, C: Any, Q: Any, R: Any, Cx: Any, Cu: Any) -> dict[str, Matrix]:
    A = as_matrix("A", A)
    n = len(A)
    if A.shape != (n, n):
        raise FieldError("A", f"must be square, but is {n} by {A.shape[1]}")
    B = as_matrix("B", [[entry] for entry in B] if n > 1 and _is_flat(B) else [B] if _is_flat(B) else B)
    if len(B) != n:
        raise FieldError("B", f"has {len(B)} row(s), but must be {n} by {n}, or {n} by the number of inputs")
    # `dataclasses.replace` hands the default back, perhaps with an A of another size.
    default = C is None or (isinstance(C, np.ndarray) and C.ndim == 2 and C is _identity(min(len(C), MAX_DIMENSION)))
    C = _identity(n) if default else as_matrix("C", [C] if _is_flat(C) else C)
    if C.shape[1] != n:
        raise FieldError("C", f"has {C.shape[1]} column(s), but must have {n}, one for each state")
    matrices = {"A": A, "B": B, "C": C}
    for name, given, size, reason in (
        ("Q", Q, n, "like A"),
        ("R", R, len(C), "like A, unless `C` says what is measured" if default else "for the rows of C"),
        ("Cx", Cx, n, "like A"),
        ("Cu", Cu, B.shape[1], "for the columns of B"),
    ):
        matrices[name] = _positive(name, as_matrix(name, given, (size, size), reason), definite=name == "R")
    return matrices


def _is_flat(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return bool(value) and all(isinstance(entry, Real) for entry in value)
    return isinstance(value, np.ndarray) and value.ndim == 1 and not np.ma.is_masked(value)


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


def as_matrix(field: str, value: Any, shape: tuple[int, int] | None = None, reason: str = "for this plant") -> Matrix:
    """Read a number or a list of rows as a matrix, of the given shape if there is one."""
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
    if not rows or not all(isinstance(row, list | tuple) or np.ndim(row) for row in rows) or not len(rows[0]):
        raise FieldError(field, "must be a number or a list of rows, such as [[1, 0], [0, 1]]")
    width = len(rows[0])
    if width > MAX_DIMENSION:
        raise FieldError(field, f"has {width} columns, past the limit of {MAX_DIMENSION} dimensions")
    for index, row in enumerate(rows, 1):
        if len(row) != width:
            raise FieldError(
                field, f"must be square or oblong, but has {width} entries in row 1 and {len(row)} in row {index}"
            )
    if shape is not None and (len(rows), width) != shape:
        raise FieldError(field, f"is {len(rows)} by {width}, but must be {shape[0]} by {shape[1]} {reason}")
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
    if lowest < (SINGULAR if definite else -SINGULAR):
        fault = "has a negative eigenvalue" if lowest < -SINGULAR else "is singular"
        raise FieldError(field, f"must be {wanted}, but {fault}")
    return symmetric(matrix)


def _is_invertible(B: Matrix) -> bool:
    # The spectral radius of |B^-1| |B| is the condition number in the best units (Bauer).
    try:
        with np.errstate(all="ignore"):
            condition = np.abs(np.linalg.eigvals(np.abs(np.linalg.inv(B)) @ np.abs(B))).max()
    except np.linalg.LinAlgError:
        return False
    return bool(condition < 1 / SINGULAR)


def _require_stable_hidden_modes(A: Matrix, B: Matrix, C: Matrix) -> None:
    try:
        with np.errstate(all="ignore"):
            unmoved = None if _is_invertible(B) else unstable_unreached_mode(A, B)
            unseen = None if _is_invertible(C) else unstable_unreached_mode(A.T, C.T)
    except np.linalg.LinAlgError:
        raise FieldError("A", "has entries too far apart in size for double precision") from None
    if unmoved:
        raise FieldError(
            "B",
            f"cannot move {unmoved}, so the plant cannot be stabilised\n"
            "  = hint: a mode of modulus 1 or more needs an input that reaches it",
        )
    if unseen:
        raise FieldError(
            "C",
            f"cannot observe {unseen}, so the plant is not detectable\n"
            "  = hint: a mode of modulus 1 or more needs a sensor that sees it",
        )
