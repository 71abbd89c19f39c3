"""The engine of `lemmata check`, as a review asks it. No question is put twice, also when a paper is read again."""

from collections.abc import Callable, Hashable
from dataclasses import replace

from ...spec.language.meaning.evaluate import Point
from ...spec.language.text.claim import Claim
from ...verify.engine.pool import Pool
from ...verify.engine.runner import Checker, Settings
from ...verify.engine.slips.edits import Edit
from ...verify.engine.slips.finder import Slip, find_slip
from ...verify.outcomes.results import Result
from .specimens import specimen_of

DEFAULT_SECONDS = 8.0  # of processor time, for each claim
_SCREENING_SHARE = 0.05


class Engine:
    def __init__(self, settings: Settings) -> None:
        self.settings, self.pool = settings, Pool()
        self._seconds = settings.timeout or DEFAULT_SECONDS
        self._results: dict[Hashable, Result] = {}
        self._impressions: dict[Hashable, str] = {}

    def close(self) -> None:
        self.pool.close()

    def check(self, claim: Claim) -> Result:
        if (key := _text_of(claim)) not in self._results:
            result = Checker(self.pool, self.settings).check(replace(claim, timeout=self._seconds))
            self._results[key] = replace(result, proof=None)
        return self._results[key]

    def screen(self, claim: Claim) -> str:
        """`fails`, `passes` or `unclear`: a guide to what is worth checking, and no verdict."""
        if (key := _text_of(claim)) not in self._impressions:
            seconds = _SCREENING_SHARE * self._seconds
            reply = self.pool.call(
                "lemmata.verify.engine.screening:screen", (specimen_of(claim).statement, seconds), seconds
            )
            self._impressions[key] = reply.value or "unclear"
        return self._impressions[key]

    def find_slip(self, claim: Claim, witness: Point | None, is_wanted: Callable[[Edit], bool]) -> Slip | None:
        return find_slip(claim, witness, self.pool, self.check, self._seconds, is_wanted)


def _text_of(claim: Claim) -> Hashable:
    return tuple(claim.vars.items()), tuple(claim.let.items()), tuple(claim.assume), claim.show
