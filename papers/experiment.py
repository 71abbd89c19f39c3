"""What every reproduced table or figure is made of.

An experiment is a module with a function `run(settings: Settings) -> Outcome`. It prints nothing and
writes nothing; `catalogue` finds it by name and `results` presents what it returns.
"""

from __future__ import annotations

import os
import signal
import threading
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar

from ..base.terminal import progress

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Task = TypeVar("Task")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Settings:
    """How to run an experiment. The figures depend on `quick` and `seed`, never on `jobs`."""

    quick: bool = False
    seed: int = 0
    jobs: int = 1  # as joblib counts them: -1 is every core


@dataclass(frozen=True)
class Comparison:
    """One of our figures beside the paper's. `printed` is text where its digits matter, None if absent."""

    quantity: str
    ours: float | str
    printed: float | str | None = None
    standard_error: float | None = None
    note: str = ""


@dataclass(frozen=True)
class Outcome:
    """What an experiment found. `data` is anything JSON can hold, with numpy values and fractions."""

    title: str
    data: Mapping[str, Any]
    figure: Figure
    comparisons: Sequence[Comparison] = ()
    findings: Sequence[str] = ()


def run_trials(
    trial: Callable[[Task], Result], tasks: Iterable[Task], settings: Settings, description: str
) -> list[Result]:
    """Return `[trial(task) for task in tasks]`, computed through joblib under a progress bar.

    A task must carry its own seed. The results are then the same on every backend, including one
    chosen by the caller with `joblib.parallel_config`.
    """
    from joblib import Parallel, delayed
    from joblib.parallel import LokyBackend, get_active_backend

    calls = [delayed(trial)(task) for task in tasks]
    backend, _ = get_active_backend()
    streams = backend.supports_return_generator
    options = {"initializer": _follow, "initargs": (os.getpid(),)} if isinstance(backend, LokyBackend) else {}
    results = []
    with progress(description, len(calls)) as advance:
        for result in Parallel(n_jobs=settings.jobs, return_as="generator" if streams else "list", **options)(calls):
            results.append(result)
            advance()
    return results


def _follow(parent: int) -> None:
    """In a worker: leave Ctrl-C to the parent, and end when it does, however it is killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


def new_figure(width: float, height: float) -> Figure:
    """Make an empty figure, sized in inches, that needs no display and no pyplot state."""
    from matplotlib.figure import Figure

    return Figure(figsize=(width, height), layout="constrained")
