from collections import defaultdict
from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pytest

from lemmata.base.errors import InputError
from lemmata.solvers import regret_floor
from lemmata.solvers.regret import codebook, decompose

P = [0.9, 0.25, 0.125, 0.6, 0.3, 1.0, 0.0]
CODES = [0, 0, 1, 1, 1, 2, 2]
NAMES = [["7", "007", "NA"][code] for code in CODES]


def best_of_two_bets(cell, p, weight=None):
    """The floor straight from the success probabilities."""
    weight = [1] * len(p) if weight is None else weight
    regrets = defaultdict(lambda: [0.0, 0.0])
    for key, chance, mass in zip(cell, p, weight, strict=True):
        for bet, success in enumerate((1 - chance, chance)):
            regrets[key][bet] += mass * (1 - success / max(chance, 1 - chance))
    return sum(map(min, regrets.values())) / sum(weight)


KEYS = {
    "integers": CODES,
    "negative": np.array(CODES, dtype=np.int8) * 100 - 100,
    "far apart": np.array([-(2**63), 0, 2**63 - 1])[CODES],
    "unsigned": np.array([2**64 - 1, 2**64 - 2, 0], dtype=np.uint64)[CODES],
    "huge": [2**70 + code for code in CODES],
    "floats": [0.0, -0.0, 0.5, 0.5, 0.5, np.inf, np.inf],
    "float array": np.array([0.0, -0.0, 0.5, 0.5, 0.5, 1, 1], dtype=np.float32),
    "mixed": [[7, "7", (7,)][code] for code in CODES],
    "ragged histories": [[[], [1], [1, 1]][code] for code in CODES],
    "strings": NAMES,
    "iterator": lambda: iter(NAMES),
    "numpy strings": np.array(NAMES),
    "numpy bytes": np.array(NAMES, dtype="S"),
    "numpy variable strings": np.array(NAMES, dtype="T"),
    "dates": np.array(CODES, dtype="datetime64[D]"),
    "matrix": np.array([[0, 1], [1, 0], [1, 1]])[CODES],
    "string matrix": np.array([["a", "bc"], ["ab", "c"], ["a", "c"]])[CODES],
    "pandas strings": pd.Series(NAMES, index=range(7, 0, -1)),
    "pandas objects": pd.Series(NAMES, dtype=object),
    "pandas categories": pd.Series(NAMES, dtype="category"),
    "pandas nullable": pd.Series(CODES, dtype="Int64"),
    "pandas index": pd.Index(NAMES),
    "pandas frame": pd.DataFrame({"a": [c // 2 for c in CODES], "b": [str(c % 2) for c in CODES]}),
    "polars strings": pl.Series(NAMES),
    "polars categories": pl.Series(NAMES, dtype=pl.Categorical),
    "polars lists": pl.Series([[code, 1] for code in CODES]),
    "polars structs": pl.Series([{"a": code} for code in CODES]),
    "polars frame": pl.DataFrame({"a": [c // 2 for c in CODES], "b": [str(c % 2) for c in CODES]}),
}


@pytest.mark.parametrize("kind", KEYS)
def test_every_kind_of_key_gives_the_same_cells(kind):
    fresh = KEYS[kind] if callable(KEYS[kind]) else lambda: KEYS[kind]
    assert regret_floor(fresh(), P) == pytest.approx(best_of_two_bets(CODES, P))
    split = decompose(fresh(), P)
    assert split.row_cells.tolist() == CODES
    assert len(set(split.names)) == 3


@pytest.mark.parametrize("column", [list, tuple, np.array, pd.Series, pl.Series, lambda x: np.c_[x]])
def test_every_kind_of_numeric_column(column):
    weight = [1.0, 2, 0, 4, 5, 6, 7.5]
    found = regret_floor(CODES, column(P), weight=column(weight))
    assert type(found) is float
    assert found == pytest.approx(best_of_two_bets(CODES, P, weight))


@pytest.mark.parametrize("spell", [np.asarray, np.float64, lambda c: c.astype(str), lambda c: pl.Series(c.astype(str))])
def test_many_rows_across_chunks_and_threads(spell, monkeypatch):
    monkeypatch.setattr(codebook, "CHUNK", 500)
    monkeypatch.setattr(codebook, "_TEXT_BLOCK", 2000)
    monkeypatch.setattr(codebook, "_ROWS_PER_THREAD", 1000)
    random = np.random.default_rng(0)
    cell, test = random.integers(0, 5000, 40_000) << 32, random.integers(0, 3, 40_000)
    p, weight = random.random((2, 40_000))
    expected = best_of_two_bets(zip(cell.tolist(), test.tolist(), strict=True), p.tolist(), weight.tolist())
    assert regret_floor(spell(cell), p, test, weight) == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize("zero_row", [0, 2500])
def test_identifiers_that_keep_coming_and_a_bad_value_in_the_last_thread(zero_row, monkeypatch):
    monkeypatch.setattr(codebook, "CHUNK", 100)
    monkeypatch.setattr(codebook, "_ROWS_PER_THREAD", 1000)
    random = np.random.default_rng(0)
    cell = random.integers(-(2**63), 2**63, 4000)[random.integers(0, np.arange(1, 4001))]
    cell[zero_row::7] = 0  # which is also what an unused entry of the table holds
    p, weight = random.random((2, 4000))
    expected = pytest.approx(best_of_two_bets(cell.tolist(), p, weight), rel=1e-12)
    assert regret_floor(cell, p, weight=weight) == expected
    assert regret_floor(cell, p, weight=weight * 1e308) == expected
    weight[-1] = -1
    with pytest.raises(InputError, match="`weight`, row 3999"):
        regret_floor(cell, p, weight=weight)


def test_a_long_column_of_repeated_objects():
    codes = np.arange(600_000) % 4
    p = np.random.default_rng(0).random(len(codes)) ** (1 + codes)
    objects = np.array(["ab", "".join("ab"), 1, None], dtype=object)  # two objects, one name
    with pytest.raises(InputError, match="row 3 .* missing"):
        regret_floor(objects[codes], p)
    objects[3] = 1.0
    assert regret_floor(objects[codes], p) == pytest.approx(regret_floor(codes // 2, p))


@pytest.mark.parametrize("column", [np.array, pl.Series])
def test_colliding_hashes_never_merge_cells(column, monkeypatch):
    honest = codebook._hash_texts
    monkeypatch.setattr(codebook, "_hash_texts", lambda t, seed: honest(t, seed) * np.uint64(seed > 1))
    assert decompose(column(NAMES), P).row_cells.tolist() == CODES


def test_pure_cells_cost_exactly_nothing():
    p = np.random.default_rng(1).random(1000)
    assert str(regret_floor(p > 0.5, p)) == "0.0"


@pytest.mark.parametrize("scale", [5e-324, 1e-200, 1e200, 5e307])
def test_the_scale_of_the_weights_does_not_matter(scale):
    weight = [1, 2, 3, 1, 2, 3, 1]
    expected = pytest.approx(best_of_two_bets(CODES, P, weight))
    assert regret_floor(CODES, P, weight=np.multiply(weight, scale)) == expected
    assert decompose(CODES, P, weight=np.multiply(weight, scale)).floor == expected


@pytest.mark.parametrize("function", [regret_floor, decompose])
@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"p": [0.5, 1.5]}, r"`p`, row 1 .* outside \[0, 1\]"),
        ({"p": [-1e-300, 1]}, "`p`, row 0 .* outside"),
        ({"p": [0.5, np.nan]}, "`p`, row 1 .* missing"),
        ({"p": [0.5, None]}, "`p`, row 1 .* missing"),
        ({"p": pd.Series([0.5, None], dtype="Float64")}, "`p`, row 1 .* missing"),
        ({"p": np.ma.array([0.5, 0.5], mask=[0, 1])}, "`p`, row 1 .* missing"),
        ({"p": [0.5, "often"]}, "'often' is not a finite number"),
        ({"p": [0.5, 1j]}, "real numbers"),
        ({"p": 0.5}, "must be a list"),
        ({"p": [[0.5, 0.5], [1, 0]]}, "one number per row"),
        ({"p": [], "cell": []}, "no rows"),
        ({"cell": [1, 2, 3]}, "`cell` has 3 rows"),
        ({"cell": "ab"}, "must be a list"),
        ({"cell": ["a", None]}, "`cell`, row 1 .* missing"),
        ({"cell": np.array([1, np.nan])}, "`cell`, row 1 .* missing"),
        ({"cell": pd.Series(["a", None])}, "`cell`, row 1 .* missing"),
        ({"test": pl.Series([None, "a"])}, "`test`, row 0 .* missing"),
        ({"weight": [1, -1]}, "`weight`, row 1 .* negative"),
        ({"weight": [np.inf, 1]}, "`weight`, row 0 .* infinite"),
        ({"weight": [0, 0]}, "every weight is 0"),
        ({"weight": [1]}, "`weight` has 1 rows"),
    ],
)
def test_bad_input_is_named(function, change, message):
    with pytest.raises(InputError, match=message):
        function(**{"cell": [0, 0], "p": [0.2, 0.9]} | change)


def test_fractions_and_booleans_are_probabilities():
    assert regret_floor([0, 0], [Fraction(1, 4), 1]) == pytest.approx(1 / 3)
    assert regret_floor([0, 0], [True, False]) == 0.5


def test_equal_dicts_name_one_cell():
    assert regret_floor([{"x": 1, "y": 2}, {"y": 2, "x": 1}], [1, 0]) == 0.5


def test_numbers_wider_than_numpy_s():
    assert regret_floor([0, 0], [1, 0], weight=pl.Series([2**100, 3 * 2**100], dtype=pl.Int128)) == 0.25
