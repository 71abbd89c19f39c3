"""Stored proofs of the library check, and what it states without proof has no counterexample."""

from contextlib import suppress
from dataclasses import replace
from fractions import Fraction

import pytest

from lemmata.papers.suite import built_in_suite
from lemmata.spec.language.core.limits import deep_recursion
from lemmata.spec.language.meaning.replay import Outcome, replay
from lemmata.spec.language.text.loader import CLASSICAL, library
from lemmata.verify import search
from lemmata.verify.kernel.statements import truth
from lemmata.verify.search.points import Ledger
from lemmata.verify.toolkit.budget import Deadline, OutOfTime
from lemmata.verify.toolkit.library import library_lemma, stored_proof_path

STORED = sorted(path.stem for path in stored_proof_path("").parent.glob("*.json"))
UNPROVED = [claim for claim in library().values() if CLASSICAL in claim.tags]
SERIES = [claim for claim in UNPROVED if claim.show.startswith("sum(") and "inf)" in claim.show]


@pytest.mark.parametrize("name", STORED)
def test_a_stored_proof_proves_its_lemma(name):
    with deep_recursion():
        theorem = library_lemma(name)
    assert theorem.goal == truth(library()[name].statement)
    assert not any(item.startswith("method:") for item in theorem.trusts)


def test_each_lemma_is_stored_or_classical_or_in_the_suite():
    assert set(library()) <= {*STORED, *(claim.id for claim in (*UNPROVED, *built_in_suite()))}


@pytest.mark.parametrize("claim", [claim for claim in UNPROVED if claim not in SERIES], ids=lambda claim: claim.id)
def test_a_classical_theorem_has_a_source_and_survives_the_search(claim):
    ledger = Ledger(claim.statement)  # it raises at a witness
    for stage in (search.quick_search, search.main_search):
        with deep_recursion(), suppress(OutOfTime):
            stage(ledger, Deadline(3), 0)
    assert claim.source
    assert ledger.passed.total() >= 30


@pytest.mark.parametrize("claim", SERIES, ids=lambda claim: claim.id)
def test_a_classical_series_has_a_source_and_its_partial_sums_near_its_value(claim):
    total, value = claim.show.replace("inf)", "200)").split(" == ")
    near = replace(claim, show=f"abs({total} - ({value})) < 1/100").statement
    points = [{"z": Fraction(z)} for z in ("-3", "-1", "-1/5", "0", "1/7", "9/10", "1", "2")]
    assert {replay(near, point) for point in points} - {Outcome.EXCLUDED} == {Outcome.HOLDS}
    assert claim.source
