"""Figure 3: attention to new evidence, its phases, and how it is shared among three directions."""

from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.patches import Patch

from ....solvers import control
from ....solvers.control import ControlProblem, Phase
from ....solvers.control.linear import Matrix
from ....solvers.control.problem import AnyController
from ...experiment import Comparison, Outcome, Settings, new_figure, run_trials
from .common import COLOURS, DEFAULTS, Effect, across_plants, column, outcome, scalar_problem

_SHARP = {"R": 0.1, "Cu": 10.0}
_PHASE_COLOURS = dict(zip(Phase, ("#56b4e9", "#f0e442", "#d55e00", "0.85"), strict=True))
_RATES = (1.5, 0.95, 0.3)


def run(settings: Settings) -> Outcome:
    figure = new_figure(11, 7.5)
    (noisy, sharp), (chart, shares) = figure.subplots(2, 2)
    rates = np.linspace(0.5, 2.5, 21 if settings.quick else 201)
    attention = {}
    for axes, name, changes in ((noisy, "r = 1, cu = 1", {}), (sharp, "r = 0.1, cu = 10", _SHARP)):
        found = across_plants(rates, settings, **changes)
        attention[name] = {end: column(listed, "attention") for end, listed in found.items()}
        for end, values in attention[name].items():
            axes.plot(rates, values, "--" if end == "classic" else "-", color=COLOURS[end], label=end)
        axes.set(xlabel="a", ylabel="attention β", title=f"A. Attention to new evidence, {name}")
    sharp.axhline(1, color="0.7", lw=0.8)
    noisy.legend(frameon=False)
    phases = _draw_phases(chart, settings)
    found_phases, weights, kalman = _draw_allocation(shares)

    naive, skeptical = (np.array([each[end] for each in attention.values()]) for end in ("naive", "skeptical"))
    effects = [
        Effect(
            "attention does not change monotonically with instability",
            (np.diff(naive) < -1e-6).any() and (np.diff(naive) > 1e-6).any(),
            f"With the sharp sensor the naive agent's rises to {naive.max():.3f} and falls back to the "
            "Kalman gain; with the noisy one it "
            + ("does likewise" if (np.diff(naive[0]) < -1e-6).any() else "only rises"),
        ),
        Effect(
            "inference has four phases",
            len(np.unique(phases)) == 4,
            "This counts a lossy agent with beta of 1 or more as reactive, which is our reading. An agent "
            "that uses observations alone, Gamma = 0, occurs only on a curve",
        ),
        Effect(
            "the agent that reads uncertainty as oscillation pays the more attention (Section 4.1.2)",
            (skeptical > naive + 1e-9).any(),
            "It is the skeptical one, and pays less, as Section 4.1.3 says",
        ),
        Effect(
            "in three dimensions the volatile direction is filtered optimally and the stable one ignored",
            found_phases[0] == Phase.OPTIMAL and found_phases[-1] == Phase.OFF,
            f"For a = {_RATES} the phases are {', '.join(found_phases)}. That optimum has a singular "
            "covariance, so it lies outside the paper's feasible set",
        ),
    ]
    data = {
        "a": rates,
        "attention": attention,
        "phases": phases,
        "allocation": weights,
        "kalman_gains": kalman,
    }
    comparisons = [Comparison("phases", len(np.unique(phases)), 4)]
    return outcome("Phases of inference, and attention in three dimensions", figure, data, effects, comparisons)


def _naive_phases(rates: Matrix, price: float) -> list[int]:
    phases = []
    for a in rates:
        problem = scalar_problem(A=a, cn=price, **_SHARP)
        naive = control.equivalent_family(problem, control.solve_control(problem).controller).naive
        phases.append(list(Phase).index(control.directions(problem, naive)[0].phase))
    return phases


def _draw_phases(axes: Axes, settings: Settings) -> Matrix:
    count = 9 if settings.quick else 50
    rates, prices = np.linspace(0.5, 2.5, count), np.logspace(-1, 2, count)
    phases = np.array(run_trials(partial(_naive_phases, rates), prices, settings, "Phases"))
    palette = ListedColormap(list(_PHASE_COLOURS.values()))
    axes.pcolormesh(rates, np.log10(prices), phases, cmap=palette, vmin=-0.5, vmax=3.5)
    axes.set_yticks(range(-1, 3), ["0.1", "1", "10", "100"])
    axes.set(xlabel="a", ylabel="price of a bit", title="A. Phase of the naive agent, r = 0.1, cu = 10")
    axes.legend(handles=[Patch(color=c, label=phase) for phase, c in _PHASE_COLOURS.items()], loc="lower right")
    return phases


def _draw_allocation(axes: Axes) -> tuple[list[Phase], list[float], list[float]]:
    identity = np.eye(len(_RATES))
    problem = ControlProblem(np.diag(_RATES), identity, identity, identity, identity, identity, DEFAULTS["cn"])

    def by_axis(controller: AnyController) -> list[control.Direction]:
        return sorted(control.directions(problem, controller), key=lambda each: int(np.abs(each.vector).argmax()))

    family = control.equivalent_family(problem, control.solve_control(problem).controller)
    shown = {"classic": control.classic_lqg(problem), "skeptical": family.skeptical, "naive": family.naive}
    found = {name: by_axis(controller) for name, controller in shown.items()}
    heights = {name: [each.attention for each in listed] for name, listed in found.items()}
    for shift, name in zip((-0.25, 0, 0.25), shown, strict=True):
        bars = axes.bar(np.arange(3) + shift, heights[name], 0.25, color=COLOURS[name], label=name)
        axes.bar_label(bars, fmt="%.2f", fontsize=8)
    phases = [each.phase for each in found["skeptical"]]
    axes.set_xticks(range(3), [f"a = {a}\n{phase}" for a, phase in zip(_RATES, phases, strict=True)])
    axes.set(ylabel="attention β", title="B. Three directions with equally good sensors")
    axes.legend(frameon=False)
    return phases, heights["skeptical"], heights["classic"]
