"""What the figures share: our parameters, the two ends of a scalar optimum, and the tests of captions."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.figure import Figure

from ....solvers import control
from ....solvers.control import ControlProblem, Phase, WorldModel
from ....solvers.control.linear import Matrix
from ....solvers.control.problem import AnyController
from ...experiment import Comparison, Outcome, Settings, run_trials

DEFAULTS = {"A": 1.1, "B": 1.0, "Q": 1.0, "R": 1.0, "Cx": 1.0, "Cu": 1.0, "cn": 5.0}
COLOURS = {"skeptical": "#0072b2", "naive": "#d55e00", "classic": "0.35"}
ENDS = ("skeptical", "naive")


class Effect(NamedTuple):
    """One statement of a caption, and whether the numbers behind our picture bear it out."""

    statement: str
    shown: bool | np.bool_
    evidence: str


class Agent(NamedTuple):
    """A scalar controller and what describes it. The gain of one that is off is NaN."""

    controller: AnyController
    phase: Phase
    attention: float
    gain: float
    action_variance: float
    surprise: float
    poles: tuple[complex, ...]
    model: WorldModel | None

    @property
    def lossy(self) -> bool:
        return self.phase in (Phase.CUSTOM_FIT, Phase.REACTIVE)


def scalar_problem(**changes: float) -> ControlProblem:
    return ControlProblem(**DEFAULTS | changes)


def describe(problem: ControlProblem, controller: AnyController) -> Agent:
    found, (direction,) = control.evaluate(problem, controller), control.directions(problem, controller)
    (_, Sxu), (_, Su) = found.covariance.tolist()
    surprise = control.surprise(problem, controller)
    return Agent(
        controller,
        direction.phase,
        direction.attention,
        gain=Su / Sxu if found.rank else np.nan,
        action_variance=Su,
        surprise=np.nan if surprise is None else float(surprise[0, 0]),
        poles=tuple(found.poles.tolist()),
        model=control.beliefs(problem, controller)[0].model,
    )


def agents(problem: ControlProblem) -> dict[str, Agent]:
    """The two ends of the optimal family, and classic LQG."""
    family = control.equivalent_family(problem, control.solve_control(problem).controller)
    controllers = {
        "skeptical": family.skeptical,
        "naive": family.naive,
        "classic": control.classic_lqg(problem),
    }
    return {name: describe(problem, controller) for name, controller in controllers.items()}


def across_plants(rates: Iterable[float], settings: Settings, **changes: float) -> dict[str, list[Agent]]:
    """Each kind of agent, for each value of a."""
    rows = run_trials(agents, [scalar_problem(A=a, **changes) for a in rates], settings, "Solving")
    return {name: [row[name] for row in rows] for name in COLOURS}


def column(listed: Sequence[Agent], field: str) -> Matrix:
    return np.array([getattr(agent, field) for agent in listed])


def outcome(
    title: str,
    figure: Figure,
    data: Mapping[str, Any],
    effects: Sequence[Effect],
    comparisons: Sequence[Comparison] = (),
) -> Outcome:
    findings = [
        f"{'Shown' if effect.shown else 'NOT shown'}: {effect.statement}. {effect.evidence}." for effect in effects
    ]
    defaults = ", ".join(f"{name.lower()} = {value:g}" for name, value in DEFAULTS.items())
    findings.append(f"The paper gives no parameters. Ours, unless a panel says otherwise: {defaults}.")
    for axes in figure.axes:
        axes.title.set_fontsize(10)
        axes.spines[["top", "right"]].set_visible(False)
    shown = {effect.statement: bool(effect.shown) for effect in effects}
    return Outcome(title, {"defaults": DEFAULTS, **data, "effects": shown}, figure, comparisons, findings)
