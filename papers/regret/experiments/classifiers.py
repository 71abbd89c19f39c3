"""The MLP and the GRU of Tables 4 to 6, and their training."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax

from .hidden_markov import LENGTH, SYMBOLS, Sequences
from .networks import Array, Dense, Gru, new_dense, new_gru

UNITS = 4
CHECKPOINT_INTERVAL = 25
_BATCH = 256
_OPTIMISER = optax.adam(1e-3)


class MlpClassifier(NamedTuple):
    """Its representation is one tanh layer on the flattened one-hot sequence."""

    hidden: Dense
    output: Dense

    def represent(self, one_hot: Array) -> Array:
        return jnp.tanh(self.hidden(one_hot.reshape(len(one_hot), -1)))


class GruClassifier(NamedTuple):
    """Its representation is the state after the last symbol."""

    memory: Gru
    output: Dense

    def represent(self, one_hot: Array) -> Array:
        return self.memory.unroll(one_hot.swapaxes(0, 1))[-1]


Classifier = MlpClassifier | GruClassifier


def new_mlp(rng: np.random.Generator) -> MlpClassifier:
    """Draw an untrained MLP."""
    return MlpClassifier(new_dense(rng, LENGTH * SYMBOLS, UNITS), new_dense(rng, UNITS, 2))


def new_recurrent(rng: np.random.Generator) -> GruClassifier:
    """Draw an untrained GRU."""
    return GruClassifier(new_gru(rng, SYMBOLS, UNITS), new_dense(rng, UNITS, 2))


def checkpoints(network: Classifier, data: Sequences, rng: np.random.Generator, steps: int) -> Iterator[Classifier]:
    """Train by Adam on the cross-entropy; yield the network at the start and at every checkpoint.

    What the paper calls an epoch is, in the author's code, one step on one batch.
    """
    inputs, classes = jax.device_put((data.one_hot(), data.classes))
    moments = _OPTIMISER.init(network)
    yield network
    for _ in range(steps // CHECKPOINT_INTERVAL):
        batches = np.stack([rng.choice(len(inputs), _BATCH, replace=False) for _ in range(CHECKPOINT_INTERVAL)])
        network, moments = _descend_compiled(network, moments, inputs, classes, batches)
        yield network


def train(network: Classifier, data: Sequences, rng: np.random.Generator, steps: int) -> Classifier:
    """Return the network after `steps` steps, a multiple of the checkpoint interval."""
    *_, trained = checkpoints(network, data, rng, steps)
    return trained


def _apply(network: Classifier, one_hot: Array) -> tuple[Array, Array]:
    representation = network.represent(one_hot)
    return representation, jax.nn.softmax(network.output(representation))[:, 1]


def _loss(network: Classifier, one_hot: Array, classes: Array) -> Array:
    logits = network.output(network.represent(one_hot))
    return optax.softmax_cross_entropy(logits, jax.nn.one_hot(classes, 2)).mean()


def _descend(network: Classifier, moments: Any, inputs: Array, classes: Array, batches: Array) -> Any:
    def step(carry: tuple[Classifier, Any], batch: Array) -> tuple[tuple[Classifier, Any], None]:
        network, moments = carry
        change, moments = _OPTIMISER.update(jax.grad(_loss)(network, inputs[batch], classes[batch]), moments)
        return (optax.apply_updates(network, change), moments), None

    return jax.lax.scan(step, (network, moments), batches)[0]


apply = jax.jit(_apply)  # gives each sequence's representation and the network's chance of class 1
_descend_compiled = jax.jit(_descend)
