"""Checking claims in workers: each cited claim first, and each claim once."""

import atexit
import math
import os
import warnings
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import cache

from ...base.errors import InputError
from ...spec.language.core.limits import deep_recursion
from ...spec.language.core.statement import Statement
from ...spec.language.text.claim import Claim
from ..outcomes.evidence import UNSETTLED, Evidence, Verdict
from ..outcomes.procedures import Procedure
from ..outcomes.results import Result
from .certificates.store import Store
from .jobs import DEFAULT_TIMEOUT, Progress, Task
from .pool import CRASHED, OUT_OF_TIME, Pool, Reply
from .steps import check_in_steps, granting

Checkable = Claim | Procedure

_FOLLOWING_SHARE = 0.5  # of a claim's time, to see whether it would follow from unsettled steps
_SUGGESTING_SHARE = 0.15  # of a refuted claim's time, for each stage of looking for a slip
_LEAST_SUGGESTING_SECONDS = 0.3
_RECHECK_SHARE = 0.7  # of a wall-clock limit, so that a certificate that leads nowhere leaves time for a search


@dataclass(frozen=True)
class Settings:
    timeout: float | None = None  # for each claim: of processor time, and also on the wall clock
    seed: int = 0
    second_opinion: bool = False
    certificates: Store | None = None
    exports_scripts: bool = False  # a replay then has z3 repeat each step that it once found
    grants_steps: bool = True  # to say what would follow from the unsettled ones
    suggests: bool = False  # to look for one small edit that mends a refuted claim

    def __post_init__(self) -> None:
        if self.timeout is not None and not (isinstance(self.timeout, int | float) and 0 < self.timeout < math.inf):
            raise InputError(f"the timeout must be a positive number of seconds, not {self.timeout!r}")

    @property
    def budget(self) -> float:
        """The processor time of a claim that sets no `timeout`."""
        return self.timeout or DEFAULT_TIMEOUT

    @property
    def wall_seconds(self) -> float:
        return self.timeout or math.inf


def check(
    claim: Claim,
    timeout: float | None = None,
    *,
    seed: int = 0,
    second_opinion: bool = False,
    certificates: str | os.PathLike[str] | None = None,
) -> Result:
    """Decide one claim. Each claim that it `uses` and each of its `steps` is checked first, with time of its own.

    `timeout` is a hard limit in seconds on the wall clock. Without it a claim gets its own `timeout`, or
    else 20 seconds, of processor time, so that a busy machine does not change the verdict.
    No file is read or written unless `certificates` names a folder for them.
    """
    if not isinstance(claim, Claim | Procedure):
        raise TypeError(f"`check` takes one `Claim`, not {type(claim).__name__}; `load` returns a list of them")
    store = None if certificates is None else Store(certificates)
    result = Checker(_shared_pool(os.getpid()), Settings(timeout, seed, second_opinion, store)).check(claim)
    for note in store.notes if store else ():
        warnings.warn(note, stacklevel=2)
    return result


@dataclass
class Checker:
    """Checks claims as they are asked for, and none twice."""

    pool: Pool
    settings: Settings
    _results: dict[Checkable, Result] = field(default_factory=dict, init=False)

    def check(self, claim: Checkable) -> Result:
        with deep_recursion():
            for item in _cited_first([claim]):
                if item not in self._results:
                    self._results[item] = _check_one(self.pool, item, self.settings, self._results.__getitem__)
        return self._results[claim]


def check_all(
    claims: Sequence[Checkable], settings: Settings, jobs: int | None = None
) -> Generator[Result, None, None]:
    """Results in the order of `claims`, each as soon as it is ready. Closing the iterator kills all workers."""
    pool, futures = Pool(), dict[Checkable, Future[Result]]()
    threads = ThreadPoolExecutor(jobs or available_cores())
    with deep_recursion():
        try:
            for claim in _cited_first(claims):  # started in this order, so waiting cannot deadlock
                futures[claim] = threads.submit(
                    _check_one, pool, claim, settings, lambda cited: futures[cited].result()
                )
            for claim in claims:
                yield futures[claim].result()
        finally:
            pool.close()
            threads.shutdown(cancel_futures=True)
            pool.close()


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _cited(claim: Checkable) -> tuple[Claim, ...]:
    return claim.compiled.cited if isinstance(claim, Claim) else ()


def _cited_first(claims: Sequence[Checkable]) -> list[Checkable]:
    ordered: dict[Checkable, None] = {}

    def visit(claim: Checkable) -> None:
        if claim not in ordered:
            for other in _cited(claim):
                visit(other)
            ordered[claim] = None

    for claim in claims:
        visit(claim)
    return list(ordered)


