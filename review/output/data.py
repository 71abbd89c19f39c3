"""A review as JSON."""

from typing import Any

from ..checking.findings import Finding, Review

FORMAT = 1


def document(review: Review) -> dict[str, Any]:
    return {
        "format": FORMAT,
        "steps": [_step(finding) for finding in review.findings],
        "counts": review.counts,
        "notes": review.notes,
        "exit_status": review.exit_status,
    }


def _step(finding: Finding) -> dict[str, Any]:
    return {
        "file": finding.file,
        "line": finding.line,
        "status": finding.status,
        "reading": finding.reading or None,
        "given": [premise.text for premise in finding.given],
        "witness": finding.witness,
        "suggestion": finding.suggestion or None,
        "reason": finding.reason,
        "mended": finding.mended or None,
        "vars": dict(finding.claim.vars) if finding.claim else {},
        "unknowns": dict(finding.unknowns),
        "given_from": [
            {"file": premise.file, "line": premise.line, "unproved": premise.is_unproved} if premise.file else None
            for premise in finding.given
        ],
        "trusts": finding.trusts,
    }
