"""Keeping to a time limit, even when a library does not."""

import os
import pickle
import select
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType
from typing import TypeVar

T = TypeVar("T")

_REPEAT_SECONDS = 0.1


class OutOfTime(BaseException):
    """Unwinds an attempt whose time is up. Not an `Exception`, so that no library swallows it."""


class Deadline:
    def __init__(self, seconds: float) -> None:
        self.end = time.monotonic() + seconds

    @property
    def left(self) -> float:
        return max(0.0, self.end - time.monotonic())

    def check(self) -> None:
        if time.monotonic() >= self.end:
            raise OutOfTime

    def within(self, seconds: float) -> "Deadline":
        return Deadline(min(seconds, self.left))


@contextmanager
def interrupting(seconds: float) -> Iterator[None]:
    """Raise `OutOfTime` in Python code that is still running after `seconds`. Does not nest."""
    if not hasattr(signal, "setitimer") or threading.current_thread() is not threading.main_thread():
        yield
        return
    armed = True

    def interrupt(_: int, frame: FrameType | None) -> None:
        while frame is not None and not _must_finish(frame):
            frame = frame.f_back
        if armed and frame is None:
            raise OutOfTime

    previous = signal.signal(signal.SIGALRM, interrupt)
    signal.setitimer(signal.ITIMER_REAL, max(seconds, 1e-3), _REPEAT_SECONDS)
    try:
        yield
    finally:
        armed = False
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)


def _must_finish(frame: FrameType) -> bool:
    """A library whose import is cut short may never load again, and a finaliser swallows the exception."""
    file = frame.f_code.co_filename
    return "importlib._bootstrap" in file or file.endswith("weakref.py") or frame.f_code.co_name == "__del__"


def die_after(cpu_seconds: float) -> None:
    """Have the system end this process after so much work, even if whoever watches it is gone. 0 cancels."""
    if hasattr(signal, "setitimer"):
        signal.setitimer(signal.ITIMER_PROF, min(cpu_seconds, 1e8))


def isolated(work: Callable[[], T], seconds: float) -> T | None:
    """Run native code that may hang or crash in a child process. None if it does either, or fails."""
    if not hasattr(os, "fork"):
        return work()
    reading, writing = os.pipe()
    child = os.fork()
    if child == 0:
        try:
            die_after(seconds + 1)
            with open(writing, "wb") as pipe:
                pickle.dump(work(), pipe)
        finally:
            os._exit(0)
    try:
        os.close(writing)
        with open(reading, "rb") as pipe:
            if not select.select([pipe], [], [], seconds)[0]:
                return None
            result: T = pickle.load(pipe)
            return result
    except (EOFError, pickle.UnpicklingError):
        return None
    finally:
        os.kill(child, signal.SIGKILL)
        os.waitpid(child, 0)
