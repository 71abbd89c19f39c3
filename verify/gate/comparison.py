"""Comparing a run with its lock."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from difflib import ndiff
from pathlib import Path
from typing import Any

from ..engine.runner import Checkable
from ..outcomes.results import STRENGTH, Result, Status, Verdict
from .lockfile import BUILT_IN, Locked, file_of, lies_under, statement_of


@dataclass(frozen=True)
class Regression:
    id: str
    kind: str  # `gone`, `changed`, `weaker` or `timeout`
    message: str
    details: tuple[str, ...] = ()  # lines that start with `-` for the locked text and `+` for today's
    claim: Checkable | None = None

    @property
    def status(self) -> Status:
        return Status.INCONCLUSIVE if self.kind == "timeout" else Status.CONTRADICTED


class Comparison:
    """Pairs locked claims with `claims`, which are all those under `paths`, whether checked or not."""

    def __init__(
        self, entries: Sequence[Locked], claims: Sequence[Checkable], paths: Sequence[Path], lock: Path
    ) -> None:
        self._lock, self._paths = lock, paths
        unpaired = {(file_of(claim, lock), claim.id): claim for claim in claims}
        self._files = {file for file, _ in unpaired}
        covered: list[Locked] = []
        self.elsewhere: list[Locked] = []
        for entry in entries:
            (covered if self._is_covered(entry) else self.elsewhere).append(entry)
        # A lock that shares no file with the run must not pass by default: then all of it counts.
        self.pairs = [(entry, unpaired.pop((entry.file, entry.id), None)) for entry in covered or entries]
        moved = {name: (file, name) for file, name in reversed(unpaired)}
        for number, (entry, claim) in enumerate(self.pairs):
            if claim is None and entry.id in moved:
                self.pairs[number] = entry, unpaired.pop(moved.pop(entry.id))
        self.unlocked = list(unpaired.values())

    def _is_covered(self, entry: Locked) -> bool:
        """False for a file that is still there and that this run was not asked to read."""
        if entry.file in self._files or entry.file == BUILT_IN:
            return entry.file in self._files
        is_named = any(lies_under(entry, path, self._lock) for path in self._paths)
        return is_named or not os.path.isfile(self._lock.parent / entry.file)

    def regressions(self, results: Sequence[Result]) -> Iterator[Regression]:
        by_claim = {result.claim: result for result in results}
        for entry, claim in self.pairs:
            if claim is None:
                yield Regression(entry.id, "gone", f"is gone: it was locked as {entry.verdict} in {entry.file}")
            elif (statement := statement_of(claim)) != entry.statement:
                yield _change(entry, statement, claim)
            elif claim in by_claim and _is_weaker((result := by_claim[claim]).verdict, entry.verdict):
                message = f"was locked as {entry.verdict} and is now {result.verdict}"
                if result.timed_out and result.verdict in (Verdict.BOUNDED, Verdict.TESTED, Verdict.UNKNOWN):
                    yield Regression(entry.id, "timeout", f"{message} after a timeout; raise `--timeout`", (), claim)
                else:
                    yield Regression(entry.id, "weaker", f"has a weaker verdict: it {message}", (), claim)


def _is_weaker(now: Verdict, locked: Verdict) -> bool:
    if locked in STRENGTH:
        return STRENGTH.get(now, 0) < STRENGTH[locked]
    return locked not in (Verdict.UNKNOWN, now)


def _change(entry: Locked, statement: Mapping[str, Any], claim: Checkable) -> Regression:
    nouns = {
        "show": "its statement",
        "assume": "its assumptions",
        "let": "a definition that it uses",
        "vars": "its variables",
    }
    changed = [key for key in nouns if statement[key] != entry.statement[key]]
    details = []
    for key in changed:
        old, new = ([side[key]] if key == "show" else side[key] for side in (entry.statement, statement))
        details += [f"{line[0]} {key}: {line[2:]}" for line in ndiff(old, new) if line[0] in "-+"]
    return Regression(
        entry.id, "changed", f"has changed: {', '.join(nouns[key] for key in changed)}", tuple(details), claim
    )
