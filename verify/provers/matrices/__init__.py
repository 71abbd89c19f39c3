"""Methods for matrices."""

from ...context import Method

METHODS: tuple[Method, ...] = ()
