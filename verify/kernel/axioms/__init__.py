"""The axioms: textbook facts, each a function from terms to a goal whose assumptions are its side conditions.

A test evaluates every one at random arguments. The facts about a single operator stand in its record.
"""

from . import analysis, calculus, convexity, elementary, folds, functions, integers, matrices, terms
from .schemas import AXIOMS, WITNESSES

__all__ = [
    "AXIOMS",
    "WITNESSES",
    "analysis",
    "calculus",
    "functions",
    "convexity",
    "elementary",
    "folds",
    "integers",
    "matrices",
    "terms",
]
