"""Each law's record agrees with scipy.stats, and the axioms on draws refuse values that may be dependent."""

import math
from fractions import Fraction

import numpy as np
import pytest
from random_terms import TotalEvaluator
from scipy import stats

from lemmata.spec.language.core.binders import close_function
from lemmata.spec.language.core.chance import OUTCOME, draw, of_outcome
from lemmata.spec.language.core.intervals import FAR_LEFT, FAR_RIGHT
from lemmata.spec.language.core.laws import LAWS
from lemmata.spec.language.core.terms import ONE, ZERO, make, num, var
from lemmata.spec.language.meaning.exact.reals import to_float
from lemmata.spec.language.meaning.outcomes import value_term
from lemmata.verify.kernel.axioms import AXIOMS
from lemmata.verify.kernel.axioms.schemas import stated
from lemmata.verify.kernel.errors import Rejected

# For each law: the peer, two sets of valid parameters, and some that are not valid.
PEERS = {
    "Normal": (lambda m, v: stats.norm(m, v**0.5), (1, 2), (-0.5, 3), [(0, -1)]),
    "Uniform": (lambda a, b: stats.uniform(a, b - a), (0.5, 2), (-1, 3), [(1, 1)]),
    "Exponential": (lambda r: stats.expon(scale=1 / r), (2,), (1.5,), [(0,)]),
    "Gamma": (lambda a, r: stats.gamma(a, scale=1 / r), (2.5, 3), (2, 1.5), [(0, 1), (1, 0)]),
    "Beta": (stats.beta, (2.5, 3), (2, 1.5), [(0, 1), (1, 0)]),
    "ChiSquared": (stats.chi2, (3,), (5,), [(0,)]),
    "Laplace": (stats.laplace, (1, 0.5), (-1, 2), [(0, 0)]),
    "Bernoulli": (stats.bernoulli, (0.25,), (0.5,), [(-0.5,), (1.5,)]),
    "Binomial": (stats.binom, (5, 0.25), (3, 1), [(2.5, 0.5), (-1, 0.5), (2, 2)]),
    "Poisson": (stats.poisson, (1.5,), (3,), [(0,)]),
    "Geometric": (stats.geom, (0.75,), (0.5,), [(0,), (2,)]),
    "Categorical": (
        lambda p: stats.rv_discrete(values=(range(len(p)), p)),
        ((0.25, 0.25, 0.5),),
        ((0.5, 0.375, 0.125),),
        [((0.5, 0.25),), ((1.5, -0.5),)],
    ),
}


def exact(value):
    return tuple(map(exact, value)) if isinstance(value, tuple) else Fraction(value)


def terms(parameters):
    return [value_term(exact(parameter)) for parameter in parameters]


def computed(term):
    value = TotalEvaluator({}).value(term)
    return value if isinstance(value, bool) else to_float(value)


def log_weight(law, peer):
    return peer.logpmf if law.is_discrete else peer.logpdf


@pytest.fixture(params=[(name, place) for name in LAWS for place in (1, 2)], ids=str)
def case(request):
    name, place = request.param
    return LAWS[name], terms(PEERS[name][place]), PEERS[name][0](*PEERS[name][place])


def test_its_support_and_weights(case):
    law, parameters, peer = case
    low, high = ({FAR_LEFT: -math.inf, FAR_RIGHT: math.inf}.get(end) or computed(end) for end in law.ends(*parameters))
    assert computed(law.is_valid(*parameters))
    assert (low, high - law.is_discrete) == peer.support()
    for point in peer.ppf([0.1, 0.5, 0.9]):
        weight = law.weight(num(Fraction(point)), *parameters)
        assert computed(weight) == pytest.approx(math.exp(log_weight(law, peer)(point)))


