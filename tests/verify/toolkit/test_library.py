"""Stored proofs of the library check, and what it states without proof has no counterexample."""

from contextlib import suppress

import pytest

from lemmata.papers.suite import built_in_suite
from lemmata.spec.language.core.limits import deep_recursion
from lemmata.spec.language.text.loader import CLASSICAL, library
from lemmata.verify import search
from lemmata.verify.kernel.statements import truth
from lemmata.verify.search.points import Ledger
from lemmata.verify.toolkit.budget import Deadline, OutOfTime
from lemmata.verify.toolkit.library import library_lemma, stored_proof_path

STORED = sorted(path.stem for path in stored_proof_path("").parent.glob("*.json"))
UNPROVED = [claim for claim in library().values() if CLASSICAL in claim.tags]


@pytest.mark.parametrize("name", STORED)
def test_a_stored_proof_proves_its_lemma(name):
    with deep_recursion():
        theorem = library_lemma(name)
    assert theorem.goal == truth(library()[name].statement)
    assert not any(item.startswith("method:") for item in theorem.trusts)


def test_each_lemma_is_stored_or_classical_or_in_the_suite():
    assert set(library()) <= {*STORED, *(claim.id for claim in (*UNPROVED, *built_in_suite()))}


@pytest.mark.parametrize("claim", UNPROVED, ids=lambda claim: claim.id)
def test_a_classical_theorem_has_a_source_and_survives_the_search(claim):
    ledger = Ledger(claim.statement)  # it raises at a witness
    for stage in (search.quick_search, search.main_search):
        with deep_recursion(), suppress(OutOfTime):
            stage(ledger, Deadline(3), 0)
    assert claim.source
    assert ledger.passed.total() >= 30
