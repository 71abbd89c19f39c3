"""The dual simplex method in floats, which picks the few constraints that the exact method then combines."""

from collections.abc import Callable, Sequence

import numpy as np

from ...kernel.polynomials import Monomial, Polynomial

_TOLERANCE = 1e-9
_MAX_CELLS = 3_000_000


def likely_support(constraints: Sequence[tuple[Polynomial, bool]], check: Callable[[], None]) -> list[int]:
    """The numbers of polynomials that seem to have a positive combination of 0, with a strict one among them."""
    places: dict[Monomial, int] = {}
    for polynomial, _ in constraints:
        for monomial in polynomial:
            places.setdefault(monomial, len(places) + 1)
    if len(places) * len(constraints) > _MAX_CELLS:
        return []
    table = np.zeros((len(places) + 1, len(constraints) + 1))  # row 0 says that the strict weights add up to 1
    table[0] = [*(is_strict for _, is_strict in constraints), 1]
    for column, (polynomial, _) in enumerate(constraints):
        largest = max(map(abs, polynomial.values()), default=1)
        for monomial, value in polynomial.items():
            table[places[monomial], column] = float(value / largest)
    costs = 1 + np.linspace(0, 3, len(constraints)) + np.sin(np.arange(len(constraints))) / 10  # uneven, against ties
    basis = np.full(len(table), -1)  # -1 is an artificial variable, which must become 0
    for _ in range(10 * len(table)):
        check()
        values = table[:, -1]
        wrong = np.flatnonzero(np.where(basis < 0, abs(values), -values) > _TOLERANCE)
        if not len(wrong):
            return sorted(basis[basis >= 0].tolist(), key=lambda column: values[basis == column][0] <= _TOLERANCE)
        row = wrong[np.argmax(values[wrong] ** 2 / np.einsum("ij,ij->i", table[wrong], table[wrong]))]
        slopes = table[row, :-1] * np.sign(values[row])
        able = np.flatnonzero(slopes > 100 * _TOLERANCE)
        if not len(able):
            break
        basis[row] = column = able[np.argmin((costs[able] + _TOLERANCE) / slopes[able])]
        costs = np.maximum(costs - costs[column] / slopes[column] * slopes, 0)
        pivot_row, touched = table[row] / table[row, column], np.flatnonzero(abs(table[:, column]) > 1e-13)
        table[touched] -= np.outer(table[touched, column], pivot_row)
        table[row] = pivot_row
    return []
