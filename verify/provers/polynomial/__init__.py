"""Methods for polynomial."""

from ...context import Method

METHODS: tuple[Method, ...] = ()
