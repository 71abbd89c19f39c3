"""Plants with any inputs, sensors and noise. Reference losses come from python-control or from the formula."""

import json
import runpy
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from control_cases import known, scalar, solved

from lemmata.base.errors import InputError
from lemmata.cli.main import main
from lemmata.solvers import ControlProblem, control, solve_control
from lemmata.solvers.control import central_path, descent, evaluate, search

pytestmark = pytest.mark.filterwarnings("error")


def fields(A, B, C=None, cn=0, **changes):
    n, outputs = len(A), len(A if C is None else C)
    sizes = {"Q": n, "R": outputs, "Cx": n, "Cu": len(B[0])}
    given = {name: np.eye(size) for name, size in sizes.items()} | {"A": A, "B": B, "C": C, "cn": cn} | changes
    return {name: np.asarray(value).tolist() for name, value in given.items() if value is not None}


def plant(*arguments, **changes):
    return ControlProblem(**fields(*arguments, **changes))


MASS, PUSH = [[1, 0.1], [0, 1]], [[0.005], [0.1]]
PLANTS = {
    "double integrator": (fields(MASS, PUSH), 38.3129313),
    "position alone": (fields(MASS, PUSH, [[1, 0]]), 73.7038877),
    "Laub": (fields([[4, 3], [-4.5, -3.5]], [[1], [-1]], Cx=[[9, 6], [6, 4]]), 27.6539412),
    "noisy force": (fields(MASS, np.eye(2), Q=np.outer(PUSH, PUSH)), 0.197291773),
}


@cache
def priced(name, cn):
    return solve_control(ControlProblem(**PLANTS[name][0] | {"cn": cn}))


def loss_by_kronecker_products(p, alpha, beta, L):
    n, seen = p.size, beta @ p.C
    step, entry = np.block([[p.A, p.B @ L], [seen @ p.A, alpha + seen @ p.B @ L]]), np.vstack([np.eye(n), seen])
    noise = entry @ p.Q @ entry.T
    noise[n:, n:] += beta @ p.R @ beta.T
    S = np.linalg.solve(np.eye(4 * n * n) - np.kron(step, step), noise.ravel()).reshape(2 * n, 2 * n)
    Sx, Se = S[:n, :n], S[n:, n:]
    posterior = Sx - S[:n, n:] @ np.linalg.pinv(Se, rcond=1e-11) @ S[n:, :n]
    ratio = np.linalg.det(p.C @ Sx @ p.C.T + p.R) * np.linalg.det(Sx) / np.linalg.det(p.R) / np.linalg.det(posterior)
    return np.vdot(p.Cx, Sx) + np.vdot(p.Cu, L @ Se @ L.T) + p.cn * np.log2(ratio) / 2


def run(tmp_path, given, *options):
    (tmp_path / "p.json").write_text(json.dumps(given, indent=0))
    return CliRunner().invoke(main, ["control", str(tmp_path / "p.json"), *options], catch_exceptions=False)


@pytest.mark.parametrize("name", PLANTS)
def test_no_price_is_classic_lqg(tmp_path, name):
    given, loss = PLANTS[name]
    result = run(tmp_path, given, "--json")
    report = json.loads(result.stdout)
    assert (result.exit_code, report["attained"]) == (0, True)
    assert report["loss"] == pytest.approx(loss, rel=1e-8)
    gains = [np.array(report[key]) for key in ("alpha", "beta", "L")]
    assert loss_by_kronecker_products(ControlProblem(**given), *gains) == pytest.approx(loss, rel=1e-8)
    assert (report["Gamma"] is None) == (report["Psi"] is None) == (name != "noisy force")
    assert {each["phase"] for each in report["agent"]["directions"]} == {"optimal"}


@pytest.mark.parametrize(
    ("name", "loss", "rank"),
    [("double integrator", 61.9590136, 1), ("position alone", 101.206928, 2), ("Laub", 48.608046, 1)],
)
def test_a_price_gives_a_stationary_controller_with_that_loss(name, loss, rank):
    best = priced(name, 5)
    assert (best.loss, best.rank, best.converged) == (pytest.approx(loss, rel=1e-5), rank, True)
    assert loss_by_kronecker_products(best.problem, *best.compensator) == pytest.approx(best.loss, rel=1e-9)
    assert max(np.abs(part).max() for part in control.loss_gradient(best.problem, best.controller)) < 1e-2
    assert best.loss < evaluate(best.problem, control.classic_lqg(best.problem)).loss
    assert (best.Gamma is None) == (rank == 2)
    if best.Gamma is not None:
        assert evaluate(best.problem, (best.Gamma, best.Psi)).loss == pytest.approx(best.loss, rel=1e-10)


@pytest.mark.parametrize("name", ["1d-two-minima-unstable", "2d-coupled-lqg", "4d-coupled-partly-off"])
def test_a_square_plant_has_an_estimate_too(name):
    best = solved(name)
    assert loss_by_kronecker_products(best.problem, best.alpha, best.beta, best.L) == pytest.approx(best.loss)
    np.testing.assert_allclose(best.L @ best.beta, best.Psi, atol=1e-10)


