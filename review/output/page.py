"""A review as one HTML page, which loads nothing and runs nothing."""

from importlib.resources import files

from jinja2 import Environment, StrictUndefined

from ...base.terminal import printable
from ...verify.reports.mathml import Typesetter, formula
from ...verify.reports.model import witness_text
from ..checking.findings import Review, Status

MARK = '<meta name="generator" content="lemmata review">'


def page(review: Review) -> str:
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    environment.filters.update(formula=formula, prose=Typesetter().prose, printable=printable, witness=witness_text)
    template = environment.from_string((files(__package__) / "page.html").read_text(encoding="utf-8"))
    errors = [finding for finding in review.findings if finding.status is Status.ERROR]
    return template.render(review=review, errors=errors)
