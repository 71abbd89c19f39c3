"""The result model, from which the terminal output, every report and the lock file are made."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, fields
from enum import IntEnum
from typing import TYPE_CHECKING

from .evidence import Evidence, Verdict

if TYPE_CHECKING:
    from ...spec.language.text.claim import Claim
    from .procedures import Procedure


class Status(IntEnum):
    """How a verdict stands to what its claim expects. The values are the command's exit statuses."""

    MET = 0
    CONTRADICTED = 1
    INCONCLUSIVE = 3


STRENGTH = {Verdict.TESTED: 1, Verdict.BOUNDED: 2, Verdict.PROVED: 3}
_EXPECTED = {"false": Verdict.REFUTED, "undefined": Verdict.UNDEFINED, "vacuous": Verdict.VACUOUS}


@dataclass(frozen=True, kw_only=True)
class Result(Evidence):
    claim: Claim | Procedure
    seconds: float  # with those of its steps
    steps: tuple[Result, ...] = ()
    follows_from: tuple[int, ...] = ()  # unsettled steps, counting from 1, that would give a proof if they held

    @classmethod
    def of(cls, claim: Claim | Procedure, evidence: Evidence, seconds: float) -> Result:
        return cls(
            claim=claim,
            seconds=seconds,
            **{item.name: getattr(evidence, item.name) for item in fields(Evidence)},
        )

    @property
    def id(self) -> str:
        return self.claim.id

    @property
    def failing_steps(self) -> list[int]:
        """The numbers of the refuted and undefined steps, counting from 1."""
        return [number for number, step in enumerate(self.steps, 1) if step.witness is not None]

    @property
    def status(self) -> Status:
        expect, verdict = self.claim.expect, self.verdict
        if any(part.internal_error for part in (self, *self.steps)) or (self.failing_steps and expect != "false"):
            return Status.CONTRADICTED
        if verdict is Verdict.UNKNOWN:
            return Status.INCONCLUSIVE
        if expect == "true" and verdict in STRENGTH:
            return Status.MET if STRENGTH[verdict] >= STRENGTH[Verdict(self.claim.accept)] else Status.INCONCLUSIVE
        if verdict is _EXPECTED.get(expect):
            return Status.MET
        # Finding no counterexample does not contradict there being one, but valid points do rule out vacuity.
        unsettled = verdict in (Verdict.BOUNDED, Verdict.TESTED) and expect != "vacuous"
        return Status.INCONCLUSIVE if unsettled else Status.CONTRADICTED

    @property
    def ok(self) -> bool:
        return self.status is Status.MET

    def _repr_html_(self) -> str:
        """In a notebook, the card that the HTML report has."""
        from ..reports.html import card

        return card(self)


def overall(statuses: Iterable[Status]) -> Status:
    found = set(statuses)
    return next((status for status in (Status.CONTRADICTED, Status.INCONCLUSIVE) if status in found), Status.MET)
