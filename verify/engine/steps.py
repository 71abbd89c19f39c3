"""A claim with `steps`: each step is decided as a claim of its own, and hands on what was found about it."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from ...spec.language.core.statement import Statement
from ...spec.language.text.claim import Claim, step_claims
from ..outcomes.evidence import UNSETTLED, Verdict
from ..outcomes.results import Result
from .jobs import Progress


def check_in_steps(
    claim: Claim,
    decide: Callable[[Claim, Progress], Result],
    would_follow: Callable[[Claim, Progress, Sequence[Statement]], tuple[bool, float]],
) -> Result:
    """The claim's result, with those of its steps.

    `would_follow` also grants some unsettled steps, and gives the seconds that it took. No verdict rests on its answer.
    """
    results: list[Result] = []
    progress, granted, gaps = Progress(), list[Statement](), list[int]()
    for number, part in enumerate((*step_claims(claim), claim), 1):
        result = decide(part, progress)
        if result.verdict in UNSETTLED:
            follows, seconds = would_follow(part, progress, granted) if granted else (False, 0.0)
            result = replace(result, seconds=result.seconds + seconds, follows_from=tuple(gaps) if follows else ())
            granted.append(part.statement)
            gaps += [] if follows else [number]
        elif result.verdict is Verdict.PROVED and result.theorem:
            progress = replace(progress, steps={**progress.steps, number: result.theorem})
        if (point := result.valid_point if result.point is None else result.point) is not None:
            progress = replace(progress, points=(*progress.points, point))
        results.append(result)
    *steps, whole = results
    return replace(
        whole,
        steps=tuple(steps),
        seconds=sum(result.seconds for result in results),
        timed_out=whole.timed_out or (whole.verdict in UNSETTLED and any(step.timed_out for step in steps)),
    )


def granting(statement: Statement, steps: Sequence[Statement]) -> Statement:
    """The statement with these steps among its assumptions."""
    variables = dict.fromkeys(variable for part in (statement, *steps) for variable in part.variables)
    return replace(
        statement,
        variables=tuple(sorted(variables, key=lambda variable: not variable.is_size)),
        assumptions=(*statement.assumptions, *(step.show for step in steps)),
    )
