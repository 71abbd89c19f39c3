"""The trusted rules: each checks its side conditions, and returns the subgoals that remain."""