def test_mixing_the_sensors_of_a_square_plant_changes_nothing():
    square, mix = solved("2d-rotation-lossy"), np.array([[2, 1], [0, -3.0]])
    mixed = solve_control(replace(square.problem, C=mix, R=mix @ square.problem.R @ mix.T))
    assert mixed.loss == pytest.approx(square.loss, rel=1e-10)
    np.testing.assert_allclose(mixed.Gamma, square.Gamma, atol=1e-6)
    phases = [[each.phase for each in control.directions(s.problem, s.controller)] for s in (square, mixed)]
    assert phases[0] == phases[1]
    assert np.array_equal(solve_control(known("2d-rotation-lossy", C=np.eye(2))).Gamma, square.Gamma)


def test_units_do_not_matter():
    before, x, u, y = priced("position alone", 5), np.array([1e6, 1e-5]), 1e-4, 1e7
    p, xx = before.problem, np.outer(x, x)
    A, B, C = p.A * np.outer(x, 1 / x), p.B * x[:, None] / u, p.C * y / x
    after = solve_control(ControlProblem(A, B, p.Q * xx, p.R * y * y, p.Cx / xx, p.Cu / u / u, p.cn, C=C))
    assert after.loss == pytest.approx(before.loss, rel=1e-9)


@pytest.mark.parametrize(
    ("problem", "extra"),
    [
        (plant(np.diag([1.1, 0.5]), [[1], [0]], [[1, 0]], cn=1), 4 / 3),  # a stable mode, neither moved nor seen
        (plant(np.diag([1.1, 0.5]), np.eye(2), Q=np.diag([1, 0]), cn=1), 0),  # one that is best left still
        (plant([[1.1]], [[1, 0]], Cu=np.diag([1, 0]), cn=1), 0),  # an input that does nothing and is free
    ],
)
def test_idle_parts_leave_the_rest_as_it_was(problem, extra):
    best = solve_control(problem)
    assert (best.loss, best.rank) == (pytest.approx(solve_control(scalar(cn=1)).loss + extra, rel=1e-8), 1)


def test_a_state_that_is_white_noise():
    assert solve_control(plant([[1.1, 1], [0, 0]], [[1], [0]], cn=1)).loss == pytest.approx(7.22880884)


def test_a_pole_on_the_unit_circle_without_noise_is_only_approached():
    best = solve_control(plant(MASS, PUSH, Q=np.diag([1, 0])))
    assert (best.attained, best.converged) == (False, True)


def test_an_exact_estimate_has_infinitely_many_bits(tmp_path):
    delayed = fields([[1.1, 1], [0, 0]], [[0], [1]], Q=np.diag([1, 0]))
    assert json.loads(run(tmp_path, delayed, "--json").stdout)["action_bits"] is None
    assert "infinite" in run(tmp_path, delayed).stdout


SHORT_OF_NOISE = fields([[0.9, 0.5, 0], [-0.5, 0.8, 0.3], [0, 0, 0.7]], [[0], [1], [1]], [[1, 0, 0]], cn=20)


def test_too_few_sensors_are_met_by_a_search(tmp_path, monkeypatch):
    monkeypatch.setattr(search, "_STARTS", 6)
    result = run(tmp_path, SHORT_OF_NOISE, "--json")
    report, problem = json.loads(result.stdout), ControlProblem(**SHORT_OF_NOISE)
    gains = [np.array(report[key]) for key in ("alpha", "beta", "L")]
    assert result.exit_code == 0
    assert report["relaxed_loss"] < report["loss"] == pytest.approx(63.4387622)  # multi-start BFGS: 63.4417
    assert loss_by_kronecker_products(problem, *gains) == pytest.approx(report["loss"], rel=1e-8)
    assert "phases do not apply" in report["agent"]["note"]


@pytest.mark.parametrize(("index", "loss", "rank"), [(19, 81.70906152, 0), (79, 192257.3154, 6)])
def test_awkward_plants_of_the_benchmark(monkeypatch, index, loss, rank):
    # The first has faint directions that tie with none at all. The second's path ends above classic LQG.
    monkeypatch.setattr(search, "_STARTS", 4)
    monkeypatch.setattr(central_path, "_MAX_BLOCKS", 1)
    random_plant = runpy.run_path(Path(__file__).parents[3] / "benchmarks" / "control_peers.py")["random_plant"]
    best = solve_control(ControlProblem(**random_plant(np.random.default_rng([0, index]), 6)))
    assert (best.loss, best.rank) == (pytest.approx(loss, rel=1e-8), rank)


