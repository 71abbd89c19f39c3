"""The full runs, held to what the author's code gives at the paper's sizes; not to the printed figures."""

import numpy as np
import pytest

pytest.importorskip("optax", reason="needs the `experiments` extra")

from lemmata.papers.experiment import Settings
from lemmata.papers.regret.experiments import networks, table4, table5, table6


def means(data, quantity, by):
    return dict(zip(data[by], data[quantity].mean(axis=0), strict=True))


def test_table4():
    data = table4.run(Settings()).data
    floor, impurity, cells = (means(data, name, by="bins") for name in ("floor", "impurity", "cells"))
    assert floor[2] == pytest.approx(0.012, abs=0.002)
    assert floor[6] == pytest.approx(0.007, abs=0.0015)
    assert floor[15] == pytest.approx(0.002, abs=0.0007)
    assert floor[15] < floor[2] / 4
    assert (cells[2], cells[15]) == pytest.approx((65, 1320), rel=0.12)
    assert 3.5 < impurity[6] / floor[6] < 5.5
    assert np.all(data["floor"] <= data["impurity"])
    assert np.all(data["floor"] < data["held_out"])
    assert table4.REFINEMENTS == [(2, 6), (2, 10), (3, 15), (5, 15)]
    by_bins = dict(zip(data["bins"], data["floor"].T, strict=True))
    assert all(np.all(by_bins[many] <= by_bins[few]) for few, many in table4.REFINEMENTS)


def test_table5():
    data = table5.run(Settings()).data
    floor, impurity, cells = (means(data, name, by="architectures") for name in ("floor", "impurity", "cells"))
    assert floor["GRU"] < 0.03
    assert floor["MLP"] == pytest.approx(0.008, abs=0.002)
    assert (floor["Last-obs"], 1 - impurity["Last-obs"]) == pytest.approx((0.152, 0.757), abs=0.01)
    assert floor["Random"] == pytest.approx(0.22, abs=0.03)
    assert cells["Random"] == pytest.approx(420, rel=0.2)
    assert cells["Last-obs"] == 6
    assert 5 * max(floor["GRU"], floor["MLP"]) < floor["Last-obs"] < floor["Random"]


def test_table6():
    data = table6.run(Settings()).data
    floor, execution, accuracy = (means(data, name, by="steps") for name in ("floor", "execution", "accuracy"))
    assert (floor[0], floor[100], floor[500]) == pytest.approx((0.24, 0.05, 0.0065), rel=0.3)
    assert execution[500] == pytest.approx(0.097, abs=0.01)
    assert accuracy[500] == pytest.approx(0.85, abs=0.02)
    assert np.abs(data["regret"] - data["floor"] - data["execution"]).max() < 1e-12


def test_the_gru_follows_the_textbook_equations():
    rng = np.random.default_rng(0)
    gru, sequences = networks.new_gru(rng, inputs=3, units=2), rng.normal(size=(5, 4, 3))
    state = np.zeros((4, 2))
    for inputs in sequences:
        driven, fed_back = gru.from_input(inputs), gru.from_state(state)
        reset, keep = np.split(1 / (1 + np.exp(-driven[:, :4] - fed_back[:, :4])), 2, axis=1)
        state = (1 - keep) * np.tanh(driven[:, 4:] + reset * fed_back[:, 4:]) + keep * state
    assert np.asarray(gru.unroll(sequences)[-1]) == pytest.approx(state, abs=1e-5)
