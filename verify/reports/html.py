"""The HTML report, one file that needs no network; and the card of one result, for a notebook."""

import base64
import hashlib
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from ...base.prose import counted, listed
from ...base.terminal import printable
from ...spec.language.core.limits import deep_recursion
from ...spec.language.text.claim import Claim
from ..outcomes.results import Result
from . import argument, cards, contents, model, phrasing
from .font import font_face
from .plot import Plot, failure_plot
from .tex_math import with_latex

_ASSETS = Path(__file__).parent / "assets"
_MAX_PLOTS = 60


def render(run: model.Run) -> str:
    script = _asset("report.js")
    template = _environment().get_template("report.html")
    return template.render(
        _context(run.by_urgency, contents.Contents(run.results)),
        run=run,
        audits=run.audits,
        is_page=True,
        tags=sorted({tag for result in run.results for tag in result.claim.tags}),
        style=Markup(font_face() + _asset("card.css") + _asset("report.css")),
        script=Markup(script),
        script_hash=Markup(base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()),
    )


def card(result: Result) -> str:
    """It has no script and no anchors, and its style reaches nothing outside it."""
    with deep_recursion():
        template = _environment().get_template("notebook.html")
        style = Markup(font_face() + _asset("card.css"))
        context = _context([result], contents.Contents([]))
        return template.render(context, result=result, audits={}, is_page=False, style=style)


def _context(results: Sequence[Result], order: contents.Contents) -> dict[str, Any]:
    failing = [part for result in results for part in (result, *result.steps) if part.point is not None]
    return {
        "order": order,
        "plots": {part.claim: _plot(part) for part in failing[:_MAX_PLOTS]},
        "cards_of": {result.claim: cards.Card(result) for result in results},
    }


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_ASSETS),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    environment.globals.update(model=model, argument=argument, cards=cards, contents=contents, phrasing=phrasing)
    environment.filters.update(with_latex=with_latex, listed=listed, counted=counted)
    return environment


def _asset(name: str) -> str:
    return (_ASSETS / name).read_text(encoding="utf-8")


def _plot(result: Result) -> Plot | None:
    if not isinstance(result.claim, Claim) or not result.point:
        return None
    with result.claim.compiled.notation.in_force():
        return failure_plot(result.claim.statement, result.point)