def test_both_gradients_match_finite_differences():
    problem, rng = ControlProblem(**SHORT_OF_NOISE), np.random.default_rng(0)
    point = control.classic_lqg(problem)
    slope, changes = control.loss_gradient(problem, point), [1e-7 * rng.normal(size=each.shape) for each in point]
    up, down = (evaluate(problem, [a + s * b for a, b in zip(point, changes, strict=True)]).loss for s in (1, -1))
    assert sum(map(np.vdot, slope, changes)) == pytest.approx((up - down) / 2, rel=1e-4)
    batch = descent.Landscape(problem, np.eye(3)).measure(descent.Gains(np.hstack(point[:2])[None], point.L[None]))
    assert batch.loss[0] == pytest.approx(evaluate(problem, point).loss)
    np.testing.assert_allclose(batch.slope.K[0], np.hstack(slope[:2]), rtol=1e-4)
    np.testing.assert_allclose(batch.slope.U[0], slope.L, rtol=1e-4)


@pytest.mark.parametrize("C", [[[1, 0]], [[1, 1], [0, 2]], [[1, 0], [0, 1], [1, 1]]])
def test_the_family_keeps_the_covariance(C):
    problem = plant(MASS, PUSH, C, cn=1)
    careless = control.classic_lqg(replace(problem, R=9 * problem.R))
    family, before = control.equivalent_family(problem, careless), evaluate(problem, careless)
    assert family.size == len(C)
    turn = np.linalg.qr(np.random.default_rng(0).normal(size=(len(C), len(C))))[0]
    for member in (family.skeptical, family.naive, family.member(turn)):
        np.testing.assert_allclose(evaluate(problem, member).covariance, before.covariance, rtol=1e-7)
        assert evaluate(problem, member).loss == pytest.approx(before.loss)
    assert np.trace(family.skeptical.beta @ problem.C) < np.trace(family.naive.beta @ problem.C)


def test_simulation_and_surprise():
    best = priced("position alone", 0)
    path = control.simulate(best.problem, best.controller, 30_000)
    assert np.mean(np.sum(path.x**2, axis=1) + path.u[:, 0] ** 2) == pytest.approx(best.loss, rel=0.08)
    # A Kalman filter's innovation has the variance r / (1 - C K).
    assert control.surprise(best.problem, best.controller)[0, 0] == pytest.approx(1 / (1 - best.beta[0, 0]))


def test_sweeps_reach_entries_of_any_shape():
    problem = priced("position alone", 0).problem
    (changed,) = control.sweep(problem, "C[0, 1]", [0.5])
    assert changed.problem.C.tolist() == [[1, 0.5]]
    with pytest.raises(InputError, match=r"last entry is B\[1, 0\]"):
        control.sweep(problem, "B[0, 1]", [1])


def test_statespace_in_and_out():
    import control as peer

    system = peer.c2d(peer.ss([[0, 1], [2, 0]], [[0], [1]], [[1, 0]], 0), 0.1)
    problem = ControlProblem.from_statespace(system, Q=np.eye(2), R=1, Cx=np.eye(2), Cu=1, cn=0)
    best = solve_control(problem)
    np.testing.assert_allclose(best.L, -peer.dlqr(system, np.eye(2), 1)[0])
    controller = best.to_statespace()
    assert (controller.ninputs, controller.noutputs, controller.dt) == (1, 1, 0.1)
    closed = peer.feedback(system, controller, sign=1)
    np.testing.assert_allclose(np.poly(closed.A), np.poly(best.evaluation.poles).real, atol=1e-10)


TURN = np.linalg.qr(np.random.default_rng(0).normal(size=(3, 3)))[0]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (
            fields(np.diag([0.5, 1.2]), [[1], [0]]),
            "`B` cannot move the mode with eigenvalue 1.2 (modulus 1.2) in x[1],",
        ),
        (fields(MASS, PUSH, [[0, 1]]), "`C` cannot observe the mode with eigenvalue 1 (modulus 1) in x[0],"),
        (fields(1.1 * np.eye(2), [[1], [1]]), "eigenvalue 1.1 (modulus 1.1) in x[0], x[1],"),
        (fields(TURN @ [[0, -1, 0], [1, 0, 0], [0, 0, 2]] @ TURN.T, TURN[:, 2:]), "eigenvalue 0 +/- 1i (modulus 1)"),
    ],
)
def test_a_hidden_unstable_mode_is_named(tmp_path, given, message):
    result = run(tmp_path, given, "--json")
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


def test_a_hidden_mode_is_found_at_the_end_of_a_long_chain():
    rng = np.random.default_rng(0)
    A, B = rng.normal(size=(30, 30)) / 6, rng.normal(size=(30, 1))
    A[-1], B[-1] = 1.7 * np.eye(30)[-1], 0
    turn = np.linalg.qr(rng.normal(size=(30, 30)))[0]
    with pytest.raises(InputError, match="eigenvalue 1.7 "):
        plant(turn @ A @ turn.T, turn @ B)


def test_a_flat_list_is_one_input_or_one_sensor():
    problem = ControlProblem(MASS, [0.005, 0.1], np.eye(2), 1, np.eye(2), 1, 0, C=np.array([1, 0]))
    assert (problem.B.shape, problem.C.shape) == ((2, 1), (1, 2))


def test_replacing_every_matrix_also_resizes_the_default_sensor():
    assert replace(scalar(), **fields(MASS, PUSH)).C.shape == (2, 2)
