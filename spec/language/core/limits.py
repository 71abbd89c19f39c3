"""The stated limits on input. Each is far above real use; the manual lists them."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from threading import RLock

MAX_FILE_BYTES = 8 * 2**20
MAX_EXPRESSION_LENGTH = 50_000
MAX_NESTING = 100
MAX_DIGITS = 1_000
MAX_DECIMAL_EXPONENT = 1_000
MAX_LITERAL_POWER = 1_000_000
MAX_ENTRIES = 1_000_000  # of one variable whose lengths are literals
MAX_EXPANDED_DEPTH = 400  # this and the next: once every `let` is written out
MAX_EXPANDED_SIZE = 1_000_000
MAX_RANGE_SIZE = 1_000
MAX_EXPANSION_STEPS = 150_000

# Every traversal is recursive and takes a few frames for each level of a term.
RECURSION_LIMIT = 10_000


_recursion_lock = RLock()
_limits_before: list[int] = []  # one entry for each user, in any thread


@contextmanager
def deep_recursion() -> Iterator[None]:
    """Leave room on the stack for any term within the limits. The limit is shared, so its last user restores it."""
    with _recursion_lock:
        _limits_before.append(sys.getrecursionlimit())
        sys.setrecursionlimit(max(_limits_before[-1], RECURSION_LIMIT))
    try:
        yield
    finally:
        with _recursion_lock:
            previous = _limits_before.pop()
            if not _limits_before:
                sys.setrecursionlimit(previous)
