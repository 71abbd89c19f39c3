from dataclasses import replace

import numpy as np
import pytest
import threadpoolctl
from control_cases import BEST_KNOWN, known, plain, scalar, solved
from hypothesis import given, settings
from hypothesis import strategies as st

from lemmata.base.errors import InputError
from lemmata.solvers import ControlProblem, solve_control
from lemmata.solvers.control import ConvergenceWarning, central_path, evaluate, loss_gradient, sweep
from lemmata.solvers.control.threads import one_thread

pytestmark = pytest.mark.filterwarnings("error")
magnitudes = st.floats(-2, 2).map(lambda power: 10**power)


@pytest.mark.parametrize("name", BEST_KNOWN)
def test_reaches_the_best_known_loss(name):
    solution, entry = solved(name), BEST_KNOWN[name]
    assert solution.loss == pytest.approx(entry["best_loss"], rel=1e-9)
    assert solution.attained is entry["attained"]
    assert solution.converged
    assert max(solution.residuals) < 1e-6
    assert evaluate(solution.problem, solution.controller).loss == pytest.approx(solution.loss, rel=1e-12)
    assert evaluate(solution.problem, (entry["Gamma"], entry["Psi"])).loss == pytest.approx(entry["best_loss"])


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.floats(-2, 2), st.sampled_from([1, -0.3, 4]), *[magnitudes] * 5)
def test_closed_form_and_central_path_agree(a, b, q, r, cx, cu, cn):
    problem = ControlProblem(a, b, q, r, cx, cu, cn)
    formula, general = solve_control(problem), solve_control(problem, closed_form=False)
    assert general.loss == pytest.approx(formula.loss, rel=1e-9)
    assert general.attained == formula.attained


def test_gradient_vanishes_at_an_optimum():
    solution = solved("6d-coupled-lossy")
    assert np.abs(loss_gradient(solution.problem, solution.controller)).max() < 1e-6


def test_independent_coordinates_add_up():
    rates = [1.5, 0.95, 0.3]
    expected = sum(solve_control(scalar(A=rate)).loss for rate in rates)
    assert solved("3d-volatile-nearstable-stable").loss == pytest.approx(expected, rel=1e-11)
    assert not solved("3d-volatile-nearstable-stable").Psi[2].any()


@pytest.mark.parametrize(("cn", "rank"), [(0.417, 1), (0.419, 0)])
def test_switches_off_at_the_right_price(cn, rank):
    assert solve_control(scalar(A=0.5, cn=cn)).rank == rank
    assert solve_control(plain(np.diag([0.5, 1.5]), cn)).rank == rank + 1


def test_everything_can_be_off():
    solution = solve_control(known("3d-coupled-lossy", A=0.3 * np.ones((3, 3)) / 3, cn=50))
    assert solution.rank == 0
    assert not np.any(solution.controller)


@pytest.mark.parametrize("name", ["1d-two-minima-unstable", "2d-coupled-lqg", "4d-coupled-partly-off"])
@pytest.mark.parametrize(("of_x", "of_u", "of_loss"), [(1e6, 1e6, 1), (1e-6, 1e6, 1e-6), (1e-6, 1, 1e6)])
def test_units_do_not_matter(name, of_x, of_u, of_loss):
    p, before = known(name), solved(name)
    alternating = (-1.0) ** np.arange(p.size)
    x, u = of_x**alternating, of_u ** alternating[::-1]
    after = solve_control(
        ControlProblem(
            p.A * np.outer(x, 1 / x),
            p.B * np.outer(x, 1 / u),
            p.Q * np.outer(x, x),
            p.R * np.outer(x, x),
            p.Cx / np.outer(x, x) * of_loss,
            p.Cu / np.outer(u, u) * of_loss,
            p.cn * of_loss,
        )
    )
    assert after.loss / of_loss == pytest.approx(before.loss, rel=1e-10)
    assert after.attained == before.attained
    np.testing.assert_allclose(after.Gamma * np.outer(1 / u, u), before.Gamma, atol=1e-6)
    np.testing.assert_allclose(after.Psi * np.outer(1 / u, x), before.Psi, atol=1e-6)


