"""Solve one problem for many values of one of its parameters."""

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from ...base.errors import InputError
from .problem import FIELDS, MATRIX_FIELDS, ControlProblem, as_matrix
from .solve import ControlSolution, solve_control

_ENTRY = re.compile(rf"({'|'.join(MATRIX_FIELDS)})\[\s*(\d{{1,4}})\s*,\s*(\d{{1,4}})\s*\]")


def with_parameter(problem: ControlProblem, parameter: str, value: Any) -> ControlProblem:
    """The same problem with a field such as `cn` or `A`, or an entry such as `Q[0, 1]`, changed."""
    if parameter in FIELDS:
        return replace(problem, **{parameter: value})
    entry = _ENTRY.fullmatch(parameter)
    if entry is None:
        raise InputError(f"cannot vary `{parameter}`: name one of {', '.join(FIELDS)}, or an entry such as A[0, 0]")
    name, row, column = entry[1], int(entry[2]), int(entry[3])
    matrix = np.array(getattr(problem, name))
    if row >= len(matrix) or column >= matrix.shape[1]:
        raise InputError(
            f"cannot vary `{parameter}`: the last entry is {name}[{len(matrix) - 1}, {matrix.shape[1] - 1}]"
        )
    matrix[row, column] = as_matrix(parameter, value, (1, 1), "like an entry")[0, 0]
    if name not in ("A", "B", "C"):
        matrix[column, row] = matrix[row, column]
    changes: dict[str, Any] = {name: matrix}
    return replace(problem, **changes)


def sweep(
    problem: ControlProblem, parameter: str, values: Iterable[Any], *, jobs: int | None = None
) -> list[ControlSolution]:
    """Solve for each value in turn. All values are checked before the first is solved.

    `jobs` is joblib's `n_jobs`; by default the enclosing `joblib.parallel_config` decides.
    """
    from joblib import Parallel, delayed

    problems = [with_parameter(problem, parameter, value) for value in values]
    return list(Parallel(n_jobs=jobs)(delayed(solve_control)(each) for each in problems))
