"""The stated limits on input. Each is far above real use; the manual lists them."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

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


@contextmanager
def deep_recursion() -> Iterator[None]:
    """Leave room on the stack for any term within the limits."""
    previous = sys.getrecursionlimit()
    sys.setrecursionlimit(max(previous, RECURSION_LIMIT))
    try:
        yield
    finally:
        sys.setrecursionlimit(previous)
