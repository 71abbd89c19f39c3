"""The built-in suite's shape. CI checks its verdicts, with `lemmata check --locked`."""

from pathlib import Path

from lemmata.papers.suite import built_in_suite
from lemmata.verify.gate.comparison import Comparison
from lemmata.verify.gate.lockfile import read_lock

LOCK = Path(__file__).parents[2] / "lemmata.lock"


def test_ids_are_unique_across_the_suite():
    ids = [claim.id for claim in built_in_suite()]
    assert len(set(ids)) == len(ids) >= 90


def test_the_committed_lock_holds_exactly_the_suite():
    comparison = Comparison(read_lock(LOCK), built_in_suite(), (), LOCK)
    assert (list(comparison.regressions([])), comparison.unlocked, comparison.elsewhere) == ([], [], [])
