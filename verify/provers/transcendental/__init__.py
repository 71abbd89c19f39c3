"""Methods for transcendental."""

from ...context import Method

METHODS: tuple[Method, ...] = ()
