"""A worker process: it reads jobs from standard input and writes answers to standard output, both pickled."""

import gc
import os
import pickle
import sys
import tempfile
import warnings
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from typing import Any

from ...spec.language.core.limits import RECURSION_LIMIT
from ..toolkit.budget import die_after, wall_clock_limit
from .independence import forget, stop_charging_for_overhead
from .pool import READY

MEMORY_LIMIT = 4 * 2**30
_GRACE_SECONDS = 1.0  # of work beyond the budget
_WORKING_SHARE = 0.95  # of a wall-clock limit; the rest is for winding down


def serve() -> None:
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a library prints must not corrupt the answers
    sys.setrecursionlimit(RECURSION_LIMIT)
    sys.set_int_max_str_digits(0)
    warnings.simplefilter("ignore")
    # Whatever hypothesis caches would otherwise land in the user's folder.
    os.environ.setdefault("HYPOTHESIS_STORAGE_DIRECTORY", os.path.join(tempfile.gettempdir(), "lemmata-hypothesis"))
    _limit_memory()
    stop_charging_for_overhead()
    import_module(".investigation", __package__)  # start-up is not charged to the first claim
    gc.freeze()

    def send(kind: str, value: Any) -> None:
        answers.write(pickle.dumps((kind, value)))
        answers.flush()

    with suppress(EOFError, BrokenPipeError):
        answers.write(b"\n" + READY)
        answers.flush()
        while True:
            forget()
            _run(send, *pickle.load(sys.stdin.buffer))


def _run(send: Callable[[str, Any], None], function: str, argument: Any, seconds: float, wall_seconds: float) -> None:
    die_after(seconds + _GRACE_SECONDS)
    module, _, name = function.partition(":")
    try:
        with wall_clock_limit(_WORKING_SHARE * wall_seconds):
            result = getattr(import_module(module), name)(argument, lambda value: send("partial", value))
        send("done", result)
    except Exception as error:
        send("failed", "it ran out of memory" if isinstance(error, MemoryError) else f"it failed with {error!r}")
    die_after(0)


def _limit_memory() -> None:
    with suppress(ImportError, ValueError, OSError):  # not every system has, or grants, this limit
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_LIMIT, MEMORY_LIMIT))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
