"""Deciding claims: what runs when, in which process, and the verdict that comes of it."""
