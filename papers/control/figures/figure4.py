"""Figure 4: gains, movement, surprise, poles and trajectories of the two rational agents."""

import numpy as np

from ....solvers.control import simulate
from ...experiment import Outcome, Settings, new_figure
from .common import COLOURS, ENDS, Effect, across_plants, agents, column, outcome, scalar_problem

_PRICE = 10.0
_EXAMPLE_RATE = 0.95
_STEPS_SHOWN = 60


def run(settings: Settings) -> Outcome:
    rates = np.linspace(0.6, 1.6, 21 if settings.quick else 201)
    found = across_plants(rates, settings, cn=_PRICE)
    lossy = column(found["naive"], "lossy").astype(bool)
    figure = new_figure(13, 7)
    panels = figure.subplot_mosaic("ABCD;EEFF")
    titles = {"gain": "A. Control gain |l|", "action_variance": "A. Variance of u", "surprise": "B. Surprise"}
    curves = {field: {end: np.abs(column(found[end], field)) for end in COLOURS} for field in titles}
    for key, (field, title) in zip("ABC", titles.items(), strict=True):
        for (end, values), width in zip(curves[field].items(), (4, 1.8, 1.5), strict=True):
            panels[key].plot(rates, values, "--" if end == "classic" else "-", lw=width, color=COLOURS[end], label=end)
        panels[key].axvspan(rates[lossy].min(), rates[lossy].max(), color="0.93", zorder=0, label="lossy")
        panels[key].set(xlabel="a", title=f"{title}, cn = {_PRICE:g}")
    panels["A"].legend(fontsize=8, frameon=False)

    poles = {end: column(found[end], "poles")[lossy] for end in ENDS}
    for end in ENDS:
        panels["D"].plot(poles[end].real.ravel(), poles[end].imag.ravel(), ".", ms=4, color=COLOURS[end])
    circle = np.exp(np.linspace(0, 2j * np.pi, 200))
    panels["D"].plot(circle.real, circle.imag, color="0.7", lw=0.8)
    panels["D"].set(aspect="equal", xlabel="real part", ylabel="imaginary part", title="B. Poles where lossy")

    problem = scalar_problem(A=_EXAMPLE_RATE, cn=_PRICE)
    pair, roughness = agents(problem), {}
    for end in ENDS:
        path = simulate(problem, pair[end].controller, 2000 if settings.quick else 20_000, seed=settings.seed)
        roughness[end] = float(np.var(np.diff(path.u[:, 0])))
        for key, values in (("E", path.x), ("F", path.u)):
            panels[key].plot(values[:_STEPS_SHOWN], color=COLOURS[end], label=end)
    panels["E"].set(xlabel="step", title=f"C. State, under the same noise, a = {_EXAMPLE_RATE}")
    panels["F"].set(xlabel="step", title="C. Action")
    panels["F"].legend(fontsize=8, frameon=False, ncols=2)

    gain, moved, surprise = curves.values()
    on = ~np.isnan(gain["naive"])
    more_surprised = (surprise["naive"] > surprise["skeptical"])[lossy]
    less = moved["naive"] < moved["classic"]
    ringing = {end: int(np.sum(np.abs(poles[end].imag).max(axis=1) > 1e-6)) for end in ENDS}
    effects = [
        Effect(
            "rational agents apply a stronger gain l, also where their filter is optimal",
            (gain["naive"][on] > gain["classic"][on]).all(),
            f"It holds wherever the controller is on, which is from a = {rates[on].min():.2f}",
        ),
        Effect(
            "they always move more",
            not less.any(),
            f"They move less than classic LQG for {less.sum()} of {len(rates)} plants, "
            f"{np.sum(less & on)} of them with the controller on",
        ),
        Effect(
            "the naive agent is the more surprised",
            more_surprised.all(),
            f"It is for {more_surprised.sum()} of {lossy.sum()} lossy plants",
        ),
        Effect(
            "the skeptical agent makes the loop oscillate",
            ringing["skeptical"] > lossy.sum() / 2 and ringing["naive"] == 0,
            f"Of {lossy.sum()} lossy plants, its poles are complex for {ringing['skeptical']} and the naive "
            f"agent's for {ringing['naive']}",
        ),
        Effect(
            "the skeptical agent moves more smoothly",
            roughness["skeptical"] < roughness["naive"],
            f"The variance of a step in u is {roughness['skeptical']:.2f} against {roughness['naive']:.2f}",
        ),
    ]
    data = {"cn": _PRICE, "a": rates, **curves, "lossy": lossy, "roughness": roughness}
    return outcome("Moving more to think less", figure, data, effects)