def _check_one(pool: Pool, claim: Checkable, settings: Settings, result_of: Callable[[Claim], Result]) -> Result:
    if isinstance(claim, Procedure):
        function = "lemmata.verify.engine.jobs:run_procedure"
        return _result(claim, pool.call(function, (claim, settings.seed), settings.budget, settings.wall_seconds))
    cited = [result_of(other) for other in _cited(claim)]
    theorems = {
        citation.claim_id: result.theorem
        for citation, result in zip(claim.statement.citations, cited, strict=False)
        if result.verdict is Verdict.PROVED and result.theorem
    }
    budget = min(claim.timeout or settings.budget, settings.wall_seconds)
    common = Task(claim.statement, budget, settings.seed, theorems=theorems, second_opinion=settings.second_opinion)
    common = replace(common, exports_scripts=settings.exports_scripts)

    def decide(part: Claim, progress: Progress) -> Result:
        task = replace(common, statement=part.statement, expect=part.expect, progress=progress)
        task = replace(task, notation=part.compiled.notation.for_goals(part.statement.ranges))
        result = _result(part, _decide(pool, part, task, settings))
        if part.timeout and part.timeout < settings.wall_seconds:
            result = replace(result, hint=result.hint.replace("`--timeout`", "the claim's `timeout`"))
        waited = result.verdict in UNSETTLED and any(other.timed_out for other in cited)
        return replace(result, timed_out=result.timed_out or waited)

    def would_follow(part: Claim, progress: Progress, granted: Sequence[Statement]) -> tuple[bool, float]:
        if not settings.grants_steps:
            return False, 0.0
        statement = granting(part.statement, granted)
        task = replace(common, statement=statement, timeout=_FOLLOWING_SHARE * budget, progress=progress)
        function = "lemmata.verify.engine.investigation:would_follow"
        reply = pool.call(function, task, task.timeout, _FOLLOWING_SHARE * settings.wall_seconds)
        return reply.value is True, reply.seconds

    result = check_in_steps(claim, decide, would_follow)
    if settings.suggests and result.verdict is Verdict.REFUTED and claim.expect == "true" and not result.hint:
        return _with_suggestion(pool, claim, result, settings, result_of)
    return result


def _with_suggestion(
    pool: Pool, claim: Claim, result: Result, settings: Settings, result_of: Callable[[Claim], Result]
) -> Result:
    """Weeding out and the proofs share what is left of a wall-clock limit."""
    from .slips.finder import MAX_PROOFS, find_slip

    left = (settings.wall_seconds - result.seconds) / (1 + MAX_PROOFS)
    seconds = min(_SUGGESTING_SHARE * (claim.timeout or settings.budget), left)
    if seconds < _LEAST_SUGGESTING_SECONDS:
        return result
    brief = replace(settings, timeout=settings.timeout and seconds, suggests=False, certificates=None)

    def check_mended(mended: Claim) -> Result:
        return _check_one(pool, replace(mended, timeout=seconds), brief, result_of)

    slip = find_slip(claim, result.point, pool, check_mended, seconds, wall_seconds=left)
    return replace(result, hint=f"with one edit it is proved: `{slip.mended.show}`") if slip else result


def _result(claim: Checkable, reply: Reply) -> Result:
    evidence = reply.value or Evidence(
        verdict=Verdict.UNKNOWN,
        reason=reply.failure,
        timed_out=reply.timed_out,
        hint="raise `--timeout`" * reply.timed_out,
    )
    if reply.failure and not reply.timed_out:
        evidence = replace(evidence, faults=(*evidence.faults, reply.failure))
    return Result.of(claim, evidence, reply.seconds)


def _decide(pool: Pool, claim: Claim, task: Task, settings: Settings) -> Reply:
    """Replay the claim's certificate, or else search. A failed replay takes no processor time from the search."""
    store, spent = settings.certificates, 0.0
    if store and (content := store.read(claim)):
        function = "lemmata.verify.engine.certificates.recheck:recheck"
        reply = pool.call(function, (task, content), task.timeout, _RECHECK_SHARE * settings.wall_seconds)
        if reply.value is not None:
            return reply
        spent = reply.seconds
    left = settings.wall_seconds - spent
    if left <= 0:
        return Reply(None, spent, OUT_OF_TIME, timed_out=True)
    reply = _investigate(pool, replace(task, timeout=min(task.timeout, left)), left)
    if store and reply.value is not None:
        store.write(claim, reply.value)
    return replace(reply, seconds=spent + reply.seconds)


def _investigate(pool: Pool, task: Task, wall_seconds: float) -> Reply:
    """If the worker crashes, as it does when z3 does, try once more, within the same wall-clock limit."""
    function = "lemmata.verify.engine.investigation:investigate"
    first = pool.call(function, task, task.timeout, wall_seconds)
    left = wall_seconds - first.seconds
    if first.failure != CRASHED or left <= 0:
        return first
    task = replace(task, timeout=min(task.timeout, left), after_crash=True)
    second = pool.call(function, task, task.timeout, left)
    return replace(second, value=second.value or first.value, seconds=first.seconds + second.seconds)


@cache
def _shared_pool(process_id: int) -> Pool:
    """The pool of `check`, kept between calls. A forked child gets its own."""
    pool = Pool()
    atexit.register(lambda: pool.close() if os.getpid() == process_id else None)
    return pool
