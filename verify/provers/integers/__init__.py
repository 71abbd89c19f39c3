"""Methods for integers."""

from ...context import Method

METHODS: tuple[Method, ...] = ()
