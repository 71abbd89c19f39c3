"""Derived rules about matrices: each builds a kernel proof from terms and other proofs, and none searches.

A result assumes exactly what its premises leave open, so a rule may be used under any hypothesis.
"""
