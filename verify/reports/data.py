"""The JSON report, and what `--json` prints. `assets/schema.json` describes both."""

import json
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from ...spec.language.text.claim import Claim
from ..outcomes.results import Result
from .model import Run, location, versions

if TYPE_CHECKING:
    from ..kernel.proof import Proof

FORMAT = 1


def render(run: Run) -> str:
    return json.dumps(document(run, in_full=True), indent=2) + "\n"


def document(run: Run, *, in_full: bool) -> dict[str, Any]:
    return {
        "format": FORMAT,
        "results": [_result(result, run, in_full) for result in run.results],
        "regressions": [
            {"id": item.id, "kind": item.kind, "message": item.message, "details": item.details}
            for item in run.regressions
        ],
        "exit_status": int(run.status),
        "seed": run.settings.seed,
        "timeout": run.settings.budget,
        **({"versions": versions()} if in_full else {}),
    }


def _result(result: Result, run: Run, in_full: bool) -> dict[str, Any]:
    claim = result.claim
    written = claim if isinstance(claim, Claim) else None
    row = {
        "id": claim.id,
        "verdict": result.verdict,
        "expect": claim.expect,
        "ok": result.ok,
        "file": (location(claim) or (None,))[0],
        **{key: getattr(claim, key) for key in ("accept", "title", "source", "note", "tags")},
        "assume": list(written.assumptions.values()) if written else [],
        "uses": written.uses if written else [],
        **{key: getattr(written, key, None) or None for key in ("setting", "mends", "erratum", "printed")},
        "paper": claim.paper and {"title": claim.paper.title, "authors": claim.paper.authors},
        **_findings(result, in_full),
        "steps": [_findings(step, in_full) for step in result.steps],
    }
    if claim in run.audits:
        row["audit"] = [asdict(finding) for finding in run.audits[claim]]
    return row


def _findings(result: Result, in_full: bool) -> dict[str, Any]:
    """What a claim and a step have in common."""
    row: dict[str, Any] = {
        "show": result.claim.show,
        "line": (location(result.claim) or (None, None))[1],
        "verdict": result.verdict,
        "witness": result.witness,
        "seconds": round(result.seconds, 3),
        "sides": list(map(asdict, result.sides)),
        "links": [
            {"show": link.show, "witness": link.witness, "sides": list(map(asdict, link.sides))}
            for link in result.links
        ],
    }
    for key in ("reason", "routes", "derivation", "valid_points", "size_limit", "tried", "hint", "timed_out"):
        row[key] = getattr(result, key)
    row["open_goal"], row["follows_from"] = result.open_goal or None, result.follows_from
    row["larger_points"], row["trusts"] = (
        result.larger_points,
        result.trusts if result.theorem or result.evaluations else None,
    )
    row["replayed"] = result.replayed
    row["internal_error"], row["faults"] = result.internal_error or None, result.faults
    if in_full:
        row["proof"] = None if result.proof is None else _steps(result, result.proof)
    return row


def _steps(result: Result, proof: "Proof") -> list[dict[str, Any]]:
    """The tree as a list, root first, so that a shared premise stands once."""
    from .argument import argument_of  # it loads the kernel, which `--help` can do without

    steps = (step for step in argument_of(result, proof).steps if step.proof.method)
    numbers = {step: number for number, step in enumerate(steps)}
    return [
        {
            "shows": step.shows,
            "given": step.assumptions,
            "method": step.proof.method,
            "route": step.proof.route,
            "steps": step.sentences,
            "premises": [numbers[premise] for premise in step.premises],
        }
        for step in numbers
    ]
