"""One training run: play a batch of episodes, update the agent, and evaluate it now and then."""

from dataclasses import dataclass
from typing import NamedTuple

import jax
import numpy as np

from ..cells import discretise, minority_mass
from . import ppo
from .environments import ENVIRONMENTS, Environment, Flags, Floats, Integers

_DISCOUNT = 0.99
_TRACE_DECAY = 0.95
_EVALUATION_EPISODES = 100
_EVALUATION_INTERVAL = 10_000
_BINS = 5
_PADDING_UNIT = 50  # each padded length is compiled once, so there must be few of them


@dataclass(frozen=True)
class Run:
    """What to train. Runs that differ only in `condition` start from the same agent."""

    environment: str
    condition: str
    seed: tuple[int, ...]
    steps: int


@dataclass(frozen=True)
class Evaluation:
    """An agent's scores on fresh episodes with sampled actions. Cells are those of the last state."""

    steps: int
    mean_return: float
    accuracy: float  # how often the last action is the label
    probe_floor: float  # the deletion cost, with ρ taken from the probe's belief in the true label
    impurity: float
    cells: int


class Played(NamedTuple):
    """A batch of episodes. Every array starts [time, episode]; `alive` is false after an episode's end."""

    observations: Floats
    labels: Integers
    states: Floats
    actions: Integers
    log_chances: Floats
    values: Floats
    rewards: Floats
    alive: Flags


def train(run: Run) -> list[Evaluation]:
    """Train one agent and return its learning curve, from the first step to the last."""
    environment = ENVIRONMENTS[run.environment]
    rng, evaluation_rng = np.random.default_rng(run.seed).spawn(2)
    agent = jax.device_put(ppo.new_agent(rng, environment.inputs, environment.choices))
    moments = ppo.OPTIMISER.init(agent)
    curve = [evaluate(agent, environment, evaluation_rng, 0)]
    steps = 0
    while steps < run.steps:
        played = play(agent, environment, rng, environment.episodes_per_update)
        minibatches = ppo.draw_minibatches(rng, environment.episodes_per_update)
        batch = as_batch(played, environment.horizon)
        agent, moments = ppo.update(agent, moments, batch, minibatches, ppo.CONDITIONS[run.condition])
        steps += int(played.alive.sum())
        if steps >= min(run.steps, len(curve) * _EVALUATION_INTERVAL):
            curve.append(evaluate(agent, environment, evaluation_rng, steps))
    return curve


def play(agent: ppo.Agent, environment: Environment, rng: np.random.Generator, count: int) -> Played:
    """Play `count` episodes to their ends, sampling actions from the policy."""
    episodes = environment.start(rng, count)
    state = np.zeros((count, ppo.UNITS), np.float32)
    alive = np.ones(count, np.bool_)
    record = []
    while alive.any():
        observations, labels = episodes.observe()
        observations = observations.astype(np.float32)
        state, log_policy, values = map(np.asarray, ppo.react(agent, state, observations))
        actions = np.argmax(log_policy + rng.gumbel(size=log_policy.shape), axis=1)
        rewards, ended = episodes.act(actions)
        log_chances = log_policy[np.arange(count), actions]
        record.append((observations, labels, state, actions, log_chances, values, rewards * alive, alive))
        alive = alive & ~ended
    return Played._make(np.stack(column) for column in zip(*record, strict=True))


def evaluate(agent: ppo.Agent, environment: Environment, rng: np.random.Generator, steps: int) -> Evaluation:
    """Score an agent that has been trained for `steps` steps."""
    played = play(agent, environment, rng, _EVALUATION_EPISODES)
    last = (played.alive.sum(axis=0) - 1, np.arange(_EVALUATION_EPISODES))
    states, labels = played.states[last], played.labels[last]
    cells = discretise(states, _BINS)
    rho = np.asarray(ppo.margin_weight(np.exp(ppo.label_log_chances(agent, states, labels))))
    return Evaluation(
        steps=steps,
        mean_return=float(played.rewards.sum(axis=0, dtype=np.float64).mean()),
        accuracy=float(np.mean(played.actions[last] == labels)),
        probe_floor=minority_mass(cells, labels, rho),
        impurity=minority_mass(cells, labels),
        cells=int(cells.max()) + 1,
    )


def estimate_advantages(rewards: Floats, values: Floats, alive: Flags) -> Floats:
    """Sum the errors r + γV' - V with weights (γλ)^k. Nothing is earned after an episode's end."""
    values = values * alive
    advantages = rewards * alive - values
    advantages[:-1] += _DISCOUNT * values[1:]
    for time in reversed(range(len(advantages) - 1)):
        advantages[time] += _DISCOUNT * _TRACE_DECAY * advantages[time + 1]
    return advantages


def as_batch(played: Played, horizon: int) -> ppo.Batch:
    """Add normalised advantages and value targets, and pad the episodes to one of a few lengths."""
    advantages = estimate_advantages(played.rewards, played.values, played.alive)
    taken = advantages[played.alive]
    batch = ppo.Batch(
        observations=played.observations,
        labels=played.labels,
        actions=played.actions,
        log_chances=played.log_chances,
        advantages=(advantages - taken.mean()) / (taken.std() + 1e-8),
        value_targets=advantages + played.values,
        alive=played.alive,
    )
    length = len(played.alive)
    padding = min(-length % _PADDING_UNIT, horizon - length)
    return ppo.Batch(*(np.pad(array, [(0, padding)] + [(0, 0)] * (array.ndim - 1)) for array in batch))
