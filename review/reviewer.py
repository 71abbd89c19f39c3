"""A whole review: reading a paper, and judging its steps side by side."""

import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path

from ..spec.language.core.limits import deep_recursion
from ..verify.engine.runner import available_cores
from .checking.engine import Engine
from .checking.findings import Review
from .checking.schedule import Schedule
from .context.assertions import assertions_of
from .context.facts import Library
from .source.document import open_document

Progress = Callable[[int], AbstractContextManager[Callable[[], None]]]  # from the number of steps


@contextmanager
def _silently(total: int) -> Iterator[Callable[[], None]]:
    yield lambda: None


def review(paper: Path, engine: Engine, jobs: int | None = None, progress: Progress = _silently) -> Review:
    start, findings = time.monotonic(), []
    with deep_recursion():
        document = open_document(paper)
        library = Library(assertions_of(document.passages))
        steps = [assertion for assertion in library.assertions if assertion.is_step]
        with closing(Schedule(library, engine, jobs or available_cores())) as schedule:
            try:
                with progress(len(steps)) as advance:
                    for future in list(map(schedule.start, steps)):
                        findings.append(future.result())
                        advance()
            except BaseException:
                engine.close()
                raise
    return Review(paper, findings, document.files.lines, document.files.notes, time.monotonic() - start)
