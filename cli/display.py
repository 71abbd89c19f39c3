"""Results as lines for a terminal."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from ..base.terminal import one_line, styled
from ..spec.language.claim import Claim
from ..verify.results import Result, Status, Verdict

_MARKS = {
    Status.MET: ("ok", "green"),
    Status.CONTRADICTED: ("FAIL", "red"),
    Status.INCONCLUSIVE: ("??", "yellow"),
}
_MAX_DETAIL = 600


def result_lines(result: Result, id_width: int) -> Iterator[str]:
    mark, colour = _MARKS[result.status]
    routes = ", ".join(result.routes)
    if result.verdict in (Verdict.BOUNDED, Verdict.TESTED) and result.ok:
        routes += f"; {result.reason}"
    elif result.claim.expect != "true":
        routes += f"; expected {result.claim.expect}"
    yield (
        f"{styled(f'{mark:<4}', colour, 'bold')} {styled(f'{result.verdict:<9}', colour)} "
        f"{one_line(result.id):<{id_width}} {styled(f'{result.seconds:5.2f}s  ' + one_line(routes), 'dim')}"
    )
    for detail in _details(result):
        yield " " * 5 + one_line(detail if len(detail) <= _MAX_DETAIL else detail[:_MAX_DETAIL] + " ...")


def summary_line(results: Sequence[Result], seconds: float) -> str:
    verdicts = Counter(result.verdict for result in results)
    statuses = Counter(result.status for result in results)
    counts = ", ".join(f"{verdicts[verdict]} {verdict}" for verdict in Verdict if verdicts[verdict])
    trouble = [
        styled(f"{statuses[status]} {word}", _MARKS[status][1], "bold")
        for status, word in ((Status.CONTRADICTED, "failed"), (Status.INCONCLUSIVE, "inconclusive"))
        if statuses[status]
    ]
    outcome = ", ".join(trouble) or styled("all as expected", "green", "bold")
    return f"{len(results)} claim{'s' * (len(results) != 1)} in {seconds:.1f}s: {counts}; {outcome}"


def _details(result: Result) -> Iterator[str]:
    claim = result.claim
    if not result.ok and isinstance(claim, Claim) and claim.path:
        yield f"--> {claim.path}:{claim.line}"
    if result.internal_error:
        yield f"INTERNAL ERROR, please report it: {result.internal_error}"
    if result.witness:
        yield "witness: " + ", ".join(f"{name} = {_flat(value)}" for name, value in result.witness.items())
    if not result.ok:
        yield result.reason
        yield from (
            f"{side.expression} = {side.value}".replace("= ≈", "≈")
            for side in result.sides
            if side.expression != side.value
        )
        yield from result.tried
        if result.hint:
            yield f"hint: {result.hint}"
    yield from (f"warning: {fault}" for fault in result.faults)


def _flat(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_flat, value))}]"
    return str(value).lower() if isinstance(value, bool) else str(value)
