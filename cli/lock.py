"""`lemmata lock`."""

import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import count
from pathlib import Path

import click

from ..base.errors import InputError
from ..base.files import alone_in, write_atomically
from ..verify.engine.certificates.store import Store
from ..verify.engine.runner import Settings
from ..verify.gate.comparison import Comparison, Regression
from ..verify.gate.lockfile import DamagedLock, Locked, file_of, files_named_in, read_lock, write_lock
from ..verify.gate.statements import statement_of
from ..verify.outcomes.results import Result
from ..verify.reports.model import Run
from .options import DEFAULT_LOCK, check_and_show, common_options, conclude, note, refuse_to_write
from .selection import gather, named_by


@click.command("lock")
@common_options
def command(
    paths: tuple[Path, ...],
    timeout: float | None,
    jobs: int | None,
    seed: int,
    as_json: bool,
    lock: Path | None,
    certificates: Path,
    no_cache: bool,
) -> None:
    """Check the claims and record their statements and verdicts, for `lemmata check --locked`.

    With no path it takes what the lock file names, or else the built-in suite.
    Entries of claim files that still exist, and are not among the paths, are kept. So is an entry whose
    verdict was not reached again for lack of time, which exits with 3. Otherwise it exits as `check` does.
    """
    start, lock = time.monotonic(), lock or DEFAULT_LOCK
    settings = Settings(timeout, seed, certificates=None if no_cache else Store(certificates))
    claims = gather(paths) if paths else named_by(files_named_in(lock), lock)
    if not claims:
        raise InputError(f"no file that {lock} names has a claim\n  = hint: give the paths, as in `lemmata lock .`")
    refuse_to_write(lock, [*paths, *{Path(path) for claim in claims if (path := getattr(claim, "path", None))}])
    with suppress(DamagedLock):
        if lock.is_file():
            read_lock(lock)  # one of a newer format is refused before the run
    results = check_and_show(claims, settings, jobs, quiet=as_json)
    with alone_in(lock.resolve().parent):  # and read again, since another run may have written meanwhile
        cut_short = _record(results, paths, lock)
    conclude(Run(results, settings, time.monotonic() - start, cut_short), as_json=as_json)


def _record(results: Sequence[Result], paths: Sequence[Path], lock: Path) -> list[Regression]:
    """Write the lock. Returns the entries that were kept because time ran out."""
    try:
        before, is_damaged = read_lock(lock) if lock.is_file() else [], False
    except DamagedLock:
        before, is_damaged = [], True
    comparison = Comparison(before, [result.claim for result in results], paths, lock)
    entries = {r.claim: Locked(file_of(r.claim, lock), r.id, statement_of(r.claim), r.verdict) for r in results}
    notes, cut_short = [], []
    if len(comparison.elsewhere) < len(before):  # otherwise no entry is replaced
        notes = [f"{item.id} {item.message}" for item in comparison.regressions(results) if item.kind != "timeout"]
        for fall in comparison.falls(results):
            if fall.met_older_rule:
                notes.append(fall.older_rule_note())
            if fall.wants_time:
                entry, claim = fall.entry, fall.result.claim
                entries[claim] = replace(entry, file=file_of(claim, lock))
                kept = f"The lock keeps {entry.verdict}. To accept the weaker verdict, delete its entry and lock again."
                cut_short.append(replace(fall.regression(), details=(kept,)))
    if is_damaged:
        copy = next(path for number in count(1) if not (path := Path(f"{lock}.damaged-{number}")).exists())
        write_atomically(copy, lock.read_bytes())
        notes.append(f"{lock} was damaged; a copy is kept as {copy}")
    write_lock(lock, [*comparison.elsewhere, *entries.values()])
    for text in (*notes, f"wrote {lock}"):
        note(text)
    return cut_short
