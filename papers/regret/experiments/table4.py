"""Table 4: the regret floor of a trained MLP's hidden layer, binned ever more finely."""

import numpy as np
from matplotlib.figure import Figure

from ...experiment import Comparison, Outcome, Settings, new_figure, run_trials
from . import classifiers
from .cells import Floats, discretise
from .hidden_markov import EVALUATION_SEQUENCES, Quality, assess, draw_data
from .summary import NOT_REPRODUCED, compare_mean, network_trial_seeds, plot_beside_printed

BINS = (2, 3, 4, 5, 6, 8, 10, 15)
PRINTED = {
    "K_ρ": ("0.0097", "0.0101", "0.0057", "0.0036", "0.0022", "0.0009", "0.0003", "0.0001"),
    "impurity": ("0.041", "0.038", "0.026", "0.017", "0.012", "0.005", "0.002", "0.000"),
    "cells": ("166", "172", "343", "378", "517", "630", "700", "763"),
}
# Cuts lie at odd multiples of 1/bins, so only an odd multiple of a bin count refines it.
REFINEMENTS = [(few, many) for few in BINS for many in BINS if few < many and many % (2 * few) == few]

_STEPS = 400
_ROUNDING = 1e-12


def run(settings: Settings) -> Outcome:
    """Train one MLP per trial, and score its hidden layer at each granularity."""
    seeds = network_trial_seeds(settings, table=4)
    scores = run_trials(_trial, seeds, settings, "Training MLPs")
    floor, impurity, cells, held_out = np.array(scores).transpose(2, 0, 1)
    measured = dict(zip(PRINTED, (floor, impurity, cells), strict=True))
    comparisons = [
        compare_mean(f"{name}, {bins} bins", samples[:, place], PRINTED[name][place])
        for name, samples in measured.items()
        for place, bins in enumerate(BINS)
    ]
    comparisons += [compare_mean(f"held-out regret, {bins} bins", held_out[:, at]) for at, bins in enumerate(BINS)]
    ratios = impurity.mean(axis=0) / floor.mean(axis=0)
    comparisons.append(Comparison("impurity / K_ρ, 6 bins", ratios[BINS.index(6)], "5.5"))
    rises = np.array([floor[:, BINS.index(many)] - floor[:, BINS.index(few)] for few, many in REFINEMENTS])
    nested = ", ".join(f"{few} to {many}" for few, many in REFINEMENTS)
    findings = [
        NOT_REPRODUCED,
        f"Over {len(seeds)} trials, K_ρ is at most the impurity in {np.sum(floor <= impurity + _ROUNDING)} "
        f"of {floor.size} cases.",
        f"More bins need not refine fewer. Where they do ({nested}), K_ρ rises in "
        f"{np.sum(rises > _ROUNDING)} of {rises.size} cases; Proposition 2 allows none.",
        f"K_ρ is in sample and rewards having many cells: at {BINS[-1]} bins a cell holds on average "
        f"{EVALUATION_SEQUENCES / cells[:, -1].mean():.1f} of the {EVALUATION_SEQUENCES} sequences. Held-out "
        f"regret, of bets fitted on half of them, is least at {BINS[held_out.mean(axis=0).argmin()]} bins.",
    ]
    data = {
        "bins": BINS,
        "floor": floor,
        "impurity": impurity,
        "cells": cells.astype(int),
        "held_out": held_out,
    }
    title = "A trained MLP at varying granularity (Table 4)"
    return Outcome(title, data, _plot(floor, impurity, cells), comparisons, findings)


def _trial(seed: tuple[int, ...]) -> list[Quality]:
    rng = np.random.default_rng(seed)
    training, evaluation = draw_data(rng)
    network = classifiers.train(classifiers.new_mlp(rng), training, rng, _STEPS)
    representation, _ = classifiers.apply(network, evaluation.one_hot())
    return [assess(discretise(representation, bins), evaluation) for bins in BINS]


def _plot(floor: Floats, impurity: Floats, cells: Floats) -> Figure:
    figure = new_figure(9, 3.6)
    costs, counts = figure.subplots(1, 2)
    plot_beside_printed(costs, BINS, floor, PRINTED["K_ρ"], "C0", "$K_\\rho$")
    plot_beside_printed(costs, BINS, impurity, PRINTED["impurity"], "C1", "raw impurity")
    plot_beside_printed(counts, BINS, cells, PRINTED["cells"], "C2", "cells")
    for axes, label in ((costs, "cost"), (counts, "cells")):
        axes.set(xlabel="bins per hidden unit", xticks=BINS, ylabel=label, ylim=(0, None))
        axes.legend(fontsize="small")
    figure.suptitle("Table 4: a trained MLP at varying granularity")
    return figure
