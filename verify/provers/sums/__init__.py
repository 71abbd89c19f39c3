"""Methods for sums."""

from ...context import Method

METHODS: tuple[Method, ...] = ()
