"""The plot of `lemmata regret`: the representations side by side, and the first one's costliest cells."""

import io
import textwrap
import warnings
from collections.abc import Sequence
from pathlib import Path

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..base.files import write_atomically
from ..base.terminal import one_line
from ..solvers.regret.refinement import Compared
from .regret_report import cell_label

_FLOOR_COLOUR, _EXECUTION_COLOUR = "#0072b2", "#e69f00"  # told apart by colour-blind readers too
_MAX_CELLS = 40


def draw(compared: Sequence[Compared], top: int, path: str) -> None:
    cells = compared[0].decomposition.costliest(min(top, _MAX_CELLS)).tolist()
    heights = [len(compared) * 0.5 + 1, *([len(cells) * 0.28 + 0.8] if cells else [])]
    # A dollar sign in a user's name is not mathematics.
    with matplotlib.rc_context({"text.parse_math": False, "text.usetex": False}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        figure = Figure(figsize=(9, sum(heights) + 0.5), layout="constrained")
        panels = figure.subplots(len(heights), squeeze=False, height_ratios=heights)[:, 0]
        _draw_representations(panels[0], compared)
        if cells:
            _draw_cells(panels[1], compared[0], cells)
        figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=4, frameon=False)
        image = io.BytesIO()
        figure.savefig(image, format=Path(path).suffix[1:].lower(), dpi=150)
    write_atomically(path, image.getvalue())


def _draw_bars(axes: Axes, labels: list[str], floors: list[float], executions: list[float]) -> None:
    places = range(len(labels))
    axes.barh(places, floors, 0.6, color=_FLOOR_COLOUR, label="floor")
    if any(executions):
        axes.barh(places, executions, 0.6, left=floors, color=_EXECUTION_COLOUR, label="execution")
    axes.set_yticks(places, labels)
    axes.use_sticky_edges = False
    axes.invert_yaxis()
    axes.spines[["top", "right"]].set_visible(False)


def _draw_representations(axes: Axes, compared: Sequence[Compared]) -> None:
    splits = [entry.decomposition for entry in compared]
    labels = [f"{_short(name)}\ncells: {split.cells:,}" for name, split, _ in compared]
    _draw_bars(axes, labels, [float(s.floor) for s in splits], [float(s.execution or 0) for s in splits])
    if held_out := [split.held_out for split in splits if split.held_out]:
        estimates, lows, highs = zip(*held_out, strict=True)
        axes.hlines(range(len(splits)), lows, highs, color="black", linewidth=1, label="true floor (95%)")
        axes.plot(estimates, range(len(splits)), "o", color="black", label="held out")
    axes.set_xlim(left=0)
    axes.set_xlabel("average normalised regret")


def _draw_cells(axes: Axes, entry: Compared, cells: list[int]) -> None:
    split = entry.decomposition
    execution = split.execution_costs
    executions = [0.0 if execution is None else float(execution[cell]) for cell in cells]
    _draw_bars(axes, [cell_label(split, cell) for cell in cells], [float(split.costs[c]) for c in cells], executions)
    axes.set_xlim(left=0)
    axes.set_xlabel(f"regret in the costliest cells of {_short(entry.name)}")


def _short(name: str) -> str:
    return textwrap.shorten(one_line(name), 48, placeholder=" ...")
