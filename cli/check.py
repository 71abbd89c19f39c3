"""`lemmata check`."""

import time
from collections.abc import Sequence
from pathlib import Path

import click

from ..verify.engine.audit import audit
from ..verify.engine.certificates.store import Store
from ..verify.engine.runner import Settings
from ..verify.gate.comparison import Comparison
from ..verify.gate.lockfile import lies_under, read_lock
from ..verify.gate.statements import may_hide_rebinding
from ..verify.outcomes.results import Result
from ..verify.reports import refuse_to_replace_a_document, write_report
from ..verify.reports.model import Run
from .options import DEFAULT_LOCK, check_and_show, common_options, conclude, note, refuse_to_write
from .selection import gather, is_chosen, matching, named_by, shard_of


@click.command("check")
@common_options
@click.option("--locked", is_flag=True, help="Also fail if a locked claim is gone, changed or weaker.")
@click.option("--only", multiple=True, metavar="GLOB", help="Check only the claims whose id matches.")
@click.option("--shard", metavar="I/N", help="Check the I-th of N equal parts, counting from 1.")
@click.option(
    "--report",
    "reports",
    multiple=True,
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Also write a report: .html, .md, .tex, .json or .xml (JUnit). May be repeated.",
)
@click.option(
    "--smtlib", type=click.Path(path_type=Path), metavar="DIR", help="Write each solver obligation as SMT-LIB."
)
@click.option("--audit", "auditing", is_flag=True, help="Say which assumptions are needed and which bounds attained.")
@click.option("--second-opinion", is_flag=True, help="Have cvc5 repeat each z3 step of each proof.")
def command(
    paths: tuple[Path, ...],
    timeout: float | None,
    jobs: int | None,
    seed: int,
    as_json: bool,
    lock: Path | None,
    certificates: Path,
    no_cache: bool,
    locked: bool,
    only: tuple[str, ...],
    shard: str | None,
    reports: tuple[Path, ...],
    smtlib: Path | None,
    auditing: bool,
    second_opinion: bool,
) -> None:
    """Decide the claims in files or folders; with no path, the built-in suite, or with --locked what is locked.

    Exits with 0 if every claim meets its `expect`, 1 if one contradicts it, 2 on bad input, and 3 if
    one is inconclusive.
    """
    start, store = time.monotonic(), None if no_cache else Store(certificates)
    settings = Settings(timeout, seed, second_opinion, store, exports_scripts=smtlib is not None, suggests=True)
    locked, lock = locked or lock is not None, lock or DEFAULT_LOCK
    for report in reports:
        refuse_to_write(report, (*paths, lock))
        refuse_to_replace_a_document(report)
    if smtlib is not None:
        refuse_to_write(smtlib, (), is_folder=True)
    entries = read_lock(lock) if locked else []
    everything = (
        gather(paths, may_be_gone=lambda path: any(lies_under(entry, path, lock) for entry in entries))
        if paths
        else named_by([entry.file for entry in entries], lock)
    )
    comparison = Comparison(entries, everything, paths, lock) if locked else None
    claims = matching(everything, only)
    claims = claims if shard is None else shard_of(claims, shard)

    results = check_and_show(claims, settings, jobs, quiet=as_json)
    audits = audit(results, settings, jobs) if auditing else {}
    regressions = [item for item in comparison.regressions(results) if is_chosen(item.id, only)] if comparison else []
    run = Run(results, settings, time.monotonic() - start, regressions, audits)
    if comparison is not None:
        _note_what_the_lock_misses(comparison, results)
    for report in reports:
        write_report(run, report)
    if smtlib is not None:
        from ..verify.reports.smtlib import write_obligations

        write_obligations(run, smtlib)
    conclude(run, as_json=as_json)


def _note_what_the_lock_misses(comparison: Comparison, results: Sequence[Result]) -> None:
    unlocked = [claim.id for claim in comparison.unlocked]
    unread = sorted({entry.file for entry in comparison.elsewhere})
    unsure = [entry.id for entry, claim in comparison.pairs if claim and may_hide_rebinding(entry.statement)]
    for remark, names in (
        ("not in the lock yet", unlocked),
        ("locked, but not among the paths given", unread),
        ("locked without the meaning of each shadowed name, which `lemmata lock` now records", unsure),
    ):
        if names:
            note(f"{remark}: {', '.join(names[:10])}{', ...' * (len(names) > 10)}")
    for fall in comparison.falls(results):
        if fall.met_older_rule:
            note(fall.older_rule_note())
