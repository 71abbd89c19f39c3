"""Figure 2: the world that each end of the family believes in, against the true instability."""

from collections.abc import Sequence

import numpy as np

from ....solvers.control.linear import Matrix
from ...experiment import Outcome, Settings, new_figure
from .common import ENDS, Agent, Effect, across_plants, column, outcome

_PRICES = {2.5: "#e69f00", 5.0: "#009e73", 20.0: "#0072b2"}
_FIELDS = {"A": "believed a", "Q": "believed q", "R": "believed r"}


def run(settings: Settings) -> Outcome:
    rates = np.linspace(0.6, 1.6, 21 if settings.quick else 151)
    found = {price: across_plants(rates, settings, cn=price) for price in _PRICES}
    figure = new_figure(12, 6.5)
    panels = figure.subplots(2, 3, sharex=True)
    for row, letter, end in zip(panels, "AB", ENDS, strict=True):
        for axes, (field, label) in zip(row, _FIELDS.items(), strict=True):
            axes.plot(rates, rates if field == "A" else np.ones_like(rates), color="0.8", lw=5, label="truth")
            for price, colour in _PRICES.items():
                values, exact = _believed(found[price][end], field), _exact(found[price][end])
                axes.plot(rates, np.where(exact, values, np.nan), color=colour, label=f"cn = {price:g}")
                axes.plot(rates, np.where(exact, np.nan, values), ":", color=colour)
            axes.set(title=f"{letter}. {end.capitalize()} agent: {label}", xlabel="true a" if letter == "B" else "")
    for axes in panels[:, 2]:
        axes.set_yscale("log")
    panels[0, 0].plot([], [], "k:", label="needs bias or another b")
    panels[0, 0].legend(fontsize=8, frameon=False, loc="lower right")

    skeptical, naive = (sum((found[price][end] for price in _PRICES), []) for end in ENDS)
    true_a, lossy = np.tile(rates, len(_PRICES)), column(skeptical, "lossy").astype(bool)
    a, q = _believed(skeptical, "A"), _believed(skeptical, "Q")
    limits = [float(rates[column(found[price]["naive"], "lossy").astype(bool)].max()) for price in _PRICES]
    deterministic = lossy & (q < 1e-9)
    stochastic = lossy & ~deterministic
    effects = [
        Effect(
            "the skeptical agent sees a deterministic world in easy tasks, a noisy one in harder tasks",
            deterministic.any() and stochastic.any() and true_a[deterministic].mean() < true_a[stochastic].mean(),
            f"Its q is 0 in {deterministic.sum()} of {lossy.sum()} lossy problems, but only because no valid "
            "model with the true b has unbiased estimates there",
        ),
        Effect(
            "the skeptical agent believes in an oscillating world",
            (a[lossy] < 0).any(),
            f"Its a is above the true one in {np.sum(a[lossy] > true_a[lossy])} of {lossy.sum()}: it "
            "believes in more instability, and what oscillates is the real loop (Figure 4)",
        ),
        Effect(
            "the naive agent reads disturbances as more volatility",
            (_believed(naive, "Q")[lossy] > 1).all(),
            f"Its q is up to {np.nanmax(_believed(naive, 'Q')):.2f} times the true one",
        ),
        Effect(
            "very unstable worlds allow no mismatch, and the limit moves with the task",
            limits[0] < limits[-1] < rates[-1],
            "The last lossy a is " + ", ".join(f"{a:.2f} at cn = {p:g}" for a, p in zip(limits, _PRICES, strict=True)),
        ),
    ]
    models = {
        price: {end: {field: _believed(found[price][end], field) for field in _FIELDS} for end in ENDS}
        for price in _PRICES
    }
    return outcome("Two readings of uncertainty", figure, {"a": rates, "believed": models}, effects)


def _believed(listed: Sequence[Agent], field: str) -> Matrix:
    return np.array([getattr(agent.model, field)[0, 0] if agent.model else np.nan for agent in listed])


def _exact(listed: Sequence[Agent]) -> list[bool]:
    return [agent.model is not None and agent.model.unbiased and agent.model.true_input for agent in listed]
