"""The CI gate: the lock file, and what has regressed since it was written."""
