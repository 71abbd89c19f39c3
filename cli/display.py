"""Results as lines for a terminal."""

from collections.abc import Iterator

from ..base.terminal import one_line, styled
from ..verify.outcomes.evidence import Verdict
from ..verify.outcomes.results import Result, Status
from ..verify.reports.model import Run, audit_text, explanation, grounds, location, mends_text

_MARKS = {Status.MET: ("ok", "green"), Status.CONTRADICTED: ("FAIL", "red"), Status.INCONCLUSIVE: ("??", "yellow")}
_MAX_DETAIL = 600


def result_lines(result: Result, id_width: int) -> Iterator[str]:
    mark, colour = _MARKS[result.status]
    is_weak = result.verdict in (Verdict.BOUNDED, Verdict.TESTED)
    notes = [grounds(result), result.reason if is_weak and result.ok else "", mends_text(result.claim)]
    if result.claim.expect != "true":
        notes.append(f"expected {result.claim.expect}")
    aside = f"{result.seconds:5.2f}s  {one_line('; '.join(filter(None, notes)))}".rstrip()
    verdict = styled(f"{result.verdict:<9}", "yellow" if is_weak else colour)
    yield f"{styled(f'{mark:<4}', colour, 'bold')} {verdict} {one_line(result.id):<{id_width}} {styled(aside, 'dim')}"
    details = explanation(result, briefly=result.ok)
    if not result.ok and (place := location(result.claim)):
        details.insert(0, f"--> {place[0]}:{place[1]}")
    faults = dict.fromkeys(fault for part in (*result.steps, result) for fault in part.faults)
    yield from map(_indented, (*details, *(f"warning: {fault}" for fault in faults)))


def closing_lines(run: Run) -> Iterator[str]:
    for claim, findings in run.audits.items():
        yield f"\n{styled('audit', 'bold')} {one_line(claim.id)}"
        yield from (_indented(audit_text(finding)) for finding in findings)
    for item in run.regressions:
        yield f"\n{styled('LOCK', _MARKS[item.status][1], 'bold')} {one_line(f'{item.id} {item.message}')}"
        yield from map(_indented, item.details)
    if any(item.status is Status.CONTRADICTED for item in run.regressions):
        yield _indented("hint: if that is intended, run `lemmata lock` again and commit the lock file")
    count, outcome = len(run.results), styled(run.outcome, _MARKS[run.status][1], "bold")
    yield ""
    if run.assurance:
        yield run.assurance
    yield f"{count} claim{'s' * (count != 1)} in {run.seconds:.1f}s: {run.tally}; {outcome}"


def _indented(detail: str) -> str:
    return " " * 5 + one_line(detail if len(detail) <= _MAX_DETAIL else detail[:_MAX_DETAIL] + " ...")
