"""What the commands that check claims share: options, and running claims while showing the results."""

import json
import os
import sys
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import click

from ..base.errors import InputError
from ..base.terminal import one_line, progress
from ..verify.engine.certificates.store import DEFAULT_FOLDER
from ..verify.engine.jobs import DEFAULT_TIMEOUT
from ..verify.engine.runner import Checkable, Settings, check_all
from ..verify.outcomes.results import Result
from ..verify.reports import data, github
from ..verify.reports.model import Run
from .display import closing_lines, result_lines

DEFAULT_LOCK = Path("lemmata.lock")
_MAX_ID_WIDTH = 48

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object and nothing else.")
certificates_option = click.option(
    "--certificates",
    type=click.Path(path_type=Path, readable=False),
    default=DEFAULT_FOLDER,
    metavar="DIR",
    help=f"Where proofs and witnesses are stored, for later runs to recheck.  [default: {DEFAULT_FOLDER}]",
)
no_cache_option = click.option("--no-cache", is_flag=True, help="Search afresh, and read and write no certificate.")

_COMMON = (
    click.argument("paths", nargs=-1, metavar="[PATH]...", type=click.Path(path_type=Path)),
    click.option(
        "--timeout",
        type=float,
        metavar="SECONDS",
        help=f"A wall-clock limit for each claim or step.  [default: none, but {DEFAULT_TIMEOUT:g} of processor time]",
    ),
    click.option("--jobs", type=click.IntRange(min=1), metavar="N", help="Claims at a time.  [default: one per core]"),
    click.option("--seed", type=click.IntRange(0, 2**31), default=0, metavar="N", help="Of the random search."),
    json_option,
    click.option(
        "--lock", type=click.Path(path_type=Path), metavar="FILE", help=f"The lock file.  [default: {DEFAULT_LOCK}]"
    ),
    certificates_option,
    no_cache_option,
)


def common_options(function: Callable[..., Any]) -> Callable[..., Any]:
    for option in reversed(_COMMON):
        function = option(function)
    return function


def refuse_to_write(path: Path, inputs: Sequence[Path], *, is_folder: bool = False) -> None:
    """Fail before the run, not after it, if an output cannot be written or would replace an input."""
    existing = next(place for place in (path.absolute(), *path.absolute().parents) if os.path.exists(place))
    if any(os.path.realpath(path) == os.path.realpath(other) for other in inputs):
        raise InputError(f"cannot write {path}: it is also an input")
    if existing.is_dir() != (is_folder or existing != path.absolute()):
        raise InputError(f"cannot write {path}: {existing} is {'' if existing.is_dir() else 'not '}a folder")
    if not os.access(existing, os.W_OK):
        raise InputError(f"cannot write {path}: permission denied")


def check_and_show(claims: Sequence[Checkable], settings: Settings, jobs: int | None, *, quiet: bool) -> list[Result]:
    id_width = min(_MAX_ID_WIDTH, max((len(claim.id) for claim in claims), default=0))
    results = []
    with progress("checking", len(claims)) as advance, closing(check_all(claims, settings, jobs)) as stream:
        for result in stream:
            results.append(result)
            advance()
            if not quiet:
                print("\n".join(result_lines(result, id_width)), flush=True)
            elif any(part.internal_error for part in (result, *result.steps)):
                print("\n".join(result_lines(result, id_width)), file=sys.stderr)
    return results


def note(text: str) -> None:
    print(one_line(f"note: {text}"), file=sys.stderr)


def conclude(run: Run, *, as_json: bool) -> None:
    for text in run.settings.certificates.notes if run.settings.certificates else ():
        note(text)
    print(json.dumps(data.document(run, in_full=False)) if as_json else "\n".join(closing_lines(run)))
    for line in github.annotations(run) if github.is_active() else ():
        print(line, file=sys.stderr if as_json else sys.stdout)
    sys.exit(int(run.status))
