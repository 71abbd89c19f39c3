"""Dense and GRU layers in JAX, with the equations and initial ranges that PyTorch uses by default."""

from typing import Any, NamedTuple, TypeAlias

import jax
import jax.numpy as jnp
import numpy as np

Array: TypeAlias = Any  # a JAX array, a numpy array, or a tracer that stands for one


class Dense(NamedTuple):
    """The affine map x W + b."""

    weight: Array
    bias: Array

    def __call__(self, inputs: Array) -> Array:
        return inputs @ self.weight + self.bias


class Gru(NamedTuple):
    """A gated recurrent unit. Each map gives the reset, keep and candidate terms side by side."""

    from_input: Dense
    from_state: Dense

    def step(self, state: Array, inputs: Array) -> Array:
        """Advance a batch of states by one input each."""
        return self._advance(state, self.from_input(inputs))

    def unroll(self, sequences: Array) -> Array:
        """Map inputs [time, batch, feature] to the states [time, batch, unit], starting from zero."""

        def advance(state: Array, drive: Array) -> tuple[Array, Array]:
            state = self._advance(state, drive)
            return state, state

        start = jnp.zeros((sequences.shape[1], self.from_state.weight.shape[0]))
        return jax.lax.scan(advance, start, self.from_input(sequences))[1]

    def _advance(self, state: Array, drive: Array) -> Array:
        reset_in, keep_in, candidate_in = jnp.split(drive, 3, axis=-1)
        reset_back, keep_back, candidate_back = jnp.split(self.from_state(state), 3, axis=-1)
        reset, keep = jax.nn.sigmoid(reset_in + reset_back), jax.nn.sigmoid(keep_in + keep_back)
        candidate = jnp.tanh(candidate_in + reset * candidate_back)
        return candidate + keep * (state - candidate)


def new_dense(rng: np.random.Generator, inputs: int, outputs: int) -> Dense:
    """Draw every parameter uniformly within ±1/sqrt(inputs)."""
    return _uniform_dense(rng, inputs, outputs, inputs**-0.5)


def new_gru(rng: np.random.Generator, inputs: int, units: int) -> Gru:
    """Draw every parameter uniformly within ±1/sqrt(units)."""
    limit = units**-0.5
    return Gru(_uniform_dense(rng, inputs, 3 * units, limit), _uniform_dense(rng, units, 3 * units, limit))


def _uniform_dense(rng: np.random.Generator, inputs: int, outputs: int, limit: float) -> Dense:
    rows = rng.uniform(-limit, limit, (inputs + 1, outputs)).astype(np.float32)
    return Dense(rows[:-1], rows[-1])
