"""Table 3: the regret floor on a Boolean domain, computed from two sides."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations, product

import numpy as np
from matplotlib.figure import Figure

from ...experiment import Comparison, Outcome, Settings, new_figure, run_trials
from .boolean import BITS, Score, by_bit_inspection, by_truth_sets, labels_of, language
from .cells import Floats
from .summary import compare_mean, plot_beside_printed

TRIALS = 100
PAIRS = 200
SIZES = range(BITS + 1)
PRINTED_COLUMN = ("0.102", "0.079", "0.047", "0.019", "0.000", "0.000")
PRINTED_IMPURITY = ("0.318", "0.285", "0.247", "0.191", "0.124", "0.000")

_AUTHORS_SEED = 42
_RELEVANT_BITS = (2, 3)
_PAIR_SIZES = (2, 3)


@dataclass(frozen=True)
class Trial:
    """A label for each state, and some sets of observed bits."""

    labels: tuple[int, ...]
    observed: tuple[tuple[int, ...], ...]


@dataclass(frozen=True)
class Expectation:
    """The exact means that the trials estimate."""

    column: list[Fraction]
    floor: list[Fraction]
    share_told_apart: Fraction


def run(settings: Settings) -> Outcome:
    """Run the table in full, which takes seconds. Seed 0 makes the same draws as the author's code."""
    rng = random.Random(_AUTHORS_SEED + settings.seed)
    trials = [_draw(rng, SIZES) for _ in range(TRIALS)]
    pairs = [_draw(rng, _PAIR_SIZES) for _ in range(PAIRS)]
    sides = run_trials(_score_both_sides, trials, settings, "Scoring both sides")
    agreements = sum(first == second for trial in sides for first, second in trial)
    checks = TRIALS * len(SIZES)
    column = np.array([[float(score.column) for score, _ in trial] for trial in sides])
    floor = np.array([[float(score.floor) for score, _ in trial] for trial in sides])
    told_apart = sum(_tells_apart(*(by_bit_inspection(pair.labels, bits) for bits in pair.observed)) for pair in pairs)
    exact = expectation()
    comparisons = [
        Comparison("statements in the language", len(language()), 243),
        Comparison("checks in which the sides agree", agreements, 600),
        *_rows("K column", column, PRINTED_COLUMN, exact.column),
        *_rows("true K_ρ = impurity", floor, PRINTED_IMPURITY, exact.floor),
        Comparison("pairs told apart", told_apart / PAIRS, "0.21", note=_exactly(exact.share_told_apart)),
    ]
    findings = [
        f"Bit inspection and truth sets give the same cells and the same exact costs in {agreements} of "
        f"{checks} checks.",
        "The printed K column is not K_ρ: it takes p from the share of label 1 in each cell, so its weights "
        "change with the representation. By the paper's definitions p is 0 or 1 here, and K_ρ is the "
        "printed raw impurity, which is also 1 - accuracy.",
        "The column's 0 at 4 bits is forced, since a cell of two states is either pure or an exact tie.",
    ]
    data = {
        "bits_observed": SIZES,
        "column": column,
        "floor": floor,
        "checks": checks,
        "agreements": agreements,
        "pairs": PAIRS,
        "pairs_told_apart": told_apart,
        "exact": exact,
    }
    title = "Two-sided check on a Boolean domain (Table 3)"
    return Outcome(title, data, _plot(column, floor, exact), comparisons, findings)


def expectation() -> Expectation:
    """Average over every truth table and set of observed bits."""
    column, floor, share = [Fraction(0)] * len(SIZES), [Fraction(0)] * len(SIZES), Fraction(0)
    for chance, labels in _all_labellings():
        scores = [[by_bit_inspection(labels, bits) for bits in combinations(range(BITS), k)] for k in SIZES]
        for size, group in enumerate(scores):
            column[size] += chance * sum(score.column for score in group) / len(group)
            floor[size] += chance * sum(score.floor for score in group) / len(group)
        pairs = list(product(*(scores[size] for size in _PAIR_SIZES)))
        share += chance * sum(_tells_apart(*pair) for pair in pairs) / len(pairs)
    return Expectation(column, floor, share)


def _all_labellings() -> Iterator[tuple[Fraction, tuple[int, ...]]]:
    """Yield labellings with their chances. By symmetry the relevant bits may be the lowest ones."""
    for count in _RELEVANT_BITS:
        tables = list(product((0, 1), repeat=2**count))
        for table in tables:
            yield Fraction(1, len(_RELEVANT_BITS) * len(tables)), labels_of(range(count), table)


def _draw(rng: random.Random, sizes: Sequence[int]) -> Trial:
    def choose_bits(count: int) -> tuple[int, ...]:
        # With nothing to choose, nothing is drawn: the printed digits depend on the order of draws.
        return tuple(range(count) if count in (0, BITS) else sorted(rng.sample(range(BITS), count)))

    relevant = choose_bits(rng.randint(*_RELEVANT_BITS))
    table = [rng.randint(0, 1) for _ in range(2 ** len(relevant))]
    return Trial(labels_of(relevant, table), tuple(choose_bits(size) for size in sizes))


def _score_both_sides(trial: Trial) -> list[tuple[Score, Score]]:
    return [(by_bit_inspection(trial.labels, bits), by_truth_sets(trial.labels, bits)) for bits in trial.observed]


def _tells_apart(first: Score, second: Score) -> bool:
    """Say whether two representations are close in accuracy and yet far apart in the K column."""
    if abs(first.floor - second.floor) >= Fraction(5, 100):
        return False
    smaller, larger = sorted((first.column, second.column))
    return larger > Fraction(1, 100) and larger - smaller > Fraction(30, 100) * larger


def _rows(name: str, samples: Floats, printed: Sequence[str], exact: Sequence[Fraction]) -> list[Comparison]:
    return [compare_mean(f"{name}, bits seen: {k}", samples[:, k], printed[k], _exactly(exact[k])) for k in SIZES]


def _exactly(mean: Fraction) -> str:
    return f"exact mean {mean}" + (f" = {float(mean):.4f}" if mean else "")


def _plot(column: Floats, floor: Floats, exact: Expectation) -> Figure:
    figure = new_figure(6.4, 4.2)
    axes = figure.subplots()
    plot_beside_printed(axes, SIZES, floor, PRINTED_IMPURITY, "C0", "true $K_\\rho$ (raw impurity)")
    plot_beside_printed(axes, SIZES, column, PRINTED_COLUMN, "C1", "K column")
    axes.plot([*SIZES, *SIZES], np.array(exact.floor + exact.column, float), "k_", ms=12, label="exact means")
    axes.set(xlabel="bits observed", ylabel="cost", title="Table 3: the K column is not the regret floor")
    axes.legend(fontsize="small")
    return figure
