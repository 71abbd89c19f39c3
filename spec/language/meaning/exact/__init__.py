"""Exact real numbers: a Fraction, or a term without variables that Arb encloses to any precision."""
