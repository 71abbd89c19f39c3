"""The token that making a `Theorem` takes. The import contracts let only `theorem` and `checker` have it."""

SEAL = object()
