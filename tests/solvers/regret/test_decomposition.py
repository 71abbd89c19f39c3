import math
import runpy
from fractions import Fraction as F
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from scipy.stats import norm

from lemmata.base.errors import InputError
from lemmata.solvers import regret
from lemmata.solvers.regret import SparseCellsWarning, bin_embedding, decompose


@pytest.mark.parametrize("exact", [True, False])
def test_example_1(exact):
    split = decompose(
        ["C1", "C1", "C2", "C2"], [1, 0, 0, 0.5], None, [0.3, 0.2, 0.25, 0.25], [0.8, 0.8, 0, 0], exact=exact
    )
    expected = [F(1, 5), F(11, 50), F(1, 50), F(3, 4), F(11, 20), F(49, 20)]
    found = [split.floor, split.regret, split.execution, split.total_weight, split.weakness]
    assert [*found, split.free_energy_bound(3)] == (expected if exact else pytest.approx(expected))
    assert {type(value) for value in found} == {F if exact else float}
    assert split.generalisation == pytest.approx(math.exp(-0.2))
    assert (split.names, split.optimal_policy.tolist(), split.deleted.tolist()) == (
        ["C1", "C2"],
        [1, 0],
        [1, 3],
    )
    assert split.costliest().tolist() == [0]


def test_a_policy_may_depend_on_the_test_but_not_on_the_row():
    assert decompose([0, 0], [1, 0], ["s", "t"], policy=[1, 0], exact=True).regret == 0
    with pytest.raises(InputError, match=r"row 2 .* varies inside a cell.*\(row 0\)"):
        decompose([0, 1, 0], [1, 0, 1], policy=[1, 0, 0.9])
    assert decompose([0, 0], [1, 0], policy=[0.3, 0.1 + 0.2]).regret == pytest.approx(0.5)


def test_exact_input_has_limits():
    with pytest.raises(InputError, match="at most 10,000 rows"):
        decompose(range(10_001), np.zeros(10_001), exact=True)
    with pytest.raises(InputError, match="not a finite number"):
        decompose([0], ["1e-999999999"], exact=True)


def test_a_margin_of_exactly_gamma_counts_in_floats_too():
    found = regret.informative_floor([0] * 3, [0.6, 0.4, 0.45], gamma=0.1)
    assert found == pytest.approx((1 / 3, 1 / 9, 1 / 9))
    with pytest.raises(InputError, match="gamma"):
        regret.informative_floor([0], [1], gamma=0)


def test_memorising_earns_nothing_on_held_out_rows():
    p = np.random.default_rng(0).integers(0, 2, 1000)
    with pytest.warns(SparseCellsWarning, match="1,000 of 1,000 cells"):
        split = decompose(np.arange(1000), p)
    assert (split.floor, split.held_out.estimate) == (0, pytest.approx(0.5))


@pytest.mark.filterwarnings("ignore:.*hold one point")
@pytest.mark.parametrize(("cells", "rate"), [(1, 0.5), (2, 0.2), (30, 0.4), (30, 0.01), (500, 0.3)])
def test_the_interval_covers_the_floor_of_the_population(cells, rate):
    random = np.random.default_rng(cells)
    covered = 0
    for _ in range(200):
        p = np.where(random.random(500) < rate, 0.8, 0.2)  # rho is 3/4 on both sides
        held_out = decompose(random.integers(0, cells, 500), p, weight=random.exponential(size=500)).held_out
        assert held_out.low <= held_out.estimate <= held_out.high
        covered += held_out.low <= 0.75 * rate <= held_out.high
    assert covered >= 186


def test_the_interval_narrows_with_more_rows():
    p = (np.random.default_rng(0).random(100_000) < 0.2).astype(float)
    _, low, high = decompose(np.arange(len(p)) % 10, p).held_out
    assert 0.19 < low < 0.2 < high < 0.21


def test_embeddings_are_binned():
    points = [[0.0, 5.0], [0.1, 5.0], [0.2, 5.0], [0.3, 5.0]]
    assert bin_embedding(points, 3).tolist() == [[0, 0], [1, 0], [2, 0], [2, 0]]
    assert bin_embedding(pl.Series(points), 2).tolist() == bin_embedding(pl.DataFrame(points, orient="row"), 2).tolist()
    assert bin_embedding([1, 2, 3, 1e6], 2, method="quantile").ravel().tolist() == [0, 0, 1, 1]
    assert bin_embedding([-1e308, 1e308], 2).ravel().tolist() == [0, 1]
    assert [decompose(points, [1, 1, 0, 0], bins=bins).floor for bins in (1, 2)] == [0.5, 0]
    for embedding, bins in ([[0, np.nan]], 2), (points, 0), (points, 2.5), (["a"], 2), ([[1], [1, 2]], 2):
        with pytest.raises(InputError):
            bin_embedding(embedding, bins)


