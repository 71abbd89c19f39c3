"""The floating-point translation against the exact evaluator."""

import numpy as np
import pytest
from random_claims import random_claim, random_points
from searching import statement

from lemmata.spec.language.core.totality import Totality
from lemmata.spec.language.meaning.exact.reals import to_float
from lemmata.spec.language.meaning.replay import Outcome, replay
from lemmata.verify.search.margins import margin
from lemmata.verify.toolkit.floats import Batch


def floats(value):
    return [floats(item) for item in value] if isinstance(value, tuple) else float(value)


def margin_at(subject, values, count=1):
    show = Totality(subject.ranges).total(subject.show)
    with np.errstate(all="ignore"):
        return np.broadcast_to(margin(Batch(values, count), show, "bulk"), count)


def test_the_sign_of_a_margin_agrees_with_exact_evaluation():
    clear = 0
    for seed in range(250):
        claim = random_claim(seed)
        subject = claim.statement
        for point in list(random_points(claim, seed))[:6]:
            outcome = replay(subject, point)
            if outcome in (Outcome.HOLDS, Outcome.FALSE):
                values = {name: np.array([floats(value)]) for name, value in point.items()}
                values |= {size.name: np.float64(to_float(point[size.name])) for size in subject.sizes}
                (found,) = margin_at(subject, values)
                if abs(found) > 1e-9:
                    clear += 1
                    assert (found > 0) == (outcome is Outcome.HOLDS), (claim.show, point)
    assert clear > 200


@pytest.mark.parametrize("show", ["log(1 + x) >= x/(1 + x)", "(x + 1e20) - 1e20 == x", "1 - cos(x) >= x**2/2 - x**4"])
def test_cancellation_is_not_taken_for_a_failure(show):
    x = 10.0 ** np.linspace(-30, 0, 500)
    assert (margin_at(statement("x", "", show), {"x": x}, len(x)) >= 0).all()


def test_loops_whose_limits_differ_from_point_to_point():
    subject = statement("k:int", "", "sum(sum(i*j for j in range(i, k)) for i in range(1, k)) <= 65")
    holds = margin_at(subject, {"k": np.arange(-2.0, 9)}, 11) > 0
    assert list(holds) == [sum(i * j for i in range(1, k) for j in range(i, k)) <= 65 for k in range(-2, 9)]
