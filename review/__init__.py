"""Checking the derivations of a paper from its source. It reads; every verdict comes from `verify`."""
