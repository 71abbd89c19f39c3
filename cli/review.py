"""`lemmata review`."""

import json
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path

import click

from ..base.errors import InputError
from ..base.files import refuse_to_replace, write_atomically
from ..base.terminal import printable, progress
from ..review.checking.engine import DEFAULT_SECONDS, Engine
from ..review.checking.findings import Review
from ..review.output import claims, data, lines, page
from ..review.reviewer import review
from ..spec.language.core.limits import deep_recursion
from ..verify.engine.certificates.store import Store
from ..verify.engine.runner import Settings
from ..verify.reports import github
from .options import certificates_option, json_option, no_cache_option, note, refuse_to_write

_POLLING_SECONDS = 0.3
_FILE = click.Path(path_type=Path)

Output = tuple[Path, Callable[[Review], str]]


@click.command("review")
@click.argument("paper", type=_FILE)
@json_option
@click.option("--all", "every_step", is_flag=True, help="List every step, not only the errors.")
@click.option("--report", "reports", multiple=True, type=_FILE, metavar="FILE", help="Also write .html or .json.")
@click.option("--claims", "claim_path", type=_FILE, metavar="FILE", help="Write the steps as a claim file.")
@click.option(
    "--timeout",
    type=float,
    metavar="SECONDS",
    help=f"A wall-clock limit for each attempt at a step.  [default: none, but {DEFAULT_SECONDS:g} of processor time]",
)
@click.option("--jobs", type=click.IntRange(min=1), metavar="N", help="Steps at a time.  [default: one per core]")
@click.option("--watch", is_flag=True, help="Review again whenever a file of the paper is saved.")
@certificates_option
@no_cache_option
def command(
    paper: Path,
    as_json: bool,
    every_step: bool,
    reports: tuple[Path, ...],
    claim_path: Path | None,
    timeout: float | None,
    jobs: int | None,
    watch: bool,
    certificates: Path,
    no_cache: bool,
) -> None:
    """Check each displayed step of PAPER, which is LaTeX or Markdown. Nothing in it is executed.

    Exits with 0 if no step is an error, 1 if one is, and 2 on bad input.
    """
    store = None if no_cache else Store(certificates)
    outputs = _outputs(paper, reports, claim_path)
    with closing(Engine(Settings(timeout, certificates=store))) as engine:

        def run() -> Review:
            found = review(paper, engine, jobs, partial(progress, "reviewing"))
            for text in (*found.notes, *(store.notes if store else ())):
                note(text)
            _show(found, as_json, every_step)
            for path, render in outputs:
                refuse_to_write(path, [paper.parent / name for name in found.sources])
                with deep_recursion():
                    write_atomically(path, render(found))
            return found

        if watch:
            _watch(paper, run)
        sys.exit(run().exit_status)


def _outputs(paper: Path, reports: Sequence[Path], claim_path: Path | None) -> list[Output]:
    """Fail before the run if an output cannot be written, or would replace a file of the user's own."""
    kinds = {".html": (page.page, page.MARK), ".json": (_json, '"steps"')}
    for report in reports:
        if report.suffix.lower() not in kinds:
            raise InputError(f"cannot tell what kind of report {report} is\n  = hint: end its name in .html or .json")
    wanted = [(report, *kinds[report.suffix.lower()]) for report in reports]
    wanted += [(claim_path, claims.claim_file, claims.MARK)] if claim_path else []
    for path, _, mark in wanted:
        refuse_to_write(path, [paper])
        refuse_to_replace(path, mark.encode(), "from a review")
    return [(path, render) for path, render, _ in wanted]


def _json(found: Review) -> str:
    return json.dumps(data.document(found), indent=2) + "\n"


def _show(found: Review, as_json: bool, every_step: bool) -> None:
    shown = [json.dumps(data.document(found))] if as_json else lines.terminal_lines(found, every_step=every_step)
    print("\n".join(shown), flush=True)
    for line in lines.annotations(found) if github.is_active() else ():
        print(line, file=sys.stderr if as_json else sys.stdout)


def _watch(paper: Path, run: Callable[[], Review]) -> None:
    """Until interrupted. A file that is broken for a moment does not end it."""
    watched = {paper}
    while True:
        before = _stamps(watched)
        try:
            watched |= {paper.parent / name for name in run().sources}
        except InputError as error:
            click.echo(f"error: {printable(str(error))}", err=True)
        before = _stamps(watched) | before
        note("watching for changes; press Ctrl-C to stop")
        while _stamps(watched) == before:
            time.sleep(_POLLING_SECONDS)


def _stamps(paths: Iterable[Path]) -> dict[Path, tuple[int, int] | None]:
    def stamp(path: Path) -> tuple[int, int] | None:
        try:
            status = path.stat()
        except OSError:
            return None
        return status.st_mtime_ns, status.st_size

    return {path: stamp(path) for path in paths}
