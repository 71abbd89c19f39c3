import json
from pathlib import Path

import pytest
from click.testing import CliRunner
from control_cases import BEST_KNOWN, UNIT

from lemmata.cli.main import main
from lemmata.solvers.control import central_path, evaluate, load_problem

EXAMPLES = Path(__file__).parents[2] / "examples"


def run(*arguments):
    return CliRunner().invoke(main, ["control", *map(str, arguments)], catch_exceptions=False)


@pytest.mark.parametrize(
    ("example", "name"),
    [
        ("hover.toml", "1d-two-minima-unstable"),
        ("spiral.toml", "2d-rotation-lossy"),
        ("three-directions.json", "3d-volatile-nearstable-stable"),
    ],
)
def test_json_holds_the_loss_of_exactly_its_gains(example, name):
    result = run(EXAMPLES / example, "--json")
    report, problem = json.loads(result.stdout), load_problem(EXAMPLES / example)
    assert (result.exit_code, result.stderr) == (0, "")
    assert report["loss"] == pytest.approx(BEST_KNOWN[name]["best_loss"])
    assert report["attained"] is BEST_KNOWN[name]["attained"]
    for end in (report, report["naive"]):
        assert evaluate(problem, (end["Gamma"], end["Psi"])).loss == pytest.approx(report["loss"], rel=1e-11)
    assert report["lqg"]["loss"] > report["loss"]


def test_text_has_the_loss_phases_and_beliefs():
    text = run(EXAMPLES / "three-directions.json").stdout
    for part in ("28.0414", "classic LQG", "2 of 3 directions", "custom-fit", "A = 1.5, B = 1, Q = 1, R = 1"):
        assert part in text


@pytest.mark.parametrize("changes", [{"A": 0}, {"A": 0, "cn": 0}, {"Cx": 0}, {"Cu": 0}, {"A": 0.5, "Cx": 0, "cn": 0}])
def test_degenerate_problems_are_reported(tmp_path, changes):
    (tmp_path / "p.json").write_text(json.dumps(UNIT | changes))
    result = run(tmp_path / "p.json")
    assert result.exit_code == 0
    assert "Converged" in result.stdout


def test_bad_input_exits_2_and_names_the_field(tmp_path):
    (tmp_path / "p.json").write_text(json.dumps(UNIT | {"B": 0}))
    result = run(tmp_path / "p.json", "--json")
    assert (result.exit_code, result.stdout) == (2, "")
    assert "`B` cannot move the mode with eigenvalue 1.1" in result.stderr
    assert run(tmp_path / "absent.toml").exit_code == 2
    assert run(EXAMPLES / "hover.toml", "--plot", tmp_path / "p.json").exit_code == 2


def test_no_convergence_exits_3(monkeypatch):
    follow = central_path.follow_central_path
    monkeypatch.setattr(central_path, "follow_central_path", lambda program, tilt, *_: follow(program, tilt, 7))
    result = run(EXAMPLES / "spiral.toml", "--json")
    assert result.exit_code == 3
    assert json.loads(result.stdout)["converged"] is False
    assert "not converged" in result.stderr


def test_plot_shows_bits_traded_for_task_cost(tmp_path):
    from lemmata.cli.control_plot import trade_off
    from lemmata.solvers import solve_control

    assert run(EXAMPLES / "hover.toml", "--plot", tmp_path / "t.svg").exit_code == 0
    assert "<svg" in (tmp_path / "t.svg").read_text()
    curve = [each.evaluation for each in trade_off(solve_control(load_problem(EXAMPLES / "hover.toml")))]
    assert len(curve) == 25
    assert all(a.bits > b.bits and a.task_cost < b.task_cost for a, b in zip(curve, curve[1:], strict=False))


def test_a_loss_only_approached_at_full_rank_is_explained(tmp_path):
    eye = [[1, 0], [0, 1]]
    problem = dict.fromkeys(["A", "B", "Q", "R", "Cu"], eye) | {"Cx": [[1, 0], [0, 0]], "cn": 0}
    (tmp_path / "p.json").write_text(json.dumps(problem))
    result = run(tmp_path / "p.json")
    assert result.exit_code == 0
    assert "Not attained: Cx ignores part of the state" in result.stdout
