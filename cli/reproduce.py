"""`lemmata reproduce`: rerun a table or figure of the built-in papers."""

import json
import os
from pathlib import Path

import click

from ..papers import catalogue, results
from ..papers.experiment import Settings


@click.command("reproduce")
@click.argument("name")
@click.option(
    "--out",
    type=click.Path(path_type=Path),
    default="results",
    show_default=True,
    metavar="DIR",
    help="Folder for the data file and the plot.",
)
@click.option("--quick", is_flag=True, help="Do less work, to finish within a minute per experiment.")
@click.option("--seed", type=click.IntRange(0, 2**31 - 1), default=0, metavar="N", help="Random seed.  [default: 0]")
@click.option(
    "--jobs",
    "-j",
    type=click.IntRange(1, 1024),
    default=1,
    metavar="N",
    help="Trials to run at once; the figures do not depend on it.  [default: 1]",
)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object instead of text.")
def command(name: str, out: Path, quick: bool, seed: int, jobs: int, as_json: bool) -> None:
    """Rerun a table or figure of the two built-in papers, and set our figures beside the printed ones.

    \b
    NAME is one of:
      regret/table3 to regret/table6, regret/auxiliary
      control/figure1 to control/figure5
      all
    """
    names = catalogue.select(name)
    results.prepare_folder(out)
    # JAX splits its sums among the cores it finds, and training magnifies the change in rounding. With
    # one thread per process the figures do not depend on the core count, and jobs do not compete.
    os.environ.setdefault("PJRT_NPROC", "1")
    settings = Settings(quick=quick, seed=seed, jobs=jobs)
    summaries: list[dict[str, object]] = []
    for each in names:
        outcome = catalogue.load(each)(settings)
        summary = results.save(each, settings, outcome, out)
        if not as_json:
            click.echo(("\n" if summaries else "") + results.as_text(each, outcome, summary["files"]))
        summaries.append(summary)
    if as_json:
        click.echo(json.dumps({"experiments": summaries} if name == "all" else summaries[0], indent=2))