def test_the_stability_bound_allows_for_a_changed_bet():
    before, after = [1, 0.1], [1, 0.9]  # rho is unchanged, yet the floor moves
    change = regret.regret_floor([0, 0], before) - regret.regret_floor([0, 0], after)
    assert change == pytest.approx(4 / 9)
    assert regret.stability_bound(before, after, exact=True) == (F(8, 9), F(8, 5))


def test_two_classes_are_the_binary_case():
    random = np.random.default_rng(0)
    cell, p, weight = random.integers(0, 5, 50), random.random(50), random.random(50)
    expected = pytest.approx(regret.regret_floor(cell, p, weight=weight))
    assert regret.multiclass_floor(cell, np.c_[p, 1 - p], weight=weight) == expected
    assert regret.multiclass_deletion_cost(cell, np.c_[p, 1 - p], weight=weight) == expected
    assert regret.multiclass_deletion_cost([0] * 3, np.eye(3), rho=[1, 0.5, 0.25], exact=True) == F(1, 4)
    with pytest.raises(InputError, match="row 1 .* sum to 0.5"):
        regret.multiclass_floor([0, 0], [[1, 0], [0.25, 0.25]])


def test_the_measurable_floor_is_a_bayes_error():
    def ones(z):  # two unit Gaussians at -1 and 1
        return (1 + math.tanh(z)) / 2

    def density(z):
        return (math.exp(-((z - 1) ** 2) / 2) + math.exp(-((z + 1) ** 2) / 2)) / math.sqrt(8 * math.pi)

    found = regret.measurable_floor(ones, lambda z: 1 - ones(z), -math.inf, math.inf, density=density)
    assert found.value == pytest.approx(norm.cdf(-1), abs=1e-9)
    with pytest.raises(InputError, match="integrates to 2"):
        regret.measurable_floor(ones, ones, density=lambda z: 2)
    with pytest.raises(InputError, match=r"lie in \[0, 1\]"):
        regret.measurable_floor(ones, lambda z: math.nan)


def test_representations_are_ranked():
    named = {"blind": [0, 0, 0, 0], "crossed": [0, 1, 0, 1], "right": list("aabb"), "all": range(4)}
    compared = regret.compare_representations(named, [1, 1, 0, 0.25], exact=True)
    assert [(name, split.floor, finer) for name, split, finer in compared] == [
        ("right", 0, ("blind",)),
        ("all", 0, ("blind", "crossed", "right")),
        ("blind", F(5, 12), ()),
        ("crossed", F(5, 12), ("blind",)),
    ]
    assert regret.refines(named["blind"], named["crossed"], test=[0, 1, 0, 1])


def test_the_tiger_floor_falls_as_the_window_grows():
    tiger = runpy.run_path(str(Path(__file__).parents[3] / "examples/tiger.py"))
    histories, masses, p = tiger["tiger_support"](3)
    memories = [[tiger["remembered"](history, window) for history in histories] for window in range(4)]
    floors = [decompose(memory, p, weight=masses, exact=True).floor for memory in memories]
    # One report misleads on RRL and LLR alone: mass (17/20)(3/20) in all, and rho = 14/17.
    assert floors[1] == F(17 * 3, 400) * F(14, 17)
    assert floors[0] > floors[1] == floors[2] > floors[3] == 0


def test_single_precision_keeps_its_margin():
    found = regret.informative_floor([0, 0], np.array([0.7, 0.3], dtype=np.float32), gamma=0.2)
    assert found == pytest.approx((1 / 2, 2 / 7, 2 / 7), rel=1e-12)


@pytest.mark.parametrize("values", [[0, 1, 1, 1, 1, 1], [0, 0, 0, 0, 0, 1]])
def test_quantile_bins_keep_a_pile_of_ties_apart(values):
    assert bin_embedding(values, 2, method="quantile").ravel().tolist() == values
