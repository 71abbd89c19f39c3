"""A review as lines for a terminal, and as annotations for GitHub Actions."""

from collections.abc import Iterator

from ...base.terminal import one_line, styled
from ...verify.reports.github import annotation
from ...verify.reports.model import witness_text
from ..checking.findings import Finding, Review, Status

_COLOURS = {
    Status.HOLDS: "green",
    Status.ERROR: "red",
    Status.OPEN: "yellow",
    Status.GIVEN: "dim",
    Status.UNREAD: "dim",
}
_MAX_DETAIL = 600


def terminal_lines(review: Review, *, every_step: bool) -> Iterator[str]:
    for finding in review.findings:
        if every_step or finding.status is Status.ERROR:
            status = styled(f"{finding.status}", _COLOURS[finding.status], "bold")
            place = one_line(f"{review.paper.parent / finding.file}:{finding.line}")
            yield f"{place}: {status}{_shortened(f': {finding.reason}') * bool(finding.reason)}"
            yield from (f"    {_shortened(line)}" for line in _details(finding))
    count = len(review.findings)
    yield f"{count} step{'s' * (count != 1)} in {review.seconds:.1f}s: {tally(review)}"


def tally(review: Review) -> str:
    words = {Status.HOLDS: ("holds", "hold"), Status.ERROR: ("error", "errors")}
    return ", ".join(
        f"{count} {words.get(status, (status,) * 2)[count != 1]}" for status, count in review.counts.items()
    )


def annotations(review: Review) -> Iterator[str]:
    for finding in review.findings:
        if finding.status is Status.ERROR:
            place = str(review.paper.parent / finding.file), finding.line
            yield annotation("\n".join([finding.reason, *_details(finding)]), place)


def _details(finding: Finding) -> Iterator[str]:
    rows = [
        ("read as", finding.reading),
        *(("where", f"{name} is {tex}") for name, tex in finding.unknowns.items()),
        *(
            ("given", f"{premise.text}  ({premise.origin})")
            for premise in finding.given
            if premise.file or finding.status is not Status.ERROR
        ),
        ("witness", witness_text(finding.witness) if finding.witness else ""),
        ("mended", finding.mended),
    ]
    return (f"{label:<8} {text}" for label, text in rows if text)


def _shortened(text: str) -> str:
    return one_line(text if len(text) <= _MAX_DETAIL else text[:_MAX_DETAIL] + " ...")
