"""Running hypothesis repeatably, without its database or health checks."""

from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from itertools import count
from typing import Any, TypeVar

T = TypeVar("T")

_MAX_SHRINKING_TRIES = 500  # hypothesis would go on for minutes with a slow function


class _Failed(Exception):
    pass


class _Enough(BaseException):
    """Ends a run that has passed, or has shrunk enough. hypothesis would take an `Exception` for a failure."""


def smallest_failure(
    strategy: Any, fails: Callable[[T], bool], examples: int, *, seed: int = 0, shrink: bool = True, stock: bool = False
) -> list[T]:
    """The simplest drawn example on which `fails` is true, in a list; an empty list if there is none.

    Different choices often build the same example, so this draws up to twice over for `examples` distinct ones.
    With `stock`, the choices come from the default backend of hypothesis, and may not repeat.
    """
    from .hypothesis_backend import seeded_backend

    hypothesis: Any = import_module("hypothesis")

    failures: list[T] = []
    passed: set[str] = set()
    shrinking_tries = count()

    def attempt(example: T) -> None:
        if failures and next(shrinking_tries) >= _MAX_SHRINKING_TRIES:
            raise _Enough
        if fails(example):
            failures[:] = [example]
            raise _Failed
        passed.add(repr(example))
        if len(passed) >= examples and not failures:
            raise _Enough

    # A noisy function may pass when its failure is replayed, which hypothesis calls flaky. It did fail once.
    endings = _Failed, _Enough, hypothesis.errors.Unsatisfiable, hypothesis.errors.Flaky
    with seeded_backend(seed) as backend, suppress(*endings):
        settings = hypothesis.settings(
            backend="hypothesis" if stock else backend,
            max_examples=2 * examples,
            database=None,
            deadline=None,
            derandomize=False,
            phases=[hypothesis.Phase.generate, *([hypothesis.Phase.shrink] if shrink else [])],
            suppress_health_check=list(hypothesis.HealthCheck),
            report_multiple_bugs=False,
            verbosity=hypothesis.Verbosity.quiet,
        )
        hypothesis.seed(seed)(settings(hypothesis.given(strategy)(attempt)))()
    return failures


def choice_strategy(build: Callable[[Callable[[int, int], int]], T]) -> Any:
    """A hypothesis strategy for whatever `build` makes from a source of bounded integers."""
    from hypothesis import strategies

    def from_choices(draw: Any) -> T:
        return build(lambda low, high: draw(strategies.integers(low, high)))

    return strategies.composite(from_choices)()
