"""A whole review: reading a paper, and judging its steps side by side."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from ..spec.language.core.limits import deep_recursion
from ..verify.engine.runner import available_cores
from .checking.engine import Engine
from .checking.findings import Finding, Review, Status
from .checking.statuses import StepJudge
from .context.assertions import Assertion, assertions_of
from .context.facts import Library
from .source.document import open_document

Progress = Callable[[int], AbstractContextManager[Callable[[], None]]]  # from the number of steps


@contextmanager
def _silently(total: int) -> Iterator[Callable[[], None]]:
    yield lambda: None


def review(paper: Path, engine: Engine, jobs: int | None = None, progress: Progress = _silently) -> Review:
    start, futures = time.monotonic(), dict[Assertion, Future[Finding]]()

    def status_of(other: Assertion) -> Status:
        """A step waits only for earlier ones, which were started before it, so waiting cannot deadlock."""
        if other.is_given or not other.is_step:
            return Status.GIVEN if other.is_given else Status.OPEN
        return futures[other].result().status

    with deep_recursion():
        document = open_document(paper)
        library = Library(assertions_of(document.passages))
        steps = [assertion for assertion in library.assertions if assertion.is_step]
        threads, findings = ThreadPoolExecutor(jobs or available_cores()), []
        try:
            with progress(len(steps)) as advance:
                for step in steps:
                    futures[step] = threads.submit(StepJudge(step, library, engine, status_of).finding)
                for step in steps:
                    findings.append(futures[step].result())
                    advance()
        except BaseException:
            engine.close()
            raise
        finally:
            threads.shutdown(cancel_futures=True)
    return Review(paper, findings, document.files.lines, document.files.notes, time.monotonic() - start)
