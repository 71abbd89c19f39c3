"""`lemmata check`."""

import json
import sys
import time
from contextlib import closing
from pathlib import Path

import click

from ..base.terminal import progress
from ..verify.results import overall
from ..verify.running.runner import DEFAULT_TIMEOUT, Settings, check_all
from .display import result_lines, summary_line
from .selection import gather, matching


@click.command("check")
@click.argument("paths", nargs=-1, metavar="[PATH]...", type=click.Path(path_type=Path))
@click.option("--only", multiple=True, metavar="GLOB", help="Check only the claims whose id matches.")
@click.option(
    "--timeout",
    type=float,
    default=DEFAULT_TIMEOUT,
    show_default=True,
    metavar="SECONDS",
    help="For each claim.",
)
@click.option("--jobs", type=click.IntRange(min=1), metavar="N", help="Claims at a time; by default one for each core.")
@click.option("--seed", type=click.IntRange(min=0), default=0, help="Of the random search.")
@click.option("--second-opinion", is_flag=True, help="Have cvc5 repeat each z3 step of each proof.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object and nothing else.")
def command(
    paths: tuple[Path, ...],
    only: tuple[str, ...],
    timeout: float,
    jobs: int | None,
    seed: int,
    second_opinion: bool,
    as_json: bool,
) -> None:
    """Decide the claims in files or folders; with no path, the built-in suite.

    Exits with 0 if every claim meets its `expect`, 1 if one contradicts it, 2 on bad input, and 3 if
    one is inconclusive.
    """
    start, settings = time.monotonic(), Settings(timeout, seed, second_opinion)
    claims = matching(gather(paths), only)
    id_width = min(48, max(len(claim.id) for claim in claims))
    results = []
    with progress("checking", len(claims)) as advance, closing(check_all(claims, settings, jobs)) as stream:
        for result in stream:
            results.append(result)
            advance()
            if not as_json:
                print(*result_lines(result, id_width), sep="\n", flush=True)
    if as_json:
        rows = [
            {
                "id": r.id,
                "verdict": r.verdict,
                "expect": r.claim.expect,
                "ok": r.ok,
                "witness": r.witness,
                "seconds": r.seconds,
            }
            for r in results
        ]
        print(json.dumps({"format": 1, "results": rows}))
    else:
        print(f"\n{summary_line(results, time.monotonic() - start)}")
    sys.exit(overall(result.status for result in results))
