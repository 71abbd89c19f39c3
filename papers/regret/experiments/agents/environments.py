"""The four partially observable tasks, each played as a batch of episodes in lockstep.

Every task has a hidden label. The agent never observes it directly; the auxiliary losses predict it.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

import gymnasium
import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]

_CARTPOLE_STEPS = 200


class Episodes(Protocol):
    """A batch of episodes. What it says of an episode that has ended is meaningless."""

    def observe(self) -> tuple[Floats, Integers]:
        """Return each episode's observation and hidden label."""

    def act(self, actions: Integers) -> tuple[Floats, Flags]:
        """Take one step; return each episode's reward and whether this step ends it."""


@dataclass(frozen=True)
class Environment:
    """A task, with its training budget."""

    start: Callable[[np.random.Generator, int], Episodes]
    inputs: int
    choices: int  # the number of actions, and of labels
    horizon: int
    training_steps: int
    episodes_per_update: int


@dataclass
class _Script:
    """Episodes that unfold the same way whatever the agent does, and pay it for naming the label."""

    observations: Floats  # [time, episode, input]
    labels: Integers  # [time, episode]
    reward_if_right: Floats  # [time]
    reward_if_wrong: Floats
    time: int = 0

    def observe(self) -> tuple[Floats, Integers]:
        return self.observations[self.time], self.labels[self.time]

    def act(self, actions: Integers) -> tuple[Floats, Flags]:
        now = self.time
        self.time += 1
        rewards = np.where(actions == self.labels[now], self.reward_if_right[now], self.reward_if_wrong[now])
        return rewards, np.full(len(actions), self.time == len(self.labels))


def _corridor(rng: np.random.Generator, count: int) -> Episodes:
    """Three noisy cues, each true with chance 3/4, show a bit that matters most 17 steps later."""
    length, cues = 20, 3
    bit = rng.integers(2, size=count)
    observations = rng.normal(0, 0.3, (length, count, 5))
    observations[:, :, 0] = np.arange(length)[:, None] / length
    sign = (2 * bit - 1) * np.where(rng.random((cues, count)) < 0.75, 1, -1)
    observations[:cues, :, 1:3] = np.stack([sign, -sign], axis=-1) + rng.normal(0, 0.2, (cues, count, 2))
    stakes = np.append(np.full(length - 1, 0.05), 1.0)
    return _Script(observations, np.tile(bit, (length, 1)), stakes, -stakes)


def _t_maze(rng: np.random.Generator, count: int) -> Episodes:
    """A cue at the first step says which way to turn at the fiftieth."""
    length = 50
    side = rng.integers(2, size=count)
    observations = np.zeros((length, count, 3))
    observations[:, :, 0] = np.arange(length)[:, None] / length
    observations[0, :, 1] = 1 - 2 * side
    observations[:, :, 2] = 1
    walk = np.full(length - 1, -0.1)
    return _Script(observations, np.tile(side, (length, 1)), np.append(walk, 4.0), np.append(walk, -3.0))


def _recall(rng: np.random.Generator, count: int) -> Episodes:
    """Four symbols are shown, and must then be repeated in order."""
    shown, alphabet = 4, 4
    symbols = rng.integers(alphabet, size=(shown, count))
    observations = np.zeros((2 * shown, count, alphabet + 2))
    observations[:shown, :, :alphabet] = np.eye(alphabet)[symbols]
    observations[shown:, :, alphabet] = 1
    observations[:, :, alphabet + 1] = np.arange(2 * shown)[:, None] / (2 * shown)
    stakes = np.repeat([0.0, 1.0], shown)
    return _Script(observations, np.tile(symbols, (2, 1)), stakes, -stakes)


class _CartPole:
    """Gymnasium's CartPole with both velocities hidden. The label is the sign of the angular one."""

    def __init__(self, rng: np.random.Generator, count: int) -> None:
        self._carts = gymnasium.make_vec(
            "CartPole-v1", count, vectorization_mode="vector_entry_point", max_episode_steps=_CARTPOLE_STEPS
        )
        self._state, _ = self._carts.reset(seed=int(rng.integers(2**63)))

    def observe(self) -> tuple[Floats, Integers]:
        return self._state * (1, 0, 1, 0), (self._state[:, 3] >= 0).astype(np.int64)

    def act(self, actions: Integers) -> tuple[Floats, Flags]:
        self._state, rewards, fallen, out_of_time, _ = self._carts.step(actions)
        return rewards, fallen | out_of_time


ENVIRONMENTS = {
    "Corridor": Environment(
        _corridor, inputs=5, choices=2, horizon=20, training_steps=200_000, episodes_per_update=100
    ),
    "T-Maze": Environment(_t_maze, inputs=3, choices=2, horizon=50, training_steps=300_000, episodes_per_update=80),
    "CartPole": Environment(
        _CartPole,
        inputs=4,
        choices=2,
        horizon=_CARTPOLE_STEPS,
        training_steps=300_000,
        episodes_per_update=50,
    ),
    "Recall": Environment(_recall, inputs=6, choices=4, horizon=8, training_steps=200_000, episodes_per_update=200),
}