@pytest.mark.parametrize("A", [None, [[1, 0.5, 0], [2, 1, 0], [0.3, 0.2, 0]]], ids=["regular", "singular"])
def test_no_price_is_lqg_as_python_control_computes_it(A):
    import control

    p = known("3d-coupled-lossy", cn=0, **({"A": A} if A else {}))
    K, X, _ = control.dlqr(p.A, p.B, p.Cx, p.Cu)
    _, prior, _ = control.dlqe(p.A, np.eye(3), np.eye(3), p.Q, p.R)
    kalman = prior @ np.linalg.inv(prior + p.R)
    solution = solve_control(p)
    cost = np.trace(X @ p.Q) + np.trace(K.T @ (p.Cu + p.B.T @ X @ p.B) @ K @ (prior - kalman @ prior))
    assert solution.loss == pytest.approx(cost, rel=1e-11)
    np.testing.assert_allclose(solution.Psi, -K @ kalman, atol=1e-10)
    np.testing.assert_allclose(solution.Gamma @ K, K @ (np.eye(3) - kalman) @ (p.A - p.B @ K), atol=1e-10)
    assert solution.attained is (A is None)


@pytest.mark.parametrize("cn", [1e-9, 1e-3, 2])
def test_a_singular_plant_leaves_a_direction_off(cn):
    solution = solve_control(plain([[1.2, 0.6], [0.4, 0.2]], cn))
    assert (solution.rank, solution.attained, solution.converged) == (1, False, True)


@pytest.mark.parametrize("pole", [1, -1])
@pytest.mark.parametrize("angle", [0, 0.7])
def test_a_costless_pole_on_the_unit_circle_is_only_approached(pole, angle):
    costly = np.array([np.cos(angle), np.sin(angle)])
    solution = solve_control(plain(pole * np.eye(2), 0, Cx=np.outer(costly, costly)))
    assert solution.loss == pytest.approx(5**0.5, rel=1e-7)  # that of the costly direction alone
    assert (solution.attained, solution.converged) == (False, True)


@pytest.mark.parametrize(("effort", "loss"), [(0, (1 + 5**0.5) / 2), (1, 5**0.5)])
def test_an_action_that_costs_nothing_does_not_stop_convergence(effort, loss):
    solution = solve_control(plain(np.eye(2), 0, Cx=np.diag([1, 0]), Cu=np.diag([effort, 0])))
    assert solution.loss == pytest.approx(loss, rel=1e-12)
    assert (solution.attained, solution.converged) == (True, True)


def loss_by_kronecker_products(solution):
    p, Gamma, Psi, n = solution.problem, solution.Gamma, solution.Psi, solution.problem.size
    step = np.block([[p.A, p.B], [Psi @ p.A, Gamma + Psi @ p.B]])
    noise = np.block([[p.Q, p.Q @ Psi.T], [Psi @ p.Q, Psi @ (p.Q + p.R) @ Psi.T]])
    S = np.linalg.solve(np.eye(4 * n * n) - np.kron(step, step), noise.ravel()).reshape(2 * n, 2 * n)
    Sx, Su = S[:n, :n], S[n:, n:]
    posterior = Sx - S[:n, n:] @ np.linalg.pinv(Su, rcond=1e-11) @ S[n:, :n]
    ratio = np.linalg.det((Sx + p.R) @ Sx) / np.linalg.det(p.R @ posterior)
    return np.vdot(p.Cx, Sx) + np.vdot(p.Cu, Su) + p.cn * np.log2(ratio) / 2


AWKWARD = {
    "a direction at the level of rounding": (
        ControlProblem(
            [[0.5, 0], [0.5, 0]], np.eye(2), [[3, -2], [-2, 5]], [[9, 8], [8, 9]], [[1, 2], [2, 5]], 5 * np.eye(2), 5
        ),
        36.73245317,
    ),
    "dither": (  # the best controller without it has 196.46
        ControlProblem(
            A=[[0, 0.5, -0.5], [-1, 0, 0], [-1, 1, -1]],
            B=[[1, -1, -1], [0, 1, -1], [0, 0, 1]],
            Q=[[13, -10, 4], [-10, 10, -3], [4, -3, 3]],
            R=[[4, 5, -3], [5, 10, -5], [-3, -5, 6]],
            Cx=np.outer([1, -2, 2], [1, -2, 2]),
            Cu=np.zeros((3, 3)),
            cn=5,
        ),
        190.06290785,
    ),
    "dither at full rank": (
        ControlProblem(
            A=[[-1, 1, -0.5], [-0.5, 0.5, 1], [0.5, 0, -1]],
            B=[[1, 1, 0], [0, 1, 1], [0, 0, 1]],
            Q=[[13, 2, -2], [2, 4, -3], [-2, -3, 4]],
            R=[[5, -4, -4], [-4, 6, 6], [-4, 6, 9]],
            Cx=[[4, 4, -4], [4, 4, -4], [-4, -4, 4]],
            Cu=[[0, 0, 0], [0, 0, 0], [0, 0, 0]],
            cn=30,
        ),
        377.0118,
    ),
}


