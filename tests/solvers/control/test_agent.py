import numpy as np
import pytest
from control_cases import known, plain, scalar, solved

from lemmata.base.errors import InputError
from lemmata.solvers import control, solve_control
from lemmata.solvers.control.linear import kalman_filter


def ends(problem):
    family = control.equivalent_family(problem, solve_control(problem).controller)
    return family.skeptical, family.naive


def controller_of(model):
    """The controller that an agent with this model would build."""
    gain = kalman_filter(model.A, model.Q + 1e-14 * np.eye(len(model.A)), model.R).gain
    keep = (np.eye(len(gain)) - gain) @ (model.A + model.B @ model.L)
    return model.L @ keep @ np.linalg.inv(model.L), model.L @ gain


@pytest.mark.parametrize(
    ("changes", "end", "phase"),
    [
        ({"cn": 1}, 0, "optimal"),
        ({}, 0, "custom-fit"),
        ({"A": 1.5, "R": 0.01, "Cu": 10}, 1, "reactive"),
        ({"A": 0.5, "cn": 3}, 0, "off"),
    ],
)
def test_phases_in_one_dimension(changes, end, phase):
    (direction,) = control.directions(scalar(**changes), ends(scalar(**changes))[end])
    assert direction.phase == phase


def test_directions_turn_with_the_plant():
    turn = np.linalg.qr(np.random.default_rng(0).normal(size=(3, 3)))[0]
    problem = plain(turn * [1.5, 0.95, 0.3] @ turn.T, 5)
    found = control.directions(problem, ends(problem)[0])
    assert [direction.phase for direction in found] == ["optimal", "custom-fit", "off"]
    np.testing.assert_allclose(np.abs([each.vector for each in found] @ turn), np.eye(3), atol=1e-6)


@pytest.mark.parametrize(
    ("problem", "end", "unbiased", "true_input"),
    [
        (scalar(), 0, True, True),
        (scalar(A=-1.05, B=-0.5, Q=2, R=0.5, Cu=0.2, cn=12), 1, True, True),
        (scalar(A=1.5, R=0.01, Cu=10), 1, False, True),
        (scalar(A=0.95), 0, True, False),
        (known("2d-rotation-lossy"), 1, True, True),
    ],
)
def test_a_recovered_model_rebuilds_the_controller(problem, end, unbiased, true_input):
    controller = ends(problem)[end]
    (belief,) = control.beliefs(problem, controller)
    assert (belief.model.unbiased, belief.model.true_input) == (unbiased, true_input)
    np.testing.assert_allclose(controller_of(belief.model), controller, atol=1e-7)


def test_an_optimal_filter_believes_the_truth():
    problem = known("3d-coupled-lossy", cn=0.1)
    (belief,) = control.beliefs(problem, solve_control(problem).controller)
    for name in "AQR":
        np.testing.assert_allclose(getattr(belief.model, name), getattr(problem, name), atol=1e-7)


@pytest.mark.parametrize("name", ["1d-off-stable", "4d-coupled-partly-off", "6d-coupled-lossy"])
def test_where_there_is_no_model_that_is_said(name):
    (belief,) = control.beliefs(known(name), solved(name).controller)
    assert belief.model is None
    assert "no" in belief.statement


def test_a_coupled_member_on_an_uncoupled_plant_is_not_split_by_axis():
    problem = plain(np.diag([1.1, 1.05]), 6)
    family = control.equivalent_family(problem, ends(problem)[0])
    assert [belief.axis for belief in control.beliefs(problem, family.naive)] == [0, 1]
    assert [belief.axis for belief in control.beliefs(problem, family.member([[0, 1], [1, 0]]))] == [None]


def test_surprise_is_the_variance_of_the_prediction_error():
    problem = scalar(B=2)
    for controller in ends(problem):
        model = control.beliefs(problem, controller)[0].model
        run = control.simulate(problem, controller, 30_000)
        errors = run.y[1:] - (model.A + model.B * model.L) * run.u[:-1] / model.L
        assert control.surprise(problem, controller)[0, 0] == pytest.approx(errors.var(), rel=0.03)


def test_spikes_track_the_filter_and_match_the_mended_count():
    solution = solved("1d-two-minima-unstable")
    run = control.simulate_spiking(solution.problem, solution.controller, 1500, neurons=500)
    assert 0 < np.std(run.decoded - run.exact) < 0.1 * np.std(run.exact)
    assert run.precision.mean() == pytest.approx(1 / run.variance, rel=0.01)
    assert run.spikes.mean() == pytest.approx(control.minimum_offset(run.intended, run.variance).mean(), rel=0.005)
    explained = solution.evaluation.covariance[0, 0] - run.variance
    assert run.spikes.mean() == pytest.approx((8 + explained) / (4 * run.variance), rel=0.02)


@pytest.mark.parametrize("estimate", [0, 1.7, -4, 9])
def test_minimum_offset_is_the_depth_of_the_lowest_rate(estimate):
    angles = np.linspace(0, np.pi, 20_001)
    lowest = np.min(2 * np.cos(2 * angles) + 2 * estimate * np.cos(angles)) / 0.5
    assert control.minimum_offset(estimate, 0.5) == pytest.approx(-lowest)


@pytest.mark.parametrize(("name", "neurons"), [("1d-off-stable", 100), ("2d-coupled-lqg", 100), ("1d-lqg-unstable", 4)])
def test_spiking_refuses_what_it_cannot_encode(name, neurons):
    with pytest.raises(InputError):
        control.simulate_spiking(known(name), solved(name).controller, 10, neurons=neurons)
