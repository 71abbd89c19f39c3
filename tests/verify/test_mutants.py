from pathlib import Path
from random import Random

import pytest
from mutants import attack, mutants

import lemmata
from lemmata.spec.language.core.limits import deep_recursion

LEMMAS = lemmata.load(Path(__file__).parents[2] / "benchmarks" / "corpus" / "lemmas.toml")


@pytest.mark.parametrize("group", ["algebra", "integers", "transcendental", "sums", "matrices"])
def test_no_mutant_with_a_counterexample_is_proved(group):
    changed = [
        mutant for lemma in LEMMAS if lemma.expect == "true" and group in lemma.tags for mutant in mutants(lemma)
    ]
    with deep_recursion():
        outcomes = {mutant: attack(mutant.statement, 0.5) for mutant in Random(0).sample(changed, 8)}
    assert {mutant: faults for mutant, faults in outcomes.items() if faults} == {}
    assert [] in outcomes.values()


def test_no_mutant_about_functions_with_a_counterexample_is_proved():
    lemma = lemmata.Claim(
        vars={"d": "size", "f": "real[d] -> real", "x": "real[d]", "z": "real[d]", "mu": "real"},
        assume=["mu > 0", "strongly_convex(f, mu)", "z in argmin(f(u) for u in real[d])"],
        show="f(x) - f(z) >= mu/2*norm(x - z)**2",
    )
    with deep_recursion():
        outcomes = {mutant: attack(mutant.statement, 1) for mutant in Random(0).sample(list(mutants(lemma)), 3)}
    assert {mutant: faults for mutant, faults in outcomes.items() if faults} == {}
    assert [] in outcomes.values()
