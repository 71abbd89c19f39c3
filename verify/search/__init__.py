"""The search for counterexamples and valid points. It is untrusted: it only offers points to the ledger.

The engine calls these, each of which stops at its deadline and lets `WitnessFound` through.
"""

from .by_size import sample_sizes
from .shrinking import simplest_witness
from .stages import deep_search, main_search, quick_search, spot_check

__all__ = ["deep_search", "quick_search", "main_search", "sample_sizes", "simplest_witness", "spot_check"]
