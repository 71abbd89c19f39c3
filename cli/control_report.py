"""What `lemmata control` says about a solution: one JSON object, and the same as text."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ..base.errors import InputError
from ..base.terminal import styled
from ..solvers import control
from ..solvers.control import Belief, Controller, ControlProblem, ControlSolution, Evaluation

Report = dict[str, Any]

_MAX_PRINTED_SIZE = 8
_PARTS = {
    "state_cost": "state cost",
    "action_cost": "action cost",
    "information_cost": "information cost",
    "loss": "loss",
    "observation_bits": "I(x; y), bits",
    "action_bits": "I(x; u), bits",
}
_NUMERICAL_FAILURES = (InputError, ArithmeticError, np.linalg.LinAlgError)


def as_object(solution: ControlSolution) -> Report:
    """The solution, with null for a side result that is absent or beyond double precision."""
    problem = solution.problem
    report: Report = {
        **_parts(problem, solution.evaluation),
        "Gamma": solution.Gamma.tolist(),
        "Psi": solution.Psi.tolist(),
        "attained": solution.attained,
        "converged": solution.converged,
        "rank": solution.rank,
        "residuals": solution.residuals._asdict(),
        "covariance": solution.evaluation.covariance.tolist(),
    }
    sides: dict[str, Callable[[], Report | None]] = {
        "lqg": lambda: _classic(problem),
        "agent": lambda: _agent(problem, solution.controller),
        "naive": lambda: _naive(problem, solution.controller),
    }
    for key, compute in sides.items():
        try:
            report[key] = compute()
        except _NUMERICAL_FAILURES:
            report[key] = None
    return report


def _parts(problem: ControlProblem, found: Evaluation) -> Report:
    return {key: problem.cn * found.bits if key == "information_cost" else getattr(found, key) for key in _PARTS}


def _gains(controller: Controller) -> Report:
    return {"Gamma": controller.Gamma.tolist(), "Psi": controller.Psi.tolist()}


def _classic(problem: ControlProblem) -> Report:
    controller = control.classic_lqg(problem)
    return _parts(problem, control.evaluate(problem, controller)) | _gains(controller)


def _naive(problem: ControlProblem, controller: Controller) -> Report | None:
    family = control.equivalent_family(problem, controller)
    if not family.lossy_directions:
        return None
    return _gains(family.naive) | {"agent": _agent(problem, family.naive)}


def _agent(problem: ControlProblem, controller: Controller) -> Report:
    surprise = control.surprise(problem, controller)
    return {
        "directions": [
            each._asdict() | {"vector": each.vector.tolist()} for each in control.directions(problem, controller)
        ],
        "beliefs": [_belief(belief) for belief in control.beliefs(problem, controller)],
        "surprise": None if surprise is None else surprise.tolist(),
        "poles": [[pole.real, pole.imag] for pole in control.evaluate(problem, controller).poles.tolist()],
    }


def _belief(belief: Belief) -> Report:
    model = belief.model and {key: np.asarray(value).tolist() for key, value in vars(belief.model).items()}
    return {"axis": belief.axis, "statement": belief.statement, "model": model}


def as_text(report: Report) -> str:
    size, classic = len(report["Gamma"]), report["lqg"]
    rows = [["", "this controller", "classic LQG"]]
    rows += [[label, f"{report[key]:.7g}", f"{classic[key]:.7g}" if classic else "-"] for key, label in _PARTS.items()]
    lines = [styled("Loss per step", "bold"), *_table(rows), ""]
    if not report["attained"] and report["rank"] == size:
        lines += ["Not attained: Cx ignores part of the state, and the best loss is only approached.", ""]
    elif not report["attained"]:
        lines += [
            f"Not attained: u uses {report['rank']} of {size} directions. A controller whose covariance is",
            "positive definite can only approach the best loss.",
            "",
        ]
    if report["naive"]:
        lines += ["A family of controllers has this loss. These are its two ends.", ""]
        lines += _controller_lines("Skeptical end", report) + _controller_lines("Naive end", report["naive"])
    else:
        lines += _controller_lines("Controller", report)
    status = styled("Converged", "green") if report["converged"] else styled("NOT CONVERGED", "red", "bold")
    residuals = ", ".join(f"{name} {value:.0e}" for name, value in report["residuals"].items())
    return "\n".join([*lines, f"{status}. Residuals: {residuals}"])


def _controller_lines(heading: str, end: Report) -> list[str]:
    lines = [styled(f"{heading}: u_t = Gamma u_{{t-1}} + Psi y_t", "bold")]
    lines += _matrix_lines("Gamma", end["Gamma"]) + _matrix_lines("Psi", end["Psi"])
    agent = end["agent"]
    if agent is None:
        return [*lines, "  Its phases and beliefs are beyond double precision.", ""]
    small = len(end["Gamma"]) <= _MAX_PRINTED_SIZE
    rows = [["phase", "attention", "explained", "direction of x" if small else ""]]
    for each in agent["directions"]:
        vector = " ".join(f"{round(entry, 3) + 0:6.3f}" for entry in each["vector"]) if small else ""
        rows.append([each["phase"], f"{each['attention']:.4f}", f"{each['explained']:.4f}", vector])
    lines += _table(rows)
    poles = np.array(agent["poles"])
    ringing = np.count_nonzero(np.abs(poles[:, 1]) > 1e-6)
    lines.append(f"  poles: largest modulus {np.hypot(*poles.T).max():.4f}, {ringing} of {len(poles)} complex")
    if agent["surprise"]:
        lines.append(f"  surprise: total variance {np.trace(agent['surprise']):.6g}")
    for belief in agent["beliefs"]:
        subject = "" if belief["axis"] is None or len(poles) == 2 else f" about x[{belief['axis']}]"
        lines.append(f"  belief{subject}: {belief['statement']}")
        lines += _model_lines(belief["model"]) if belief["model"] else []
    return [*lines, ""]


def _model_lines(model: Report) -> list[str]:
    names = ("A", "B", "Q", "R", "L")
    if len(model["A"]) == 1:
        return ["    " + ", ".join(f"{name} = {model[name][0][0]:.6g}" for name in names)]
    return ["  " + line for name in names for line in _matrix_lines(name, model[name])]


def _matrix_lines(name: str, matrix: list[list[float]]) -> list[str]:
    if len(matrix) > _MAX_PRINTED_SIZE:
        return [f"  {name:6}{len(matrix)} by {len(matrix)}; see --json"]
    diagonal = np.sqrt(np.abs(np.diag(matrix)))
    shown = np.where(np.abs(matrix) > 1e-11 * np.outer(diagonal, diagonal), matrix, 0)  # hide rounding errors
    return [
        f"  {name if index == 0 else '':6}" + "".join(f"{entry:13.6g}" for entry in row)
        for index, row in enumerate(shown)
    ]


def _table(rows: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    header, *body = ("  " + "   ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
    return [styled(header, "dim"), *body]
