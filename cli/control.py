"""`lemmata control`: the best filter and controller when each bit has a price."""

import json
import warnings
from pathlib import Path

import click

from ..base.errors import InputError

NOT_CONVERGED = 3
_PLOT_KINDS = (".png", ".svg", ".pdf")


@click.command("control")
@click.argument("path", metavar="PROBLEM")
@click.option("--plot", metavar="FILE", help="Draw task cost against bits, over a range of prices.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
@click.pass_context
def command(context: click.Context, path: str, plot: str | None, as_json: bool) -> None:
    """Find the best filter and controller when each bit has a price.

    PROBLEM is a TOML or JSON file with the matrices A, B, Q, R, Cx and Cu, the price cn,
    and C if only part of the state is measured.

    \b
        x' = A x + B u + w,  y = C x + v,  w ~ N(0, Q),  v ~ N(0, R)
        e_t = alpha e_{t-1} + beta y_t,  u_t = L e_t
        loss = tr(Cx Sx) + tr(Cu Su) + cn (I(x; y) + I(x; e))

    The exit status is 2 for bad input, which includes a plant that cannot be stabilised or
    observed, and 3 if the solver did not converge.
    """
    from ..solvers.control import ConvergenceWarning, load_problem, solve_control
    from .control_report import as_object, as_text

    if plot is not None and Path(plot).suffix.lower() not in _PLOT_KINDS:
        raise InputError(f"cannot draw {plot}: the name must end in one of {', '.join(_PLOT_KINDS)}")
    problem = load_problem(path)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # said below, and in the report
        try:
            solution = solve_control(problem)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
        report = as_object(solution)
        if plot is not None:
            from .control_plot import draw

            draw(solution, plot)
    click.echo(json.dumps(report, allow_nan=False) if as_json else as_text(report))
    if not solution.converged:
        click.echo("warning: not converged; this controller has this loss, but a better may exist", err=True)
        context.exit(NOT_CONVERGED)
