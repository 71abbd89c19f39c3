"""What `lemmata control` says about a solution: one JSON object, and the same as text."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ..base.errors import InputError
from ..base.terminal import styled
from ..solvers import control
from ..solvers.control import Belief, ControlProblem, ControlSolution, Evaluation
from ..solvers.control.loop import as_action_form, as_compensator
from ..solvers.control.problem import AnyController

Report = dict[str, Any]

_MAX_PRINTED_SIZE = 8
_PARTS = {
    "state_cost": "state cost",
    "action_cost": "action cost",
    "information_cost": "information cost",
    "loss": "loss",
    "observation_bits": "I(x; y), bits",
    "action_bits": "I(x; {memory}), bits",
}
_LAWS = {
    "u": ("u_t = Gamma u_{t-1} + Psi y_t", ("Gamma", "Psi")),
    "e": ("e_t = alpha e_{t-1} + beta y_t, u_t = L e_t", ("alpha", "beta", "L")),
}
_NUMERICAL_FAILURES = (InputError, ArithmeticError, np.linalg.LinAlgError)


def as_object(solution: ControlSolution) -> Report:
    """The solution, with null for a side result that is absent or beyond double precision."""
    problem = solution.problem
    report: Report = {
        **_parts(problem, solution.evaluation),
        **_gains(problem, solution.controller, solution.evaluation),
        "memory": "u" if problem.is_square else "e",
        "relaxed_loss": solution.relaxed_loss,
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
    """JSON has no infinity, so the bits of an estimate that gives part of x exactly are null."""
    information_cost = problem.cn and problem.cn * found.bits
    parts = {key: information_cost if key == "information_cost" else getattr(found, key) for key in _PARTS}
    return {key: part if part < np.inf else None for key, part in parts.items()}


def _gains(problem: ControlProblem, controller: AnyController, found: Evaluation) -> Report:
    acting, estimating = as_action_form(problem, controller, found.memory), as_compensator(controller, found.memory)
    matrices = estimating._asdict() | (acting._asdict() if acting else {})
    return {"Gamma": None, "Psi": None} | {name: (matrix + 0.0).tolist() for name, matrix in matrices.items()}


def _classic(problem: ControlProblem) -> Report:
    controller = control.classic_lqg(problem)
    found = control.evaluate(problem, controller)
    return _parts(problem, found) | _gains(problem, controller, found)


def _naive(problem: ControlProblem, controller: AnyController) -> Report | None:
    family = control.equivalent_family(problem, controller)
    if not family.lossy_directions:
        return None
    return _gains(problem, family.naive, control.evaluate(problem, family.naive)) | {
        "agent": _agent(problem, family.naive)
    }


def _agent(problem: ControlProblem, controller: AnyController) -> Report:
    surprise, directions, note = control.surprise(problem, controller), None, None
    try:
        directions = [
            each._asdict() | {"vector": each.vector.tolist()} for each in control.directions(problem, controller)
        ]
    except InputError as reason:
        note = str(reason)
    return {
        "directions": directions,
        "note": note,
        "beliefs": [_belief(belief) for belief in control.beliefs(problem, controller)],
        "surprise": None if surprise is None else surprise.tolist(),
        "poles": [[pole.real, pole.imag] for pole in control.evaluate(problem, controller).poles.tolist()],
    }


def _belief(belief: Belief) -> Report:
    model = belief.model and {key: np.asarray(value).tolist() for key, value in vars(belief.model).items()}
    return {"axis": belief.axis, "statement": belief.statement, "model": model}


def as_text(report: Report) -> str:
    size, classic, memory = len(report["alpha"]), report["lqg"], report["memory"]
    rows = [["", "this controller", "classic LQG"]]
    for key, label in _PARTS.items():
        rows.append([label.format(memory=memory), _figure(report[key]), _figure(classic[key]) if classic else "-"])
    lines = [styled("Loss per step", "bold"), *_table(rows), ""]
    if memory == "e" and report["rank"] < size:
        lines += [f"The estimate uses {report['rank']} of {size} directions. The others are switched off.", ""]
    if report["relaxed_loss"]:
        lines += [
            "With so few sensors this is the best that a search found. A memory that could add noise of its",
            f"own would reach {report['relaxed_loss']:.7g}.",
            "",
        ]
    if not report["attained"] and memory == "e":
        lines += ["Not attained: a mode has no cost or no noise, and the best loss is only approached.", ""]
    elif not report["attained"] and report["rank"] == size:
        lines += ["Not attained: Cx ignores part of the state, and the best loss is only approached.", ""]
    elif not report["attained"]:
        lines += [
            f"Not attained: u uses {report['rank']} of {size} directions. A controller whose covariance is",
            "positive definite can only approach the best loss.",
            "",
        ]
    if report["naive"]:
        lines += ["A family of controllers has this loss. These are its two ends.", ""]
        lines += _controller_lines("Skeptical end", report, memory)
        lines += _controller_lines("Naive end", report["naive"], memory)
    else:
        lines += _controller_lines("Controller", report, memory)
    status = styled("Converged", "green") if report["converged"] else styled("NOT CONVERGED", "red", "bold")
    residuals = ", ".join(f"{name} {value:.0e}" for name, value in report["residuals"].items())
    return "\n".join([*lines, f"{status}. Residuals: {residuals}"])


def _figure(part: float | None) -> str:
    return "infinite" if part is None else f"{part:.7g}"


def _controller_lines(heading: str, end: Report, memory: str) -> list[str]:
    law, names = _LAWS[memory]
    lines = [styled(f"{heading}: {law}", "bold"), *(line for name in names for line in _matrix_lines(name, end[name]))]
    agent = end["agent"]
    if agent is None:
        return [*lines, "  Its phases and beliefs are beyond double precision.", ""]
    lines += [f"  {agent['note']}"] if agent["note"] else _phase_lines(agent["directions"])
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


def _phase_lines(directions: list[Report]) -> list[str]:
    small = len(directions) <= _MAX_PRINTED_SIZE
    rows = [["phase", "attention", "explained", "direction of x" if small else ""]]
    for each in directions:
        vector = " ".join(f"{round(entry, 3) + 0:6.3f}" for entry in each["vector"]) if small else ""
        rows.append([each["phase"], f"{each['attention']:.4f}", f"{each['explained']:.4f}", vector])
    return _table(rows)


def _model_lines(model: Report) -> list[str]:
    names = ("A", "B", "Q", "R", "L")
    if len(model["A"]) == 1:
        return ["    " + ", ".join(f"{name} = {model[name][0][0]:.6g}" for name in names)]
    return ["  " + line for name in names for line in _matrix_lines(name, model[name])]


def _matrix_lines(name: str, matrix: list[list[float]]) -> list[str]:
    height, width = np.shape(matrix)
    if max(height, width) > _MAX_PRINTED_SIZE:
        return [f"  {name:6}{height} by {width}; see --json"]
    shown = np.array(matrix)
    if height == width:  # hide rounding errors
        diagonal = np.sqrt(np.abs(np.diag(shown)))
        shown = np.where(np.abs(shown) > 1e-11 * np.outer(diagonal, diagonal), shown, 0)
    return [
        f"  {name if index == 0 else '':6}" + "".join(f"{entry:13.6g}" for entry in row)
        for index, row in enumerate(shown)
    ]


def _table(rows: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    header, *body = ("  " + "   ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
    return [styled(header, "dim"), *body]
