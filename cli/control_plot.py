"""The plot of `lemmata control`: task cost against bits, as the price of a bit varies."""

import io
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure

from ..base.errors import InputError
from ..base.files import write_atomically
from ..base.terminal import progress
from ..solvers.control import ControlSolution, solve_control

_PRICES = 25
_FEWER_PRICES = 13  # for a plant that is not square, whose solves may each need a search
_DECADES = 2


def trade_off(solution: ControlSolution) -> list[ControlSolution]:
    """The converged optima for prices on both sides of the problem's, in rising order."""
    found = solution.evaluation
    # Without a price, one that makes the bits cost about as much as the task.
    bits = found.bits if found.bits < np.inf else found.observation_bits + solution.problem.size
    centre = solution.problem.cn or (bits and found.task_cost / bits) or 1.0
    curve, count = [], _PRICES if solution.problem.is_square else _FEWER_PRICES
    with progress("Varying the price", count) as advance:
        for price in centre * np.logspace(-_DECADES, _DECADES, count):
            with suppress(InputError):  # a price too extreme for double precision leaves a gap
                curve.append(solve_control(replace(solution.problem, cn=price)))
            advance()
    return [each for each in curve if each.converged]


def draw(solution: ControlSolution, path: str) -> None:
    figure = Figure(figsize=(7, 4.5), layout="constrained")
    memory = "u" if solution.problem.is_square else "e"
    axes = figure.subplots(subplot_kw={"xlabel": f"I(x; y) + I(x; {memory}), bits", "ylabel": "state and action cost"})
    if curve := trade_off(solution):
        bits, costs = [each.evaluation.bits for each in curve], [each.evaluation.task_cost for each in curve]
        axes.plot(bits, costs, color="0.6", zorder=1)
        dots = axes.scatter(bits, costs, c=[each.problem.cn for each in curve], norm=LogNorm(), zorder=2)
        figure.colorbar(dots, label="price of a bit")
    found, label = solution.evaluation, f"this problem, cn = {solution.problem.cn:g}"
    if found.bits < np.inf:
        axes.plot(found.bits, found.task_cost, "o", ms=13, mfc="none", mec="#d55e00", mew=2, label=label)
    else:
        axes.axhline(found.task_cost, color="#d55e00", label=f"{label}: infinitely many bits")
    axes.legend(frameon=False)
    image = io.BytesIO()
    figure.savefig(image, format=Path(path).suffix[1:].lower(), dpi=150)
    write_atomically(path, image.getvalue())
