"""`lemmata lock`."""

import sys
import time
from itertools import count
from pathlib import Path

import click

from ..base.files import write_atomically
from ..base.terminal import one_line
from ..verify.engine.runner import Settings
from ..verify.gate.comparison import Comparison
from ..verify.gate.lockfile import DamagedLock, Locked, file_of, read_lock, statement_of, write_lock
from ..verify.reports.model import Run
from .options import DEFAULT_LOCK, check_and_show, common_options, conclude, refuse_to_write
from .selection import gather


@click.command("lock")
@common_options
def command(
    paths: tuple[Path, ...], timeout: float | None, jobs: int | None, seed: int, as_json: bool, lock: Path | None
) -> None:
    """Check the claims and record their statements and verdicts, for `lemmata check --locked`.

    Entries of claim files that still exist, and are not among the paths, are kept. Exits as `check` does.
    """
    start, settings, lock = time.monotonic(), Settings(timeout, seed), lock or DEFAULT_LOCK
    claims = gather(paths)
    refuse_to_write(lock, [*paths, *{Path(path) for claim in claims if (path := getattr(claim, "path", None))}])
    try:
        before, is_damaged = read_lock(lock) if lock.is_file() else [], False
    except DamagedLock:
        before, is_damaged = [], True
    comparison = Comparison(before, claims, paths, lock)
    results = check_and_show(claims, settings, jobs, quiet=as_json)

    keeps_every_entry = len(comparison.elsewhere) == len(before)
    notes = [] if keeps_every_entry else [f"{item.id} {item.message}" for item in comparison.regressions(results)]
    if is_damaged:
        copy = next(path for number in count(1) if not (path := Path(f"{lock}.damaged-{number}")).exists())
        write_atomically(copy, lock.read_bytes())
        notes.append(f"{lock} was damaged; a copy is kept as {copy}")
    entries = [Locked(file_of(r.claim, lock), r.id, statement_of(r.claim), r.verdict) for r in results]
    write_lock(lock, [*comparison.elsewhere, *entries])
    for note in (*notes, f"wrote {lock}"):
        print(one_line(f"note: {note}"), file=sys.stderr)
    conclude(Run(results, settings, time.monotonic() - start), as_json=as_json)
