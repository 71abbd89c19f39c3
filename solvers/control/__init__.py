"""Linear-quadratic control with a price on information, after "Control when confidence is costly".

`solve` is the place to start reading. It turns a `problem` into a covariance `program`, minimises
that along its `central_path` by `newton` steps, and has `realise` pick a controller from the
`family` with that covariance. Where too few sensors leave that family empty, `search` finds the
best controller by `descent`. `loop` alone says what a controller's loss is.
"""

from .agent import Belief, Direction, Phase, WorldModel, beliefs, directions, surprise
from .family import Family, equivalent_family
from .linear import UnstableError
from .loop import Evaluation, evaluate, is_stable, loss_gradient
from .problem import MAX_DIMENSION, Compensator, Controller, ControlProblem
from .problem_file import load_problem
from .simulation import Trajectory, simulate
from .solve import ControlSolution, ConvergenceWarning, Residuals, classic_lqg, solve_control
from .spiking import SpikingRun, minimum_offset, simulate_spiking
from .sweeps import sweep

__all__ = [
    "MAX_DIMENSION",
    "Belief",
    "Compensator",
    "ControlProblem",
    "ControlSolution",
    "Controller",
    "ConvergenceWarning",
    "Direction",
    "Evaluation",
    "Family",
    "Phase",
    "Residuals",
    "SpikingRun",
    "Trajectory",
    "UnstableError",
    "WorldModel",
    "beliefs",
    "classic_lqg",
    "directions",
    "equivalent_family",
    "evaluate",
    "is_stable",
    "load_problem",
    "loss_gradient",
    "minimum_offset",
    "simulate",
    "simulate_spiking",
    "solve_control",
    "surprise",
    "sweep",
]
