"""The HTML report: one file that needs no network."""

import base64
import hashlib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import jinja2
from markupsafe import Markup, escape

from ...base.terminal import printable
from ...spec.language.core.terms import Term
from ...spec.language.text.claim import Claim
from ..kernel.proof import Proof
from ..outcomes.results import Result
from . import model
from .mathml import formula, prose
from .plot import Plot, failure_plot

_ASSETS = Path(__file__).parent / "assets"
_MAX_PROOF_NODES = 60
_MAX_PLOTS = 60
_SETS = {"real": "ℝ", "int": "ℤ", "bool": "{false, true}", "size": "{1, 2, …}", "simplex": "Δ"}
_BASE_TYPE = re.compile(rf"\b({'|'.join(_SETS)})\b(?:\[([^\[\]]*)\])?")


@dataclass(frozen=True)
class _ProofView:
    proof: Proof
    shown: str
    given: tuple[str, ...]  # only what the step above did not already assume
    premises: tuple["_ProofView", ...]
    omitted: int


def render(run: model.Run) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_ASSETS),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    environment.filters.update(formula=lambda item: formula(str(item)), prose=prose)
    environment.tests["claim"] = lambda item: isinstance(item, Claim)
    script = (_ASSETS / "report.js").read_text(encoding="utf-8")
    parts = [part for result in run.by_urgency for part in (result, *result.steps)]
    failing = [part for part in parts if part.point is not None][:_MAX_PLOTS]
    return environment.get_template("report.html").render(
        run=run,
        model=model,
        anchors={result.claim: f"claim-{number}" for number, result in enumerate(run.results, 1)},
        tags=sorted({tag for result in run.results for tag in result.claim.tags}),
        plots={result.claim: _plot(result) for result in failing},
        proof_view=_proof_view,
        domain=_domain,
        style=Markup((_ASSETS / "report.css").read_text(encoding="utf-8")),
        script=Markup(script),
        script_hash=Markup(base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()),
    )


def _plot(result: Result) -> Plot | None:
    if not isinstance(result.claim, Claim) or not result.point:
        return None
    with result.claim.compiled.notation.in_force():
        return failure_plot(result.claim.statement, result.point)


def _proof_view(result: Result, proof: Proof) -> _ProofView:
    with model.proof_notation(result):
        return _view(proof, (), iter(range(_MAX_PROOF_NODES)))


def _view(proof: Proof, known: tuple[Term, ...], allowance: Iterator[int]) -> _ProofView:
    shown = [premise for premise in proof.outline if premise.method != "assumption"]
    allowed = [premise for premise, _ in zip(shown, allowance, strict=False)]
    premises = tuple(_view(premise, proof.goal.assumptions, allowance) for premise in allowed)
    given = tuple(repr(fact) for fact in proof.goal.assumptions if fact not in known)
    return _ProofView(proof, repr(proof.goal.conclusion), given, premises, len(shown) - len(premises))


def _domain(type_text: str) -> Markup:
    def as_set(found: re.Match[str]) -> str:
        lengths = re.sub(r"\binf\b", "∞", found[2] or "").replace(",", " × ")
        return f"{_SETS[found[1]]}<sup>{lengths}</sup>"

    return Markup(_BASE_TYPE.sub(as_set, str(escape(type_text.replace("->", "→")))))
