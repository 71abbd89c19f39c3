"""Running hypothesis repeatably, without its database, health checks or files."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from typing import Any, TypeVar

T = TypeVar("T")


class _Failed(Exception):
    pass


class _Enough(BaseException):
    """Ends a run that has passed. hypothesis would take an `Exception` for a failure."""


def smallest_failure(
    strategy: Any, fails: Callable[[T], bool], examples: int, *, seed: int = 0, shrink: bool = True
) -> list[T]:
    """The simplest drawn example on which `fails` is true, in a list; an empty list if there is none.

    Different choices often build the same example, so this draws up to twice over for `examples` distinct ones.
    """
    hypothesis: Any = import_module("hypothesis")

    failures: list[T] = []
    passed: set[str] = set()

    def attempt(example: T) -> None:
        if fails(example):
            failures[:] = [example]
            raise _Failed
        passed.add(repr(example))
        if len(passed) >= examples and not failures:
            raise _Enough

    settings = hypothesis.settings(
        max_examples=2 * examples,
        database=None,
        deadline=None,
        derandomize=False,
        phases=[hypothesis.Phase.generate, *([hypothesis.Phase.shrink] if shrink else [])],
        suppress_health_check=list(hypothesis.HealthCheck),
        report_multiple_bugs=False,
        verbosity=hypothesis.Verbosity.quiet,
    )
    test: Any = hypothesis.seed(seed)(settings(hypothesis.given(strategy)(attempt)))
    with _without_local_constants(), suppress(_Failed, _Enough, hypothesis.errors.Unsatisfiable):
        test()
    return failures


@contextmanager
def _without_local_constants() -> Iterator[None]:
    """Keep hypothesis from drawing constants that it finds in the source of whichever modules are loaded.

    That scan is slow, and makes a seeded run depend on what was imported before. No setting turns it
    off, so this replaces a private function; a release without that function is left as it is.
    """
    names: dict[str, Any] = getattr(sys.modules.get("hypothesis.internal.conjecture.providers"), "__dict__", {})
    if not {"_get_local_constants", "Constants", "CONSTANTS_CACHE"} <= names.keys():
        yield
        return
    scan, nothing = names["_get_local_constants"], names["Constants"]()
    names["_get_local_constants"] = lambda: nothing
    names["CONSTANTS_CACHE"].cache.clear()
    try:
        yield
    finally:
        names["_get_local_constants"] = scan
        names["CONSTANTS_CACHE"].cache.clear()


def choice_strategy(build: Callable[[Callable[[int, int], int]], T]) -> Any:
    """A hypothesis strategy for whatever `build` makes from a source of bounded integers."""
    from hypothesis import strategies

    def from_choices(draw: Any) -> T:
        return build(lambda low, high: draw(strategies.integers(low, high)))

    return strategies.composite(from_choices)()
