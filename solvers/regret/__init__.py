"""How much regret a representation forces, after Bennett, "Regret Is Weighted Forgetting".

Columns may be lists, numpy arrays, or pandas or polars columns. Bad input raises a `ValueError`.
"""

from .decomposition import SparseCellsWarning, decompose, informative_floor
from .embeddings import bin_embedding
from .floor import regret_floor
from .margins import margin_weights, stability_bound
from .measurable import measurable_floor
from .minimal import coordination_cost, minimal_representation, minimal_representations
from .multiclass import multiclass_deletion_cost, multiclass_floor
from .refinement import common_refinement, compare_representations, refines
from .results import Decomposition

__all__ = [
    "Decomposition",
    "SparseCellsWarning",
    "bin_embedding",
    "common_refinement",
    "compare_representations",
    "coordination_cost",
    "decompose",
    "informative_floor",
    "margin_weights",
    "measurable_floor",
    "minimal_representation",
    "minimal_representations",
    "multiclass_deletion_cost",
    "multiclass_floor",
    "refines",
    "regret_floor",
    "stability_bound",
]
