"""A recurrent agent, and its update by proximal policy optimisation with an auxiliary loss.

The objective is the clipped one of "Proximal Policy Optimization Algorithms" (Schulman et al.).
"""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax

from ..networks import Array, Dense, Gru, new_dense, new_gru

UNITS = 64
_CLIP = 0.2
_VALUE_WEIGHT = 0.25
_ENTROPY_WEIGHT = 0.01
_AUXILIARY_WEIGHT = 0.5
_PASSES = 4
_MINIBATCHES = 4

OPTIMISER = optax.chain(optax.clip_by_global_norm(0.5), optax.adam(3e-4))


class Condition(NamedTuple):
    """The auxiliary loss (plain + margin·ρ)·cross-entropy + compression·mean(h²), at an episode's end.

    As numbers rather than branches, the four conditions share one compiled update.
    """

    plain: float = 0.0
    margin: float = 0.0
    compression: float = 0.0


CONDITIONS = {
    "none": Condition(),
    "unweighted": Condition(plain=1.0),
    "margin": Condition(margin=1.0),
    "MDL": Condition(plain=1.0, compression=0.05),
}


class Head(NamedTuple):
    """One tanh layer and a linear output."""

    hidden: Dense
    output: Dense

    def __call__(self, state: Array) -> Array:
        return self.output(jnp.tanh(self.hidden(state)))


class Agent(NamedTuple):
    """A memory, read by the policy, the value estimate and a linear probe for the hidden label."""

    memory: Gru
    policy: Head
    value: Head
    probe: Dense


class Batch(NamedTuple):
    """Episodes to learn from, padded to one length. Every array starts [time, episode]."""

    observations: Array
    labels: Array
    actions: Array
    log_chances: Array  # of each action, under the policy that took it
    advantages: Array
    value_targets: Array
    alive: Array


def new_agent(rng: np.random.Generator, inputs: int, choices: int) -> Agent:
    """Draw an untrained agent."""
    return Agent(
        memory=new_gru(rng, inputs, UNITS),
        policy=Head(new_dense(rng, UNITS, UNITS), new_dense(rng, UNITS, choices)),
        value=Head(new_dense(rng, UNITS, UNITS), new_dense(rng, UNITS, 1)),
        probe=new_dense(rng, UNITS, choices),
    )


def margin_weight(chance: Array) -> Array:
    """Return ρ = |2p - 1| / max(p, 1 - p), the paper's Definition 1."""
    return jnp.abs(2 * chance - 1) / jnp.maximum(chance, 1 - chance)


def label_log_chances(agent: Agent, states: Array, labels: Array) -> Array:
    """Return the log of the probability that the probe gives each true label."""
    return _chosen(jax.nn.log_softmax(agent.probe(states)), labels)


def auxiliary_loss(agent: Agent, states: Array, labels: Array, condition: Condition) -> Array:
    """Average the condition's loss over the episodes' last states. No gradient flows through ρ."""
    log_chances = label_log_chances(agent, states, labels)
    rho = jax.lax.stop_gradient(margin_weight(jnp.exp(log_chances)))
    prediction = -jnp.mean((condition.plain + condition.margin * rho) * log_chances)
    return prediction + condition.compression * jnp.mean(states**2)


def loss(agent: Agent, batch: Batch, condition: Condition) -> Array:
    """Sum the clipped surrogate, value, entropy and auxiliary terms. Padding counts for nothing."""
    states = agent.memory.unroll(batch.observations)
    log_policy = jax.nn.log_softmax(agent.policy(states))
    ratio = jnp.exp(_chosen(log_policy, batch.actions) - batch.log_chances)
    gain = jnp.minimum(ratio * batch.advantages, jnp.clip(ratio, 1 - _CLIP, 1 + _CLIP) * batch.advantages)
    value_error = (agent.value(states)[..., 0] - batch.value_targets) ** 2
    entropy = -jnp.sum(jnp.exp(log_policy) * log_policy, axis=-1)
    control = jnp.mean(_VALUE_WEIGHT * value_error - gain - _ENTROPY_WEIGHT * entropy, where=batch.alive)
    last = (batch.alive.sum(axis=0) - 1, jnp.arange(batch.alive.shape[1]))
    return control + _AUXILIARY_WEIGHT * auxiliary_loss(agent, states[last], batch.labels[last], condition)


def draw_minibatches(rng: np.random.Generator, episodes: int) -> Array:
    """Give one row of episode numbers per gradient step. Each pass leaves out a random remainder."""
    size = episodes // _MINIBATCHES
    passes = [rng.permutation(episodes)[: size * _MINIBATCHES] for _ in range(_PASSES)]
    return np.reshape(passes, (-1, size))


def _chosen(rows: Array, choices: Array) -> Array:
    return jnp.sum(rows * jax.nn.one_hot(choices, rows.shape[-1]), axis=-1)


def _react(agent: Agent, state: Array, observations: Array) -> tuple[Array, Array, Array]:
    state = agent.memory.step(state, observations)
    return state, jax.nn.log_softmax(agent.policy(state)), agent.value(state)[:, 0]


def _update(agent: Agent, moments: Any, batch: Batch, minibatches: Array, condition: Condition) -> Any:
    def descend(carry: tuple[Agent, Any], episodes: Array) -> tuple[tuple[Agent, Any], None]:
        agent, moments = carry
        gradient = jax.grad(loss)(agent, Batch(*(array[:, episodes] for array in batch)), condition)
        change, moments = OPTIMISER.update(gradient, moments)
        return (optax.apply_updates(agent, change), moments), None

    return jax.lax.scan(descend, (agent, moments), minibatches)[0]


react = jax.jit(_react)  # gives the next state, the policy's log-probabilities and the value
update = jax.jit(_update)  # gives the agent and the optimiser's state after a step on each minibatch
