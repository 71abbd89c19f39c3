"""Section 7.1: do auxiliary losses derived from the regret floor help a recurrent PPO agent?

The paper prints no figures here. It says that margin weighting helps in T-Maze, that compression helps
an encoder with spare capacity, and that no one strategy dominates.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.figure import Figure
from scipy import stats

from ...experiment import Comparison, Outcome, Settings, new_figure, run_trials
from .agents.environments import ENVIRONMENTS
from .agents.ppo import CONDITIONS
from .agents.training import Evaluation, Run, train
from .cells import Floats
from .summary import compare_mean, standard_error, trial_seeds

Curves = Mapping[str, Sequence[Sequence[Evaluation]]]  # for one environment: by condition, then by seed

_FIRST_STREAM = 70
_LEVEL = 0.05


@dataclass(frozen=True)
class Budget:
    """How many seeds to train, and on what share of each environment's steps."""

    seeds: int
    share_of_steps: float


FULL = Budget(seeds=10, share_of_steps=1.0)
QUICK = Budget(seeds=2, share_of_steps=0.02)


def run(settings: Settings) -> Outcome:
    """Train every condition in every environment, on the same seeds."""
    budget = QUICK if settings.quick else FULL
    runs = [
        Run(name, condition, seed, round(environment.training_steps * budget.share_of_steps))
        for stream, (name, environment) in enumerate(ENVIRONMENTS.items(), _FIRST_STREAM)
        for condition in CONDITIONS
        for seed in trial_seeds(settings, stream, budget.seeds)
    ]
    curves: dict[str, dict[str, list[list[Evaluation]]]] = {name: {} for name in ENVIRONMENTS}
    for each, curve in zip(runs, run_trials(train, runs, settings, "Training agents"), strict=True):
        curves[each.environment].setdefault(each.condition, []).append(curve)
    return summarise(curves, budget)


def summarise(curves: Mapping[str, Curves], budget: Budget) -> Outcome:
    """Compare the conditions by their final returns."""
    findings = [f"The paper prints no figures for this section. Ours are means over {budget.seeds} seeds."]
    if budget.share_of_steps < 1:
        findings.append(
            f"Training stopped at {budget.share_of_steps:.0%} of its steps, too early to compare the losses."
        )
    else:
        findings += _contrasts(curves)
    findings.append(
        "Read the probe-weighted floor with the cell count: an unsure probe makes ρ small, and a state "
        "with a cell for each episode scores 0, whatever the agent has learnt."
    )
    return Outcome(
        title="Auxiliary losses for a recurrent PPO agent (section 7.1)",
        data={"budget": budget, "curves": curves},
        figure=_plot(curves),
        comparisons=[
            _comparison(f"{name} return, {condition}", [curve[-1] for curve in seeds])
            for name, conditions in curves.items()
            for condition, seeds in conditions.items()
        ],
        findings=findings,
    )


def _comparison(quantity: str, finals: Sequence[Evaluation]) -> Comparison:
    accuracy, floor, cells = np.mean([(end.accuracy, end.probe_floor, end.cells) for end in finals], axis=0)
    note = f"last action right {accuracy:.2f}, probe-weighted floor {floor:.3f}, cells {cells:.0f}"
    return compare_mean(quantity, [end.mean_return for end in finals], note=note)


def paired_interval(differences: Floats, comparisons: int) -> tuple[float, float]:
    """Return Student's interval for a mean, widened (Bonferroni) to hold for all `comparisons` at once."""
    quantile = stats.t.ppf(1 - _LEVEL / (2 * comparisons), len(differences) - 1)
    radius = quantile * standard_error(differences)
    return float(differences.mean() - radius), float(differences.mean() + radius)


def _contrasts(curves: Mapping[str, Curves]) -> list[str]:
    """Set each loss against none, and each refinement against the unweighted loss that it refines."""
    pairs = [(loss, "none") for loss in CONDITIONS if loss != "none"]
    pairs += [("margin", "unweighted"), ("MDL", "unweighted")]
    count = len(pairs) * len(curves)
    findings = [
        f"Final returns are compared seed by seed, with t intervals that hold together at {1 - _LEVEL:.0%} "
        f"over {count} comparisons. A difference counts as clear if its interval excludes 0."
    ]
    for name, conditions in curves.items():
        returns = {
            condition: np.array([curve[-1].mean_return for curve in seeds]) for condition, seeds in conditions.items()
        }
        gains = [returns[each] - [curve[0].mean_return for curve in conditions[each]] for each in conditions]
        if all(paired_interval(gain, len(gains))[0] <= 0 for gain in gains):
            findings.append(f"{name}: no condition clearly improves on the untrained agent.")
            continue
        clear = []
        for first, second in pairs:
            low, high = paired_interval(returns[first] - returns[second], count)
            if low > 0:
                clear.append(f"`{first}` beats `{second}` by {low:.2g} to {high:.2g}")
            elif high < 0:
                clear.append(f"`{second}` beats `{first}` by {-high:.2g} to {-low:.2g}")
        best = max(returns, key=lambda condition: returns[condition].mean())
        findings.append(f"{name}: highest mean with `{best}`; {'; '.join(clear) or 'no clear difference'}.")
    return findings


def _plot(curves: Mapping[str, Curves]) -> Figure:
    figure = new_figure(12, 5.6)
    columns = figure.subplots(2, len(curves), squeeze=False).T
    for (learning, final), (name, conditions) in zip(columns, curves.items(), strict=True):
        for place, (condition, seeds) in enumerate(conditions.items()):
            # CartPole's episodes vary in length, so its seeds are evaluated at slightly different steps.
            steps = np.array([point.steps for point in seeds[0]])
            returns = np.array([_returns_at(steps, curve) for curve in seeds])
            mean, error, colour = returns.mean(axis=0), standard_error(returns), f"C{place}"
            learning.plot(steps / 1000, mean, color=colour, label=condition)
            learning.fill_between(steps / 1000, mean - error, mean + error, color=colour, alpha=0.2, lw=0)
            ends = [curve[-1].mean_return for curve in seeds]
            final.plot(place + np.linspace(-0.2, 0.2, len(ends)), ends, ".", color=colour)
            final.hlines(np.mean(ends), place - 0.3, place + 0.3, color=colour)
        learning.set(title=name, xlabel="thousands of steps")
        final.set_xticks(range(len(conditions)), list(conditions), fontsize="small")
    columns[0, 0].set_ylabel("mean return ± standard error")
    columns[0, 0].legend(title="auxiliary loss")
    columns[0, 1].set_ylabel("final return of each seed")
    return figure


def _returns_at(steps: Floats, curve: Sequence[Evaluation]) -> Floats:
    return np.interp(steps, [point.steps for point in curve], [point.mean_return for point in curve])
