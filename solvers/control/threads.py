"""Keep BLAS to one thread during a solve.

numpy and scipy each bring a pool of spinning threads. A solve alternates between the two on small
matrices, and the pools then fight for the cores: it runs up to 20 times slower.
"""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import cache
from threading import Lock

from threadpoolctl import ThreadpoolController


@cache
def _pools() -> ThreadpoolController:
    return ThreadpoolController()


_LIMITING = Lock()


@contextmanager
def one_thread() -> Iterator[None]:
    """The limit is process-wide, so among concurrent solves only the first sets and restores it."""
    first = _LIMITING.acquire(blocking=False)
    try:
        with _pools().limit(limits=1, user_api="blas") if first else nullcontext():
            yield
    finally:
        if first:
            _LIMITING.release()
