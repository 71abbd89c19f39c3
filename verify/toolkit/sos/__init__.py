"""Sums of squares: a semidefinite program proposes them, and they are rounded to exact rationals."""
