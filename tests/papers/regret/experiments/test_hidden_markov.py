from itertools import product

import numpy as np
import pytest

from lemmata.papers.regret.experiments.cells import discretise, minority_mass
from lemmata.papers.regret.experiments.hidden_markov import STATES, draw_model


def test_the_filter_agrees_with_a_sum_over_paths():
    model, symbols = draw_model(np.random.default_rng(0)), [0, 5, 2]
    ending = np.zeros(STATES)
    for path in product(range(STATES), repeat=len(symbols)):
        ending[path[-1]] += model.emission[path, symbols].prod() * model.transition[path[:-1], path[1:]].prod()
    assert model.posterior(np.array([symbols])) == pytest.approx([ending[:8].sum() / ending.sum()])


def test_the_posterior_is_calibrated_on_sampled_sequences():
    rng = np.random.default_rng(1)
    sequences = draw_model(rng).sample(rng, 60_000)
    for fifth in range(5):
        chosen = (sequences.posterior * 5).astype(int) == fifth
        assert sequences.classes[chosen].mean() == pytest.approx(sequences.posterior[chosen].mean(), abs=0.025)


@pytest.mark.parametrize(
    ("bins", "cuts"), [(2, [-0.5, 0, 0.5]), (3, [-1 / 3, 0, 1 / 3]), (5, [-0.6, -0.2, 0, 0.2, 0.6])]
)
def test_cuts_lie_at_zero_and_at_odd_multiples(bins, cuts):
    values = np.linspace(-0.999, 0.999, 1000)
    assert np.array_equal(discretise(values[:, None], bins), np.searchsorted(cuts, values))


def test_a_cell_is_a_level_of_every_unit():
    assert discretise([[0.1, 0.9], [0.9, 0.1], [0.15, 0.8]], 5).tolist() == [0, 1, 0]


def test_minority_mass_takes_all_but_the_heaviest_label():
    cells, labels = np.array([0, 0, 0, 0, 1]), np.array([0, 1, 2, 2, 1])
    assert minority_mass(cells, labels) == pytest.approx(2 / 5)
    assert minority_mass(cells, labels, np.array([1, 0.5, 0.1, 0.2, 1])) == pytest.approx(0.8 / 5)