@pytest.mark.parametrize("name", AWKWARD)
def test_an_independent_solve_confirms_the_loss(name):
    problem, loss = AWKWARD[name]
    solution = solve_control(problem)
    assert solution.loss == pytest.approx(loss, rel=1e-8)
    assert loss_by_kronecker_products(solution) == pytest.approx(solution.loss, rel=1e-10)


def test_a_masked_entry_is_refused():
    with pytest.raises(InputError, match="`A` has a masked entry"):
        ControlProblem(np.ma.array([[1.0]], mask=True), 1, 1, 1, 1, 1, 1)


def test_a_costless_coordinate_is_still_remembered_faintly():
    # x[1] costs nothing and does not act on x[0], but its noise tells of x[0]'s.
    problem = plain(np.diag([1.2, 0.8]), 0, Cx=np.diag([1, 0]), R=[[1, 0.9], [0.9, 1]])
    solution = solve_control(problem)
    assert solution.converged
    assert not solution.attained
    assert solution.loss < solve_control(replace(problem, R=np.eye(2))).loss


def test_a_second_local_minimum_is_found():
    problem = ControlProblem(
        A=[[-0.986, 0.0149], [-0.377, -1.41]],
        B=[[0.867, -0.0376], [-0.665, 1.13]],
        Q=[[27.9, 0.00607], [0.00607, 0.00421]],
        R=[[17.4, 0.00641], [0.00641, 7.24e-05]],
        Cx=[[250.0, -1.85], [-1.85, 0.0175]],
        Cu=[[3.28, -0.0338], [-0.0338, 0.00309]],
        cn=5.88,
    )
    assert solve_control(problem).loss < 9766.2  # the untilted path ends at 9790.8


def test_sixteen_dimensions():
    rng = np.random.default_rng(0)
    turn, rates = np.linalg.qr(rng.normal(size=(16, 16)))[0], np.linspace(-1.4, 1.5, 16)
    parts = [solve_control(scalar(A=rate)) for rate in rates]
    solution = solve_control(plain(turn * rates @ turn.T, 5))
    assert solution.loss == pytest.approx(sum(part.loss for part in parts), rel=1e-10)
    assert solution.rank == sum(part.rank for part in parts)


def test_failure_to_converge_is_said(monkeypatch):
    follow = central_path.follow_central_path
    monkeypatch.setattr(central_path, "follow_central_path", lambda program, tilt, *_: follow(program, tilt, 9))
    with pytest.warns(ConvergenceWarning):
        solution = solve_control(known("3d-coupled-lossy"))
    assert not solution.converged
    assert solution.loss == evaluate(solution.problem, solution.controller).loss


def test_a_problem_beyond_double_precision_is_refused():
    with pytest.raises(InputError, match="double precision"):
        solve_control(scalar(A=1e40))


def test_statespace_in_and_out():
    import control

    p = known("2d-rotation-lossy")
    plant = control.ss(p.A, p.B, np.eye(2), 0, dt=0.1)
    costs = {"Q": p.Q, "R": p.R, "Cx": p.Cx, "Cu": p.Cu, "cn": p.cn}
    solution = solve_control(ControlProblem.from_statespace(plant, **costs))
    controller = solution.to_statespace()
    assert controller.dt == 0.1
    closed = control.feedback(plant, controller, sign=1)
    np.testing.assert_allclose(np.poly(closed.A), np.poly(solution.evaluation.poles).real, atol=1e-10)
    for wrong, field in [((np.eye(2), 0), "dt"), ((np.eye(2), p.B, 1), "D")]:
        with pytest.raises(InputError, match=f"`{field}`"):
            ControlProblem.from_statespace(control.ss(p.A, p.B, *wrong), **costs)


def test_sweeps_vary_a_field_or_an_entry():
    from joblib import parallel_config

    with parallel_config("threading", n_jobs=2):
        losses = [each.loss for each in sweep(scalar(), "cn", [0, 1, 5])]
    assert losses == pytest.approx([2.651451722, 4.227428337, 10.28333919])
    (coupled,) = sweep(known("2d-coupled-lqg"), "Q[0, 1]", [0.2])
    assert coupled.problem.Q[1, 0] == 0.2
    for parameter, value in [("Z", 1), ("A[1, 0]", 1), ("Q", -1)]:
        with pytest.raises(InputError):
            sweep(scalar(), parameter, [value])


def test_blas_threads_are_limited_only_while_solving():

    def counts():
        return {pool["num_threads"] for pool in threadpoolctl.threadpool_info() if pool["user_api"] == "blas"}

    with threadpoolctl.threadpool_limits(2):
        before = counts()
        with one_thread(), one_thread():
            assert counts() <= {1}
        assert counts() == before
