"""Powers, blocks, square roots, ranks, eigenvalues and norms.

Each is replaced by a new variable, of which its defining properties are assumed. What is left is matrix algebra.
"""
