"""Running hypothesis repeatably, without its database, health checks or files."""

import os
import tempfile
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

T = TypeVar("T")


class _Failed(Exception):
    pass


def smallest_failure(
    strategy: Any, fails: Callable[[T], bool], examples: int, *, seed: int = 0, shrink: bool = True
) -> list[T]:
    """The simplest drawn example on which `fails` is true, in a list; an empty list if there is none."""
    # hypothesis caches constants in the current folder unless told otherwise.
    os.environ.setdefault("HYPOTHESIS_STORAGE_DIRECTORY", os.path.join(tempfile.gettempdir(), "lemmata-hypothesis"))
    import hypothesis

    failures: list[T] = []

    def attempt(example: T) -> None:
        if fails(example):
            failures[:] = [example]
            raise _Failed

    settings = hypothesis.settings(
        max_examples=examples,
        database=None,
        deadline=None,
        derandomize=False,
        phases=[hypothesis.Phase.generate, *([hypothesis.Phase.shrink] if shrink else [])],
        suppress_health_check=list(hypothesis.HealthCheck),
        report_multiple_bugs=False,
        verbosity=hypothesis.Verbosity.quiet,
    )
    test: Any = hypothesis.seed(seed)(settings(hypothesis.given(strategy)(attempt)))
    with suppress(_Failed, hypothesis.errors.Unsatisfiable):
        test()
    return failures


def choice_strategy(build: Callable[[Callable[[int, int], int]], T]) -> Any:
    """A hypothesis strategy for whatever `build` makes from a source of bounded integers."""
    from hypothesis import strategies

    def from_choices(draw: Any) -> T:
        return build(lambda low, high: draw(strategies.integers(low, high)))

    return strategies.composite(from_choices)()
