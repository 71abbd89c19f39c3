"""Table 6: an MLP's regret during training, split into its floor and its execution cost."""

from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure

from ...experiment import Comparison, Outcome, Settings, new_figure, run_trials
from . import classifiers
from .cells import Floats, discretise
from .hidden_markov import Sequences, draw_data, split_regret
from .summary import NOT_REPRODUCED, compare_mean, network_trial_seeds, plot_beside_printed

STEPS = range(0, 501, classifiers.CHECKPOINT_INTERVAL)
PRINTED_STEPS = (0, 50, 100, 150, 250, 500)
PRINTED = {
    "K_ρ": ("0.112", "0.012", "0.003", "0.003", "0.003", "0.003"),
    "execution cost": ("0.268", "0.158", "0.097", "0.090", "0.086", "0.085"),
    "K_ρ / total": ("0.30", "0.07", "0.03", "0.03", "0.03", "0.04"),
    "accuracy": ("0.49", "0.81", "0.83", "0.83", "0.83", "0.83"),
}

_BINS = 5


class _Checkpoint(NamedTuple):
    floor: float
    execution: float
    regret: float
    accuracy: float  # of the network's own guess, against the true class
    cells: int


def run(settings: Settings) -> Outcome:
    """Train one MLP per trial, and decompose its regret at every checkpoint."""
    seeds = network_trial_seeds(settings, table=6)
    curves = np.array(run_trials(_trial, seeds, settings, "Training MLPs"))
    floor, execution, regret, accuracy, cells = curves.transpose(2, 0, 1)
    share = floor / (floor + execution)
    measured = dict(zip(PRINTED, (floor, execution, share, accuracy), strict=True))
    comparisons = [
        compare_mean(f"{name}, step {step}", samples[:, STEPS.index(step)], printed)
        for name, samples in measured.items()
        for step, printed in zip(PRINTED_STEPS, PRINTED[name], strict=True)
    ]
    fall = floor[:, 0].mean() / floor.mean(axis=0)
    comparisons.append(Comparison("fall of K_ρ by step 100", fall[STEPS.index(100)], "37"))
    findings = [
        NOT_REPRODUCED,
        "Regret, computed from its definition, differs from K_ρ plus execution cost by at most "
        f"{np.abs(regret - floor - execution).max():.1e} over {regret.size} checkpoints.",
        f"K_ρ falls {fall[-1]:.0f}-fold in {STEPS[-1]} steps, and its share of the regret goes from "
        f"{share[:, 0].mean():.2f} to {share[:, -1].mean():.2f}. The printed share never exceeds 0.30, so "
        "the paper's own table does not show the early representational bottleneck that its text describes.",
    ]
    data = {
        "steps": STEPS,
        "floor": floor,
        "execution": execution,
        "regret": regret,
        "accuracy": accuracy,
        "cells": cells.astype(int),
    }
    title = "The decomposition during training (Table 6)"
    return Outcome(title, data, _plot(floor, execution, share), comparisons, findings)


def _trial(seed: tuple[int, ...]) -> list[_Checkpoint]:
    rng = np.random.default_rng(seed)
    training, evaluation = draw_data(rng)
    networks = classifiers.checkpoints(classifiers.new_mlp(rng), training, rng, STEPS[-1])
    return [_measure(network, evaluation) for network in networks]


def _measure(network: classifiers.Classifier, sequences: Sequences) -> _Checkpoint:
    representation, belief = map(np.asarray, classifiers.apply(network, sequences.one_hot()))
    cells, p = discretise(representation, _BINS), sequences.posterior
    # A policy may see only the cell, so it bets on 1 with the network's mean belief there.
    bet = (np.bincount(cells, belief) / np.bincount(cells))[cells]
    split = split_regret(cells, sequences, bet)
    value = bet * p + (1 - bet) * (1 - p)
    return _Checkpoint(
        floor=float(split.floor),
        execution=float(split.execution or 0),
        regret=float(np.mean(1 - value / np.maximum(p, 1 - p))),  # not the solver's, so as to check it
        accuracy=float(np.mean((belief >= 0.5) == sequences.classes)),
        cells=split.cells,
    )


def _plot(floor: Floats, execution: Floats, share: Floats) -> Figure:
    figure = new_figure(9, 3.6)
    costs, shares = figure.subplots(1, 2)
    plot_beside_printed(costs, STEPS, floor, PRINTED["K_ρ"], "C0", "$K_\\rho$", PRINTED_STEPS)
    plot_beside_printed(costs, STEPS, execution, PRINTED["execution cost"], "C1", "execution", PRINTED_STEPS)
    plot_beside_printed(shares, STEPS, share, PRINTED["K_ρ / total"], "C2", "share", PRINTED_STEPS)
    for axes, label in ((costs, "normalised regret"), (shares, "$K_\\rho$ / total")):
        axes.set(xlabel="training steps", ylabel=label, ylim=(0, None))
        axes.legend(fontsize="small")
    figure.suptitle("Table 6: the decomposition during training")
    return figure
