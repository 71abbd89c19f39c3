"""A backend for hypothesis whose choices depend on a seed alone.

The default one also draws constants that it finds in the source of whichever modules are loaded. That scan is slow,
writes a cache, and makes a seeded run depend on what was imported before. Shrinking is still done by the default one.
See https://hypothesis.readthedocs.io/en/latest/extensions.html#alternative-backends
"""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from random import Random
from typing import Any, ClassVar

from hypothesis.internal.conjecture.providers import AVAILABLE_PROVIDERS, PrimitiveProvider

_EDGE_CHANCE = 0.1
_REACH = 2**32  # of a range with an open end
_MAX_EXTRA_LENGTH = 8


@contextmanager
def seeded_backend(seed: int) -> Iterator[str]:
    """The name to give as `settings(backend=...)`."""

    class Seeded(_Provider):
        random = Random(seed)

    name = f"lemmata-{id(Seeded)}"
    AVAILABLE_PROVIDERS[name] = Seeded
    try:
        yield name
    finally:
        del AVAILABLE_PROVIDERS[name]


class _Provider(PrimitiveProvider):
    """Uniform choices, and now and then an end of the range or its simplest value."""

    random: ClassVar[Random]

    def draw_boolean(self, p: float = 0.5) -> bool:
        return self.random.random() < p

    def draw_integer(
        self,
        min_value: int | None = None,
        max_value: int | None = None,
        *,
        weights: dict[int, float] | None = None,
        shrink_towards: int = 0,
    ) -> int:
        low = min(max_value or 0, 0) - _REACH if min_value is None else min_value
        high = max(low, 0) + _REACH if max_value is None else max_value
        if self.draw_boolean(_EDGE_CHANCE):
            return self.random.choice((low, high, min(max(shrink_towards, low), high)))
        return self.random.randint(low, high)

    def draw_float(
        self,
        *,
        min_value: float = -math.inf,
        max_value: float = math.inf,
        allow_nan: bool = True,
        smallest_nonzero_magnitude: float,
    ) -> float:
        low = min(max_value, 0) - _REACH if min_value == -math.inf else min_value
        high = max(low, 0) + _REACH if max_value == math.inf else max_value
        share = self.random.choice((0, 1)) if self.draw_boolean(_EDGE_CHANCE) else self.random.random()
        value = float(min(max((1 - share) * low + share * high, low), high))
        return value if abs(value) >= smallest_nonzero_magnitude else float(max(low, high, key=abs))

    def draw_string(self, intervals: Any, *, min_size: int = 0, max_size: int = 10**10) -> str:
        return "".join(map(chr, self._sequence(intervals, min_size, max_size)))

    def draw_bytes(self, min_size: int = 0, max_size: int = 10**10) -> bytes:
        return bytes(self._sequence(range(256), min_size, max_size))

    def _sequence(self, alphabet: Sequence[int], least: int, most: int) -> list[int]:
        length = self.random.randint(least, min(most, least + _MAX_EXTRA_LENGTH)) if len(alphabet) else 0
        return self.random.choices(alphabet, k=length)
