import io

import numpy as np
import pytest
from control_cases import scalar

from lemmata.papers import catalogue
from lemmata.papers.control.printed import printed_member
from lemmata.papers.experiment import Settings
from lemmata.solvers.control import Controller, evaluate

# For each figure, whether each statement it tests is borne out, in order.
SHOWN = {
    1: [True, True, False],
    2: [True, False, True, True],
    3: [True, True, False, True],
    4: [True, False, True, True, True],
    5: [True, False, False],
}


@pytest.mark.parametrize("number", SHOWN)
@pytest.mark.filterwarnings("error")
def test_each_figure_says_which_effects_it_shows(number):
    outcome = catalogue.load(f"control/figure{number}")(Settings(quick=True))
    assert list(outcome.data["effects"].values()) == SHOWN[number]
    outcome.figure.savefig(io.BytesIO(), format="png", dpi=30)


def test_the_printed_mirror_changes_the_variance():
    controller = Controller(np.array([[0.3]]), np.array([[-0.6]]))
    same, mirror = (printed_member(scalar(), controller, sign * np.eye(1)) for sign in (1, -1))
    np.testing.assert_allclose(same, controller)
    assert evaluate(scalar(), controller).covariance[0, 0] == pytest.approx(1.91509, abs=1e-5)
    assert evaluate(scalar(), mirror).covariance[0, 0] == pytest.approx(1.97648, abs=1e-5)
