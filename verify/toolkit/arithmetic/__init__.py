"""Proofs of arithmetic that the kernel checks with no solver: DPLL, with Positivstellensatz certificates as lemmas."""

from .certifier import by_arithmetic, by_linear_arithmetic, without_solvers

__all__ = ["by_arithmetic", "by_linear_arithmetic", "without_solvers"]
