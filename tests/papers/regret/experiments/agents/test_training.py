from dataclasses import replace

import numpy as np
import pytest

pytest.importorskip("jax", reason="needs the `experiments` extra")
pytest.importorskip("optax", reason="needs the `experiments` extra")
pytest.importorskip("gymnasium", reason="needs the `experiments` extra")

import jax

from lemmata.papers.regret.experiments.agents import ppo, training
from lemmata.papers.regret.experiments.agents.environments import ENVIRONMENTS
from lemmata.papers.regret.experiments.networks import Dense


def test_advantages_stop_at_the_end_of_an_episode():
    rewards, values = np.array([[1.0], [2.0], [50.0]]), np.array([[0.5], [0.25], [70.0]])
    advantages = training.estimate_advantages(rewards, values, np.array([[True], [True], [False]]))
    assert advantages[:, 0] == pytest.approx([1 + 0.99 * 0.25 - 0.5 + 0.99 * 0.95 * 1.75, 1.75, 0])


def test_each_pass_uses_an_episode_at_most_once():
    minibatches = ppo.draw_minibatches(np.random.default_rng(0), 50)
    assert minibatches.shape == (16, 12)
    assert all(len(set(one_pass)) == 48 for one_pass in minibatches.reshape(4, -1))


def test_the_four_auxiliary_losses_and_their_gradients():
    agent = ppo.new_agent(np.random.default_rng(0), inputs=3, choices=2)
    agent = agent._replace(probe=Dense(np.zeros((ppo.UNITS, 2)), np.log([0.2, 0.8])))
    states, labels = np.full((1, ppo.UNITS), 0.5), np.array([1])
    differentiate = jax.jit(jax.value_and_grad(ppo.auxiliary_loss))
    expected = {"none": (0, 0), "unweighted": (1, 0), "margin": (0.6 / 0.8, 0), "MDL": (1, 0.05 * 0.25)}
    for name, (weight, penalty) in expected.items():
        loss, gradient = differentiate(agent, states, labels, ppo.CONDITIONS[name])
        assert float(loss) == pytest.approx(-weight * np.log(0.8) + penalty, abs=1e-6)
        assert np.asarray(gradient.probe.bias) == pytest.approx([0.2 * weight, -0.2 * weight], abs=1e-6)


def test_cartpole_episodes_end_separately_and_what_follows_is_ignored():
    rng = np.random.default_rng(0)
    agent = ppo.new_agent(rng, inputs=4, choices=2)
    played = training.play(agent, ENVIRONMENTS["CartPole"], rng, 6)
    assert len(set(played.alive.sum(axis=0))) > 1
    assert np.array_equal(played.rewards, played.alive)

    batch = training.as_batch(played, horizon=200)
    assert len(batch.alive) > len(played.alive)
    spoilt = ppo.Batch(*(array.copy() for array in batch))
    for array in spoilt[:-1]:
        array[~batch.alive] = 1
    loss = jax.jit(ppo.loss)
    assert loss(agent, spoilt, ppo.CONDITIONS["MDL"]) == loss(agent, batch, ppo.CONDITIONS["MDL"])


def test_reward_alone_teaches_the_corridor_and_runs_repeat():
    run = training.Run("Corridor", "none", seed=(0,), steps=60_000)
    curve = training.train(run)
    assert [point.steps for point in curve] == list(range(0, 60_001, 10_000))
    assert abs(curve[0].mean_return) < 0.35
    assert curve[-1].mean_return > 0.8
    assert training.train(replace(run, steps=10_000)) == curve[:2]
