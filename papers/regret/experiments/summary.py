"""Means over trials, and how they are set beside the printed figures."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from ...experiment import Comparison, Settings
from .cells import Floats

NOT_REPRODUCED = (
    "The printed figures of Tables 4 to 6 do not reproduce, here or from the author's published code. "
    "This run follows that code at the paper's sizes, and is not tuned toward them."
)


def network_trial_seeds(settings: Settings, table: int) -> list[tuple[int, ...]]:
    """Seed the trials of Table 4, 5 or 6: the paper's 20, or 4 of them in a quick run."""
    return trial_seeds(settings, table, 4 if settings.quick else 20)


def standard_error(samples: ArrayLike) -> Floats:
    """Return the standard error of the mean along the first axis, from the sample deviation."""
    values = np.asarray(samples, dtype=np.float64)
    return np.asarray(values.std(axis=0, ddof=1) / np.sqrt(len(values)))


def compare_mean(
    quantity: str, samples: Sequence[float] | Floats, printed: str | None = None, note: str = ""
) -> Comparison:
    """Set the mean of one figure per trial, with its standard error, beside the printed figure."""
    return Comparison(quantity, float(np.mean(samples)), printed, float(standard_error(samples)), note)


def trial_seeds(settings: Settings, stream: int, count: int) -> list[tuple[int, ...]]:
    """Give each trial an independent numpy seed. Different uses take different `stream` numbers."""
    return [(settings.seed, stream, trial) for trial in range(count)]


def plot_beside_printed(
    axes: Axes,
    places: Sequence[int],
    samples: Floats,
    printed: Sequence[str],
    colour: str,
    label: str,
    printed_places: Sequence[int] | None = None,
) -> None:
    """Draw our means over trials as a solid line with error bars, and the printed figures as a dotted one."""
    mean, error = samples.mean(axis=0), standard_error(samples)
    axes.errorbar(places, mean, error, color=colour, marker=".", capsize=2, label=f"{label}, ours")
    axes.plot(
        printed_places or places,
        [float(figure) for figure in printed],
        "o:",
        color=colour,
        fillstyle="none",
        label=f"{label}, printed",
    )
