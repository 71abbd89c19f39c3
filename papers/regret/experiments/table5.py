"""Table 5: the regret floors of a GRU, an MLP, the last symbol and a random projection."""

import numpy as np
from matplotlib.figure import Figure

from ...experiment import Comparison, Outcome, Settings, new_figure, run_trials
from . import classifiers
from .cells import Floats, discretise
from .hidden_markov import Quality, assess, draw_data
from .summary import NOT_REPRODUCED, compare_mean, network_trial_seeds, standard_error

ARCHITECTURES = ("GRU", "MLP", "Last-obs", "Random")
PRINTED = {
    "K_ρ": ("0.0031", "0.0039", "0.0683", "0.1679"),
    "accuracy": ("0.978", "0.982", "0.838", "0.755"),
    "cells": ("50", "371", "6", "212"),
}

_BINS = 5
_GRU_STEPS = 300
_MLP_STEPS = 400


def run(settings: Settings) -> Outcome:
    """Score the four representations on the same sequences in each trial."""
    seeds = network_trial_seeds(settings, table=5)
    scores = run_trials(_trial, seeds, settings, "Training GRUs and MLPs")
    floor, impurity, cells, held_out = np.array(scores).transpose(2, 0, 1)
    measured = dict(zip(PRINTED, (floor, 1 - impurity, cells), strict=True))
    comparisons = [
        compare_mean(f"{name}, {architecture}", samples[:, place], PRINTED[name][place])
        for name, samples in measured.items()
        for place, architecture in enumerate(ARCHITECTURES)
    ]
    comparisons += [compare_mean(f"held-out regret, {name}", held_out[:, at]) for at, name in enumerate(ARCHITECTURES)]
    disagreement = float(np.mean(floor.argmin(axis=1) != impurity.argmin(axis=1)))
    comparisons.append(Comparison("best K_ρ is not best accuracy", disagreement, "0.35"))
    gap = floor[:, ARCHITECTURES.index("GRU")] - floor[:, ARCHITECTURES.index("MLP")]
    findings = [
        NOT_REPRODUCED,
        f"The GRU has a lower floor than the MLP in {np.sum(gap < 0)} of {len(seeds)} trials. Its floor "
        f"minus the MLP's is {gap.mean():.4f} ± {standard_error(gap):.4f}; the paper has -0.0008.",
        "Last-obs involves no training, so no optimiser setting can explain its gap to the printed row.",
        "The table's accuracy is 1 - impurity. It never uses an output layer, so it cannot support the "
        "paper's reading that the MLP's output layer makes up for its representation.",
    ]
    data = {
        "architectures": ARCHITECTURES,
        "floor": floor,
        "impurity": impurity,
        "cells": cells.astype(int),
        "held_out": held_out,
    }
    return Outcome("Four architectures compared (Table 5)", data, _plot(floor, cells), comparisons, findings)


def _trial(seed: tuple[int, ...]) -> list[Quality]:
    rng = np.random.default_rng(seed)
    training, evaluation = draw_data(rng)
    one_hot = evaluation.one_hot()
    gru = classifiers.train(classifiers.new_recurrent(rng), training, rng, _GRU_STEPS)
    mlp = classifiers.train(classifiers.new_mlp(rng), training, rng, _MLP_STEPS)
    flat = one_hot.reshape(len(one_hot), -1)
    projection = np.tanh(flat @ rng.standard_normal((flat.shape[1], classifiers.UNITS)))
    cells = {
        "GRU": discretise(classifiers.apply(gru, one_hot)[0], _BINS),
        "MLP": discretise(classifiers.apply(mlp, one_hot)[0], _BINS),
        "Last-obs": evaluation.symbols[:, -1],
        "Random": discretise(projection, _BINS),
    }
    return [assess(cells[architecture], evaluation) for architecture in ARCHITECTURES]


def _plot(floor: Floats, cells: Floats) -> Figure:
    figure = new_figure(9, 3.6)
    places = np.arange(len(ARCHITECTURES))
    spread = np.linspace(-0.15, 0.15, len(floor))[:, None]
    panels = (("K_ρ", floor, "$K_\\rho$"), ("cells", cells, "cells"))
    for axes, (name, samples, label) in zip(figure.subplots(1, 2), panels, strict=True):
        axes.plot((places + spread).ravel(), samples.ravel(), ".", color="C0", alpha=0.4, label="our trials")
        axes.hlines(samples.mean(axis=0), places - 0.25, places + 0.25, color="C0", label="our mean")
        axes.plot(places, np.array(PRINTED[name], float), "o", color="C1", fillstyle="none", label="printed")
        axes.set(yscale="log", ylabel=label, xticks=places, xticklabels=ARCHITECTURES)
    figure.axes[0].legend(fontsize="small")
    figure.suptitle("Table 5: four architectures compared")
    return figure
