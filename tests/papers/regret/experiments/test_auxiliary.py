import json

import numpy as np
import pytest
from scipy import stats

pytest.importorskip("optax", reason="needs the `experiments` extra")
pytest.importorskip("gymnasium", reason="needs the `experiments` extra")

from lemmata.papers import results
from lemmata.papers.experiment import Settings
from lemmata.papers.regret.experiments import auxiliary
from lemmata.papers.regret.experiments.agents.training import Evaluation


def test_conditions_share_their_seeds_and_a_short_run_draws_no_conclusion(monkeypatch, tmp_path):
    monkeypatch.setattr(auxiliary, "ENVIRONMENTS", {"Corridor": auxiliary.ENVIRONMENTS["Corridor"]})
    monkeypatch.setattr(auxiliary, "QUICK", auxiliary.Budget(seeds=2, share_of_steps=0.01))
    settings = Settings(quick=True)
    summary = results.save("regret/auxiliary", settings, auxiliary.run(settings), tmp_path)
    curves = json.loads((tmp_path / "regret-auxiliary-quick.json").read_text())["data"]["curves"]["Corridor"]
    assert list(curves) == ["none", "unweighted", "margin", "MDL"]
    assert all(seeds[0][0] == curves["none"][0][0] != seeds[1][0] for seeds in curves.values())
    assert curves["none"][0][-1] != curves["margin"][0][-1]
    assert "too early to compare" in " ".join(summary["findings"])


def test_the_interval_is_students_at_the_shared_level():
    differences = np.random.default_rng(0).normal(size=10)
    expected = stats.ttest_1samp(differences, 0).confidence_interval(1 - 0.05 / 20)
    assert auxiliary.paired_interval(differences, comparisons=20) == pytest.approx(tuple(expected))


def test_only_clear_differences_are_reported():
    def learning_from_zero(finals):
        return [[Evaluation(0, 0, 0.5, 0, 0, 1), Evaluation(1, final, 0.5, 0, 0, 1)] for final in finals]

    noise = np.tile([0.1, -0.1], 5)
    returns = {"none": 0 * noise, "unweighted": noise, "margin": 2 + noise / 2, "MDL": 0.01 - noise}
    curves = {
        "Easy": {condition: learning_from_zero(finals) for condition, finals in returns.items()},
        "Hard": {condition: learning_from_zero(noise) for condition in returns},
    }
    findings = auxiliary.summarise(curves, auxiliary.FULL).findings
    assert (
        "Easy: highest mean with `margin`; `margin` beats `none` by 1.9 to 2.1; "
        "`margin` beats `unweighted` by 1.9 to 2.1."
    ) in findings
    assert "Hard: no condition clearly improves on the untrained agent." in findings
