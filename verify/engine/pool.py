"""Long-lived worker processes. They are started afresh, not forked, so a script needs no `__main__` guard."""

import math
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from ..toolkit.budget import backstop

GRACE_SECONDS = 0.5
READY = b"the worker is ready\n"
CRASHED = "its worker crashed or ran out of memory"
OUT_OF_TIME = "it ran out of time"
_START_SECONDS = 10  # of work
_BOOTSTRAP = "import sys; sys.path += sys.argv[1:]; from lemmata.verify.engine.worker import serve; serve()"
# One thread each, and the same hash order in every run, so that verdicts repeat.
_ENVIRONMENT = {
    "PYTHONHASHSEED": "0",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
}


@dataclass(frozen=True)
class Reply:
    value: Any  # the job's result; after a failure its last partial one, or None
    seconds: float  # on the wall clock
    failure: str = ""
    timed_out: bool = False


class _Worker:
    def __init__(self) -> None:
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-c", _BOOTSTRAP, *filter(os.path.isabs, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=None if os.environ.get("LEMMATA_DEBUG") else subprocess.DEVNULL,
            env={**os.environ, **_ENVIRONMENT},
            start_new_session=True,  # its own group, so that its solver processes die with it
        )
        self.is_ready = self.is_killed = False

    def call(self, function: str, argument: Any, seconds: float, wall_seconds: float) -> Reply:
        jobs, answers = self.process.stdin, self.process.stdout
        if jobs is None or answers is None:
            raise RuntimeError("the worker has no pipes")
        value, start, timer = None, time.monotonic(), self._kill_after(backstop(_START_SECONDS))
        try:
            if not self.is_ready:
                self.is_ready = READY in answers  # whatever Python printed as it started is passed over
            if not self.is_ready:
                raise EOFError
            timer.cancel()
            start, timer = time.monotonic(), self._kill_after(min(wall_seconds + GRACE_SECONDS, backstop(seconds)))
            jobs.write(pickle.dumps((function, argument, seconds, wall_seconds)))
            jobs.flush()
            while (answer := pickle.load(answers))[0] == "partial":
                value = answer[1]
            if answer[0] == "done":
                return Reply(answer[1], time.monotonic() - start)
            failure = answer[1]
        except (EOFError, OSError, ValueError, pickle.UnpicklingError):
            failure = CRASHED if self.is_ready else "its worker could not start; set LEMMATA_DEBUG=1 to see why"
        finally:
            timer.cancel()
        timed_out = self.is_killed
        self.kill()
        timed_out |= hasattr(signal, "SIGPROF") and self.process.wait() == -signal.SIGPROF  # by `die_after`
        return Reply(value, time.monotonic() - start, OUT_OF_TIME if timed_out else failure, timed_out)

    def _kill_after(self, seconds: float) -> threading.Timer:
        timer = threading.Timer(min(seconds, threading.TIMEOUT_MAX), self.kill)
        timer.daemon = True
        timer.start()
        return timer

    def kill(self) -> None:
        if not self.is_killed:
            self.is_killed = True
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.process.pid, signal.SIGKILL) if hasattr(os, "killpg") else self.process.kill()

    def discard(self) -> None:
        self.kill()
        self.process.wait()
        for pipe in (self.process.stdin, self.process.stdout):
            with suppress(OSError):
                if pipe is not None:
                    pipe.close()


class Pool:
    """Lends a worker to each calling thread, and starts one when none is idle."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._idle: list[_Worker] = []
        self._busy: set[_Worker] = set()
        self._closed = False

    def call(self, function: str, argument: Any, seconds: float, wall_seconds: float = math.inf) -> Reply:
        """Run "module:function" on `argument` and a callback for partial results.

        It may use `seconds` of processor time, and `wall_seconds` on the wall clock.
        """
        with self._lock:
            if self._closed:
                return Reply(None, 0.0, "the run was stopped")
            while self._idle and self._idle[-1].process.poll() is not None:
                self._idle.pop().discard()
            worker = self._idle.pop() if self._idle else _Worker()
            self._busy.add(worker)
        try:
            return worker.call(function, argument, seconds, wall_seconds)
        except BaseException:
            worker.kill()
            raise
        finally:
            with self._lock:
                self._busy.discard(worker)
                if worker.is_killed:
                    worker.discard()
                else:
                    self._idle.append(worker)

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for worker in self._busy:
                worker.kill()
            while self._idle:
                self._idle.pop().discard()
