import pytest
from random_claims import disagreements

from lemmata.spec.language.core.limits import deep_recursion


@pytest.mark.parametrize("first", range(0, 80, 20))
def test_no_translation_or_verdict_contradicts_the_evaluator(first):
    with deep_recursion():
        runs = [disagreements(seed, timeout=0.6) for seed in range(first, first + 20)]
    assert [text for found, _ in runs for text in found] == []
    assert len({verdict for _, verdict in runs}) >= 3
