"""Proofs that are built only if the argument that succeeds uses them."""

from collections.abc import Callable
from typing import Generic, TypeVar

_Result = TypeVar("_Result")


class Lazy(Generic[_Result]):
    """Builds its result at the first call. The search makes many, so this is lighter than `functools.cache`."""

    __slots__ = ("_build", "_result")

    def __init__(self, build: Callable[[], _Result]) -> None:
        self._build = build
        self._result: _Result | None = None

    def __call__(self) -> _Result:
        if self._result is None:
            self._result = self._build()
        return self._result
