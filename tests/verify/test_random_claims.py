import pytest
from random_analysis import disagreements_on_analysis
from random_claims import disagreements, disagreements_on_chance, disagreements_on_functions

from lemmata.spec.language.core.limits import deep_recursion


@pytest.mark.parametrize("first", range(0, 80, 20))
def test_no_translation_or_verdict_contradicts_the_evaluator(first):
    with deep_recursion():
        runs = [disagreements(seed, timeout=0.6) for seed in range(first, first + 20)]
    assert [text for found, _ in runs for text in found] == []
    assert len({verdict for _, verdict in runs}) >= 3


@pytest.mark.parametrize("check", [disagreements_on_functions, disagreements_on_chance, disagreements_on_analysis])
def test_no_verdict_or_proved_value_beyond_the_evaluator_is_contradicted(check):
    with deep_recursion():
        runs = [check(seed, timeout=2) for seed in range(2, 10)]
    assert [text for found, _ in runs for text in found] == []
    assert len({verdict for _, verdict in runs}) >= 2
