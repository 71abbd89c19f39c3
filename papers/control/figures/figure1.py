"""Figure 1: two equal minima in one dimension, and a continuous family in two."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from scipy.ndimage import minimum_filter

from ....solvers import control
from ....solvers.control import Controller, ControlProblem
from ....solvers.control.linear import Matrix
from ....solvers.control.problem import AnyController
from ...experiment import Comparison, Outcome, Settings, new_figure, run_trials
from ..printed import printed_member
from .common import COLOURS, ENDS, Effect, agents, outcome, scalar_problem

_PRICE = 10.0
_PLANE = np.array([[1.05, 0.2], [-0.1, 0.95]])
_KINDS = {"rotations": ("#009e73", 1.0), "reflections": ("#cc79a7", -1.0)}


def run(settings: Settings) -> Outcome:
    figure = new_figure(13, 4.3)
    landscape, spectrum, level = figure.subplots(1, 3)
    problem = scalar_problem(cn=_PRICE)
    found = agents(problem)
    ends = [control.evaluate(problem, found[end].controller).loss for end in ENDS]
    Gammas, Psis = np.linspace(-0.9, 0.9, 25 if settings.quick else 91), np.linspace(-1.1, -0.25, 35)
    losses = np.array(run_trials(partial(_losses, problem, Gammas), Psis, settings, "Landscape"))
    valley = np.nan_to_num(losses, nan=np.inf).min(axis=0)
    minima = int(np.sum(np.isfinite(valley) & (valley == minimum_filter(valley, size=len(Gammas) // 6))))

    levels = np.linspace(-3, 1, 17)
    excess = np.log10(np.maximum(losses - ends[0], 1e-3))
    shading = landscape.contourf(Gammas, Psis, excess, levels, cmap="Greys_r", extend="max")
    figure.colorbar(shading, label="log10 of loss above the minimum", ticks=range(-3, 2))
    for name, agent in found.items():
        marker = "o" if name == "classic" else "*"
        landscape.plot(*np.ravel(agent.controller), marker, ms=11, mec="w", color=COLOURS[name], label=name)
    landscape.set(xlabel="Γ", ylabel="Ψ", title=f"A. One dimension, cn = {_PRICE:g}")
    landscape.legend(loc="lower center", ncols=3, fontsize=8)

    drift = _draw_family(spectrum, level, 24 if settings.quick else 120)
    effects = [
        Effect(
            "the one-dimensional loss has two global minima",
            minima == 2 and abs(ends[0] / ends[1] - 1) < 1e-10,
            f"The grid has {minima}, and the two ends have losses {ends[0]:.8f} and {ends[1]:.8f}",
        ),
        Effect(
            "in two dimensions a family indexed by an orthogonal matrix has one loss",
            drift["mended"] < 1e-9,
            f"Over the mended family the loss moves by {drift['mended']:.0e} of itself",
        ),
        Effect(
            "Equation 24 as printed gives that family",
            drift["printed"] < 1e-9,
            f"Over its members the loss rises by up to {drift['printed']:.1%}",
        ),
    ]
    data = {"cn": _PRICE, "plane_A": _PLANE, "Gamma": Gammas, "Psi": Psis, "loss": losses, "drift": drift}
    return outcome("The landscape and its minima", figure, data, effects, [Comparison("minima in 1-D", minima, 2)])


def _loss(problem: ControlProblem, controller: AnyController) -> float:
    try:
        return control.evaluate(problem, controller).loss
    except control.UnstableError:
        return np.nan


def _losses(problem: ControlProblem, Gammas: Matrix, Psi: float) -> list[float]:
    return [_loss(problem, Controller(np.array([[Gamma]]), np.array([[Psi]]))) for Gamma in Gammas]


def _draw_family(spectrum: Axes, level: Axes, count: int) -> dict[str, float]:
    """Draw the eigenvalues of Gamma and the loss over all Theta; return how far the loss moves."""
    identity = np.eye(2)
    problem = ControlProblem(_PLANE, identity, identity, identity, identity, identity, _PRICE)
    best = control.solve_control(problem)
    family = control.equivalent_family(problem, best.controller)
    angles = np.linspace(0, 2 * np.pi, count + 1)

    def excess(members: Sequence[AnyController]) -> Matrix:
        return np.array([_loss(problem, member) / best.loss - 1 for member in members])

    mended, printed = [], []
    for kind, (colour, sign) in _KINDS.items():
        turns = [np.array([[np.cos(t), -sign * np.sin(t)], [np.sin(t), sign * np.cos(t)]]) for t in angles]
        members = [family.member(turn) for turn in turns]
        roots = np.linalg.eigvals([Gamma for Gamma, *_ in members]).ravel()
        spectrum.plot(roots.real, roots.imag, ".", ms=4, color=colour, label=kind)
        mended.append(excess(members))
        printed.append(excess([printed_member(problem, best.controller, turn) for turn in turns]))
        level.plot(np.degrees(angles), 100 * printed[-1], "--", color=colour, label=f"Equation 24, {kind}")
    level.plot(np.degrees(angles), 100 * np.max(mended, axis=0), color="black", label="mended, both kinds")
    for end in ENDS:
        roots = np.linalg.eigvals(getattr(family, end).Gamma)
        spectrum.plot(roots.real, roots.imag, "*", ms=13, mec="w", color=COLOURS[end], label=end)
    spectrum.set(xlabel="real part", ylabel="imaginary part", title="B. Two dimensions: eigenvalues of Γ(Θ)")
    spectrum.set_aspect("equal", "datalim")
    spectrum.legend(loc="center", fontsize=8, frameon=False)
    level.set(xlabel="angle of Θ, degrees", ylabel="loss above the minimum, %", title="C. Loss along the family")
    level.margins(y=0.3)
    level.legend(loc="upper right", fontsize=8, frameon=False)
    return {"mended": float(np.abs(mended).max()), "printed": float(np.nanmax(printed))}