def test_its_moments_and_entropy(case):
    law, parameters, peer = case
    found = [(law.moment(order, *parameters), peer.moment(order)) for order in range(1, 5) if law.moment]
    found += [(law.entropy(*parameters), peer.entropy())] if law.entropy else []
    for point in (-0.25, 0, 0.125) if law.generating else ():
        exists, value = law.generating(num(Fraction(point)), *parameters)
        assert computed(exists)
        found.append((value, peer.expect(lambda x, point=point: np.exp(np.minimum(point * x, 500)))))
    assert found
    assert [computed(ours) for ours, _ in found] == pytest.approx([theirs for _, theirs in found], rel=1e-6)


@pytest.mark.parametrize(
    ("name", "edge"),
    [("Exponential", 2), ("Gamma", 3), ("ChiSquared", 0.5), ("Laplace", 2), ("Laplace", -2), ("Geometric", 1.39)],
)
def test_a_generating_function_ends_where_the_tail_is_too_heavy(name, edge):
    parameters = terms(PEERS[name][1])
    inside, outside = (LAWS[name].generating(num(Fraction(s)), *parameters)[0] for s in (0.99 * edge, edge))
    assert (computed(inside), computed(outside)) == (True, False)


@pytest.mark.parametrize("name", [name for name, law in LAWS.items() if law.divergence])
def test_its_divergence(name):
    law, (peer_of, first, second, _) = LAWS[name], PEERS[name]
    own, other = (log_weight(law, peer_of(*parameters)) for parameters in (first, second))
    exists, value = law.divergence(*terms(first), *terms(second))
    within = {"lb": -30, "ub": 30} if name == "Laplace" else {}  # beyond, scipy's density is 0
    assert computed(exists)
    assert computed(value) == pytest.approx(peer_of(*first).expect(lambda x: own(x) - other(x), **within), rel=1e-6)


@pytest.mark.parametrize(
    ("name", "first", "second"),
    [
        ("Uniform", (-1, 3), (0, 4)),
        ("Bernoulli", (0.5,), (0,)),
        ("Bernoulli", (0.5,), (1,)),
        ("Geometric", (0.5,), (1,)),
        ("Categorical", ((0.5, 0.5),), ((1, 0),)),
    ],
)
def test_a_divergence_is_infinite_where_the_second_law_has_no_weight(name, first, second):
    assert not computed(LAWS[name].divergence(*terms(first), *terms(second))[0])


@pytest.mark.parametrize("name", LAWS)
def test_parameters_outside_their_range_are_not_valid(name):
    assert not any(computed(LAWS[name].is_valid(*terms(parameters))) for parameters in PEERS[name][3])


def test_the_normal_law_of_a_vector():
    first, second = ((1, -1), ((2, 1), (1, 3))), ((0, 0.5), ((1, -0.5), (-0.5, 2)))
    own, other = (stats.multivariate_normal(*parameters) for parameters in (first, second))
    # The integrand is quadratic, so its mean at these four points is exact.
    points = own.mean + 2**0.5 * np.vstack([np.eye(2), -np.eye(2)]) @ np.linalg.cholesky(own.cov).T
    assert computed(LAWS["Normal"].entropy(*terms(first))) == pytest.approx(own.entropy())
    _, divergence = LAWS["Normal"].divergence(*terms(first), *terms(second))
    assert computed(divergence) == pytest.approx(np.mean(own.logpdf(points) - other.logpdf(points)))


def test_draws_are_independent_only_if_they_share_no_source():
    t = var("t", "int")
    first, second, each, later = (draw("Normal", OUTCOME, source, ZERO, ONE) for source in (0, 1, t, t + 1))

    def accepted(op, *values):
        try:
            return stated(AXIOMS["independent_draws"], [make(op, *map(of_outcome, values))]).conclusion.op == op
        except Rejected:
            return False

    assert accepted("independent", first**2, second)
    assert accepted("iid", close_function(t, each + 1))
    assert not accepted("independent", first, first + second)
    assert not accepted("independent", first, OUTCOME)
    assert not accepted("independent", first, each)
    assert not accepted("independent_parts", close_function(t, each + later))
    assert not accepted("iid", close_function(t, each + t))
    assert not accepted("iid", make("vector", first, 2 * second))
