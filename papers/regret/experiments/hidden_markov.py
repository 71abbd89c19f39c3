"""The 16-state model behind Tables 4 to 6. The paper calls it a POMDP, but it has no actions.

The sizes are the paper's. How the model is drawn, and how much data, follows the author's code.
"""

import warnings
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ....solvers.regret import Decomposition, SparseCellsWarning, decompose
from .cells import Floats, Integers, minority_mass

STATES = 16
SYMBOLS = 6
LENGTH = 8
TRAINING_SEQUENCES = 8000
EVALUATION_SEQUENCES = 3000

_IN_CLASS_ONE = np.arange(STATES) < STATES // 2


@dataclass(frozen=True)
class Sequences:
    """Observed sequences. The test is whether the last hidden state is of class 1."""

    symbols: Integers  # [sequence, time]
    classes: Integers
    posterior: Floats  # p: the exact chance of class 1, given the symbols

    def one_hot(self) -> Floats:
        """Return the symbols as an array [sequence, time, symbol]."""
        return np.eye(SYMBOLS, dtype=np.float32)[self.symbols]


@dataclass(frozen=True)
class Model:
    """A hidden Markov model that starts in a uniformly drawn state."""

    transition: Floats  # [state, next state]
    emission: Floats  # [state, symbol]

    def sample(self, rng: np.random.Generator, count: int) -> Sequences:
        """Draw sequences. Each step emits and then moves, except that the last does not move."""
        states: Integers = rng.integers(STATES, size=count)
        emitted = [_draw_from_rows(rng, self.emission, states)]
        for _ in range(LENGTH - 1):
            states = _draw_from_rows(rng, self.transition, states)
            emitted.append(_draw_from_rows(rng, self.emission, states))
        symbols = np.stack(emitted, axis=1)
        return Sequences(symbols, _IN_CLASS_ONE[states].astype(np.int64), self.posterior(symbols))

    def posterior(self, symbols: Integers) -> Floats:
        """Filter forwards to the chance that each sequence ends in a state of class 1."""
        belief = self.emission.T[symbols[:, 0]]
        for symbol in symbols.T[1:]:
            belief = _normalised(belief) @ self.transition * self.emission.T[symbol]
        return np.asarray(_normalised(belief)[:, _IN_CLASS_ONE].sum(axis=1))


class Quality(NamedTuple):
    """A representation's scores. The tables' "accuracy" is 1 - impurity."""

    floor: float
    impurity: float
    cells: int
    held_out: float  # the regret of bets fitted on half the sequences and scored on the rest


def draw_model(rng: np.random.Generator) -> Model:
    """Draw a model whose classes favour opposite symbols and seldom pass into one another."""
    profile = np.linspace(3.0, 0.3, SYMBOLS)
    emission = np.where(_IN_CLASS_ONE[:, None], profile, profile[::-1])
    emission += 0.5 * rng.dirichlet(np.ones(SYMBOLS), STATES)
    transition = rng.exponential(np.where(_IN_CLASS_ONE[:, None] == _IN_CLASS_ONE, 1.0, 0.05))
    return Model(_normalised(transition), _normalised(emission))


def draw_data(rng: np.random.Generator) -> tuple[Sequences, Sequences]:
    """Draw a new model, and from it the training and the evaluation sequences."""
    model = draw_model(rng)
    return model.sample(rng, TRAINING_SEQUENCES), model.sample(rng, EVALUATION_SEQUENCES)


def split_regret(cells: Integers, sequences: Sequences, policy: Floats | None = None) -> Decomposition:
    """Decompose regret in sample, as the paper does, however sparse the cells."""
    with warnings.catch_warnings(action="ignore", category=SparseCellsWarning):
        return decompose(cells, sequences.posterior, policy=policy)


def assess(cells: Integers, sequences: Sequences) -> Quality:
    """Score the representation that puts each sequence in the given cell, against the best bets."""
    split = split_regret(cells, sequences)
    impurity = minority_mass(cells, split.labels.astype(np.int64))
    held_out = split.held_out.estimate if split.held_out else np.nan
    return Quality(float(split.floor), impurity, split.cells, held_out)


def _normalised(rows: Floats) -> Floats:
    return np.asarray(rows / rows.sum(axis=1, keepdims=True))


def _draw_from_rows(rng: np.random.Generator, chances: Floats, rows: Integers) -> Integers:
    thresholds = chances.cumsum(axis=1)[rows, :-1]
    return np.asarray((rng.random((len(rows), 1)) >= thresholds).sum(axis=1))
