"""Keeping to a budget of processor time, even when a library does not.

All seconds here are those that this process and its solver processes spend working, so other programs
on the machine change no result. The wall clock counts only inside `wall_clock_limit`.
"""

import math
import os
import pickle
import select
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from types import FrameType
from typing import TypeVar

T = TypeVar("T")

_REPEAT_SECONDS = 0.05
_INSTANT = 1e-3  # a timer that is set to 0 is cancelled
_FOREVER = 1e8  # timers overflow not far beyond this


class OutOfTime(BaseException):
    """Unwinds an attempt whose time is up. Not an `Exception`, so that no library swallows it."""


@dataclass
class _Clock:
    adjustment: float = 0.0  # the work of solver processes that have ended, less what was off the clock
    wall_end: float = math.inf

    def spent(self) -> float:
        return time.process_time() + self.adjustment

    def wall_left(self) -> float:
        return max(0.0, self.wall_end - time.monotonic())


_clock = _Clock()


class Deadline:
    def __init__(self, seconds: float) -> None:
        self.end = _clock.spent() + seconds

    @property
    def left(self) -> float:
        return max(0.0, min(self.end - _clock.spent(), _clock.wall_left()))

    def check(self) -> None:
        if not self.left:
            raise OutOfTime

    def within(self, seconds: float) -> "Deadline":
        return Deadline(min(seconds, self.left))


@contextmanager
def wall_clock_limit(seconds: float) -> Iterator[None]:
    """End every deadline when so many seconds have passed, however little work was done in them."""
    previous, _clock.wall_end = _clock.wall_end, min(_clock.wall_end, time.monotonic() + seconds)
    try:
        yield
    finally:
        _clock.wall_end = previous


@contextmanager
def off_the_clock() -> Iterator[None]:
    """Count this work neither for deadlines nor for `die_after`. A wall-clock limit runs on."""
    spent, life = _clock.spent(), _life_left()
    die_after(0)
    try:
        yield
    finally:
        _clock.adjustment -= _clock.spent() - spent
        die_after(life)


def backstop(seconds: float) -> float:
    """How long to wait for so much work before taking it that the process hangs without working."""
    return min(60 + 20 * seconds, _FOREVER)


@contextmanager
def interrupting(seconds: float) -> Iterator[None]:
    """Raise `OutOfTime` in Python code that is still running after `seconds`. Does not nest."""
    if not hasattr(signal, "setitimer") or threading.current_thread() is not threading.main_thread():
        yield
        return
    armed, deadline = True, Deadline(seconds)
    # Even past the wall-clock limit, the block gets the time to start and to notice that by itself.
    earliest = _clock.spent() + min(seconds, _REPEAT_SECONDS)

    def interrupt(_: int, frame: FrameType | None) -> None:
        if deadline.left or _clock.spent() < earliest:
            return
        while frame is not None and not _must_finish(frame):
            frame = frame.f_back
        if armed and frame is None:
            raise OutOfTime

    previous = signal.signal(signal.SIGALRM, interrupt)
    # Work takes at least its own length on the wall clock, so this timer is never late.
    signal.setitimer(signal.ITIMER_REAL, _for_timer(deadline.left), _REPEAT_SECONDS)
    try:
        yield
    finally:
        armed = False
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)


def _must_finish(frame: FrameType) -> bool:
    """An import that is cut short may never work again, nor may a lock, and a finaliser swallows the exception."""
    file = frame.f_code.co_filename
    return (
        "importlib._bootstrap" in file
        or file.endswith(("weakref.py", "threading.py"))
        or frame.f_code.co_name in ("__del__", "_release", "gc_callback")
    )


def _for_timer(seconds: float) -> float:
    return min(max(seconds, _INSTANT), _FOREVER)


@contextmanager
def watchdog(deadline: Deadline, stop: Callable[[], None]) -> Iterator[None]:
    """Call `stop` from another thread, again and again, once the deadline has passed: for native code."""
    running = threading.Lock()

    def watch() -> None:
        while not running.acquire(timeout=_for_timer(deadline.left)):
            if not deadline.left:
                stop()

    thread = threading.Thread(target=watch, daemon=True)
    try:
        with running:
            thread.start()
            yield
    finally:
        if thread.is_alive():
            thread.join()


def die_after(seconds: float) -> None:
    """Have the system end this process after so much work, even if whoever watches it is gone. 0 cancels."""
    if hasattr(signal, "setitimer"):
        signal.setitimer(signal.ITIMER_PROF, seconds and _for_timer(seconds))


def _life_left() -> float:
    return signal.getitimer(signal.ITIMER_PROF)[0] if hasattr(signal, "getitimer") else 0.0


def isolated(work: Callable[[], T], seconds: float) -> T | None:
    """Run native code that may hang or crash in a child process. None if it does either, or fails."""
    if not hasattr(os, "fork"):
        return work()
    reading, writing = os.pipe()
    spent, child = _clock.spent(), os.fork()
    if child == 0:
        try:
            _clock.adjustment = spent  # a child's own clock starts at 0, and the deadlines that it inherits go on
            die_after(max(seconds, _INSTANT))
            with open(writing, "wb") as pipe:
                pickle.dump(work(), pipe)
        finally:
            os._exit(0)
    try:
        os.close(writing)
        with open(reading, "rb") as pipe:
            if not select.select([pipe], [], [], min(backstop(seconds), _clock.wall_left()))[0]:
                return None
            result: T = pickle.load(pipe)
            return result
    except (EOFError, pickle.UnpicklingError):
        return None
    finally:
        os.kill(child, signal.SIGKILL)
        usage = os.wait4(child, 0)[2]
        _charge(usage.ru_utime + usage.ru_stime)


def _charge(seconds: float) -> None:
    """Count a child's work as this process's own, for deadlines and for `die_after`."""
    _clock.adjustment += seconds
    if life := _life_left():
        die_after(max(life - seconds, _INSTANT))
