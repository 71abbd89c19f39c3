"""What a review finds."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Any

from ...spec.language.text.claim import Claim


class Status(StrEnum):
    HOLDS = "holds"
    ERROR = "error"
    OPEN = "open"
    GIVEN = "given"
    UNREAD = "unread"


@dataclass(frozen=True)
class Premise:
    text: str  # in the claim language
    file: str = ""  # none, for what both sides need to be defined
    line: int = 0
    is_unproved: bool = False  # the text claims it, and it is neither given nor shown to hold
    is_convention: bool = False  # the text does not say it

    @property
    def origin(self) -> str:
        if self.file:
            return f"{self.file}:{self.line}{', not proved' * self.is_unproved}"
        return "by convention" if self.is_convention else "to be defined"


@dataclass(frozen=True, kw_only=True)
class Finding:
    file: str
    line: int
    status: Status
    reason: str = ""
    lines: tuple[int, int] = (0, 0)  # that the two sides span
    claim: Claim | None = None  # how it was read
    unknowns: Mapping[str, str] = field(default_factory=dict)  # names in the claim, and the TeX that they stand for
    given: tuple[Premise, ...] = ()
    witness: Mapping[str, Any] | None = None
    suggestion: str = ""  # the mended right side, or the whole if the edit is elsewhere
    mended: str = ""
    trusts: tuple[str, ...] = ()

    @property
    def reading(self) -> str:
        return self.claim.show if self.claim else ""


@dataclass(frozen=True)
class Review:
    paper: Path
    findings: Sequence[Finding]
    sources: Mapping[str, Sequence[str]]  # the lines of each file
    notes: Sequence[str]
    seconds: float

    @property
    def counts(self) -> dict[Status, int]:
        counted = Counter(finding.status for finding in self.findings)
        return {status: counted[status] for status in Status}

    @property
    def exit_status(self) -> int:
        return int(self.counts[Status.ERROR] > 0)

    def source_of(self, finding: Finding) -> Sequence[str]:
        return self.sources[finding.file][finding.lines[0] - 1 : finding.lines[1]]
