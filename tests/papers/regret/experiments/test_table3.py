from collections import Counter
from fractions import Fraction

import numpy as np
import pytest

from lemmata.papers.experiment import Settings
from lemmata.papers.regret.experiments import boolean, table3
from lemmata.solvers.regret import regret_floor

MAJORITY = boolean.labels_of((0, 1, 2), (0, 0, 0, 1, 0, 1, 1, 1))


@pytest.fixture(scope="module")
def data():
    return table3.run(Settings()).data


def test_the_language_has_a_statement_for_each_partial_assignment():
    sizes = Counter(len(states) for states in boolean.language().values())
    assert sizes == {32: 1, 16: 10, 8: 40, 4: 80, 2: 80, 1: 32}


def test_every_printed_digit_comes_out(data):
    assert data["agreements"] == data["checks"] == 600
    assert data["pairs_told_apart"] == 42
    for ours, printed in ((data["column"], table3.PRINTED_COLUMN), (data["floor"], table3.PRINTED_IMPURITY)):
        assert ours.mean(axis=0) == pytest.approx(np.array(printed, float), abs=0.000501)


def test_the_exact_means(data):
    exact = data["exact"]
    assert list(map(str, exact.column)) == ["1291/13440", "2411/33600", "5771/134400", "1/60", "0", "0"]
    assert list(map(str, exact.floor)) == ["173/512", "397/1280", "1389/5120", "17/80", "1/8", "0"]
    assert exact.share_told_apart == Fraction(1383, 6400)


def test_another_seed_is_near_the_exact_means_and_a_faulty_side_is_noticed(data, monkeypatch):
    monkeypatch.setattr(table3, "expectation", lambda: data["exact"])
    monkeypatch.setattr(table3, "by_truth_sets", lambda labels, bits: boolean.by_truth_sets(labels, bits[:4]))
    other = table3.run(Settings(seed=1)).data
    assert other["agreements"] == 500
    assert not np.array_equal(other["column"], data["column"])
    assert other["column"].mean(axis=0) == pytest.approx(np.array(data["exact"].column, float), abs=0.025)
    assert other["floor"].mean(axis=0) == pytest.approx(np.array(data["exact"].floor, float), abs=0.055)


@pytest.mark.parametrize("side", [boolean.by_bit_inspection, boolean.by_truth_sets])
def test_the_printed_column_can_rise_under_refinement_while_the_floor_falls(side):
    blind, one_bit = side(MAJORITY, ()), side(MAJORITY, (0,))
    assert (blind.column, one_bit.column) == (0, Fraction(1, 6))
    assert (blind.floor, one_bit.floor) == (Fraction(1, 2), Fraction(1, 4))


@pytest.mark.parametrize("observed", [(), (1,), (0, 4), (0, 2, 3), (0, 1, 2)])
def test_the_true_floor_is_the_solvers(observed):
    cells = [sum(state & 1 << bit for bit in observed) for state in boolean.STATES]
    assert regret_floor(cells, MAJORITY) == pytest.approx(boolean.by_truth_sets(MAJORITY, observed).floor)
