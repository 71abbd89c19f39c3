"""`lemmata regret`: the floor of a representation, and the cost of a policy, from a table."""

import csv
import json
import os
from pathlib import Path

import click

from ..base.errors import InputError
from ..base.terminal import one_line, progress

_PLOT_KINDS = (".png", ".svg", ".pdf")
_QUOTES = ("doubled", "backslash", "none")
_PROGRESS_STEPS = 100


def _once(context: click.Context, option: click.Parameter, values: tuple[str, ...]) -> str | None:
    """Refuse a repeated option, of which click would keep the last."""
    if len(values) > 1:
        raise click.BadParameter("give it only once")
    return values[0] if values else None


@click.command("regret")
@click.argument("table")
@click.option("--cell", "cells", metavar="COL", multiple=True, required=True, help="The state; may be repeated.")
@click.option("--p", metavar="COL", multiple=True, callback=_once, required=True, help="Probability of outcome 1.")
@click.option("--test", "tests", metavar="COL", multiple=True, help="The test, which the policy also sees.")
@click.option("--weight", metavar="COL", multiple=True, callback=_once, help="Mass of the row [default: equal].")
@click.option("--policy", metavar="COL", multiple=True, callback=_once, help="Probability of betting on 1.")
@click.option("--compare", metavar="COL[,COL...]", multiple=True, help="Another representation; may be repeated.")
@click.option("--bins", type=int, metavar="N", help="Cut each state column, a number, into N equal bins.")
@click.option("--gamma", metavar="MARGIN", help="Also give K_gamma, over the rows with |p - 1/2| >= MARGIN.")
@click.option("--exact", is_flag=True, help="Work in exact fractions, for a small table.")
@click.option("--decimal", type=click.Choice(["point", "comma"]), help="The decimal mark, where 1,234 is unclear.")
@click.option("--encoding", metavar="NAME", help="The text's encoding, such as cp1251 [default: Unicode or cp1252].")
@click.option("--quotes", type=click.Choice(_QUOTES), help='How a field holds a quote: as "", as \\" or as plain text.')
@click.option("--top", type=click.IntRange(0), default=10, metavar="N", help="Cells to list [default: 10].")
@click.option("--seed", type=click.IntRange(0), default=0, metavar="N", help="Picks the held-out halves.")
@click.option("--plot", metavar="FILE", help="Also draw the result, as .png, .svg or .pdf.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def command(
    table: str,
    cells: tuple[str, ...],
    p: str,
    tests: tuple[str, ...],
    weight: str | None,
    policy: str | None,
    compare: tuple[str, ...],
    bins: int | None,
    gamma: str | None,
    exact: bool,
    decimal: str | None,
    encoding: str | None,
    quotes: str | None,
    top: int,
    seed: int,
    plot: str | None,
    as_json: bool,
) -> None:
    """Split regret into the floor that a representation forces and what a policy adds.

    TABLE is CSV, TSV or Parquet, or - for standard input. Each row is one history and one test.
    """
    from ..solvers.regret.tables.scan import Request, decompose_table
    from .regret_report import as_object, as_text

    if plot is not None:
        _check_plot_path(plot, table)
    request = Request(
        representations=[cells, *map(_column_list, compare)],
        p=p,
        tests=tests,
        weight=weight,
        policy=policy,
        bins=bins,
        gamma=gamma,
        decimal={"point": ".", "comma": ",", None: None}[decimal],
        exact=exact,
        seed=seed,
        encoding=encoding,
        quotes=quotes,
    )
    with progress("Reading", _PROGRESS_STEPS) as advance:
        shown = 0

        def show(share: float) -> None:
            nonlocal shown
            while shown < int(share * _PROGRESS_STEPS):
                advance()
                shown += 1

        result = decompose_table(table, request, show)
    if plot is not None:
        from .regret_plot import draw

        draw(result.representations, top, plot)
    report = as_object(result, top)
    if as_json:
        click.echo(json.dumps(report, indent=2))
        return
    click.echo(as_text(result, top))
    for kind in ("note", "warning"):
        for message in report[f"{kind}s"]:
            click.echo(f"{kind}: {one_line(message)}", err=True)


def _column_list(text: str) -> list[str]:
    names = next(csv.reader([text.replace("\n", " ").replace("\r", " ")], skipinitialspace=True), [])
    if not names or not all(names):
        raise InputError(f"--compare takes column names with commas between them, not `{text}`")
    return names


def _check_plot_path(plot: str, table: str) -> None:
    if Path(plot).suffix.lower() not in _PLOT_KINDS:
        raise InputError(f"cannot draw {plot}: the name must end in one of {', '.join(_PLOT_KINDS)}")
    if os.path.realpath(plot) == os.path.realpath(table):
        raise InputError(f"cannot draw {plot}: it is the table being read")
