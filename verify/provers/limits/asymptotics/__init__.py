"""Limits at infinity from asymptotic expansions, in which each step is a law of limits and an identity."""
