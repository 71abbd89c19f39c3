"""Proofs that are built only if the argument that succeeds uses them.

A search settles many goals that it then throws away, and offers many facts that turn out not to matter. It keeps the
way to each proof as a `Lazy`. Where the goal is known beforehand, `deferred` makes of that a step like any other.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from ..kernel.goals import Goal
from ..kernel.proof import Proof
from .steps import follows, told

_Result = TypeVar("_Result")


class Lazy(Generic[_Result]):
    """Builds its result at the first call. A search makes many, so this is lighter than `functools.cache`."""

    __slots__ = ("_build", "_result")

    def __init__(self, build: Callable[[], _Result]) -> None:
        self._build = build
        self._result: _Result | None = None

    def __call__(self) -> _Result:
        if self._result is None:
            self._result = self._build()
        return self._result


@dataclass(frozen=True, eq=False)
class Deferred(Proof):
    """A step that the kernel does not know. `routine` replaces it once the method has succeeded."""

    premise: Lazy[Proof] = field(kw_only=True)

    def built(self) -> Proof:
        proof = follows(self.goal, self.premise())
        return told(proof, self.method, *self.steps) if self.method else proof


def deferred(goal: Goal, derive: Callable[[], Proof]) -> Proof:
    """A promise that the goal is a routine consequence of what `derive` will give."""
    return Deferred(goal, "deferred", premise=Lazy(derive))
