"""Markdown for a pull request or a job summary."""

import re

from ...base.terminal import one_line
from ..outcomes.results import Result, Status
from .model import (
    INDENT,
    STATUS_WORDS,
    Run,
    audit_text,
    explanation,
    grounds,
    headline,
    is_erratum,
    mends_text,
    public_location,
    verdict_label,
    versions,
)

# What CommonMark, tables, GitHub's mathematics and its links give a meaning. `_` inside a word has none.
_SPECIAL = re.compile(r"[\\`*\[\]|~#$@!]|(?<![^\W_])_|_(?![^\W_])|:(?=\S)|(?<=www)\.|^[-+=]|(?<=^\d)[.)]")
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})
_MAX_CELL = 300


def render(run: Run) -> str:
    lines = [f"# {_text(run.title)}", "", f"**{run.outcome.capitalize()}.** Verdicts: {run.tally}.", ""]
    lines += [run.assurance, ""] if run.assurance else []
    if run.regressions:
        lines += ["## Behind the lock", ""]
        for item in run.regressions:
            lines += [f"- {_text(item.id)} {_text(item.message)}", *(f"  - {_text(line)}" for line in item.details)]
        lines.append("")
    for result in run.by_urgency:
        if not result.ok or result.failing_steps:
            lines += _problem(result)
    lines += ["## Claims", "", "| Status | Claim | Source | Verdict | Evidence |", "| --- | --- | --- | --- | --- |"]
    lines += map(_row, run.by_urgency)
    if run.audits:
        lines += ["", "## Audit", ""]
        lines += [
            f"- {_text(claim.id)}: {_text(audit_text(item))}" for claim, items in run.audits.items() for item in items
        ]
    libraries = ", ".join(f"{name} {version}" for name, version in versions().items())
    return "\n".join([*lines, "", f"Seed {run.settings.seed}; {libraries}.", ""])


def _problem(result: Result) -> list[str]:
    place = public_location(result.claim)
    facts = [f"{place[0]}, line {place[1]}"] if place else []
    facts += [f"claim: {result.claim.show}", *explanation(result), *filter(None, [result.claim.note])]
    items = (f"{INDENT * fact.startswith(INDENT)}- {_text(fact)}" for fact in facts)
    return [f"## {_text(result.id)}: {headline(result)}", "", *items, ""]


def _row(result: Result) -> str:
    claim = result.claim
    status = "erratum" if is_erratum(result) else STATUS_WORDS[result.status]
    evidence = explanation(result)[0] if result.witness else grounds(result)
    evidence = "; ".join(filter(None, (mends_text(claim), evidence)))
    cells = (
        status if result.status is Status.MET else f"**{status}**",
        _text(f"{claim.id}: {claim.title}" if claim.title else claim.id),
        _text(claim.source),
        verdict_label(result),
        _text(evidence if len(evidence) <= _MAX_CELL else evidence[:_MAX_CELL] + " ..."),
    )
    return f"| {' | '.join(cells)} |"


def _text(text: str) -> str:
    return _SPECIAL.sub(lambda found: "\\" + found.group(), one_line(" ".join(text.split()))).translate(_ENTITIES)
