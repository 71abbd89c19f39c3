"""Inequalities about finitely many points of a Euclidean space, in any dimension and with symbolic constants.

The assumptions are used at the points that occur. The goal is then linear in the values of the functions and in the
Gram matrix of the vectors, and a semidefinite program proposes multipliers, as in performance estimation.

- `certify(goal, context)` proves one inequality. Other families reach it as `context.prove(goal, only=("convexity",))`.
- `fit(goals, unknowns, context)` chooses unknown coefficients with which several inequalities hold.
- `Knowledge(goal, context)` collects the facts: `extend` it to a `Reach`, and read `facts()`.
- `laws` holds the derived rules: Cauchy-Schwarz, the descent lemma, Jensen's inequality and others.
"""

from .certificates import certify
from .facts.knowledge import Fact, Knowledge
from .facts.points import Reach
from .fitting import fit

__all__ = ["Fact", "Knowledge", "Reach", "certify", "fit"]
