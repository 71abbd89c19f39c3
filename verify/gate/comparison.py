"""Comparing a run with its lock."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import ndiff
from pathlib import Path

from ..engine.runner import Checkable
from ..outcomes.evidence import UNSETTLED, Verdict
from ..outcomes.results import STRENGTH, Result, Status
from .lockfile import BUILT_IN, Locked, file_of, lies_under
from .statements import comparable

_PARTS = {
    "show": "its statement",
    "assume": "its assumptions",
    "let": "a definition that it uses",
    "vars": "its variables",
    "names": "what a name stands for",
}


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


@dataclass(frozen=True)
class Fall:
    """A claim whose statement is as it was locked, and whose verdict is weaker or of another kind."""

    entry: Locked
    result: Result

    @property
    def wants_time(self) -> bool:
        """Whether more time might give the locked verdict again."""
        now = self.result.verdict
        is_other_witness = {now, self.entry.verdict} == {Verdict.REFUTED, Verdict.UNDEFINED}
        return self.result.timed_out and (is_other_witness or now in UNSETTLED)

    @property
    def met_older_rule(self) -> bool:
        """Entries without `names` date from when any valid point within the limit made a claim `bounded`."""
        is_older = "names" not in self.entry.statement
        return is_older and self.entry.verdict is Verdict.BOUNDED and self.result.trivially_bounded

    def regression(self) -> Regression:
        if self.wants_time:
            kind, message = "timeout", f"{self._verdicts} after a timeout; raise `--timeout`, or the claim's `timeout`"
        else:
            kind, message = "weaker", f"has a weaker verdict: it {self._verdicts}"
        return Regression(self.entry.id, kind, message, (), self.result.claim)

    def older_rule_note(self) -> str:
        return (
            f"{self.entry.id} {self._verdicts}: since this lock was written, `bounded` has come to need a valid point "
            "with every size at 2 or more, and the sizes that are proved have none"
        )

    @property
    def _verdicts(self) -> str:
        return f"was locked as {self.entry.verdict} and is now {self.result.verdict}"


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
        for entry, claim in self.pairs:
            if claim is None:
                yield Regression(entry.id, "gone", f"is gone: it was locked as {entry.verdict} in {entry.file}")
            elif change := _change(entry, claim):
                yield change
        yield from (fall.regression() for fall in self.falls(results) if not fall.met_older_rule)

    def falls(self, results: Sequence[Result]) -> Iterator[Fall]:
        entries = {claim: entry for entry, claim in self.pairs}
        for result in results:
            entry = entries.get(result.claim)
            if entry and _is_weaker(result.verdict, entry.verdict) and not _change(entry, result.claim):
                yield Fall(entry, result)


def _is_weaker(now: Verdict, locked: Verdict) -> bool:
    if locked in STRENGTH:
        return STRENGTH.get(now, 0) < STRENGTH[locked]
    return locked not in (Verdict.UNKNOWN, now)


def _change(entry: Locked, claim: Checkable) -> Regression | None:
    locked, today = comparable(entry.statement, claim)
    changed = [key for key in _PARTS if locked[key] != today[key]]
    if not changed:
        return None
    changed = [key for key in changed if key != "names"] or changed  # its lines quote the definitions
    details = []
    for key in changed:
        old, new = ([side[key]] if key == "show" else side[key] for side in (locked, today))
        details += [f"{line[0]} {key}: {line[2:]}" for line in ndiff(old, new) if line[0] in "-+"]
    message = f"has changed: {', '.join(_PARTS[key] for key in changed)}"
    return Regression(entry.id, "changed", message, tuple(details), claim)
