import numpy as np
import pytest

pytest.importorskip("gymnasium", reason="needs the `experiments` extra")

from lemmata.papers.regret.experiments.agents.environments import ENVIRONMENTS

COUNT = 5000


def play(name, policy):
    """Return the mean return, and how often the last action is right. A policy sees all that was observed."""
    environment = ENVIRONMENTS[name]
    episodes = environment.start(np.random.default_rng(0), COUNT)
    history, total = [], 0
    for time in range(1, environment.horizon + 1):
        observations, labels = episodes.observe()
        assert observations.shape == (COUNT, environment.inputs)
        history.append(observations)
        actions = policy(history).astype(int)
        rewards, ended = episodes.act(actions)
        assert np.all(ended == (time == environment.horizon))
        total += rewards.mean()
    return total, np.mean(actions == labels)


def test_t_maze_pays_for_remembering_the_cue():
    assert play("T-Maze", lambda history: history[0][:, 1] < 0) == pytest.approx((-0.9, 1))
    assert play("T-Maze", lambda history: history[-1][:, 1] < 0)[0] == pytest.approx(-4.4, abs=0.15)


def test_recall_pays_for_repeating_the_symbols():
    def repeat(history):
        return history[(len(history) - 1) % 4][:, :4].argmax(axis=1)

    assert play("Recall", repeat) == pytest.approx((4, 1))
    assert play("Recall", lambda history: history[-1][:, :4].argmax(axis=1))[0] == pytest.approx(-2, abs=0.1)


def test_corridor_is_won_as_often_as_most_of_three_cues_are_true():
    def majority(history):
        return sum(np.sign(seen[:, 1] - seen[:, 2]) for seen in history[:3]) > 0

    assert play("Corridor", majority)[1] == pytest.approx(27 / 32, abs=0.015)
    assert play("Corridor", lambda history: history[-1][:, 1] > 0)[1] == pytest.approx(0.5, abs=0.025)


def test_cartpole_hides_velocities_and_is_cut_at_200_steps():
    carts = ENVIRONMENTS["CartPole"].start(np.random.default_rng(0), 8)
    before, labels = carts.observe()
    now = before
    for time in range(1, 201):
        angle, turn = now[:, 2], now[:, 2] - before[:, 2]
        _, ended = carts.act((angle + 20 * turn > 0).astype(int))
        assert np.all(ended == (time == 200))
        before, was_turning_right = now, labels
        now, labels = carts.observe()
        assert not now[:, [1, 3]].any()
        assert np.array_equal(now[:, 2] > before[:, 2], was_turning_right)
