import numpy as np
import pytest
from control_cases import known, scalar, solved
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import ortho_group

from lemmata.base.errors import InputError
from lemmata.solvers import control
from lemmata.solvers.control import UnstableError, evaluate
from lemmata.solvers.control.linear import lyapunov, regulator


def test_information_ignores_the_scale_of_u():
    problem = scalar(A=0.5, cn=3)
    assert evaluate(problem, (0, 0)).loss == pytest.approx(3.16692, abs=1e-5)
    assert evaluate(problem, (0, 1e-9)).loss == pytest.approx(5.00051, abs=1e-5)


def test_a_very_sharp_sensor_loses_no_digits():
    # u = -a y leaves x = w - a v, and u reveals x up to the sensor's noise.
    found = evaluate(scalar(R=1e-18), (0, -1.1))
    assert found.action_bits == pytest.approx(np.log2(1e18) / 2, rel=1e-7)


def test_an_unstable_loop_has_no_loss():
    assert control.is_stable(scalar(), (0.3, -0.6))
    assert not control.is_stable(scalar(), (0, 0))
    with pytest.raises(UnstableError):
        evaluate(scalar(), (0, 0))
    with pytest.raises(UnstableError):
        lyapunov(np.array([[2.0]]), np.eye(1))


@pytest.mark.parametrize(("b", "cu"), [(1e-10, 1), (1e-12, 1), (1, 1e16)])
def test_riccati_cases_that_scipy_gets_wrong(b, cu):
    found = regulator(*(np.array([[value]], dtype=float) for value in (2, b, 1, cu)))
    assert found.value[0, 0] == pytest.approx(3 * cu / b**2, rel=1e-10)


def test_gradient_matches_finite_differences():
    problem, rng = known("3d-coupled-lossy"), np.random.default_rng(0)
    point = np.array(control.classic_lqg(problem)) + 0.05 * rng.normal(size=(2, 3, 3))
    for change in 1e-6 * rng.normal(size=(4, 2, 3, 3)):
        difference = (evaluate(problem, point + change).loss - evaluate(problem, point - change).loss) / 2
        assert np.vdot(control.loss_gradient(problem, point), change) == pytest.approx(difference, rel=1e-5)


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.sampled_from(["3d-coupled-lossy", "4d-coupled-partly-off", "6d-coupled-lossy"]), st.integers(0, 999))
def test_every_member_of_the_family_has_the_same_covariance(name, seed):
    solution = solved(name)
    problem, family = solution.problem, control.equivalent_family(solution.problem, solution.controller)
    member = family.member(ortho_group.rvs(family.size, random_state=seed))
    found = evaluate(problem, member)
    np.testing.assert_allclose(found.covariance, solution.evaluation.covariance, atol=1e-9)
    assert found.loss == pytest.approx(solution.loss, rel=1e-11)

    def attention(controller):
        return sum(direction.attention for direction in control.directions(problem, controller))

    assert attention(family.skeptical) - 1e-9 < attention(member) < attention(family.naive) + 1e-9


def test_the_mirror_of_a_controller_that_is_not_optimal():
    family = control.equivalent_family(scalar(), (0.3, -0.6))
    assert family.skeptical.Gamma[0, 0] == pytest.approx(0.3)
    assert family.naive.Gamma[0, 0] == pytest.approx(-0.243874, abs=1e-6)
    for wrong in (2, np.eye(2), float("nan")):
        with pytest.raises(InputError, match="Theta"):
            family.member(wrong)


def test_classic_lqg_has_no_other_member():
    solution = solved("2d-coupled-lqg")
    family = control.equivalent_family(solution.problem, solution.controller)
    assert family.lossy_directions == 0
    np.testing.assert_allclose(family.naive, solution.controller, atol=1e-12)


def test_simulation_agrees_with_the_covariance_and_is_seeded():
    solution = solved("4d-coupled-partly-off")
    run = control.simulate(solution.problem, solution.controller, 40_000, seed=1)
    expected = solution.evaluation.covariance
    spread = np.sqrt(np.diag(expected))
    assert np.abs((np.cov(np.hstack([run.x, run.u]).T) - expected) / np.outer(spread, spread)).max() < 0.04
    first, again, other = (control.simulate(solution.problem, solution.controller, 5, seed=s).y for s in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)
    with pytest.raises(InputError, match="steps"):
        control.simulate(solution.problem, solution.controller, 10**12)
