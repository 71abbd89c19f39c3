"""The rules: each gives the subgoals that remain, and derives its claim from their proofs."""
