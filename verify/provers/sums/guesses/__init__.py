"""Proposing lemmas. Nothing here is trusted: a lemma counts only once one of the `rules` has proved it."""
