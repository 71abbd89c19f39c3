"""Judging steps side by side, with the same findings as one after another.

A step may use an earlier one only if that is no error. Errors are rare, so it goes ahead as if there were none, and is
judged again if there was one.
"""

from concurrent.futures import Future, ThreadPoolExecutor
from threading import Semaphore

from ..context.assertions import Assertion
from ..context.facts import Library
from .engine import Engine
from .findings import Finding, Status
from .statuses import StepJudge

_THREADS_FOR_EACH_JOB = 8  # most of them only wait for an earlier step


class Schedule:
    def __init__(self, library: Library, engine: Engine, jobs: int) -> None:
        self._library, self._engine, self._jobs = library, engine, Semaphore(jobs)
        self._threads = ThreadPoolExecutor(_THREADS_FOR_EACH_JOB * jobs)
        self._futures: dict[Assertion, Future[Finding]] = {}

    def start(self, step: Assertion) -> Future[Finding]:
        """In reading order. A step waits only for earlier ones, so waiting cannot deadlock."""
        self._futures[step] = self._threads.submit(self._judge, step)
        return self._futures[step]

    def close(self) -> None:
        self._threads.shutdown(cancel_futures=True)

    def _judge(self, step: Assertion) -> Finding:
        trusted: list[Assertion] = []

        def seems_sound(other: Assertion) -> bool:
            if other in self._futures and not self._futures[other].done():
                trusted.append(other)
                return True
            return self._is_sound(other)

        with self._jobs:
            finding = StepJudge(step, self._library, self._engine, self._status_of, seems_sound).finding()
            if all(map(self._is_sound, trusted)):
                return finding
            return StepJudge(step, self._library, self._engine, self._status_of, self._is_sound).finding()

    def _is_sound(self, other: Assertion) -> bool:
        return self._status_of(other) is not Status.ERROR

    def _status_of(self, other: Assertion) -> Status:
        if other.is_given or not other.is_step:
            return Status.GIVEN if other.is_given else Status.OPEN
        if (future := self._futures[other]).done():
            return future.result().status
        self._jobs.release()
        try:
            return future.result().status
        finally:
            self._jobs.acquire()
