"""Figure 5: the spiking network. The paper's is a diagram; this one runs it and counts its spikes."""

from typing import NamedTuple

import numpy as np

from ....solvers import control
from ...experiment import Comparison, Outcome, Settings, new_figure, run_trials
from .common import COLOURS, Effect, outcome, scalar_problem

_NEURONS = 400
_STEPS_SHOWN = 100


class _Trial(NamedTuple):
    noise: float  # q and r alike, with costs scaled to match, so that only the units of x change
    neurons: int
    steps: int
    seed: int


class _Count(NamedTuple):
    measured: float  # spikes for each neuron and step
    mended: float
    printed: float
    bits: float
    tracking_error: float  # as a share of the estimate's standard deviation


def _count(trial: _Trial) -> _Count:
    scale = trial.noise
    best = control.solve_control(scalar_problem(Q=scale, R=scale, Cx=1 / scale, Cu=1 / scale))
    spiking = control.simulate_spiking(
        best.problem, best.controller, trial.steps, neurons=trial.neurons, seed=trial.seed
    )
    explained = best.evaluation.covariance[0, 0] - spiking.variance
    nodes, weights = np.polynomial.hermite_e.hermegauss(101)
    return _Count(
        measured=float(spiking.spikes.mean()),
        mended=float(np.average(control.minimum_offset(nodes * np.sqrt(explained), spiking.variance), weights=weights)),
        printed=float((8 + explained) / spiking.variance),
        bits=best.evaluation.action_bits,
        tracking_error=float(np.std(spiking.decoded - spiking.exact) / np.std(spiking.exact)),
    )


def run(settings: Settings) -> Outcome:
    figure = new_figure(12, 7)
    (raster, counts), (tracking, scaling) = figure.subplots(2, 2, width_ratios=[3, 2])
    best = control.solve_control(scalar_problem())
    shown = control.simulate_spiking(best.problem, best.controller, _STEPS_SHOWN, neurons=_NEURONS, seed=settings.seed)
    image = raster.imshow(shown.spikes.T, aspect="auto", cmap="Greys", origin="lower", interpolation="nearest")
    figure.colorbar(image, label="spikes")
    raster.set(xlabel="step", ylabel="neuron", title="A. The recurrent layer")
    tracking.plot(shown.x, color="0.75", label="state")
    tracking.plot(shown.exact, color=COLOURS["skeptical"], label="exact filter")
    tracking.plot(shown.decoded, ".", color=COLOURS["naive"], label="decoded from spikes")
    tracking.set(xlabel="step", xlim=raster.get_xlim(), title="B. The estimate")
    tracking.margins(y=0.15)
    tracking.legend(fontsize=8, frameon=False, ncols=3)

    steps = 500 if settings.quick else 5000
    noises, sizes = [0.1, 0.3, 1, 3, 10, 30, 100], [25, 100, 400, 1600]
    trials = [_Trial(noise, _NEURONS, steps, settings.seed) for noise in noises]
    trials += [_Trial(1, size, steps, settings.seed) for size in sizes]
    results = run_trials(_count, trials, settings, "Spiking")
    measured, mended, printed, bits, _ = np.array(results[: len(noises)]).T
    errors = np.array([result.tracking_error for result in results[len(noises) :]])
    counts.loglog(noises, printed, "--", color=COLOURS["naive"], label="Equation 9")
    counts.loglog(noises, mended, color=COLOURS["skeptical"], label="mended")
    counts.loglog(noises, measured, "ko", label="counted")
    counts.loglog(noises, bits, ":", color="0.3", label="I(x; u), bits")
    counts.set(xlabel="q = r (one problem in other units)", title="C. Spikes for each neuron and step")
    counts.legend(fontsize=8, frameon=False)
    scaling.loglog(sizes, errors, "ko", label="measured")
    scaling.loglog(sizes, errors[-1] * np.sqrt(sizes[-1] / np.array(sizes)), color="0.6", label="1 / √neurons")
    scaling.set(xlabel="neurons", title="D. Decoding error, relative to the estimate")
    scaling.legend(fontsize=8, frameon=False)

    unit, miss = noises.index(1), float(np.abs(measured / mended - 1).max())
    effects = [
        Effect(
            "linear projections of Poisson spikes carry the filter's belief",
            errors[-1] < 0.05 and (np.diff(errors) < 0).all(),
            f"With {sizes[-1]} neurons the decoded estimate is within {errors[-1]:.1%} of the exact one",
        ),
        Effect(
            "simulations confirm Equation 9",
            np.abs(measured / printed - 1).max() < 0.1,
            f"It is at least {(printed / measured).min():.1f} times the count. The mended formula is within {miss:.1%}",
        ),
        Effect(
            "information is a lower bound on the spike count",
            (measured > bits).all(),
            f"The count depends on the units of x and the information does not: at q = r = {noises[-1]} they "
            f"are {measured[-1]:.2f} and {bits[-1]:.2f}",
        ),
    ]
    comparisons = [
        Comparison("spikes per neuron and step", measured[unit], printed[unit], note="printed is Equation 9"),
        Comparison("the same by the mended formula", mended[unit]),
    ]
    data = {"noise": noises, "measured": measured, "mended": mended, "printed": printed, "bits": bits}
    data |= {"neurons": sizes, "tracking_error": errors}
    return outcome("The spiking network", figure, data, effects, comparisons)
