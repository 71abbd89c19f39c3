"""Looking for a small context in which the engine proves a step."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from ...verify.outcomes.evidence import Verdict
from ...verify.outcomes.results import Result
from ..context.facts import Context
from .engine import Engine
from .trial import Trial

_MAX_UNCLEAR = 3  # contexts that are checked although a quick look saw nothing


@dataclass
class Search:
    proved: tuple[Trial, Result] | None = None
    unsettled: list[tuple[Trial, Result]] = field(default_factory=list)
    failed: list[Trial] = field(default_factory=list)  # those with a counterexample


def seek_proof(contexts: Iterable[Context], pose: Callable[[Context], Trial], engine: Engine) -> Search:
    search, unclear = Search(), []

    def check(trial: Trial) -> Verdict:
        result = engine.check(trial.reading.claim)
        if result.verdict is Verdict.PROVED:
            search.proved = trial, result
        elif result.verdict in (Verdict.REFUTED, Verdict.UNDEFINED):
            search.failed.append(trial)
        elif result.verdict is not Verdict.VACUOUS and all(result is not other for _, other in search.unsettled):
            search.unsettled.append((trial, result))
        return result.verdict

    for trial in map(pose, contexts):
        impression = engine.screen(trial.reading.claim)
        if impression == "fails":
            search.failed.append(trial)
        elif impression == "passes":
            smaller = _smallest(trial, pose, engine)
            if check(smaller) in (Verdict.REFUTED, Verdict.UNDEFINED) and smaller is not trial:
                check(trial)
        else:
            unclear.append(trial)
        if search.proved or search.unsettled:  # a larger context makes it no easier
            return search
    for trial in unclear[:_MAX_UNCLEAR]:
        if not search.proved and not search.unsettled:  # which costs a whole timeout
            check(trial)
    return search


def _smallest(trial: Trial, pose: Callable[[Context], Trial], engine: Engine) -> Trial:
    """Leave out whatever the step seems to do without, but no sign that the laws of logarithms and roots may need."""
    needs_signs = any(call in trial.reading.claim.show for call in ("log(", "sqrt("))
    needed = [other for other in trial.context.facts if needs_signs and other.is_given and not other.is_equation]
    if trial.context.members and not needed and engine.screen((bare := pose(Context())).reading.claim) == "passes":
        return bare
    for member in reversed([other for other in trial.context.members if other not in needed]):
        smaller = pose(trial.context.without(member))
        if engine.screen(smaller.reading.claim) == "passes":
            trial = smaller
    return trial
